"""How one draft differs from an earlier one."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from lowlift.arrays import Ints
from lowlift.table.coded import CodedTexts
from lowlift.table.draft import Draft, DraftColumn


class Changed(NamedTuple):
    """A column that both have, and the rows of the later draft in which it has other texts."""

    column: DraftColumn
    olds: CodedTexts
    rows: Ints


def changed_columns(before: Draft, after: Draft) -> Iterator[Changed]:
    formers = {one.identity: one for one in before.columns}
    kept = None if before.height == after.height else before.places(after.rows)
    for column in after.columns:
        former = formers.get(column.identity)
        if former and column.cells and column.cells is not former.cells:
            olds = before.cells_of(former) if kept is None else before.cells_of(former).take(kept)
            if len(rows := column.cells.rows_unlike(olds)):
                yield Changed(column, olds, rows)


def touched_rows(before: Draft, after: Draft) -> Ints:
    """The input's positions of the rows that were removed or changed."""
    changed = (after.rows[one.rows] for one in changed_columns(before, after))
    return np.unique(np.concatenate([np.setdiff1d(before.rows, after.rows, True), *changed]))


def amounts_changed(before: Draft, after: Draft) -> dict[tuple[str, str], int]:
    """How much differs, by a verb and a noun, such as "remove" and "row"."""
    formers, news = ({one.identity: one for one in own.columns} for own in (before, after))
    kept = [(formers[identity], one) for identity, one in news.items() if identity in formers]
    return {
        ("change", "cell"): sum(len(one.rows) for one in changed_columns(before, after)),
        ("remove", "row"): before.height - after.height,
        ("remove", "column"): len(formers) - len(kept),
        ("add", "column"): len(news) - len(kept),
        ("rename", "column"): sum(old.name != new.name for old, new in kept),
    }
