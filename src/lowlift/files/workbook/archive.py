"""Copying a workbook with some cells changed.

Libraries that load and save a workbook drop what they do not model: charts, pivot tables, the
values of formulas. Changing the cells inside the sheet's XML keeps everything else as it is.
"""

import io
import posixpath
import re
import zlib
from typing import IO
from xml.etree import ElementTree
from zipfile import BadZipFile, ZipFile

from lowlift.errors import LowliftError
from lowlift.files.origin import Origin
from lowlift.files.workbook.cells import Sheet
from lowlift.files.workbook.edits import CellEdit

_WORKBOOK = "xl/workbook.xml"


def rewrite_workbook(origin: Origin, name: str, edits: list[CellEdit], stream: IO[bytes]) -> None:
    content = origin.read()
    try:
        archive = ZipFile(io.BytesIO(content))
        changed = _changed_parts(archive, name, edits, f"{origin.name} (sheet {name!r})")
        with ZipFile(output := io.BytesIO(), "w") as copy:
            for part in archive.infolist():
                copy.writestr(part, changed.get(part.filename) or archive.read(part))
    except (BadZipFile, KeyError, ElementTree.ParseError, UnicodeDecodeError, zlib.error):
        raise LowliftError(
            f"{origin.name} is not a sound .xlsx workbook, so its other sheets, formulas and "
            "formats would be lost; save it as .xlsx, or write .csv"
        ) from None
    stream.write(output.getbuffer())


def _changed_parts(
    archive: ZipFile, name: str, edits: list[CellEdit], place: str
) -> dict[str, str]:
    workbook = archive.read(_WORKBOOK).decode()
    if not edits:
        return {}
    part = _sheet_part(archive, name)
    from_1904 = re.search(r'date1904="(1|true)"', workbook) is not None
    sheet = Sheet(archive.read(part).decode(), place, from_1904)
    return {part: sheet.edited(edits), _WORKBOOK: _recalculating(workbook)}


def _sheet_part(archive: ZipFile, name: str) -> str:
    sheets = ElementTree.fromstring(archive.read(_WORKBOOK)).iterfind("{*}sheets/{*}sheet")
    attributes = {sheet.attrib["name"]: sheet.attrib for sheet in sheets}[name]
    link = {key.rpartition("}")[2]: value for key, value in attributes.items()}["id"]
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = {each.attrib["Id"]: each.attrib["Target"] for each in links}[link]
    return posixpath.normpath(posixpath.join("/xl", target)).lstrip("/")


def _recalculating(workbook: str) -> str:
    """Have the spreadsheet work out again, on opening, the formulas that use a changed cell."""
    workbook = re.sub(r'\sfullCalcOnLoad="\w+"', "", workbook)
    return re.sub(r"<(\w+:)?calcPr\b", r'\g<0> fullCalcOnLoad="1"', workbook)
