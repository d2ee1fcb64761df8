"""A table on its way through a recipe, told by how it differs from the input."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np
import polars as pl

from lowlift.arrays import Codes, Flags, Ints
from lowlift.errors import LowliftError
from lowlift.table.coded import CodedTexts
from lowlift.table.dataset import Block, Dataset, position_among
from lowlift.table.table import Edits, Table

type CellType = Literal["text", "integer", "number", "boolean", "date", "datetime"]
"""Cells of a type have its plain form, or are blank: -12, 0.5, true, 2024-03-01 09:30:00."""

RESTORED = -1
"""In `Draft.rows`, a row that an undo puts back."""

REMOVED = -1
"""From `Draft.places`, a row that a step has dropped."""


@dataclass(frozen=True, eq=False)
class DraftColumn:
    name: str
    origin: int | None  # its position in the input, or None if it is new
    cells: CodedTexts | None = None  # for each row of the draft; None if they are the input's
    # With no type, it keeps the input's if that can hold the cells, and is otherwise text.
    type: CellType | None = None
    # An undo gives what `Source.column_type` and `Source.cell_types` once said.
    former_type: str | None = None
    former_cell_types: pl.Series | None = None

    @property
    def identity(self) -> int | str:
        """What it is known by from one draft to the next."""
        return self.name if self.origin is None else self.origin


class Remark(NamedTuple):
    """Something that a step tells the user, perhaps with the input's row that first shows it."""

    text: str
    row: int | None = None


@dataclass(frozen=True, eq=False)
class Draft:
    """`rows` holds each row's position in the input, `dataset`. Rows and columns keep their order.

    A column's codes come from the shards only when a step reads it.
    """

    dataset: Dataset
    rows: Ints
    columns: tuple[DraftColumn, ...]
    remarks: tuple[Remark, ...] = ()
    settled: frozenset[int] = frozenset()  # the input's columns whose type is not to be guessed
    former_outline: str | None = None  # for an undo, what `Source.outline` once said

    @classmethod
    def of(cls, dataset: Dataset, edits: Edits | None = None) -> Draft:
        columns = tuple(DraftColumn(name, at) for at, name in enumerate(dataset.names))
        draft = cls(dataset, np.arange(dataset.height), columns)
        for at, rows, texts in edits.by_column() if edits else ():
            name = dataset.names[at]
            draft = draft.with_cells(name, draft.cells(name).edited(rows, CodedTexts.of(texts)))
        return draft

    @property
    def height(self) -> int:
        return len(self.rows)

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @property
    def has_same_columns(self) -> bool:
        """Whether none was added or removed."""
        return [one.origin for one in self.columns] == list(range(len(self.dataset.names)))

    @property
    def removed_rows(self) -> Ints:
        is_removed = np.ones(self.dataset.height, np.bool_)
        is_removed[self.rows[self.rows != RESTORED]] = False
        return np.flatnonzero(is_removed)

    def rows_among_restored(self, height: int) -> Ints:
        """Each row's position, once the restored rows are appended to the input's `height` rows."""
        is_restored = self.rows == RESTORED
        return np.where(is_restored, height + np.cumsum(is_restored) - 1, self.rows)

    def position(self, name: str) -> int:
        return position_among(self.names, name)

    def column(self, name: str) -> DraftColumn:
        return self.columns[self.position(name)]

    def chosen(self, names: Sequence[str], ignored: Collection[str] = ()) -> list[str]:
        """The named columns, or all if none is named, less the ignored. Each must exist."""
        for name in [*names, *ignored]:
            self.position(name)
        return [name for name in names or self.names if name not in ignored]

    def cells(self, name: str) -> CodedTexts:
        return self.cells_of(self.column(name))

    def cells_of(self, column: DraftColumn) -> CodedTexts:
        if column.cells is not None:
            return column.cells
        assert column.origin is not None
        return self.as_read(column.origin)

    def texts(self, column: DraftColumn, rows: Ints) -> pl.Series:
        """The texts of some of the draft's rows. No other row is read."""
        if column.cells is not None:
            return column.cells.text(rows)
        assert column.origin is not None
        return self.dataset.column_text(self.rows[rows], column.origin)

    def places(self, rows: Ints) -> Ints:
        """Where some rows of the input are in the draft, or `REMOVED`."""
        places = np.searchsorted(self.rows, rows).clip(max=self.height - 1)
        return np.where(self.rows[places] == rows, places, REMOVED)

    def as_read(self, origin: int) -> CodedTexts:
        """The texts that the draft's rows have in a column of the input."""
        whole = whole_column(self.dataset, origin)
        return whole if self.height == self.dataset.height else whole.take(self.rows)

    def as_table(self, names: Sequence[str] = ()) -> Table:
        """Some columns, or all, as if they had been read from a file."""
        columns = map(self.column, names) if names else self.columns
        return Table(tuple(self.cells_of(one).as_column(one.name) for one in columns))

    def with_column(self, name: str, column: DraftColumn) -> Draft:
        at = self.position(name)
        return replace(self, columns=(*self.columns[:at], column, *self.columns[at + 1 :]))

    def with_cells(self, name: str, cells: CodedTexts, type: CellType | None = None) -> Draft:
        return self.with_column(name, replace(self.column(name), cells=cells, type=type))

    def with_new_column(
        self, name: str, cells: CodedTexts, type: CellType | None = None, after: str | None = None
    ) -> Draft:
        """Add a column after another, or else at the end."""
        self.require_free(name)
        at = len(self.columns) if after is None else self.position(after) + 1
        new = DraftColumn(name, None, cells, type)
        return replace(self, columns=(*self.columns[:at], new, *self.columns[at:]))

    def require_free(self, name: str) -> None:
        if not name.strip():
            raise LowliftError("a new column needs a name")
        if name in self.names:
            raise LowliftError(f"there is a column {name!r} already")

    def without_columns(self, names: Collection[str]) -> Draft:
        if not (kept := tuple(one for one in self.columns if one.name not in names)):
            raise LowliftError("no column would be left")
        return replace(self, columns=kept)

    def without_rows(self, is_dropped: Flags) -> Draft:
        if is_dropped.all():
            raise LowliftError("no row would be left")
        if not is_dropped.any():
            return self
        kept = np.flatnonzero(~is_dropped)
        columns = (replace(one, cells=one.cells and one.cells.take(kept)) for one in self.columns)
        return replace(self, rows=self.rows[kept], columns=tuple(columns))

    def remarking(self, text: str, row: int | None = None) -> Draft:
        """Add a remark, perhaps about one of the draft's rows."""
        remark = Remark(text, None if row is None else int(self.rows[row]))
        return replace(self, remarks=(*self.remarks, remark))


def whole_column(dataset: Dataset, at: int) -> CodedTexts:
    if dataset.names[at] in dataset.withheld:
        return CodedTexts.of(dataset.column_text(np.arange(dataset.height), at))
    parts: list[Codes] = dataset.blocks.map(_codes, at)
    return CodedTexts(dataset.values[at], parts[0] if len(parts) == 1 else np.concatenate(parts))


def _codes(block: Block, at: int) -> Codes:
    return block.codes[at]
