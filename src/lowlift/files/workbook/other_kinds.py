"""What fastexcel does not tell of an .ods, .xls or .xlsb: durations, formulas, raised digits."""

import re
import struct
from collections.abc import Iterator
from datetime import datetime, time, timedelta
from io import BytesIO, StringIO
from itertools import pairwise
from zipfile import ZipFile

from lowlift.errors import LowliftError
from lowlift.files.varints import read_varint
from lowlift.files.workbook.rich_text import shifted
from lowlift.files.workbook.structure import with_parts
from lowlift.runtime.extras import first_line, import_extra

_ISO_DURATION = re.compile(r"(-?)P(?:(\d+)D)?T(?:(\d+)H)?(?:(\d+)M)?(?:([\d.]+)S)?")
_ODS_TIME = re.compile(rb'time-value="([^"]+)"')
_ODS_CONTENT = "content.xml"
_ODS_SHIFT = re.compile(
    r'<style:style style:name="([^"]+)"[^>]*>\s*<style:text-properties [^>]*'
    r'text-position="(super|sub|-?[1-9])'
)
_ODS_SPAN = re.compile(r'(<text:span text:style-name="([^"]+)">)(.*?)(?=</text:span>)', re.S)
_XLS_FORMULA, _XLS_END, _XLS_FONT, _XLS_SHEET = 0x06, 0x0A, 0x31, 0x85
_XLS_SHIFTS = {1: "superscript", 2: "subscript"}
_XLSB_ROW, _XLSB_FORMULAS = 0, range(8, 12)


def read_durations(content: bytes, sheet: str, name: str) -> dict[tuple[int, int], float]:
    """The days in each cell of elapsed time, by its row, from 1, and its column, from 0."""
    calamine = import_extra("python_calamine", "excel")
    try:
        book = calamine.load_workbook(BytesIO(content))
        cells = book.get_sheet_by_name(sheet, load_merged_cells=False)
        rows = cells.to_python(skip_empty_area=False)
    except (calamine.CalamineError, OverflowError) as error:
        raise LowliftError(f"cannot read {name}: {first_line(error)}") from None
    # A time of an .ods that is no time of day comes as the text that stores it.
    stored = {one.decode() for one in _ODS_TIME.findall(_ods_xml(content))}
    return {
        (row, column): _days(value)
        for row, values in enumerate(rows, 1)
        for column, value in enumerate(values)
        if isinstance(value, timedelta) or (stored and isinstance(value, time)) or value in stored
    }


def _days(value: timedelta | time | str) -> float:
    if isinstance(value, time):
        value = datetime.combine(datetime.min, value) - datetime.min
    if isinstance(value, timedelta):
        return value / timedelta(days=1)
    if not (found := _ISO_DURATION.fullmatch(value)):
        raise LowliftError(f"cannot read the time {value!r}; save the workbook as .xlsx")
    days, hours, minutes, seconds = (float(part or 0) for part in found.groups()[1:])
    return (days + hours / 24 + minutes / 1440 + seconds / 86_400) * (-1 if found[1] else 1)


def _ods_xml(content: bytes) -> bytes:
    if not content.startswith(b"PK"):
        return b""
    archive = ZipFile(BytesIO(content))
    return archive.read(_ODS_CONTENT) if _ODS_CONTENT in archive.namelist() else b""


def with_ods_digits_shown(content: bytes) -> bytes:
    """A workbook whose raised and lowered digits are spelt as such: itself, if it is no .ods."""
    xml = _ods_xml(content).decode()
    shifts = {
        style: "subscript" if place.startswith(("sub", "-")) else "superscript"
        for style, place in _ODS_SHIFT.findall(xml)
    }

    def respelt(span: re.Match[str]) -> str:
        pieces = re.split(r"(&#\w+;|<[^>]*>)", span[3])  # Escapes and tags have digits too.
        pieces[::2] = (shifted(piece, shifts.get(span[2])) for piece in pieces[::2])
        return span[1] + "".join(pieces)

    if not shifts:
        return content
    return with_parts(ZipFile(BytesIO(content)), {_ODS_CONTENT: _ODS_SPAN.sub(respelt, xml)})


def read_xls_shifted_texts(content: bytes, sheet: str) -> dict[tuple[int, int], str]:
    """The texts of an .xls with raised or lowered digits, by row, from 1, and column, from 0."""
    book = b"" if content.startswith(b"PK") else _xls_book(content)
    if not any(kind == _XLS_FONT and book[at + 8] for kind, at in _xls_records(book, 0)):
        return {}
    opened = import_extra("xlrd", "excel").open_workbook(
        file_contents=book, formatting_info=True, on_demand=True, logfile=StringIO()
    )
    cells, texts = opened.sheet_by_name(sheet), {}
    for (row, column), runs in cells.rich_text_runlist_map.items():
        units = cells.cell_value(row, column).encode("utf-16-le")  # Runs count in these.
        starts = [(2 * at, opened.font_list[font].escapement) for at, font in runs]
        texts[row + 1, column] = "".join(
            shifted(units[start:end].decode("utf-16-le"), _XLS_SHIFTS.get(shift))
            for (start, shift), (end, _) in pairwise([(0, 0), *starts, (len(units), 0)])
        )
    return texts


def last_formula_row(content: bytes, position: int) -> int | None:
    """The last row, from 1, with a formula in the sheet at `position`; for an .xlsb, any sheet."""
    if xml := _ods_xml(content):
        rows = list(_ods_formula_rows(re.split(rb"<table:table[ >]", xml)[position + 1]))
    elif content.startswith(b"PK"):
        archive = ZipFile(BytesIO(content))
        parts = (one for one in archive.namelist() if re.search(r"sheets/[^/]+\.bin$", one))
        rows = [row for one in parts for row in _xlsb_formula_rows(archive.read(one))]
    else:
        rows = list(_xls_formula_rows(_xls_book(content), position))
    return max(rows, default=None)


def _ods_formula_rows(sheet: bytes) -> Iterator[int]:
    number = 0
    for row in re.split(rb"<table:table-row(?=[ >/])", sheet)[1:]:
        number += max(map(int, re.findall(rb'number-rows-repeated="(\d+)"', row)), default=1)
        if b" table:formula=" in row:
            heights = re.findall(rb'number-matrix-rows-spanned="(\d+)"', row)
            yield number + max(map(int, heights), default=1) - 1


def _xls_book(content: bytes) -> bytes:
    file = import_extra("olefile", "excel").OleFileIO(BytesIO(content))
    return bytes(file.openstream("Workbook" if file.exists("Workbook") else "Book").read())


def _xls_formula_rows(book: bytes, position: int) -> Iterator[int]:
    starts = [at for kind, at in _xls_records(book, 0) if kind == _XLS_SHEET]
    (start,) = struct.unpack_from("<I", book, starts[position])
    for kind, at in _xls_records(book, start):
        if kind == _XLS_FORMULA:
            yield int.from_bytes(book[at : at + 2], "little") + 1


def _xls_records(book: bytes, at: int) -> Iterator[tuple[int, int]]:
    """The kind of each record and the place of its data, up to the end of the sheet."""
    kind = None
    while kind != _XLS_END and at + 4 <= len(book):
        kind, size = struct.unpack_from("<HH", book, at)
        yield kind, at + 4
        at += 4 + size


def _xlsb_formula_rows(part: bytes) -> Iterator[int]:
    stream, row = BytesIO(part), 0
    while stream.tell() < len(part):
        kind, data = read_varint(stream), stream.read(read_varint(stream))
        if kind == _XLSB_ROW:
            row = int.from_bytes(data[:4], "little") + 1
        elif kind in _XLSB_FORMULAS:
            yield row
