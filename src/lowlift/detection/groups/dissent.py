"""The rows that differ from their group under one dependency, and in what way."""

from dataclasses import dataclass

import numpy as np

from lowlift.arrays import Codes, Flags, Floats, Ints
from lowlift.columns.profiles import Profile
from lowlift.detection.candidates import Candidates, Pattern
from lowlift.detection.groups.dependencies import Dependency
from lowlift.detection.profiled import ProfiledTable
from lowlift.detection.typos.edits import is_garbled
from lowlift.detection.validity import Validity
from lowlift.phrases import shown
from lowlift.table.dataset import Block, Dataset


@dataclass(frozen=True, eq=False)
class Dissent:
    """Each row holds a blank, a garbled form of the usual value, or else a *foreign* value."""

    dependency: Dependency
    rows: Ints
    items: Codes
    is_blank: Flags
    is_typo: Flags

    @property
    def is_foreign(self) -> Flags:
        return ~self.is_blank & ~self.is_typo

    @property
    def groups(self) -> Codes:
        return self.dependency.groups_of(self.items)

    @property
    def held(self) -> Codes:
        return self.items[:, self.dependency.dependent]

    @property
    def usual(self) -> Codes:
        return self.dependency.usual_items[self.groups]


def find_dissent(
    dataset: Dataset, profiles: list[Profile], missing: Flags, dependency: Dependency
) -> Dissent:
    columns = dependency.determinant, dependency.dependent
    usual_codes = dependency.usual_items - dataset.offsets[dependency.dependent]
    rows = np.concatenate(dataset.blocks.map(_dissenting_rows, *columns, usual_codes))
    items = dataset.take(rows)
    groups, held = dependency.groups_of(items), items[:, dependency.dependent]
    usual = dependency.usual_items[groups]
    # A typo is much rarer than what it garbles, and no group's own value. Amounts are all alike.
    is_typo = (
        ~missing[held]
        & (not profiles[dependency.dependent].is_binned)
        & (3 * dependency.rows_with(groups, held) <= dependency.usual_counts[groups] + 2)
        & (dataset.supports[held] <= 1 + dataset.supports[usual] / 4)
        & ~np.isin(held, dependency.usual_items[dependency.usual_counts > 1])
    )
    is_typo[is_typo] = is_garbled(
        *(dataset.texts_of(some[is_typo]).to_list() for some in (held, usual))
    )
    return Dissent(dependency, rows, items, missing[held], is_typo)


def _dissenting_rows(block: Block, determinant: int, dependent: int, usual: Codes) -> Ints:
    expected = usual[block.codes[determinant]]
    return np.flatnonzero((expected != block.codes[dependent]) & (expected >= 0)) + block.start


def describe(
    table: ProfiledTable,
    dependency: Dependency,
    rows: Ints,
    items: Codes,
    suggested: Codes,
    confidence: Floats,
    is_typo: Flags,
) -> Candidates:
    dataset, dependent = table.dataset, table.columns[dependency.dependent]
    key, column = (dataset.names[at] for at in (dependency.determinant, dependency.dependent))
    groups = dependency.groups_of(items)
    counts = dependency.rows_with(groups, suggested), dataset.counts[dependency.determinant][groups]
    texts = dataset.texts_of(items[:, dependency.determinant]), dataset.texts_of(suggested)
    reasons = [
        f"{backing:,} of the {size:,} rows with {shown(key)}={shown(group)} "
        f"{'has' if backing == 1 else 'have'} {shown(column)}={shown(usual)}"
        for backing, size, group, usual in zip(*counts, *texts, strict=True)
    ]
    held, validity = items[:, dependency.dependent], Validity(dependent)
    effects = np.where(table.missing[held], "fill", "replace").astype(object)
    is_better = np.ones(len(rows), np.bool_)
    olds, news = (dataset.texts_of(some[is_typo]) for some in (held, suggested))
    for at, old, new in zip(np.flatnonzero(is_typo), olds, news, strict=True):
        if validity.is_garbled(old, new, is_confirmed=True):
            effects[at] = "respell"
        is_better[at] = old.strip() != new.strip() and not validity.is_known_misspelling(new, old)
    text = f"{shown(column)} differs from other rows with the same {shown(key)}"
    found = Candidates.of(
        [Pattern("group", f"{text} ({dependency.agreement:.1%} agree)", (key, column))],
        row=rows,
        column=dependency.dependent,
        suggestion=texts[1],
        effect=effects.tolist(),
        confidence=confidence,
        pattern=0,
        reason=reasons,
    )
    return Candidates(found.patterns, found.cells.filter(is_better))
