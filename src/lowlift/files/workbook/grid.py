"""Moving the rows and cells in the XML of a sheet, and rewriting the formulas in them."""

import re
from collections.abc import Iterator
from functools import cache
from html import unescape
from xml.sax.saxutils import escape

from lowlift.files.workbook.markup import CELL, formula_cells, with_cells
from lowlift.files.workbook.moves import Moves, ObstacleError
from lowlift.files.workbook.references import Follower, box_of, box_text, copied
from lowlift.files.workbook.structure import column_of
from lowlift.files.workbook.styles import GENERAL, Styles
from lowlift.runtime.extras import import_extra

_ROW = re.compile(r"<((?:\w+:)?)row\b([^>]*?)(/?)>")
_FORMULA = re.compile(r"<((?:\w+:)?f)\b([^>]*?)(?:/>|>([^<]*)</\1>)")
_PLACE = re.compile(r'\sr="([A-Z]*)(\d+)"')
_UNLENT = re.compile(r'\s(?:hidden|collapsed)="\w+"')
_NO_ADDRESSES = "some cells are stored without their addresses"

type _Cells = dict[int, tuple[str, str]]
"""By column, a cell's attributes other than its address, and its content."""


def split_sheet(xml: str) -> tuple[str, str, str]:
    """The XML before a sheet's rows, the rows, and the XML after them."""
    if not (start := re.search(r"<((?:\w+:)?sheetData)\s*>", xml)):
        return xml, "", ""
    end = xml.rindex(f"</{start[1]}")
    return xml[: start.end()], xml[start.end() : end], xml[end:]


def with_formulas_following(rows: str, sheet: str, follower: Follower) -> str:
    """Rewrite the formulas in the rows of any sheet. Shared ones are written out for each cell."""
    is_own = sheet == follower.sheet
    shared: dict[str, tuple[str, int, int]] = {}

    def rewrite(cell: re.Match[str]) -> str:
        if not (found := _FORMULA.search(cell[0])):
            return cell[0]
        column, row = _place(cell[0])
        tag, attributes, formula = found[1], found[2], unescape(found[3] or "")
        owner = f"the formula in {box_text((column, row) * 2)} of sheet {sheet!r}"
        if number := re.search(r'\ssi="(\d+)"', attributes):
            first, left, top = shared.setdefault(number[1], (formula, column, row))
            if not is_own and not follower.may_concern(first):
                return cell[0]
            formula = formula or copied(first, column - left, row - top)
            attributes = re.sub(r'\s(?:t|si|ref)="[^"]*"', "", attributes)
        if is_own and (span := re.search(r'\sref="([^"]+)"', attributes)):
            moved = _moved_array(span[1], 't="array"' in attributes, owner, follower.moves)
            attributes = attributes.replace(span[0], f' ref="{moved}"')
        if is_own and not follower.moves.cell(column, row):
            return cell[0]
        formula = escape(follower.formula(formula, owner, is_own))
        return cell[0].replace(found[0], f"<{tag}{attributes}>{formula}</{tag}>")

    return with_cells(rows, formula_cells(rows), rewrite)


def _moved_array(span: str, is_array: bool, owner: str, moves: Moves) -> str:
    left, top, right, bottom = box = box_of(span)
    moved = moves.box(box)
    is_whole = moves.rows.keeps_whole(top, bottom) and moves.columns.keeps_whole(left, right)
    if moves and moved and not (is_array and is_whole):
        raise ObstacleError(f"{owner} fills {span}, whose cells cannot move apart")
    return box_text(moved or box)


def moved_rows(xml: str, moves: Moves, styles: Styles) -> str:
    """Move a sheet's cells. Inserted ones are empty, with the formats of their neighbours."""
    before, data, after = split_sheet(xml)
    rows, mover = {}, _CellMover(moves, styles)
    for prefix, attributes, content in _rows_in(data):
        number = _place(attributes)[1]
        if moves.rows.removes(number) and number not in moves.rows.models:
            continue
        attributes = re.sub(r'\s(?:r|spans)="[^"]*"', "", attributes)
        cells = mover.moved(content, number)
        if not moves.rows.removes(number):
            place = moves.rows.place(number)
            rows[place] = _row(prefix, place, attributes, cells)
        for place in moves.rows.models.get(number, ()):
            blanks = {at: (_styled(_style(own)), "") for at, (own, _) in cells.items()}
            rows[place] = _row(prefix, place, _UNLENT.sub("", attributes), blanks)
    return "".join([before, *(rows[place] for place in sorted(rows)), after])


def _rows_in(data: str) -> Iterator[tuple[str, str, str]]:
    """Each row's namespace prefix, attributes and content."""
    stop = 0
    while row := _ROW.search(data, stop):
        stop = row.end() if row[3] else data.index(f"</{row[1]}row", row.end())
        yield row[1], row[2], data[row.end() : stop]


class _CellMover:
    """Moves the cells within their rows. What goes by the column or the style is found once."""

    def __init__(self, moves: Moves, styles: Styles) -> None:
        self._moves, self._styles = moves, styles
        self._fate, self._blank = cache(self._find_fate), cache(self._find_blank)

    def moved(self, xml: str, row: int) -> _Cells:
        moves, cells, title = self._moves, {}, None
        is_above = row < moves.header_row
        for before, letters, _, after, content in CELL.findall(xml):
            column, place, new_neighbours = self._fate(letters)
            if is_above and moves.is_title(column, row):
                title = before + after, content
            elif place:
                cells[place] = before + after, content
            elif is_above and content:
                raise ObstacleError(
                    f"{letters}{row}, above the table, would be lost with its column"
                )
            for neighbour in () if is_above else new_neighbours:
                cells[neighbour] = self._blank(before + after), ""
        if title:
            cells[moves.columns.first] = title
        return cells

    def _find_fate(self, letters: str) -> tuple[int, int | None, list[int]]:
        """A column's number, its new one, and the new columns that take its formats."""
        if not letters:
            raise ObstacleError(_NO_ADDRESSES)
        columns, column = self._moves.columns, column_of(letters.encode()) + 1
        place = None if columns.removes(column) else columns.place(column)
        return column, place, columns.models.get(column, [])

    def _find_blank(self, attributes: str) -> str:
        return _styled(self._styles.with_format(_style(attributes), GENERAL))


def _row(prefix: str, number: int, attributes: str, cells: _Cells) -> str:
    letters = import_extra("openpyxl.utils", "excel").get_column_letter
    start, row, end = f'<{prefix}c r="', f'{number}"', f"</{prefix}c>"
    pieces = [
        f"{start}{letters(column)}{row}{own}>{content}{end}"
        if content
        else f"{start}{letters(column)}{row}{own}/>"
        for column, (own, content) in sorted(cells.items())
    ]
    return f'<{prefix}row r="{number}"{attributes}>{"".join(pieces)}</{prefix}row>'


def _place(attributes: str) -> tuple[int, int]:
    if not (found := _PLACE.search(attributes)):
        raise ObstacleError(_NO_ADDRESSES)
    return column_of(found[1].encode()) + 1, int(found[2])


def _style(attributes: str) -> str:
    return found[1] if (found := re.search(r'\ss="(\d+)"', attributes)) else ""


def _styled(style: str) -> str:
    return f' s="{style}"' * bool(style)
