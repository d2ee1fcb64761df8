"""One sheet of a workbook."""

from collections.abc import Iterator
from typing import IO

import numpy as np
import polars as pl

from lowlift.arrays import Flags, Ints
from lowlift.errors import LowliftError
from lowlift.files.forms import Form
from lowlift.files.header import HEAD_ROWS, find_header
from lowlift.files.origin import Origin
from lowlift.files.source import Source
from lowlift.files.typed.text import MIDNIGHT, without_midnight
from lowlift.files.workbook.archive import open_sheet, rewrite_workbook
from lowlift.files.workbook.edits import CellEdit, plan_edits
from lowlift.files.workbook.reading import read_sheet
from lowlift.files.workbook.structure import Box
from lowlift.options import ReadOptions
from lowlift.phrases import counted, shown
from lowlift.table import Column, Edits


class WorkbookSource(Source):
    form = Form.XLSX
    first_number = 1

    def __init__(self, origin: Origin, options: ReadOptions) -> None:
        sheet, notes = read_sheet(origin, options.get("sheet"))
        self._file, self._sheet, self._structure = origin, sheet.name, sheet.structure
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
        first_row = self.row_numbers(np.zeros(1, int))[0]
        columns = {at for row, at in self._structure.unsaved if row >= first_row}
        names = [
            shown(name)
            for name, at in zip(self.table.names, self._places, strict=True)
            if at in columns
        ]
        formulas = counted(len(self._structure.unsaved), "formula")
        return f"{formulas} in {', '.join(names)} have no saved result" if names else None

    def locks(self, rows: Ints, columns: Ints) -> pl.Series:
        numbers, places = self.row_numbers(rows), self._places[columns]
        cells = zip(numbers.tolist(), places.tolist(), strict=True)
        is_formula = np.array([cell in self._structure.formulas for cell in cells], np.bool_)
        is_formula |= _are_within(self._structure.arrays, numbers, places)
        is_merged = _are_within(self._structure.merged, numbers, places)
        reasons = pl.Series([None, "the cell is merged", "the cell holds a formula"])
        return reasons.gather(np.where(is_formula, 2, is_merged.astype(int)))

    def are_derived(self, rows: Ints) -> Flags:
        return np.isin(self.row_numbers(rows), [row for row, _ in self._structure.formulas])

    def as_stored(self, at: int, texts: pl.Series) -> pl.Series:
        """Drop midnight from dates, as reading does, unless the column holds such times as text."""
        is_text = self.table.columns[at].values.str.ends_with(MIDNIGHT).any()
        return texts if is_text else without_midnight(texts)

    def cell_types(self, rows: Ints, columns: Ints) -> pl.Series | None:
        sheet = open_sheet(self._file, self._sheet) if len(rows) else None
        if sheet is None:
            return None
        cells = zip(self.row_numbers(rows).tolist(), self._places[columns].tolist(), strict=True)
        return pl.Series([sheet.type_of(*cell) for cell in cells], dtype=pl.String)

    def _write_as(self, form: Form, edits: Edits, stream: IO[bytes]) -> None:
        if form is Form.XLSX:
            rewrite_workbook(self._file, self._sheet, list(self._cell_edits(edits)), stream)
        elif unsaved := self._describe_unsaved():
            advice = "open and save the workbook in a spreadsheet first, or write .xlsx"
            raise LowliftError(f"{self.name}: {unsaved}, and would be lost; {advice}")
        else:
            super()._write_as(form, edits, stream)

    def _cell_edits(self, edits: Edits) -> Iterator[CellEdit]:
        cells = zip(
            self.row_numbers(edits.rows).tolist(), self._places[edits.columns].tolist(), strict=True
        )
        types = dict(zip(cells, edits.cell_types(), strict=True))
        for position, rows, texts in edits.by_column():
            column, place = self.table.columns[position], int(self._places[position])
            for edit in plan_edits(column, place, rows, texts, self.row_numbers):
                yield edit._replace(type=types[edit.row, place])


def _are_within(boxes: list[Box], rows: Ints, columns: Ints) -> Flags:
    is_within = np.zeros(len(rows), np.bool_)
    order = np.argsort(rows)
    ordered = rows[order]
    for left, top, right, bottom in boxes:
        own = order[np.searchsorted(ordered, top) : np.searchsorted(ordered, bottom, side="right")]
        is_within[own] |= (columns[own] >= left - 1) & (columns[own] < right)
    return is_within
