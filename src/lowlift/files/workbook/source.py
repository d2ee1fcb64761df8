"""One sheet of a workbook."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import IO

import numpy as np
import polars as pl

from lowlift.arrays import Flags, Ints
from lowlift.errors import LowliftError
from lowlift.files import export
from lowlift.files.forms import Form
from lowlift.files.header import HEAD_ROWS, find_header
from lowlift.files.origin import Origin
from lowlift.files.source import Source
from lowlift.files.typed.text import MIDNIGHT, without_midnight
from lowlift.files.workbook.archive import Book
from lowlift.files.workbook.cells import Sheet
from lowlift.files.workbook.drafts import Planner, SheetOutline, TablePlace, retyped
from lowlift.files.workbook.edits import CellEdit, plan_edits
from lowlift.files.workbook.other_kinds import last_formula_row
from lowlift.files.workbook.reading import SheetText, read_sheet, reread_sheet
from lowlift.files.workbook.references import box_text
from lowlift.files.workbook.structure import Box, Structure
from lowlift.options import ReadOptions
from lowlift.phrases import counted, shown
from lowlift.table import Column, Edits
from lowlift.table.coded import CodedTexts
from lowlift.table.draft import RESTORED, Draft, DraftColumn


class WorkbookSource(Source):
    form = Form.XLSX
    first_number = 1

    def __init__(self, origin: Origin, options: ReadOptions) -> None:
        sheet, notes = read_sheet(origin, options.get("sheet"))
        self._file, self._sheet, self._structure = origin, sheet.name, sheet.structure
        self._position, self._is_xlsx = sheet.position, sheet.is_xlsx
        self._places = np.array(sheet.columns)
        cells, name = sheet.cells, f"{origin.name} (sheet {sheet.name!r})"
        if cells.is_empty():
            raise LowliftError(f"{name} is empty")
        filled = pl.any_horizontal(pl.all().str.strip_chars() != "")
        holds_data = cells.select(filled).to_series().to_numpy().copy()
        last_of_head = (
            sheet.rows[holds_data.argmax()] + HEAD_ROWS + (options.get("header_row") or 0)
        )
        head = [[""] * cells.width] * int(min(last_of_head, sheet.rows[-1]))
        for number, row in zip(
            sheet.rows.tolist(), cells.filter(sheet.rows <= len(head)).rows(), strict=False
        ):
            head[number - 1] = list(row)
        header = find_header(head, cells.width, name, options)
        self._header_row = header.rows_above_data
        above = head[: header.rows_above_data]
        self._has_plain_header = above[-1:] == [header.names]
        self._titles = {
            number for number, row in enumerate(above[:-1], 1) if row[0] and not any(row[1:])
        }
        holds_data &= sheet.rows > header.rows_above_data
        columns = [Column.from_text(text) for text in cells.filter(holds_data)]
        numbers = sheet.rows[holds_data]
        skipped = np.setdiff1d(np.arange(1, numbers.max(initial=0)), numbers)
        super().__init__(origin, header.names, columns, skipped)
        self.notes += notes + header.notes
        if unsaved := self._describe_unsaved():
            self.notes.append(f"{unsaved}, and read as blank")

    def _describe_unsaved(self) -> str | None:
        """Describe the table's formulas that have no saved result, or return None."""
        formulas = self._describe_formulas(self._structure.unsaved)
        return formulas and f"{formulas} have no saved result"

    def _describe_formulas(self, cells: Iterable[tuple[int, int]]) -> str | None:
        """Count those of the cells that are in the table, and name their columns."""
        first_row = self.row_numbers(np.zeros(1, int))[0]
        names = dict(zip(self._places.tolist(), self.table.names, strict=True))
        places = [at for row, at in cells if row >= first_row and at in names]
        columns = ", ".join(shown(names[at]) for at in sorted(set(places)))
        return f"{counted(len(places), 'formula')} in {columns}" if places else None

    def locks(self, rows: Ints, columns: Ints) -> pl.Series:
        numbers, places = self.row_numbers(rows), self._places[columns]
        is_formula = _are_computed(self._structure, numbers, places)
        is_merged = _are_within(self._structure.merged, numbers, places)
        reasons = pl.Series([None, "the cell is merged", "the cell holds a formula"])
        return reasons.gather(np.where(is_formula, 2, is_merged.astype(int)))

    def are_derived(self, rows: Ints) -> Flags:
        derived = [row for row, _ in self._structure.formulas]
        derived += (row for _, top, _, end in self._structure.arrays for row in range(top, end + 1))
        return np.isin(self.row_numbers(rows), derived)

    def as_stored(self, at: int, texts: pl.Series) -> pl.Series:
        """Drop midnight from dates, as reading does, unless the column holds such times as text."""
        is_text = self.table.columns[at].values.str.ends_with(MIDNIGHT).any()
        return texts if is_text else without_midnight(texts)

    @cached_property
    def _cells(self) -> Sheet | None:
        """The sheet's XML, if the workbook is a sound .xlsx."""
        with suppress(LowliftError):
            return Book(self._file, self._sheet).sheet
        return None

    def cell_types(self, rows: Ints, columns: Ints) -> pl.Series | None:
        if not len(rows) or (sheet := self._cells) is None:
            return None
        cells = zip(self.row_numbers(rows).tolist(), self._places[columns].tolist(), strict=True)
        return pl.Series([sheet.type_of(*cell) for cell in cells], dtype=pl.String)

    def outline(self, draft: Draft) -> SheetOutline:
        return SheetOutline(self.gaps.tolist())

    def retyped_rows(self, draft: Draft, column: DraftColumn) -> Ints:
        at = np.full(draft.height, column.origin)
        if column.type is None or (types := self.cell_types(draft.rows, at)) is None:
            return super().retyped_rows(draft, column)
        return draft.rows[retyped(types, column.type)]

    def require_undoable(self, draft: Draft, path: Path) -> None:
        """A log holds no formula, since a spreadsheet would run whatever was put in its place."""
        super().require_undoable(draft, path)
        if self.form_for(path) is not Form.XLSX or not self._structure.formulas:
            return
        kept = {one.origin for one in draft.columns}
        for at, place in enumerate(self._places.tolist()):
            numbers = self.row_numbers(draft.removed_rows if at in kept else np.arange(self.height))
            lost = numbers[_are_computed(self._structure, numbers, np.full(len(numbers), place))]
            if len(lost):
                address = box_text((place + 1, int(lost[0])) * 2)
                raise LowliftError(
                    f"{self.name}: the steps remove the formula in {address}, which an undo could "
                    "not restore; write .csv or .parquet, or do without the log"
                )

    def _write_as(self, form: Form, edits: Edits, stream: IO[bytes]) -> None:
        if form is Form.XLSX:
            stream.write(self._edited_workbook(edits, is_kept=True))
        else:
            self._refuse_unsaved()
            super()._write_as(form, self._with_results(edits), stream)

    def _write_draft(self, form: Form, draft: Draft, stream: IO[bytes]) -> None:
        if form is not Form.XLSX:
            self._refuse_unsaved()
            return super()._write_draft(form, self._draft_with_results(draft), stream)
        book = Book(self._file, self._sheet)
        place = TablePlace(
            self._places,
            self._header_row,
            self._has_plain_header,
            self._titles,
            self._structure.formulas,
        )
        planner = Planner(self, place, draft)
        content, doubts = book.reshaped(planner.plan())
        stream.write(content)
        if doubts:
            others = f" ({len(set(doubts)) - 1:,} more like it)" * (len(set(doubts)) > 1)
            planner.notes.append(
                f"check {doubts[0]}: a restored row lies just outside its range{others}"
            )
        self.notes += [note for note in planner.notes if note not in self.notes]
        return None

    def _refuse_unsaved(self) -> None:
        if unsaved := self._describe_unsaved():
            advice = "open and save the workbook in a spreadsheet first, or write .xlsx"
            raise LowliftError(f"{self.name}: {unsaved}, and would be lost; {advice}")

    def finished(self, draft: Draft) -> pl.DataFrame:
        return self._finished_polars(self._draft_with_results(draft))

    def _draft_with_results(self, draft: Draft) -> Draft:
        """Work out the table's formulas after the changes to cells, but before any is removed."""
        if self._is_xlsx and not self._structure.formulas:
            return draft
        rows, places, texts = [], [], []
        for column in (one for one in draft.columns if one.origin is not None):
            changed = np.flatnonzero(self.changed_rows(draft, column) & (draft.rows != RESTORED))
            rows += draft.rows[changed].tolist()
            places += [column.origin] * len(changed)
            texts += draft.cells_of(column).text(changed).to_list()
        edits = self._with_results(Edits(np.array(rows, int), np.array(places, int), texts))
        results = {at: (rows, texts) for at, rows, texts in edits.by_column()}
        columns = (
            _with_texts(draft, one, *results[one.origin]) if one.origin in results else one
            for one in draft.columns
        )
        return replace(draft, columns=tuple(columns))

    def edited(self, edits: Edits) -> pl.DataFrame:
        return self._edited_polars(self._with_results(edits))

    def _edited_workbook(self, edits: Edits, is_kept: bool) -> bytes:
        return Book(self._file, self._sheet).edited(list(self._cell_edits(edits)), is_kept)

    def _with_results(self, edits: Edits) -> Edits:
        """Add to the edits the new results of the table's formulas, or refuse if one is unknown."""
        if not edits.texts:
            return edits
        last = None if self._is_xlsx else last_formula_row(self._file.read(), self._position)
        if last and last >= self._header_row:
            raise LowliftError(
                f"{self.name} has formulas, whose results the changes may put out of date; "
                "save it as .xlsx, in which they can be worked out again"
            )
        if not self._structure.formulas:
            return edits
        sheet = reread_sheet(self._edited_workbook(edits, is_kept=False), self._sheet, self.name)
        if lost := self._describe_formulas({*sheet.structure.unsaved} - {*self._structure.unsaved}):
            raise LowliftError(
                f"{self.name}: cannot work out {lost} again after the changes; "
                "write .xlsx, and open and save that in a spreadsheet"
            )
        cells = zip(edits.rows.tolist(), edits.columns.tolist(), strict=True)
        texts = dict(zip(cells, edits.texts, strict=True)) | self._results(sheet)
        rows, columns = np.array(list(texts)).T
        return Edits(rows, columns, list(texts.values()))

    def _results(self, sheet: SheetText) -> dict[tuple[int, int], str]:
        """The text that `sheet` has for each cell of the table that is, or was, computed."""
        numbers = self.row_numbers(np.arange(self.height))
        sheet_rows = dict(zip(sheet.rows.tolist(), range(len(sheet.rows)), strict=True))
        columns = dict(zip(sheet.columns, sheet.cells, strict=True))
        results = {}
        for at, place in enumerate(self._places.tolist()):
            places = np.full(self.height, place)
            is_computed = _are_computed(self._structure, numbers, places)
            is_computed |= _are_within(sheet.structure.arrays, numbers, places)
            for row in np.flatnonzero(is_computed).tolist():
                is_filled = place in columns and numbers[row] in sheet_rows
                results[row, at] = columns[place][sheet_rows[numbers[row]]] if is_filled else ""
        return results

    def _cell_edits(self, edits: Edits) -> Iterator[CellEdit]:
        cells = zip(
            self.row_numbers(edits.rows).tolist(), self._places[edits.columns].tolist(), strict=True
        )
        types = dict(zip(cells, edits.cell_types(), strict=True))
        for position, rows, texts in edits.by_column():
            column, place = self.table.columns[position], int(self._places[position])
            for edit in plan_edits(column, place, rows, texts, self.row_numbers):
                yield edit._replace(type=types[edit.row, place])


def _with_texts(draft: Draft, column: DraftColumn, rows: Ints, texts: pl.Series) -> DraftColumn:
    """Give texts to those of the input's rows that are kept. The column's type goes if it must."""
    _, places, given = np.intersect1d(draft.rows, rows, return_indices=True)
    cells = draft.cells_of(column).edited(places, CodedTexts.of(texts.gather(given)))
    for type in (column.type, "number") if column.type == "integer" else (column.type,):
        with suppress(pl.exceptions.PolarsError):
            export.typed(cells, type)
            return replace(column, cells=cells, type=type)
    return replace(column, cells=cells, type=None)


def _are_computed(structure: Structure, rows: Ints, columns: Ints) -> Flags:
    cells = zip(rows.tolist(), columns.tolist(), strict=True)
    is_formula = np.array([cell in structure.formulas for cell in cells], np.bool_)
    return is_formula | _are_within(structure.arrays, rows, columns)


def _are_within(boxes: Sequence[Box], rows: Ints, columns: Ints) -> Flags:
    is_within = np.zeros(len(rows), np.bool_)
    order = np.argsort(rows)
    ordered = rows[order]
    for left, top, right, bottom in boxes:
        own = order[np.searchsorted(ordered, top) : np.searchsorted(ordered, bottom, side="right")]
        is_within[own] |= (columns[own] >= left - 1) & (columns[own] < right)
    return is_within
