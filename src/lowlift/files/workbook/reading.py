"""The text of a sheet's cells."""

from collections.abc import Mapping
from io import BytesIO
from typing import Any, NamedTuple
from zipfile import ZipFile

import numpy as np
import polars as pl

from lowlift.arrays import Ints
from lowlift.errors import LowliftError
from lowlift.files.origin import Origin
from lowlift.files.typed.text import series_text
from lowlift.files.workbook.dates import MAY_BE_MISSPELT, Calendar
from lowlift.files.workbook.other_kinds import (
    read_durations,
    read_xls_shifted_texts,
    with_ods_digits_shown,
)
from lowlift.files.workbook.structure import (
    UNSOUND,
    WORKBOOK,
    Structure,
    compacted,
    read_structure,
    read_xml,
    with_digits_shown,
)
from lowlift.runtime.extras import first_line, import_extra

_ENCRYPTED = "EncryptedPackage".encode("utf-16-le")


class SheetText(NamedTuple):
    """The text of a sheet's non-empty columns, and where in the sheet it lies."""

    name: str
    position: int  # among the workbook's sheets
    is_xlsx: bool
    cells: pl.DataFrame
    rows: Ints  # the sheet's row for each row of `cells`, from 1
    columns: list[int]  # the sheet's column for each column of `cells`, from 0
    structure: Structure
    is_table: bool  # whether the sheet is visible, with at least two rows and two columns


def read_sheet(origin: Origin, wanted: str | None) -> tuple[SheetText, list[str]]:
    """Read the wanted sheet, or else the first that looks like a table. Also return notes."""
    fastexcel, content = import_extra("fastexcel", "excel"), origin.read()
    try:
        book = fastexcel.read_excel(content)
        names = book.sheet_names
        if wanted is not None and wanted not in names:
            sheets = ", ".join(map(repr, names))
            raise LowliftError(f"{origin.name} has no sheet {wanted!r}; its sheets are {sheets}")
        read = []
        for name in names if wanted is None else [wanted]:
            read.append(_read(book, content, name, f"{origin.name} (sheet {name!r})"))
            if read[-1].is_table:
                break
    except (fastexcel.FastExcelError, *UNSOUND) as error:
        if _ENCRYPTED in content:
            raise LowliftError(f"{origin.name} is locked; save a copy with no password") from None
        cause = first_line(error)
        raise LowliftError(f"{origin.name} is not a workbook, or is corrupt: {cause}") from None
    sheet = read[-1] if read[-1].is_table else read[0]
    is_guessed = wanted is None and len(names) > 1
    return sheet, [f"read sheet {sheet.name!r} of {len(names)} (`sheet`)"] * is_guessed


def reread_sheet(content: bytes, name: str, place: str) -> SheetText:
    """Read a sheet of a workbook that Lowlift has just written."""
    return _read(import_extra("fastexcel", "excel").read_excel(content), content, name, place)


def _read(book: Any, content: bytes, name: str, place: str) -> SheetText:
    xml = read_xml(content, name, place)
    is_xlsx, dense, respelt = xml is not None, None, {}
    if xml is None:
        structure = Structure(durations=read_durations(content, name, place))
        readable, respelt = with_ods_digits_shown(content), read_xls_shifted_texts(content, name)
    else:
        structure = read_structure(content, xml)
        dense = compacted(content, xml, name, place)
        readable = with_digits_shown(dense.content if dense else content, name)
    del xml
    if readable is not content:
        book = import_extra("fastexcel", "excel").read_excel(readable)

    def load(dtype: str) -> Any:
        return book.load_sheet(name, header_row=None, skip_rows=0, dtypes=dtype)

    sheet = load("string")
    pairs = zip(pl.DataFrame(sheet), pl.DataFrame(load("float")), strict=True)
    texts = [_exact_text(*pair) for pair in pairs]
    if any(text.str.contains(MAY_BE_MISSPELT).any() for text in texts):
        calendar = Calendar.of(ZipFile(BytesIO(content)).read(WORKBOOK).decode() if is_xlsx else "")
        texts = list(map(calendar.as_shown, texts, pl.DataFrame(load("duration")), strict=True))
    rows = dense.rows[: sheet.height] if dense else np.arange(1, sheet.height + 1)
    places = [column.absolute_index for column in sheet.selected_columns]
    columns = dict(zip(dense.columns[places].tolist() if dense else places, texts, strict=True))
    respelt |= {cell: _elapsed(days) for cell, days in structure.durations.items()}
    _respell(columns, rows, respelt)
    used = {at: text for at, text in columns.items() if (text.str.strip_chars() != "").any()}
    is_table = sheet.visible == "visible" and sheet.width > 1 and sheet.height > 1
    cells, position = pl.DataFrame(list(used.values())), book.sheet_names.index(name)
    return SheetText(name, position, is_xlsx, cells, rows, list(used), structure, is_table)


def _exact_text(text: pl.Series, numbers: pl.Series) -> pl.Series:
    """Restore from `numbers` the digits past nine decimals, which fastexcel's text lacks."""
    rounded = (text.cast(pl.Float64, strict=False) != numbers).fill_null(False)
    exact = series_text(numbers).zip_with(rounded, text) if rounded.any() else text
    return exact.fill_null("")


def _respell(
    columns: dict[int, pl.Series], rows: Ints, texts: Mapping[tuple[int, int], str]
) -> None:
    for at in {column for _, column in texts}.intersection(columns):
        own = {row: text for (row, column), text in texts.items() if column == at}
        columns[at] = columns[at].scatter(np.searchsorted(rows, list(own)), list(own.values()))


def _elapsed(days: float) -> str:
    """Spell elapsed time as the sheet shows it: 30:05:00."""
    seconds, milliseconds = divmod(round(abs(days) * 86_400_000), 1000)
    clock = f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"
    return "-" * (days < 0) + clock + f".{milliseconds:03}" * bool(milliseconds)
