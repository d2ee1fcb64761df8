"""Whether dissent from a group is a slip or a true exception.

Slips are few and scattered. Exceptions repeat within a group, go with a value of another column,
or are so many that the dependency is only a tendency.
"""

from typing import NamedTuple

import numpy as np

from lowlift.arrays import Codes, Flags, Floats
from lowlift.detection.arithmetic import log_tail_bound
from lowlift.detection.groups.dependencies import Dependency
from lowlift.detection.groups.dissent import Dissent
from lowlift.table.dataset import Dataset

# The rate of dissent at which a dependency is as likely loose as broken, by the number of values
# that groups agree on. A few coarse categories often go together loosely.
DOUBTFUL_RATES = (2, 30), (0.025, 0.1)
DOUBTFUL_BLANK_RATE = 0.3
EXCEPTIONS_A_CLUSTER = 2.5  # Each exception that repeats stands for more that do not.
EXPLAINED_SHARE = EXPLAINED_CHANCE = 0.3
FIRM_MAJORITY = 0.6
HIGHEST_CHANCE = 0.995


class Rate(NamedTuple):
    """The share of foreign values, among the `exposure` rows in which a slip would show."""

    share: float
    exposure: float


def foreign_rate(dissent: Dissent, membership: Floats) -> Rate:
    """A slip shows only if it brings another value, which is rare where one fills the column."""
    dependency = dissent.dependency
    has_usual, lowest = dependency.usual_items >= 0, dependency.items.min()
    shares = np.bincount(dependency.items - lowest, dependency.counts) / dependency.counts.sum()
    visible = 1 - shares[dependency.usual_items[has_usual] - lowest]
    tied = (dependency.sizes - dependency.usual_counts)[~has_usual].sum()
    exposure = max(((dependency.sizes[has_usual] - 1) * visible).sum() + tied, 1)
    return Rate((membership[dissent.is_foreign].sum() + tied) / exposure, exposure)


def slip_chances(dataset: Dataset, dissent: Dissent, rate: Rate) -> Floats:
    """For each row, the chance that its group's usual value is its true one, if it is a member."""
    dependency, groups, is_blank = dissent.dependency, dissent.groups, dissent.is_blank
    backing, known = dependency.usual_counts[groups], dependency.sizes[groups]
    sizes, rows = dataset.counts[dependency.determinant][groups], dependency.counts.sum()
    kinds = len(np.unique(dependency.usual_items[dependency.usual_counts > 1]))
    exactness = 1 / (1 + (rate.share / np.interp(kinds, *DOUBTFUL_RATES)) ** 3 + 1 / rate.exposure)
    blank_rate = is_blank.sum() / (rows + is_blank.sum())
    alike = np.where(is_blank, sizes - known, dependency.rows_with(groups, dissent.held))
    chance = np.where(
        is_blank, blank_rate, rate.share * dataset.supports[dissent.held] / dataset.height
    )
    scattered = _scattered(alike - 1, chance * sizes)
    purity, blank_purity = (
        max(1 - EXCEPTIONS_A_CLUSTER * ((1 - scattered) / alike)[kind].sum() / (kind.sum() + 1), 0)
        for kind in (dissent.is_foreign, is_blank)
    )
    # Where many things have one row, a value seen nowhere else may well be another such thing.
    novelty = (dataset.supports[dissent.held] == 1) * min(
        10 * np.sum(dependency.sizes == 1) / rows, 0.5
    )
    thinness = min(2 * rate.share + 20 / rate.exposure, 1) / backing**1.5
    if_blank = (exactness * purity * blank_purity) ** 0.5 * scattered**0.25 * (1 - thinness)
    if_blank /= 1 + (blank_rate / DOUBTFUL_BLANK_RATE) ** 3
    if_typo = exactness**0.25 * (1 - 0.25 / backing)
    if_foreign = exactness * purity * scattered * (1 - novelty) * (1 - 0.15 / (backing - 1).clip(1))
    chances = HIGHEST_CHANCE * np.select(
        [is_blank, dissent.is_typo], [if_blank, if_typo], if_foreign
    )
    majority = backing / (np.where(is_blank, sizes, known) - 1)
    for kind in (is_blank, ~is_blank):
        chances[kind] *= np.where(
            _is_explained(dataset, dependency, dissent.items[kind], kind is is_blank),
            EXPLAINED_CHANCE,
            1,
        )
    return chances * (majority / FIRM_MAJORITY).clip(max=1) ** 2


def _scattered(fellows: Floats, by_chance: Floats) -> Floats:
    """The share of a group's like dissenters that chance explains."""
    is_cluster = (fellows > by_chance) & (log_tail_bound(fellows, by_chance + 1e-9) < np.log(0.05))
    return np.where(is_cluster, by_chance / fellows.clip(1), 1)


def _is_explained(dataset: Dataset, dependency: Dependency, items: Codes, are_blank: bool) -> Flags:
    """Whether another of each row's values goes with dissent, or with most of the blanks."""
    others = np.delete(items, [dependency.determinant, dependency.dependent], axis=1)
    _, at, counts = np.unique(others, return_inverse=True, return_counts=True)
    fellows, supports = counts[at].reshape(others.shape) - 1, dataset.supports[others]
    by_chance = supports * len(items) / dataset.height
    many = np.minimum(EXPLAINED_SHARE * supports, len(items) / 2 if are_blank else np.inf)
    needed = np.maximum(3 + 4 * by_chance, many)
    return (fellows >= needed).sum(axis=1) > 0
