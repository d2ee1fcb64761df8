"""Moving what is pinned to a sheet's cells, and kept in other parts: comments and drawings."""

import re
from xml.dom.minidom import Element

from lowlift.files.workbook.moves import Moves, ObstacleError
from lowlift.files.workbook.package import Package, elements, set_text, text_of
from lowlift.files.workbook.references import box_of, box_text

# The shapes of comments are in VML, which is often not well-formed XML.
_SHAPE_CELL = re.compile(r"(:Row>)(\d+)(</\w+:Row>\s*<\w+:Column>)(\d+)")


def move_comments(package: Package, sheet: str, moves: Moves) -> None:
    def moved(column: int, row: int) -> tuple[int, int]:
        if (cell := moves.cell(column, row)) is None:
            raise ObstacleError(f"the comment on {box_text((column, row) * 2)} would be lost")
        return cell

    def moved_shape(found: re.Match[str]) -> str:
        column, row = moved(int(found[4]) + 1, int(found[2]) + 1)
        return f"{found[1]}{row - 1}{found[3]}{column - 1}"

    for part in package.linked(sheet, "comments") + package.linked(sheet, "threadedComment"):
        with package.editing(part) as document:
            for comment in elements(document, "comment", "threadedComment"):
                cell = moved(*box_of(comment.getAttribute("ref"))[:2])
                comment.setAttribute("ref", box_text(cell * 2))
    for part in package.linked(sheet, "vmlDrawing"):
        package[part] = _SHAPE_CELL.sub(moved_shape, package[part])


def move_drawings(package: Package, sheet: str, moves: Moves) -> None:
    """Charts and pictures move with their first cell, and keep their extent."""
    for part in package.linked(sheet, "drawing"):
        with package.editing(part) as document:
            for anchor in elements(document, "twoCellAnchor", "oneCellAnchor"):
                _move_drawing(anchor, moves)


def _move_drawing(anchor: Element, moves: Moves) -> None:
    columns, rows = elements(anchor, "col"), elements(anchor, "row")
    column, row = (int(text_of(ends[0])) + 1 for ends in (columns, rows))
    is_in_table = (
        row >= moves.rows.first and moves.columns.first <= column <= moves.columns.last + 1
    )
    if is_in_table and elements(anchor, "pic") and not moves.cell(column, row):
        raise ObstacleError(f"the picture in {box_text((column, row) * 2)} would lose its cell")
    for ends, axis, at in ((columns, moves.columns, column), (rows, moves.rows, row)):
        for end in ends:
            set_text(end, str(int(text_of(end)) + axis.place(at) - at))
