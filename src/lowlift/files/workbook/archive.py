"""Copying a workbook with some cells changed.

Libraries that load and save a workbook drop what they do not model: charts, pivot tables, the
values of formulas. Changing the cells inside the sheet's XML keeps everything else as it is.
"""

import io
import re
from typing import IO
from zipfile import ZipFile

from lowlift.errors import LowliftError
from lowlift.files.origin import Origin
from lowlift.files.workbook.cells import Sheet
from lowlift.files.workbook.edits import CellEdit
from lowlift.files.workbook.structure import UNSOUND, WORKBOOK, number_formats, sheet_part

_PROPERTIES = "docProps/app.xml"


def open_sheet(origin: Origin, name: str) -> Sheet | None:
    """Open a sheet's XML for editing, or return None if the workbook is not a valid .xlsx."""
    try:
        archive = ZipFile(io.BytesIO(origin.read()))
        from_1904 = re.search(rb'date1904="(1|true)"', archive.read(WORKBOOK)) is not None
        xml = archive.read(sheet_part(archive, name)).decode()
        return Sheet(xml, f"{origin.name} (sheet {name!r})", from_1904, number_formats(archive))
    except UNSOUND:
        return None


def rewrite_workbook(origin: Origin, name: str, edits: list[CellEdit], stream: IO[bytes]) -> None:
    unsound = LowliftError(
        f"{origin.name} is not a sound .xlsx workbook, so its other sheets, formulas and "
        "formats would be lost; save it as .xlsx, or write .csv"
    )
    if (sheet := open_sheet(origin, name)) is None:
        raise unsound
    try:
        archive = ZipFile(io.BytesIO(origin.read()))
        changed = (
            {sheet_part(archive, name): sheet.edited(edits), **_recalculating(archive)}
            if edits
            else {}
        )
        with ZipFile(output := io.BytesIO(), "w") as copy:
            for part in archive.infolist():
                copy.writestr(part, changed.get(part.filename) or archive.read(part))
    except UNSOUND:
        raise unsound from None
    stream.write(output.getbuffer())


def _recalculating(archive: ZipFile) -> dict[str, str]:
    """Return the parts to replace, so that a spreadsheet recalculates the formulas on opening.

    LibreOffice does so only if neither it nor Excel saved the workbook last, so Lowlift is recorded
    as the application that did.
    """
    workbook = archive.read(WORKBOOK).decode()
    workbook = re.sub(r'\sfullCalcOnLoad="\w+"|<(\w+:)?fileVersion\b[^>]*/>', "", workbook)
    workbook = re.sub(r'\scalcId="\d+"', "", workbook)
    parts = {WORKBOOK: re.sub(r"<(\w+:)?calcPr\b", r'\g<0> fullCalcOnLoad="1"', workbook)}
    if _PROPERTIES in archive.namelist():
        properties = archive.read(_PROPERTIES).decode()
        parts[_PROPERTIES] = re.sub(r"(?<=Application>)[^<]+(?=</)", "Lowlift", properties)
    return parts
