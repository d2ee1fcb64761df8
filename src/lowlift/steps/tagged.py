"""Steps on particular rows, which a review has picked. They know each row by its tag."""

import re
from collections.abc import Iterable, Sequence

import numpy as np
import polars as pl

from lowlift.arrays import Flags, Ints
from lowlift.phrases import counted, some_values
from lowlift.steps.dedupe import with_rows_merged
from lowlift.steps.drafts import with_corrected_cells
from lowlift.steps.step import ColumnStep, Pairs, Step, Texts
from lowlift.table.coded import CodedTexts
from lowlift.table.draft import Draft
from lowlift.table.row_tags import ABSENT, TAG_PATTERN, tagged_rows


class SetCells(ColumnStep, frozen=True, tag="set cells"):
    """`cells` pairs the tag of a row with its new text."""

    cells: Pairs

    def _words(self) -> str:
        texts = list(dict.fromkeys(text for _, text in self.cells))
        return f"write {some_values(texts)} in {counted(len(self.cells), 'chosen row')}"

    def _lacks(self) -> str | None:
        return _lack_of_tags("cells", [tag for tag, _ in self.cells])

    def run(self, draft: Draft) -> Draft:
        tags, texts = zip(*self.cells, strict=True)
        draft, rows, is_found = _found(draft, tags)
        new = CodedTexts.of(pl.Series(texts).filter(is_found))
        return with_corrected_cells(draft, self.column, draft.cells(self.column).edited(rows, new))


class DropTagged(Step, frozen=True, tag="drop tagged"):
    rows: Texts

    def _words(self) -> str:
        return f"drop {counted(len(self.rows), 'chosen row')}"

    def _lacks(self) -> str | None:
        return _lack_of_tags("rows", self.rows)

    def run(self, draft: Draft) -> Draft:
        draft, rows, _ = _found(draft, self.rows)
        is_dropped = np.zeros(draft.height, np.bool_)
        is_dropped[rows] = True
        return draft.without_rows(is_dropped)


class MergeTagged(Step, frozen=True, tag="merge tagged"):
    """Keeps one of some rows, as `Dedupe` does. They vote on the cells of the columns `on`."""

    rows: Texts
    on: Texts = ()

    merges_rows = True

    def _words(self) -> str:
        return f"merge {counted(len(self.rows), 'chosen row')} into one"

    def _lacks(self) -> str | None:
        return _lack_of_tags("rows", self.rows)

    def run(self, draft: Draft) -> Draft:
        draft, rows, _ = _found(draft, self.rows)
        groups, ranks = np.zeros_like(rows), np.arange(len(rows))
        return with_rows_merged(draft, rows, groups, ranks, draft.chosen(self.on))


def _found(draft: Draft, tags: Sequence[str]) -> tuple[Draft, Ints, Flags]:
    """The draft with a remark on any absent rows, the other rows, and which tags those have."""
    rows = tagged_rows(draft, tags)
    if absent := int(np.count_nonzero(rows == ABSENT)):
        draft = draft.remarking(f"passed over {counted(absent, 'row')} that this table lacks")
    return draft, rows[rows != ABSENT], rows != ABSENT


def _lack_of_tags(field: str, tags: Iterable[str]) -> str | None:
    tags = list(tags)
    are_tags = all(re.fullmatch(TAG_PATTERN, tag) for tag in tags)
    is_valid = are_tags and 0 < len(tags) == len(set(tags))
    return None if is_valid else f"{field!r} as a review writes them, with each row once"
