"""Copying a workbook with some cells changed.

Libraries that load and save a workbook drop what they do not model: charts, pivot tables, the
values of formulas. Changing the cells inside the sheet's XML keeps everything else as it is.
"""

import io
import re
from zipfile import ZipFile

from lowlift.errors import LowliftError
from lowlift.files.origin import Origin
from lowlift.files.workbook.cells import Sheet
from lowlift.files.workbook.edits import CellEdit
from lowlift.files.workbook.formulas import with_current_results
from lowlift.files.workbook.structure import (
    UNSOUND,
    WORKBOOK,
    number_formats,
    shared_strings,
    sheet_part,
    with_parts,
)

_PROPERTIES = "docProps/app.xml"


def open_sheet(origin: Origin, name: str) -> Sheet | None:
    """Open a sheet's XML for editing, or return None if the workbook is not a valid .xlsx."""
    try:
        archive = ZipFile(io.BytesIO(origin.read()))
        from_1904 = re.search(rb'date1904="(1|true)"', archive.read(WORKBOOK)) is not None
        xml = archive.read(sheet_part(archive, name)).decode()
        place, strings = f"{origin.name} (sheet {name!r})", shared_strings(archive).decode()
        return Sheet(xml, place, from_1904, number_formats(archive), strings)
    except UNSOUND:
        return None


def edited_workbook(origin: Origin, name: str, edits: list[CellEdit], is_kept: bool) -> bytes:
    """The workbook with the edits made. If it `is_kept`, they may replace no formula."""
    unsound = LowliftError(
        f"{origin.name} is not a sound .xlsx workbook, so its other sheets, formulas and "
        "formats would be lost; save it as .xlsx, or write .csv"
    )
    if (sheet := open_sheet(origin, name)) is None:
        raise unsound
    original = origin.read()
    if not edits:
        return original
    if is_kept:
        sheet.check_editable(edits)
    try:
        archive = ZipFile(io.BytesIO(original))
        parts = {sheet_part(archive, name): sheet.edited(edits), **_recalculating(archive)}
        return with_current_results(original, with_parts(archive, parts))
    except UNSOUND:
        raise unsound from None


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
