"""Writing a table as a new file, in a form other than the one it came in."""

import csv
import gzip
import io
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import date, datetime
from enum import Enum
from itertools import chain
from pathlib import Path
from typing import IO, Any, cast

import numpy as np
import polars as pl

from lowlift.errors import LowliftError
from lowlift.files.typed.text import value_text
from lowlift.runtime.extras import import_extra
from lowlift.table import Table

SHEET_ROWS, SHEET_CELL_CHARACTERS = 1_048_576, 32_767
_BATCH_CELLS = 2_000_000
_EXACT_IN_A_SHEET = 10**15
_UNWRITTEN = {".xls", ".xlsb", ".xlsm", ".ods", ".json", ".jsonl", ".zip", ".bz2", ".xz", ".zst"}


class Form(Enum):
    CSV = ".csv"
    TSV = ".tsv"
    PARQUET = ".parquet"
    XLSX = ".xlsx"


def requested_form(output: Path, input_path: Path | None, input_form: Form) -> Form:
    extension = _extension(output)
    if input_path and extension == _extension(input_path):
        return input_form
    if input_path and (_extension(input_path), extension) == (".xlsm", ".xlsx"):
        raise LowliftError(f"{output} would lose the macros of {input_path}; name it .xlsm")
    if extension in _UNWRITTEN:
        raise LowliftError(f"cannot write {output}: use .csv, .tsv, .parquet or .xlsx")
    return next((form for form in Form if form.value == extension), input_form)


def _extension(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


@contextmanager
def open_output(temporary: Path, final: Path) -> Iterator[IO[bytes]]:
    with temporary.open("wb") as stream:
        if final.suffix.lower() != ".gz":
            yield stream
            return
        # With no name or time in it, the same table gives the same bytes.
        with gzip.GzipFile("", "wb", compresslevel=6, fileobj=stream, mtime=0) as compressed:
            yield cast(IO[bytes], compressed)


def with_nulls(text: pl.DataFrame) -> pl.DataFrame:
    """Make empty cells null, as Polars reads them."""
    return text.select(pl.when(pl.all() != "").then(pl.all()))


def write_delimited(header: list[str], table: Table, form: Form, stream: IO[bytes]) -> None:
    delimiter = "\t" if form is Form.TSV else ","
    names = io.StringIO()
    csv.writer(names, delimiter=delimiter).writerow(header)
    stream.write(names.getvalue().removesuffix("\r\n").encode() + b"\n")
    step = max(1, _BATCH_CELLS // len(header))
    for start in range(0, table.height, step):
        batch = table.text(np.arange(start, min(start + step, table.height)))
        text = io.BytesIO()
        with_nulls(batch).write_csv(text, include_header=False, separator=delimiter)
        stream.write(text.getbuffer())


def write_parquet(
    frame: pl.DataFrame, stream: IO[bytes], metadata: dict[str, str] | None = None
) -> None:
    # Through memory, because Polars reports a full disk as a fault in the data.
    frame.write_parquet(content := io.BytesIO(), metadata=metadata)
    stream.write(content.getbuffer())


def write_workbook(header: list[str], frame: pl.DataFrame, stream: IO[bytes]) -> None:
    if frame.height >= SHEET_ROWS:
        raise LowliftError(f"{frame.height:,} rows do not fit a sheet; write .csv or .parquet")
    xlsxwriter = import_extra("xlsxwriter", "excel")
    archive = io.BytesIO()
    try:
        with xlsxwriter.Workbook(archive, {"constant_memory": True}) as book:
            _write_sheet(book, chain([header], frame.iter_rows()))
    except xlsxwriter.exceptions.FileCreateError as error:
        raise error.args[0] from None  # The OSError of its temporary files.
    stream.write(archive.getbuffer())


def _write_sheet(book: Any, rows: Iterable[Iterable[Any]]) -> None:
    sheet = book.add_worksheet()
    formats: dict[type, Any] = {
        date: book.add_format({"num_format": "yyyy-mm-dd"}),
        datetime: book.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"}),
    }
    for row, values in enumerate(rows):
        for column, value in enumerate(values):
            _write_cell(sheet, row, column, value, formats)


def _write_cell(sheet: Any, row: int, column: int, value: Any, formats: dict[type, Any]) -> None:
    """What a sheet cannot hold exactly is written as text, and text is never a formula."""
    if isinstance(value, bool):
        sheet.write_boolean(row, column, value)
    elif isinstance(value, int | float) and abs(value) < _EXACT_IN_A_SHEET:
        sheet.write_number(row, column, value)
    elif isinstance(value, date) and value.year > 1900 and not getattr(value, "tzinfo", None):
        sheet.write_datetime(row, column, value, formats[type(value)])
    elif text := value_text(value):
        check_fits_cell(text, row + 1)
        sheet.write_string(row, column, text)


def check_fits_cell(text: str, row_number: int) -> None:
    if len(text) > SHEET_CELL_CHARACTERS:
        raise LowliftError(
            f"row {row_number} has a text of {len(text):,} characters, "
            f"and a workbook's cell holds {SHEET_CELL_CHARACTERS:,}"
        )
