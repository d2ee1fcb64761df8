"""Columns that follow from another: found on pairs of sampled rows, then counted in full."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lowlift.arrays import Codes, Flags, Floats, Ints
from lowlift.columns.profiles import Profile, Role
from lowlift.detection.arithmetic import shuffled
from lowlift.detection.profiled import ProfiledTable
from lowlift.table.pairs import count_pairs

SAMPLE_ROWS = 20_000
MOST_PAIRS = 4000
LEAST_PAIRS = 12
FEWEST_GROUPS = 3
STRONG_AGREEMENT = 0.7
MOST_DETERMINANTS = 6
MOST_ROWS_COUNTED = 100_000_000  # dependencies × rows
LEAST_AGREEMENT = 0.85


@dataclass(frozen=True)
class Agreement:
    """By determinant and dependent: how far beyond chance two rows of one group agree, up to 1."""

    beyond_chance: Floats
    is_strong: Flags


@dataclass(frozen=True, eq=False)
class Dependency:
    """The rows of each pair of a determinant's item (a group) and a dependent's item, in order.

    Missing values are left out. The other arrays are by group, counted from the column's first.
    """

    determinant: int
    dependent: int
    first_item: int
    keys: Ints
    counts: Ints
    sizes: Ints
    usual_items: Codes  # -1 where no item leads
    usual_counts: Ints

    def groups_of(self, rows: Codes) -> Codes:
        return rows[:, self.determinant] - self.first_item

    def rows_with(self, groups: Ints | Codes, items: Codes) -> Ints:
        keys = (groups.astype(np.int64) << 32) + items
        at = np.searchsorted(self.keys, keys).clip(max=len(self.keys) - 1)
        return np.where(self.keys[at] == keys, self.counts[at], 0)

    @cached_property
    def items(self) -> Codes:
        return self.keys.astype(np.int32)

    @cached_property
    def agreement(self) -> float:
        """The share of rows, after the first of each group, that have its usual value."""
        return float((self.usual_counts - 1).clip(0).sum() / max((self.sizes - 1).clip(0).sum(), 1))


def find_dependencies(table: ProfiledTable) -> list[Dependency]:
    most = max(MOST_ROWS_COUNTED // table.dataset.height, len(table.columns))
    pairs = _strongest_pairs(table.cached(measure_agreement), most)
    counted = table.resources.map(
        "Counting groups", lambda pair: count_dependency(table, *pair), pairs
    )
    return [one for one in counted if one.agreement >= LEAST_AGREEMENT]


def _strongest_pairs(agreement: Agreement, most: int) -> list[tuple[int, int]]:
    """Each column's best determinant first, then each one's second best, and so on."""
    ranks = np.argsort(
        -agreement.beyond_chance * agreement.is_strong, axis=0, kind="stable"
    ).argsort(axis=0)
    pairs = np.argwhere(agreement.is_strong & (ranks < MOST_DETERMINANTS))
    return pairs[np.argsort(ranks[*pairs.T], kind="stable")[:most]].tolist()


def measure_agreement(table: ProfiledTable) -> Agreement:
    dataset, profiles, missing = table.dataset, table.profiles, table.missing
    width = len(profiles)
    counts = np.split(np.where(missing, 0, dataset.supports), dataset.offsets[1:-1])
    is_used = np.array(
        [
            one.role is not Role.IGNORED and own.max() > 1
            for one, own in zip(profiles, counts, strict=True)
        ]
    )
    top_items = np.array([own.argmax() for own in counts]) + dataset.offsets[:-1]
    sample = dataset.take(table.sample[:SAMPLE_ROWS])

    def measure(column: int) -> tuple[Floats, Flags]:
        rows = (
            sample
            if dataset.height <= SAMPLE_ROWS or len(counts[column]) < 2000
            else _sample_groups(table, column, counts[column])
        )
        rows = rows[~missing[rows[:, column]]]
        order = np.argsort(rows[:, column], kind="stable")
        pairs = np.flatnonzero(np.diff(rows[order, column]) == 0)
        pairs = pairs[:: len(pairs) // MOST_PAIRS + 1]
        return _agreement(rows[order[pairs]], rows[order[pairs + 1]], missing, top_items)

    beyond_chance, is_strong = np.zeros((width, width)), np.zeros((width, width), np.bool_)
    columns = [
        at
        for at in np.flatnonzero(is_used).tolist()
        if (counts[at] > 1).sum() >= FEWEST_GROUPS and not _is_measure(profiles[at])
    ]
    for column, found in zip(
        columns, table.resources.map("Finding groups", measure, columns), strict=True
    ):
        beyond_chance[column], is_strong[column] = found
    is_possible = is_used & ~np.eye(width, dtype=np.bool_)
    return Agreement(beyond_chance * is_possible, is_strong & is_possible)


def count_dependency(table: ProfiledTable, determinant: int, dependent: int) -> Dependency:
    dataset, missing = table.dataset, table.missing
    first_item, groups = int(dataset.offsets[determinant]), len(dataset.counts[determinant])
    keys, counts = table.cached_for(
        [determinant, dependent], count_pairs, lambda: count_pairs(dataset, determinant, dependent)
    )
    keys = keys + int(dataset.offsets[dependent])
    is_known = ~missing[(keys >> 32) + first_item] & ~missing[keys.astype(np.int32)]
    keys, counts = keys[is_known], counts[is_known]
    group_of = keys >> 32
    usual_counts, usual_items = np.zeros(groups, np.int64), np.full(groups, -1, np.int32)
    np.maximum.at(usual_counts, group_of, counts)
    leads = counts == usual_counts[group_of]
    usual_items[group_of[leads]] = keys[leads].astype(np.int32)
    usual_items[np.bincount(group_of[leads], minlength=groups) > 1] = -1
    sizes = np.bincount(group_of, counts, groups).astype(np.int64)
    return Dependency(
        determinant, dependent, first_item, keys, counts, sizes, usual_items, usual_counts
    )


def _is_measure(profile: Profile) -> bool:
    """Rows that share a fraction such as 13.8 are no group."""
    return profile.role is Role.NUMBER and any(edge % 1 for edge in profile.edges)


def _sample_groups(table: ProfiledTable, column: int, counts: Ints) -> Codes:
    """Whole groups, since a sample of rows from a long table meets no small group twice."""
    dataset, groups = table.dataset, np.flatnonzero(counts > 1)
    groups = groups[shuffled(len(groups))[:MOST_PAIRS]]
    groups = groups[: np.searchsorted(counts[groups].cumsum(), 5 * SAMPLE_ROWS) + 1]
    rows, _ = dataset.rows_with((groups + dataset.offsets[column]).astype(np.int32))
    items = dataset.take(rows)
    return items[np.argsort(table.order.keys(items))[shuffled(len(items))[:SAMPLE_ROWS]]]


def _agreement(one: Codes, other: Codes, missing: Flags, top_items: Ints) -> tuple[Floats, Flags]:
    """Compare pairs of rows from one group with as many pairs from anywhere."""
    is_known = ~missing[one]
    strangers = other[shuffled(len(other))]
    pairs, agreeing, unusual = [], [], []
    for partner in (other, strangers):
        agrees = (one == partner) & is_known
        pairs.append((is_known & ~missing[partner]).sum(axis=0))
        agreeing.append(agrees.sum(axis=0))
        unusual.append((agrees & (one != top_items)).sum(axis=0))
    share, chance = (agreeing[at] / pairs[at].clip(1) for at in range(2))
    # Where one value fills the column, only agreement on the others shows a dependency.
    is_real = (pairs[0] >= LEAST_PAIRS) & (unusual[0] >= unusual[1] + 4 * np.sqrt(unusual[1] + 1))
    beyond_chance = (share - chance) / (1 - chance).clip(1e-9) * is_real
    return beyond_chance, (beyond_chance >= STRONG_AGREEMENT) | (
        (share > 0.9) & (beyond_chance > 0.2)
    )
