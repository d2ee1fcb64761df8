"""What fastexcel does not tell of an .ods, .xls or .xlsb workbook: its durations and formulas."""

import re
import struct
from collections.abc import Iterator
from datetime import datetime, time, timedelta
from io import BytesIO
from zipfile import ZipFile

from lowlift.errors import LowliftError
from lowlift.files.varints import read_varint
from lowlift.runtime.extras import first_line, import_extra

_ISO_DURATION = re.compile(r"(-?)P(?:(\d+)D)?T(?:(\d+)H)?(?:(\d+)M)?(?:([\d.]+)S)?")
_ODS_TIME = re.compile(rb'time-value="([^"]+)"')
_ODS_CONTENT = "content.xml"
_XLS_FORMULA, _XLS_END, _XLS_SHEET = 0x06, 0x0A, 0x85
_XLSB_FORMULAS = range(8, 12)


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


def holds_formulas(content: bytes, position: int) -> bool:
    """Whether the sheet at `position` has a formula. For an .xlsb, whether any sheet has."""
    if xml := _ods_xml(content):
        return b" table:formula=" in re.split(rb"<table:table[ >]", xml)[position + 1]
    if content.startswith(b"PK"):
        archive = ZipFile(BytesIO(content))
        parts = (one for one in archive.namelist() if re.search(r"sheets/[^/]+\.bin$", one))
        return any(
            kind in _XLSB_FORMULAS for one in parts for kind in _xlsb_kinds(archive.read(one))
        )
    file = import_extra("olefile", "excel").OleFileIO(BytesIO(content))
    book = file.openstream("Workbook" if file.exists("Workbook") else "Book").read()
    starts = [at for kind, at in _xls_records(book, 0) if kind == _XLS_SHEET]
    (start,) = struct.unpack_from("<I", book, starts[position])
    return any(kind == _XLS_FORMULA for kind, _ in _xls_records(book, start))


def _xls_records(book: bytes, at: int) -> Iterator[tuple[int, int]]:
    """The kind of each record and the place of its data, up to the end of the sheet."""
    kind = None
    while kind != _XLS_END and at + 4 <= len(book):
        kind, size = struct.unpack_from("<HH", book, at)
        yield kind, at + 4
        at += 4 + size


def _xlsb_kinds(part: bytes) -> Iterator[int]:
    stream = BytesIO(part)
    while stream.tell() < len(part):
        yield read_varint(stream)
        stream.read(read_varint(stream))
