"""One sheet of a workbook."""

from collections.abc import Iterator
from typing import IO, Any

import numpy as np
import polars as pl

from lowlift.errors import LowliftError
from lowlift.files.export import Form
from lowlift.files.header import HEAD_ROWS, find_header
from lowlift.files.origin import Origin
from lowlift.files.source import Source
from lowlift.files.typed.text import series_text
from lowlift.files.workbook.archive import rewrite_workbook
from lowlift.files.workbook.edits import CellEdit, plan_edits
from lowlift.options import ReadOptions
from lowlift.runtime.extras import first_line, import_extra
from lowlift.table import Column, Edits

_ENCRYPTED = "EncryptedPackage".encode("utf-16-le")
_DATETIME = r"^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d"
_DAY_ZERO = "^(1899-12-31|1904-01-01) "


class WorkbookSource(Source):
    form = Form.XLSX
    first_number = 1

    def __init__(self, origin: Origin, options: ReadOptions) -> None:
        self._file = origin
        self._sheet, cells, self._sheet_columns, notes = _read_sheet(origin, options.get("sheet"))
        name = f"{origin.name} (sheet {self._sheet!r})"
        if cells.is_empty():
            raise LowliftError(f"{name} is empty")
        filled = pl.any_horizontal(pl.all().str.strip_chars() != "")
        holds_data = cells.select(filled).to_series().to_numpy().copy()
        head = cells.head(int(holds_data.argmax()) + HEAD_ROWS + (options.get("header_row") or 0))
        header = find_header(list(map(list, head.rows())), cells.width, name, options)
        holds_data[: header.rows_above_data] = False
        columns = [Column.from_text(_short_dates(text)) for text in cells.filter(holds_data)]
        super().__init__(origin, header.names, columns, np.flatnonzero(~holds_data) + 1)
        self.notes += notes + header.notes

    def _write_as(self, form: Form, edits: Edits, stream: IO[bytes]) -> None:
        if form is Form.XLSX:
            rewrite_workbook(self._file, self._sheet, list(self._cell_edits(edits)), stream)
        else:
            super()._write_as(form, edits, stream)

    def _cell_edits(self, edits: Edits) -> Iterator[CellEdit]:
        for position, rows, texts in edits.by_column():
            column, place = self.table.columns[position], self._sheet_columns[position]
            yield from plan_edits(column, place, rows, texts, self.row_numbers)


def _read_sheet(
    origin: Origin, wanted: str | None
) -> tuple[str, pl.DataFrame, list[int], list[str]]:
    """The sheet's name, its text from row 1 on, where its columns that are not empty lie, notes."""
    fastexcel, content = import_extra("fastexcel", "excel"), origin.read()
    try:
        book = fastexcel.read_excel(content)
        sheet = _load_text(book, wanted, origin.name)
        numbers = book.load_sheet(sheet.name, header_row=None, skip_rows=0, dtypes="float")
        pairs = zip(pl.DataFrame(sheet), pl.DataFrame(numbers), strict=True)
        places = (column.absolute_index for column in sheet.selected_columns)
        columns = {place: _exact_text(*pair) for place, pair in zip(places, pairs, strict=True)}
    except fastexcel.FastExcelError as error:
        if _ENCRYPTED in content:
            raise LowliftError(f"{origin.name} is locked; save a copy with no password") from None
        cause = first_line(error)
        raise LowliftError(f"{origin.name} is not a workbook, or is corrupt: {cause}") from None
    used = {place: text for place, text in columns.items() if (text != "").any()}
    guessed = wanted is None and len(book.sheet_names) > 1
    notes = [f"read sheet {sheet.name!r} of {len(book.sheet_names)} (--sheet)"] if guessed else []
    return sheet.name, pl.DataFrame(list(used.values())), list(used), notes


def _load_text(book: Any, wanted: str | None, name: str) -> Any:
    """The wanted sheet, or else the first visible one that is more than a cover or a note."""
    if wanted is not None and wanted not in book.sheet_names:
        sheets = ", ".join(map(repr, book.sheet_names))
        raise LowliftError(f"{name} has no sheet {wanted!r}; its sheets are {sheets}")
    first = None
    for candidate in book.sheet_names if wanted is None else [wanted]:
        sheet = book.load_sheet(candidate, header_row=None, skip_rows=0, dtypes="string")
        if sheet.visible == "visible" and sheet.width > 1 and sheet.height > 1:
            return sheet
        first = first or sheet
    return first


def _exact_text(text: pl.Series, numbers: pl.Series) -> pl.Series:
    """The reader's text has numbers rounded to nine decimals."""
    rounded = (text.cast(pl.Float64, strict=False) != numbers).fill_null(False)
    exact = series_text(numbers).zip_with(rounded, text) if rounded.any() else text
    return exact.fill_null("")


def _short_dates(text: pl.Series) -> pl.Series:
    """A sheet holds dates and times of day both as a date with a time."""
    moments = text.str.contains(_DATETIME)
    if not moments.any():
        return text
    if text.filter(moments).str.contains(_DAY_ZERO).all():
        return text.str.replace(_DAY_ZERO, "")
    if text.filter(moments).str.ends_with(" 00:00:00").all():
        return text.str.strip_suffix(" 00:00:00").zip_with(moments, text)
    return text
