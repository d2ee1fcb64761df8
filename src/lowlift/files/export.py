"""Writing a table as a new file, in a form other than the one it came in."""

import csv
import io
from collections.abc import Callable, Iterable, Sequence
from datetime import date, datetime
from itertools import chain
from typing import IO, Any, cast

import numpy as np
import polars as pl
lazy import pyarrow

from lowlift.arrays import Flags
from lowlift.errors import LowliftError
from lowlift.files.forms import Form
from lowlift.files.typed.text import series_text, value_text, with_midnight
from lowlift.runtime.extras import import_extra
from lowlift.table import Column
from lowlift.table.coded import CodedTexts
from lowlift.table.draft import CellType

SHEET_ROWS, SHEET_CELL_CHARACTERS = 1_048_576, 32_767
_BATCH_CELLS = 2_000_000
EXACT_IN_A_SHEET = 10**15
_PLAIN_FORMS: dict[CellType, str] = {
    "text": "(?s).*",
    "integer": r"-?(0|[1-9]\d*)",
    "number": r"-?(0|[1-9]\d{0,14})(\.\d+)?(e[-+]?\d{1,2})?",
    "boolean": "true|false",
    "date": r"\d{4}-\d\d-\d\d",
    "datetime": r"\d{4}-\d\d-\d\d( \d\d:\d\d:\d\d(\.\d{1,6})?)?",
}


def with_nulls(text: pl.DataFrame) -> pl.DataFrame:
    """Make empty cells null, as Polars reads them."""
    return text.select(pl.when(pl.all() != "").then(pl.all()))


def typed(cells: CodedTexts, type: CellType | None) -> pl.Series:
    """The cells as values of a type that a step gave them, or else as text. A blank is null."""
    values = cells.values.set(cells.values == "", None)
    match type:
        case "integer" | "number":
            values = values.cast(pl.Int64 if type == "integer" else pl.Float64)
        case "boolean":
            values = values == "true"
        case "date":
            values = values.str.to_date("%Y-%m-%d")
        case "datetime":
            values = with_midnight(values).str.to_datetime("%Y-%m-%d %H:%M:%S%.f", time_unit="us")
    return values.gather(cells.codes)


def are_plain(texts: pl.Series, type: CellType) -> bool:
    """Whether all texts are blank, or values of a type in its plain form."""
    if not texts.str.contains(f"^(?:{_PLAIN_FORMS[type]})?$").all():
        return False
    try:
        typed(CodedTexts.of(texts), type)
    except pl.exceptions.InvalidOperationError:  # 31 April, or a number that is too long
        return False
    return True


def are_respelt(cells: CodedTexts, type: CellType | None) -> Flags:
    """Flag the values that some format gives back in another spelling, such as 1.5 for 1.50."""
    if type not in ("integer", "number", "datetime"):
        return np.zeros(len(cells.values), np.bool_)
    read_back = series_text(typed(CodedTexts.of(cells.values), type)).fill_null("")
    return ((read_back != cells.values) | cells.values.str.contains("e", literal=True)).to_numpy()


def write_delimited(
    header: list[str], columns: Sequence[Column | CodedTexts], form: Form, stream: IO[bytes]
) -> None:
    """A row of blanks gets quotes, without which it would be skipped in reading."""
    delimiter = "\t" if form is Form.TSV else ","
    names = io.StringIO()
    csv.writer(names, delimiter=delimiter).writerow(header)
    stream.write(names.getvalue().removesuffix("\r\n").encode() + b"\n")
    step, height = max(1, _BATCH_CELLS // len(header)), len(columns[0].codes)
    is_blank = are_blank_rows(columns, " \t\0")
    for start in range(0, height, step):
        rows = np.arange(start, min(start + step, height))
        batch = pl.DataFrame({str(at): one.text(rows) for at, one in enumerate(columns)})
        # Polars quotes an empty text, and no other blank.
        are_quoted = batch.filter(is_blank[rows]).select(pl.any_horizontal(pl.all() == ""))
        write_csv(
            batch.select(pl.when((pl.all() != "") | pl.Series(is_blank[rows])).then(pl.all())),
            stream,
            include_header=False,
            separator=delimiter,
            quote_style="necessary" if are_quoted.to_series().all() else "non_numeric",
        )


def write_csv(frame: pl.DataFrame, stream: IO[bytes], **options: Any) -> None:
    relay = _Relay(stream)
    try:
        frame.write_csv(cast(IO[bytes], relay), **options)
    finally:
        if relay.failure:
            raise relay.failure from None


class _Relay:
    """Passes bytes on to a stream, and keeps its error, which Polars would blame on the data."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        self.failure: OSError | None = None

    def write(self, content: bytes) -> int:
        try:
            return self._stream.write(content)
        except OSError as error:
            self.failure = error
            raise

    def flush(self) -> None:
        """The stream's owner does that. Each flush would make a compressed file differ."""


def are_blank_rows(columns: Sequence[Column | CodedTexts], blanks: str | None = None) -> Flags:
    """Flag the rows that hold nothing but these characters, or else white space."""
    is_blank = np.ones(len(columns[0].codes), np.bool_)
    for column in columns:
        is_blank &= (column.values.str.strip_chars(blanks) == "").to_numpy()[column.codes]
        if not is_blank.any():
            break
    return is_blank


def write_frame(frame: pl.DataFrame, form: Form, stream: IO[bytes]) -> None:
    """Write a frame as Parquet, Arrow or JSON Lines."""
    content = io.BytesIO()  # Polars would report a full disk as a fault in the data.
    if form is Form.PARQUET:
        frame.write_parquet(content)
    elif form is Form.ARROW:
        frame.write_ipc(content, compat_level=pl.CompatLevel.oldest())
    else:
        pl.DataFrame({one.name: _for_json(one.alias("")) for one in frame}).write_ndjson(content)
    stream.write(content.getbuffer())


def _for_json(column: pl.Series) -> pl.Series:
    """Convert to text, at any depth, the values that JSON would alter, and the keys of maps."""
    dtype = column.dtype
    if isinstance(dtype, pl.BaseExtension):
        return series_text(column)
    if dtype == pl.Map:
        return _with_items(column.map.entries(), _entries_for_json).list.to_map()
    if dtype in (pl.List, pl.Array):
        return _with_items(column.arr.to_list() if dtype == pl.Array else column, _for_json)
    if dtype == pl.Struct:
        fields = {one.name: _for_json(one.alias("")) for one in column.struct.unnest()}
        filled = pl.DataFrame(fields).to_struct() if fields else column
        return filled.zip_with(column.is_not_null(), filled.clear(len(filled)))
    is_infinite = dtype.is_float() and column.is_infinite().any()
    is_lost = is_infinite or dtype == pl.Binary or dtype.is_temporal()
    return series_text(column).set(column.is_null(), None) if is_lost else column


def _entries_for_json(entries: pl.Series) -> pl.Series:
    keys, values = entries.struct.unnest()
    return pl.DataFrame({"key": series_text(keys), "value": _for_json(values)}).to_struct()


def _with_items(lists: pl.Series, convert: Callable[[pl.Series], pl.Series]) -> pl.Series:
    """Convert the items of all lists at once, so that they keep one type."""
    items = convert(lists.explode(empty_as_null=False, keep_nulls=False))
    offsets = pl.concat([pl.Series([0]), lists.list.len().fill_null(0).cast(pl.Int64).cum_sum()])
    return pl.Series(
        pyarrow.LargeListArray.from_arrays(
            offsets.to_arrow(), items.to_arrow(), mask=lists.is_null().to_arrow()
        )
    )


def _for_a_sheet(column: pl.Series) -> pl.Series:
    """Convert to text a column that a sheet would alter."""
    dtype = column.dtype
    if dtype == pl.Float32:  # Widened as it is, 0.4 would become 0.4000000059604645.
        return column.cast(pl.String).cast(pl.Float64)
    is_too_fine = dtype == pl.Datetime and (column.dt.nanosecond() % 1_000_000 != 0).any()
    return series_text(column) if is_too_fine or dtype == pl.Duration else column


def write_workbook(header: list[str], frame: pl.DataFrame, stream: IO[bytes]) -> None:
    if frame.height >= SHEET_ROWS:
        raise LowliftError(f"{frame.height:,} rows do not fit a sheet; write .csv or .parquet")
    xlsxwriter = import_extra("xlsxwriter", "excel")
    frame = pl.DataFrame({one.name: _for_a_sheet(one.alias("")) for one in frame})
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
    """Write one value. What a sheet cannot hold exactly becomes text, and never a formula."""
    if isinstance(value, bool):
        sheet.write_boolean(row, column, value)
    elif isinstance(value, int | float) and abs(value) < EXACT_IN_A_SHEET:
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
