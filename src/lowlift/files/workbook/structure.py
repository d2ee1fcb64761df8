"""What the XML of a sheet tells beyond its values: formulas, merged cells, and far-off cells."""

import posixpath
import re
import zlib
from collections.abc import Mapping, Sequence, Set
from copy import copy
from functools import cache
from io import BytesIO
from typing import NamedTuple
from xml.etree import ElementTree
from xml.parsers.expat import ExpatError
from zipfile import BadZipFile, ZipFile

import numpy as np

from lowlift.arrays import Ints
from lowlift.errors import LowliftError
from lowlift.files.workbook.rich_text import with_shifted_digits
from lowlift.runtime.extras import import_extra

WORKBOOK, SHARED_STRINGS, STYLES = "xl/workbook.xml", "xl/sharedStrings.xml", "xl/styles.xml"
UNSOUND = (BadZipFile, KeyError, ElementTree.ParseError, ExpatError, UnicodeDecodeError, zlib.error)
MOST_XML_BYTES = 4 << 30
# Limits on the rectangle around a sheet's values, since fastexcel holds every cell of it.
SMALL_AREA, MOST_AREA, AREA_A_CELL = 2_000_000, 20_000_000, 30

FORMULA_TAG = r"f(?<=[<:]f)[ >/]"  # A search is far quicker if it starts with a plain letter.
_ADDRESS = re.compile(rb'( r=")([A-Z]*)(\d+)(?=")')
_CELL = rb'<(?:\w+:)?c\b[^>]*?\sr="([A-Z]+)(\d+)"'
_FORMULA = re.compile(
    _CELL
    + rb"[^>/]*>\s*<(?:\w+:)?f\b(?:[^>]*/>|[^>]*>[^<]*</[\w:]+>)\s*(<(?:\w+:)?(?:v>[^<]|is>))?"
)
_RANGE = re.compile(rb'<(?:\w+:)?(mergeCell|f\b(?=[^>]*t="array"))[^>]*ref="([^"]+)"')

Box = tuple[int, int, int, int]
"""The left, top, right and bottom of a range, counted from 1."""


class Structure(NamedTuple):
    """A sheet's special cells, each given by its row, from 1, and its column, from 0.

    `unsaved` are the formulas with no saved result, and `arrays` the ranges of array formulas.
    `durations` gives the days in each cell that is formatted as elapsed time.
    """

    formulas: Set[tuple[int, int]] = frozenset()
    unsaved: Sequence[tuple[int, int]] = ()
    arrays: Sequence[Box] = ()
    merged: Sequence[Box] = ()
    durations: Mapping[tuple[int, int], float] = frozendict()


class Compacted(NamedTuple):
    """A copy of a workbook without one sheet's empty rows and columns.

    `rows` and `columns` give the original places of those that remain.
    """

    content: bytes
    rows: Ints
    columns: Ints


def sheet_part(archive: ZipFile, name: str) -> str:
    """Return the path of a sheet's XML within the archive."""
    sheets = ElementTree.fromstring(archive.read(WORKBOOK)).iterfind("{*}sheets/{*}sheet")
    attributes = {sheet.attrib["name"]: sheet.attrib for sheet in sheets}[name]
    link = {key.rpartition("}")[2]: value for key, value in attributes.items()}["id"]
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = {each.attrib["Id"]: each.attrib["Target"] for each in links}[link]
    return posixpath.normpath(posixpath.join("/xl", target)).lstrip("/")


def read_xml(content: bytes, sheet: str, name: str) -> bytes | None:
    """Return a sheet's XML, or None for the other kinds of workbook, such as .xls and .ods."""
    try:
        archive = ZipFile(BytesIO(content))
        part = sheet_part(archive, sheet)
        if sum(one.file_size for one in archive.infolist()) > MOST_XML_BYTES:
            raise LowliftError(f"{name} unpacks to over the limit of {MOST_XML_BYTES >> 30} GiB")
        return archive.read(part)
    except UNSOUND:
        return None


def with_parts(archive: ZipFile, changed: Mapping[str, str | bytes | None]) -> bytes:
    """A copy of a workbook with some parts replaced, or left out for None."""
    with ZipFile(output := BytesIO(), "w") as zipped:
        for part in archive.infolist():
            if changed.get(part.filename, "") is not None:
                zipped.writestr(copy(part), changed.get(part.filename) or archive.read(part))
    return output.getvalue()


def shared_strings(archive: ZipFile) -> bytes:
    return archive.read(SHARED_STRINGS) if SHARED_STRINGS in archive.namelist() else b""


def with_digits_shown(content: bytes, sheet: str) -> bytes:
    """A workbook whose raised and lowered digits are spelt as such: itself, if it has none."""
    archive = ZipFile(BytesIO(content))
    cells = sheet_part(archive, sheet)
    parts = {SHARED_STRINGS: shared_strings(archive), cells: archive.read(cells)}
    changed = {
        part: with_shifted_digits(own.decode())
        for part, own in parts.items()
        if b"vertAlign" in own
    }
    return with_parts(archive, changed) if changed else content


def has_formulas(xml: bytes) -> bool:
    return re.search(FORMULA_TAG.encode(), xml) is not None


def special_ranges(xml: bytes) -> tuple[list[Box], list[Box]]:
    """The ranges of a sheet's array formulas, and those of its merged cells."""
    box_of = import_extra("openpyxl.utils", "excel").range_boundaries
    spans = _RANGE.findall(xml) if b't="array"' in xml or b"mergeCell" in xml else []
    return (
        [box_of(span.decode()) for kind, span in spans if kind == b"f"],
        [box_of(span.decode()) for kind, span in spans if kind != b"f"],
    )


def read_structure(content: bytes, xml: bytes) -> Structure:
    formulas, unsaved = set(), []
    for letters, row, value in _FORMULA.findall(xml) if has_formulas(xml) else ():
        formulas.add(cell := (int(row), column_of(letters)))
        if not value:
            unsaved.append(cell)
    # A formula that gives an empty text has been worked out, and says so by its type.
    empty = (
        {
            (int(row), column_of(letters))
            for letters, row in re.findall(_CELL + rb'[^>]*t="str"', xml)
        }
        if unsaved
        else set()
    )
    arrays, merged = special_ranges(xml)
    return Structure(
        formulas,
        [cell for cell in unsaved if cell not in empty],
        arrays,
        merged,
        _durations(content, xml),
    )


def number_formats(archive: ZipFile) -> list[str]:
    """The format of each style: its code or, if it is built in, its number. General is 0."""
    try:
        styles = ElementTree.fromstring(archive.read(STYLES))
    except UNSOUND:
        return []
    own = styles.iterfind("{*}numFmts/{*}numFmt")
    codes = {one.get("numFmtId"): f'"{one.get("formatCode")}"' for one in own}
    numbers = [one.get("numFmtId", "0") for one in styles.iterfind("{*}cellXfs/{*}xf")]
    return [codes.get(number, number) for number in numbers]


def _durations(content: bytes, xml: bytes) -> dict[tuple[int, int], float]:
    """The days in each cell whose format, such as [h]:mm, counts elapsed time."""
    formats = enumerate(number_formats(ZipFile(BytesIO(content))))
    numbers = [str(at) for at, one in formats if re.search(r"(?i)^46$|\[(h+|m+|s+)\]", one)]
    if not numbers:
        return {}
    styled = rf'(?=[^>]*\ss="(?:{"|".join(numbers)})")(?![^>]*\st="[^n])'.encode()
    cells = re.findall(
        _CELL.replace(rb"c\b", rb"c\b" + styled)
        + rb"[^>/]*>(?:<f\b[^>]*(?:/>|>[^<]*</f>))?<(?:\w+:)?v>([-\d.Ee]+)<",
        xml,
    )
    return {(int(row), column_of(letters)): float(days) for letters, row, days in cells}


@cache
def column_of(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**at for at, letter in enumerate(reversed(letters))) - 1


def compacted(content: bytes, xml: bytes, sheet: str, name: str) -> Compacted | None:
    """Remove a sparse sheet's empty rows and columns, or return None if it is dense enough.

    Otherwise one far-off cell could make fastexcel hold 17 billion cells.
    """
    cells = xml.count(b' r="')
    last = _ADDRESS.match(xml, max(xml.rfind(b' r="'), 0))
    letters = max(
        (count for count in (2, 3) if re.search(rb' r="[A-Z]{%d}' % count, xml)), default=1
    )
    if not last or int(last[3]) * 26**letters <= max(SMALL_AREA, AREA_A_CELL * cells):
        return None
    addresses = _ADDRESS.findall(xml)
    rows = sorted({int(row) for _, _, row in addresses})
    columns = sorted({own for _, own, _ in addresses if own}, key=column_of)
    if len(rows) * len(columns) > max(MOST_AREA, AREA_A_CELL * cells):
        area = f"{len(rows):,} rows and {len(columns):,} columns"
        raise LowliftError(f"{name} has a few cells scattered over {area}, and is no table")
    get_letters = import_extra("openpyxl.utils", "excel").get_column_letter
    new_rows = {row: b"%d" % at for at, row in enumerate(rows, 1)}
    new_columns = {own: get_letters(at).encode() for at, own in enumerate(columns, 1)} | {b"": b""}
    dense = _ADDRESS.sub(lambda one: one[1] + new_columns[one[2]] + new_rows[int(one[3])], xml)
    dense = re.sub(rb"<(\w+:)?dimension\b[^>]*/>", b"", dense)
    archive = ZipFile(BytesIO(content))
    smaller = with_parts(archive, {sheet_part(archive, sheet): dense})
    return Compacted(smaller, np.array(rows), np.array(list(map(column_of, columns))))
