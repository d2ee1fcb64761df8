"""Deciding which cells of a sheet to write, and how to move them, for a recipe or its undo."""

import re
from collections.abc import Iterator, Set
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl

from lowlift.arrays import Flags, Ints
from lowlift.errors import LowliftError
from lowlift.files.export import EXACT_IN_A_SHEET, SHEET_ROWS
from lowlift.files.outlines import Outline, former_outline
from lowlift.files.source import Source
from lowlift.files.workbook.archive import SheetPlan
from lowlift.files.workbook.edits import CellEdit, Shape, plan_edits, shape_of, shapes_of
from lowlift.files.workbook.moves import SHEET_COLUMNS, Axis, Moves
from lowlift.phrases import counted, shown
from lowlift.table.draft import RESTORED, CellType, Draft, DraftColumn

_SHEET_TYPES = {
    "text": "text",
    "integer": "number 0",
    "number": "number 0",
    "boolean": "boolean",
    "date": 'number "yyyy-mm-dd"',
    "datetime": 'number "yyyy-mm-dd hh:mm:ss"',
}
"""As `Sheet.type_of` names them."""
_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?(e[-+]?[0-9]+)?")
_WIDTHS: dict[CellType | None, int] = {"date": 11, "datetime": 19}  # In less, a date shows as ###.


class SheetOutline(Outline):
    gaps: list[int]  # as `Source.gaps`


class TablePlace(NamedTuple):
    """Where a table lies in its sheet. Rows count from 1, and columns from 0."""

    columns: Ints
    header_row: int
    has_plain_header: bool  # whether that one row holds the names
    titles: Set[int]
    formulas: Set[tuple[int, int]]


def retyped(types: pl.Series, wanted: CellType) -> Flags:
    """Flag the cells that are text, a number or a boolean, and must become another of the three."""
    kinds = types.str.extract("^(text|number|boolean)")
    return (kinds != _SHEET_TYPES[wanted].split()[0]).fill_null(False).to_numpy()


class Planner:
    """`notes` are for the user, once the plan is carried out."""

    def __init__(self, source: Source, place: TablePlace, draft: Draft) -> None:
        self._source, self._place, self._draft = source, place, draft
        self.notes: list[str] = []
        numbers = source.row_numbers(np.arange(source.height))
        kept = [None if row == RESTORED else row for row in draft.rows.tolist()]
        rows = _among_blank_rows(Axis.of(numbers.tolist(), kept, SHEET_ROWS), draft)
        origins = [one.origin for one in draft.columns]
        columns = Axis.of((place.columns + 1).tolist(), origins, SHEET_COLUMNS)
        self._moves = Moves(rows, columns, place.header_row, place.titles)
        self._is_kept = draft.rows != RESTORED
        self._old_numbers = numbers[draft.rows]
        self._new_numbers = np.array(list(map(rows.place, self._old_numbers.tolist())))
        self._new_numbers[~self._is_kept] = rows.new_places

    def plan(self) -> SheetPlan:
        draft, axis, header_row = self._draft, self._moves.columns, self._place.header_row
        edits: list[CellEdit] = []
        new_cells: list[CellEdit] = []
        names, widths, inserted = {}, {}, iter(axis.new_places)
        for column, name in zip(draft.columns, self._source.header_of(draft), strict=True):
            if column.origin is None:
                names[place := next(inserted)] = name
                new_cells.append(_typed_edit(place - 1, header_row, name, "text"))
                new_rows = np.arange(draft.height)
            else:
                old_place = int(self._place.columns[column.origin])
                place, new_rows = axis.place(old_place + 1), np.flatnonzero(~self._is_kept)
                if name != self._source.header[column.origin]:
                    names[place] = name
                    edits.append(_typed_edit(old_place, header_row, name, "text"))
                edits += self._edits(column, column.origin, old_place)
            new_cells += self._new_cells(column, place - 1, new_rows)
            if column.type in _WIDTHS:
                widths[place] = _WIDTHS[column.type]
        self._check(names_change=bool(names or axis))
        self._note_removed_formulas()
        return SheetPlan(edits, self._moves, new_cells, names, widths)

    def _check(self, names_change: bool) -> None:
        if names_change and not self._place.has_plain_header:
            fault = "the columns cannot change, since their names are not in one row (`header_row`)"
        elif self._new_numbers.max() > SHEET_ROWS:
            fault = "the rows do not fit a sheet"
        else:
            return
        raise LowliftError(f"{self._source.name}: {fault}; write .csv or .parquet")

    def _note_removed_formulas(self) -> None:
        if count := sum(not self._moves.cell(at + 1, row) for row, at in self._place.formulas):
            self.notes.append(f"removed {counted(count, 'formula')}")

    def _edits(self, column: DraftColumn, at: int, place: int) -> Iterator[CellEdit]:
        """The edits to the cells that the sheet has."""
        source, draft = self._source, self._draft
        if column.cells is None and column.type is None:
            return
        texts, is_changed = draft.cells_of(column).text(), source.changed_rows(draft, column)
        types = self._wanted_types(column, at, texts)
        has_type = types.is_not_null().to_numpy() & self._is_kept
        plain = np.flatnonzero(is_changed & self._is_kept & ~has_type)
        held = source.table.columns[at]
        yield from plan_edits(
            held, place, draft.rows[plain], texts.gather(plain), source.row_numbers
        )
        typed = np.flatnonzero(has_type)
        ats = np.full(len(typed), at)
        if (olds := source.cell_types(draft.rows[typed], ats)) is None:
            return
        only_retyped = ~is_changed[typed] & olds.ne_missing(types.gather(typed)).to_numpy()
        is_locked = only_retyped & source.locks(draft.rows[typed], ats).is_not_null().to_numpy()
        if count := int(is_locked.sum()):
            cells = f"{counted(count, 'cell')} of {shown(column.name)}"
            self.notes.append(f"left the type of {cells}, as formulas or merged cells")
        rows = typed[is_changed[typed] | (only_retyped & ~is_locked)]
        for number, text, type in zip(
            self._old_numbers[rows].tolist(), texts.gather(rows), types.gather(rows), strict=True
        ):
            yield _typed_edit(place, number, text, type)

    def _wanted_types(self, column: DraftColumn, at: int, texts: pl.Series) -> pl.Series:
        """Each cell's type, or null where the column's other cells decide."""
        rows = self._draft.rows
        olds = self._source.cell_types(rows, np.full(len(rows), at)) if column.type else None
        wanted = self._given_types(column, texts)
        if olds is None or column.type is None:
            return wanted
        # A number or a date that stays one keeps its format.
        held = self._source.table.columns[at].text(rows)
        is_alike = (held == texts) | (
            (wanted != "text") & pl.Series(shapes_of(held) == shapes_of(texts))
        )
        stays = is_alike & pl.Series(~retyped(olds, column.type)) & (texts != "")
        return olds.fill_null(wanted).zip_with(stays.fill_null(False), wanted)

    def _given_types(self, column: DraftColumn, texts: pl.Series) -> pl.Series:
        if column.type is None:
            former = column.former_cell_types
            return texts.clear(len(texts)) if former is None else former
        # A sheet has 15 digits, no dates before 1900, and nothing finer than a millisecond.
        is_inexact = (texts.cast(pl.Float64, strict=False).abs() >= EXACT_IN_A_SHEET).fill_null(
            False
        )
        is_inexact |= texts.str.contains(r"^(0\d|1[0-8])\d\d-|:\d\d\.\d{4}")
        types = pl.repeat(_SHEET_TYPES[column.type], len(texts), eager=True)
        return types.set(is_inexact, "text").set(texts == "", None)

    def _new_cells(self, column: DraftColumn, place: int, rows: Ints) -> Iterator[CellEdit]:
        if not len(rows):
            return
        texts = self._draft.cells_of(column).text()
        types = self._given_types(column, texts).gather(rows)
        for number, text, type in zip(
            self._new_numbers[rows].tolist(), texts.gather(rows), types, strict=True
        ):
            if text or type:
                yield _typed_edit(place, number, text, type or "text")


def _among_blank_rows(rows: Axis, draft: Draft) -> Axis:
    """Give restored rows their former numbers, unless titles or blank rows have changed since."""
    if (former := former_outline(draft, SheetOutline)) is None:
        return rows
    positions, is_restored = np.arange(draft.height), draft.rows == RESTORED
    numbers = positions + 1 + np.searchsorted(former.gaps, positions, side="right")
    present = numbers - np.cumsum(is_restored) + is_restored
    if present[~is_restored].tolist() != rows.places:
        return rows
    return replace(rows, inserted=present[is_restored].tolist())


def _typed_edit(column: int, row: int, text: str, type: str) -> CellEdit:
    is_number = type.startswith("number") and _NUMBER.fullmatch(text)
    shape = Shape.NUMBER if is_number else shape_of(text)
    return CellEdit(column, row, text, shape, True, row, False, type)
