"""The rows that differ from their group under one dependency, and how likely each is a slip."""

from dataclasses import dataclass

import numpy as np

from lowlift.arrays import Codes, Flags, Floats, Ints
from lowlift.dataset import Block, Dataset
from lowlift.detection.columns import Profile
from lowlift.detection.dependencies import Dependency
from lowlift.detection.edits import is_garbled
from lowlift.detection.evidence import Evidence, Pattern
from lowlift.detection.slips import E
from lowlift.phrases import shown

DOUBTFUL_RATE = E("DR", 0.08)  # At this rate of dissent, a dependency is as likely loose as broken.
DOUBTFUL_BLANK_RATE = 0.3


@dataclass(frozen=True, eq=False)
class Dissent:
    """A row's value is *foreign* if it is neither blank nor a garbled form of the usual value."""

    dependency: Dependency
    rows: Ints
    is_foreign: Flags
    chances: Floats
    foreign_rate: float
    rate_error: float


def find_dissent(
    dataset: Dataset, profiles: list[Profile], missing: Flags, dependency: Dependency
) -> Dissent:
    rows, groups, items = dissenting_rows(dataset, dependency)
    usual, backing = dependency.usual_items[groups], dependency.usual_counts[groups]
    alike, is_blank = dependency.rows_with(groups, items), missing[items]
    is_typo = _is_typo(dataset, profiles, dependency, items, usual) & ~is_blank
    is_foreign = ~is_blank & ~is_typo
    # A slip shows only if it brings another value, which is rare where one value fills the column.
    total = dependency.counts.sum()
    has_usual = dependency.usual_items >= 0
    visible = 1 - dataset.supports[dependency.usual_items[has_usual]] / _known_rows(
        dataset, missing, dependency
    )
    exposure = max(float(((dependency.sizes[has_usual] - 1) * visible).sum()), 1)
    tied = int((dependency.sizes - dependency.usual_counts)[~has_usual].sum())
    rate = (is_foreign.sum() + tied) / (exposure + tied)
    exactness = 1 / (1 + ((rate + 0.5 / exposure) / DOUBTFUL_RATE) ** 2)
    # Slips scatter. A value that repeats within a group, beyond chance, is a true exception.
    chance_rows = rate * dependency.sizes[groups] * dataset.supports[items] / dataset.height
    scattered = np.where(
        alike > 1, (chance_rows + 2 * np.sqrt(chance_rows)) / (alike - 1).clip(1), 1
    ).clip(max=1)
    exceptions = ((1 - scattered) / alike.clip(1))[is_foreign].sum()
    purity = max(1 - E("EXC", 4.0) * exceptions / (is_foreign.sum() + 1), 0)
    firmness = backing / (dependency.sizes[groups] - 1 + is_blank).clip(1)
    blank_rate = is_blank.sum() / (total + is_blank.sum())
    chances = np.select(
        [is_blank, is_typo],
        [
            exactness**0.5
            / (1 + (blank_rate / DOUBTFUL_BLANK_RATE) ** 3)
            * (1 - (rate + 2 / exposure).clip(max=1) * 2 / backing),
            0.995 / (1 + (alike / backing) ** 2),
        ],
        exactness * purity * scattered * (1 - 0.15 / (backing - 1).clip(1)),
    )
    chances *= np.where(is_foreign | is_blank, (firmness / 0.7).clip(max=1), 1) * 0.995
    return Dissent(dependency, rows, is_foreign, chances, float(rate), 1 / exposure)


def _known_rows(dataset: Dataset, missing: Flags, dependency: Dependency) -> int:
    start, stop = dataset.offsets[dependency.dependent : dependency.dependent + 2]
    return int(dataset.supports[start:stop][~missing[start:stop]].sum())


def _is_typo(
    dataset: Dataset, profiles: list[Profile], dependency: Dependency, items: Codes, usual: Codes
) -> Flags:
    """Near the usual value, and the usual value of no group. Amounts are near each other anyway."""
    is_typo = ~np.isin(items, dependency.usual_items[dependency.usual_counts > 1])
    if profiles[dependency.dependent].is_binned:
        return np.zeros(len(items), np.bool_)
    is_typo[is_typo] = is_garbled(
        *(dataset.texts_of(some[is_typo]).to_list() for some in (items, usual))
    )
    return is_typo


def dissenting_rows(dataset: Dataset, dependency: Dependency) -> tuple[Ints, Codes, Codes]:
    """The rows that do not hold their group's usual item, with their groups and their items."""
    offset = dataset.offsets[dependency.dependent]
    columns = dependency.determinant, dependency.dependent
    parts = dataset.blocks.map(_dissenting_rows, *columns, dependency.usual_items - offset)
    rows, groups, codes = (np.concatenate(part) for part in zip(*parts, strict=True))
    return rows, groups, codes + offset


def _dissenting_rows(
    block: Block, determinant: int, dependent: int, usual: Codes
) -> tuple[Ints, Codes, Codes]:
    groups, codes = block.codes[determinant], block.codes[dependent]
    expected = usual[groups]
    rows = np.flatnonzero((expected != codes) & (expected >= 0))
    return rows + block.start, groups[rows], codes[rows]


def describe(
    dataset: Dataset,
    dependency: Dependency,
    rows: Ints,
    items: Codes,
    suggested: Codes,
    confidence: Floats,
) -> Evidence:
    key, column = (dataset.names[at] for at in (dependency.determinant, dependency.dependent))
    groups = items[:, dependency.determinant] - dependency.first_item
    counts = (
        dependency.rows_with(groups, suggested).tolist(),
        dataset.counts[dependency.determinant][groups].tolist(),
    )
    texts = dataset.texts_of(items[:, dependency.determinant]), dataset.texts_of(suggested)
    reasons = [
        f"{backing:,} of the {size:,} rows with {shown(key)}={shown(group)} {'has' if backing == 1 else 'have'} {shown(column)}={shown(usual)}"
        for backing, size, group, usual in zip(*counts, *texts, strict=True)
    ]
    text = f"{shown(column)} differs from other rows with the same {shown(key)} ({dependency.agreement:.1%} agree)"
    return Evidence.of(
        [Pattern("group", text, (key, column))],
        reasons,
        row=rows,
        column=dependency.dependent,
        suggested_item=suggested,
        confidence=confidence,
        pattern=0,
    )
