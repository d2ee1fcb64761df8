"""Bringing the saved results of formulas up to date after cells have changed.

The engine is not Excel, so it also works out the unchanged workbook. Its new result for a cell is
taken only if it then gives the one that was saved. Where it does not, the cell is left with no
result rather than a doubtful one, and a spreadsheet works it out on opening.
"""

import math
import re
from collections.abc import Callable, Iterable
from datetime import datetime
from io import BytesIO
from xml.sax.saxutils import unescape
from zipfile import ZipFile

from lowlift.files.workbook.structure import has_formulas, with_parts
from lowlift.runtime.extras import import_extra

_CELL = re.compile(r'<((?:\w+:)?c)\b[^>]*?\sr="(\w+)"[^>]*(?<!/)>.*?</\1>', re.S)
_FORMULA = re.compile(r"<(\w+:)?f\b")
_ARRAY = re.compile(r'<(?:\w+:)?f\b(?=[^>]*t="(?:array|dataTable)")[^>]*ref="([^"]+)"')
_RESULT = re.compile(r"<((?:\w+:)?(?:v|is))>(.*?)</\1>", re.S)
_TYPE = re.compile(r'\st="\w+"')
_CORE = "docProps/core.xml"

type Cells = dict[str, str]
"""The XML of the cells whose values are computed, by address."""


def with_current_results(
    original: bytes, changed: bytes, moved: Callable[[str, str], str] = lambda part, xml: xml
) -> bytes:
    """Return the `changed` workbook with no result that was saved for the `original` cells.

    `moved` gives the XML of an original sheet with its cells where they now are.
    """
    archive = ZipFile(BytesIO(changed))
    parts = [one for one in archive.namelist() if re.search(r"sheets/[^/]+\.xml$", one)]
    sheets = {part: xml.decode() for part in parts if has_formulas(xml := archive.read(part))}
    if not sheets:
        return changed
    moment = _saved_at(archive)
    before, after = (_worked_out(content, sheets, moment) for content in (original, changed))
    before = {part: moved(part, xml) for part, xml in before.items()}
    current = {
        part: _current(xml, before.get(part), after.get(part)) for part, xml in sheets.items()
    }
    return with_parts(archive, current)


def _saved_at(archive: ZipFile) -> datetime:
    """When the workbook was saved, which is the day that its TODAY() stands for."""
    core = archive.read(_CORE).decode() if _CORE in archive.namelist() else ""
    found = re.search(r":modified\b[^>]*>(\d{4}-\d\d-\d\dT[\d:]{8})", core)
    return datetime.fromisoformat(f"{found[1] if found else '2000-01-01T00:00:00'}Z")


def _worked_out(content: bytes, parts: Iterable[str], moment: datetime) -> dict[str, str]:
    """The XML of the parts, or of none if the engine refuses, as it does for a data table."""
    engine = import_extra("formualizer", "excel")
    try:
        done = engine.recalculate_xlsx_bytes(content, deterministic_timestamp_utc=moment)
    except OSError, RuntimeError:
        return {}
    archive = ZipFile(BytesIO(done["bytes"]))
    return {part: archive.read(part).decode() for part in parts}


def _current(xml: str, before: str | None, after: str | None) -> str:
    saved = _computed_cells(xml)
    if before is None or after is None:
        return _with_cells(xml, {address: _emptied(cell) for address, cell in saved.items()})
    old, new = _computed_cells(before), _computed_cells(after)
    overruled = {}
    for address, cell in saved.items():
        was = _result(old.get(address, ""))
        if not _are_alike(was, _result(cell)):
            overruled[address] = _emptied(cell)
        elif was == _result(new.get(address, "")):
            overruled[address] = cell
    return _with_cells(after, overruled)


def _computed_cells(xml: str) -> Cells:
    rows_of = import_extra("openpyxl.utils", "excel").rows_from_range
    in_arrays = {one for span in _ARRAY.findall(xml) for row in rows_of(span) for one in row}
    cells = _CELL.finditer(xml)
    return {one[2]: one[0] for one in cells if one[2] in in_arrays or _FORMULA.search(one[0])}


def _with_cells(xml: str, cells: Cells) -> str:
    return _CELL.sub(lambda cell: cells.get(cell[2], cell[0]), xml)


def _emptied(cell: str) -> str:
    tag, _, content = cell.partition(">")
    return _TYPE.sub("", tag) + ">" + _RESULT.sub("", content)


def _are_alike(one: float | str, other: float | str) -> bool:
    if isinstance(one, float) and isinstance(other, float):
        return math.isclose(one, other, rel_tol=1e-12)  # Engines round differently.
    return one == other


def _result(cell: str) -> float | str:
    text = found[2] if (found := _RESULT.search(cell)) else ""
    try:
        return float(text)
    except ValueError:
        return unescape(text, {"&quot;": '"', "&apos;": "'"})
