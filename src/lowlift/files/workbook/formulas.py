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

from lowlift.files.workbook.markup import CELL, CellMatch, address_of, formula_cells, with_cells
from lowlift.files.workbook.structure import has_formulas, with_parts
from lowlift.runtime.extras import import_extra

_ARRAY = re.compile(r'<(?:\w+:)?f\b(?=[^>]*t="(?:array|dataTable)")[^>]*ref="([^"]+)"')
_RESULT = re.compile(r"<((?:\w+:)?(?:v|is))>(.*?)</\1>", re.S)
_TYPE = re.compile(r'\st="\w+"')
_CORE = "docProps/core.xml"

type Cells = dict[str, str]
"""The XML of the cells whose values are computed, by address."""


def with_current_results(
    original: bytes,
    changed: bytes,
    moved: Callable[[str, str], str | None] = lambda part, address: address,
) -> bytes:
    """Return the `changed` workbook with no result that was saved for the `original` cells.

    `moved` gives the new address of an original cell, if it is still there.
    """
    archive = ZipFile(BytesIO(changed))
    parts = [one for one in archive.namelist() if re.search(r"sheets/[^/]+\.xml$", one)]
    sheets = {part: own.decode() for part in parts if has_formulas(own := archive.read(part))}
    if not sheets:
        return changed
    moment = _saved_at(archive)
    after = _worked_out(changed, sheets, moment)
    saved, new = (
        {part: _computed_cells(xml) for part, xml in own.items()} for own in (sheets, after)
    )
    if after and all(_have_same_results(saved[part], new[part]) for part in sheets):
        return changed
    before = _worked_out(original, sheets, moment) if after else {}
    current = {}
    for part, xml in sheets.items():
        if part in before:
            old = {moved(part, at) or "": one for at, one in _computed_cells(before[part]).items()}
            current[part] = _with_cells(after[part], _overruled(saved[part], old, new[part]))
        else:
            current[part] = _with_cells(xml, {at: _emptied(one) for at, one in saved[part].items()})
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


def _have_same_results(saved: Cells, new: Cells) -> bool:
    return saved.keys() == new.keys() and all(
        _are_alike(_result(cell), _result(new[address])) for address, cell in saved.items()
    )


def _overruled(saved: Cells, old: Cells, new: Cells) -> Cells:
    """The cells that do not take the engine's `new` result, given its `old` one."""
    overruled = {}
    for address, cell in saved.items():
        was = _result(old.get(address, ""))
        if not _are_alike(was, _result(cell)):
            overruled[address] = _emptied(cell)
        elif was == _result(new.get(address, "")):
            overruled[address] = cell
    return overruled


def _find_computed(xml: str) -> list[CellMatch]:
    formulas = [one for one in formula_cells(xml) if address_of(one)]
    if not (spans := [span for one in formulas for span in _ARRAY.findall(one[0])]):
        return formulas
    rows_of = import_extra("openpyxl.utils", "excel").rows_from_range
    computed = {one for span in spans for row in rows_of(span) for one in row}
    computed.update(map(address_of, formulas))
    return [one for one in CELL.finditer(xml) if one["content"] and address_of(one) in computed]


def _computed_cells(xml: str) -> Cells:
    return {address_of(one): one[0] for one in _find_computed(xml)}


def _with_cells(xml: str, cells: Cells) -> str:
    found = _find_computed(xml)
    if not cells.keys() <= set(map(address_of, found)):  # An array has become smaller.
        found = list(CELL.finditer(xml))
    return with_cells(xml, found, lambda cell: cells.get(address_of(cell), cell[0]))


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
