"""Removing and inserting rows and columns, so that the rest of the workbook stays right.

What cannot follow the cells raises an `ObstacleError`.
"""

import re
from collections.abc import Mapping
from contextlib import ExitStack
from itertools import count
from xml.dom.minidom import Element, parseString

from lowlift.files.workbook.attachments import move_comments, move_drawings
from lowlift.files.workbook.grid import moved_rows, split_sheet, with_formulas_following
from lowlift.files.workbook.moves import Moves, ObstacleError
from lowlift.files.workbook.package import (
    Package,
    discard,
    elements,
    links_of,
    set_text,
    text_of,
)
from lowlift.files.workbook.ranges import follow_rules, move_ranges, move_widths
from lowlift.files.workbook.references import Follower
from lowlift.files.workbook.structure import SHARED_STRINGS, WORKBOOK, sheet_part
from lowlift.files.workbook.styles import Styles
from lowlift.files.workbook.tables import SheetTable

_STRING = re.compile(r"<((?:\w+:)?si)\b(?:\s*/>|.*?</\1>)", re.S)
_STRING_NUMBER = re.compile(r"""\st=["']s["'].*?<(?:\w+:)?v\b[^>]*>\s*(\d+)""", re.S)


def reshape(
    package: Package, sheet: str, moves: Moves, names: Mapping[int, str], styles: Styles
) -> list[str]:
    """Make the moves. `names` are the columns' new names, by their new places.

    Return the formulas whose ranges end beside an inserted row.
    """
    own = sheet_part(package.archive, sheet)
    with ExitStack() as edits:
        parts = package.linked(own, "table")
        tables = [
            SheetTable(edits.enter_context(package.editing(one)), moves, names) for one in parts
        ]
        lost = {one.name.lower(): gone for one in tables if (gone := one.lost_names()) is not None}
        follower = Follower(sheet, moves, lost)
        _refuse_pivots_and_controls(package, follower, [one.name for one in tables])
        for table in tables:
            table.follow(follower)
    if moves or lost:
        _follow_sheets(package, follower)
        _follow_names(package, follower)
        _follow_charts(package, follower)
    if moves:
        package[own] = moved_rows(package[own], moves, styles)
        move_comments(package, own, moves)
        move_drawings(package, own, moves)
        for chain in package.linked(WORKBOOK, "calcChain"):  # A spreadsheet makes it again.
            package.remove(chain, WORKBOOK)
    return follower.doubts


def set_widths(package: Package, part: str, moves: Moves, least: Mapping[int, int]) -> None:
    before, rows, after = split_sheet(package[part])
    document = parseString(before + after)
    move_widths(document, moves.columns, least)
    package[part] = _with_rows(document.toxml(), rows)


def _with_rows(xml: str, rows: str) -> str:
    return re.sub(r"<((?:\w+:)?sheetData)/>", lambda tag: f"<{tag[1]}>{rows}</{tag[1]}>", xml)


def _sheets(package: Package) -> dict[str, str]:
    names = (one.getAttribute("name") for one in elements(parseString(package[WORKBOOK]), "sheet"))
    return {name: sheet_part(package.archive, name) for name in names}


def _follow_sheets(package: Package, follower: Follower) -> None:
    for name, part in _sheets(package).items():
        is_own = name == follower.sheet
        before, rows, after = split_sheet(package[part])
        document = parseString(before + after)
        as_read = document.toxml(), rows
        if is_own and follower.moves:
            move_ranges(document, follower.moves)
        follow_rules(document, name, follower)
        if (
            followed := (document.toxml(), with_formulas_following(rows, name, follower))
        ) != as_read:
            package[part] = _with_rows(*followed)
        for table in () if is_own else package.linked(part, "table"):
            with package.editing(table) as other:
                for one in elements(other, "calculatedColumnFormula", "totalsRowFormula"):
                    set_text(
                        one, follower.formula(text_of(one), f"a table of sheet {name!r}", False)
                    )


def _follow_names(package: Package, follower: Follower) -> None:
    with package.editing(WORKBOOK) as workbook:
        for element in elements(workbook, "definedName"):
            name = element.getAttribute("name")
            is_area = name.startswith("_xlnm.")  # What to print or filter.
            set_text(
                element, follower.formula(text_of(element), f"the name {name!r}", False, is_area)
            )


def _follow_charts(package: Package, follower: Follower) -> None:
    for part in package.of_kind("chart") + package.of_kind("chartex"):
        with package.editing(part) as chart:
            for element in elements(chart, "f"):
                formula = follower.formula(text_of(element), "a chart", is_own=False)
                if formula != text_of(element) and isinstance(element.parentNode, Element):
                    set_text(element, formula)
                    for copy in elements(
                        element.parentNode, "numCache", "strCache", "multiLvlStrCache"
                    ):
                        discard(copy)


def _refuse_pivots_and_controls(package: Package, follower: Follower, tables: list[str]) -> None:
    own = sheet_part(package.archive, follower.sheet)
    defined = elements(parseString(package[WORKBOOK]), "definedName")
    names = tables + [
        one.getAttribute("name") for one in defined if follower.may_concern(text_of(one))
    ]
    sources = (
        source
        for part in package.of_kind("pivotCacheDefinition")
        for source in elements(parseString(package[part]), "worksheetSource", "rangeSet")
    )
    if package.linked(own, "pivotTable") or any(
        one.getAttribute("sheet") == follower.sheet or one.getAttribute("name") in names
        for one in sources
    ):
        raise ObstacleError("a pivot table depends on the sheet's rows and columns")
    for part in package.of_kind("controlproperties") if follower.moves else ():
        if any(map(follower.may_concern, re.findall(r'fmla\w+="([^"]+)"', package[part]))):
            raise ObstacleError("a form control refers to cells that may move")


def forget_removed(package: Package, part: str) -> None:
    """Erase the texts and link targets that no cell uses, in which removed data would live on."""
    if SHARED_STRINGS in package:
        sheets = (package[one] for one in _sheets(package).values())
        used, numbers = {int(one) for xml in sheets for one in _STRING_NUMBER.findall(xml)}, count()
        package[SHARED_STRINGS] = _STRING.sub(
            lambda one: (
                one[0] if next(numbers) in used else f"<{one[1]}><{one[1][:-2]}t/></{one[1]}>"
            ),
            package[SHARED_STRINGS],
        )
    if links_of(part) in package:
        linked = set(re.findall(r':id="([^"]+)"', split_sheet(package[part])[2]))
        with package.editing(links_of(part)) as links:
            for link in elements(links, "Relationship"):
                is_to_page = link.getAttribute("Type").endswith("/hyperlink")
                if is_to_page and link.getAttribute("Id") not in linked:
                    discard(link)
