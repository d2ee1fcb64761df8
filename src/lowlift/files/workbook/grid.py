"""Moving the rows and cells in the XML of a sheet, and rewriting the formulas in them."""

import re
from collections.abc import Iterator
from html import unescape
from xml.sax.saxutils import escape

from lowlift.files.workbook.moves import Moves, ObstacleError
from lowlift.files.workbook.references import Follower, box_of, box_text, copied
from lowlift.files.workbook.structure import column_of
from lowlift.files.workbook.styles import GENERAL, Styles
from lowlift.runtime.extras import import_extra

_ROW = re.compile(r"<((?:\w+:)?)row\b([^>]*?)(?:/>|>(.*?)</\1row>)", re.S)
_CELL = re.compile(r"<((?:\w+:)?)c\b([^>]*?)(?:/>|>(.*?)</\1c>)", re.S)
_FORMULA = re.compile(r"<((?:\w+:)?f)\b([^>]*?)(?:/>|>([^<]*)</\1>)")
_PLACE = re.compile(r'\sr="([A-Z]*)(\d+)"')
_UNLENT = re.compile(r'\s(?:hidden|collapsed)="\w+"')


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
        column, row = _place(cell[2])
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

    return _CELL.sub(rewrite, rows) if _FORMULA.search(rows) else rows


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
    rows = {}
    for row in _ROW.finditer(data):
        prefix, number = row[1], _place(row[2])[1]
        if moves.rows.removes(number) and number not in moves.rows.models:
            continue
        attributes = re.sub(r'\s(?:r|spans)="[^"]*"', "", row[2])
        cells = dict(_moved_cells(row[3] or "", number, moves, styles))
        if not moves.rows.removes(number):
            place = moves.rows.place(number)
            rows[place] = _row(prefix, place, attributes, cells)
        for place in moves.rows.models.get(number, ()):
            blanks = {at: (_styled(_style(own)), "") for at, (own, _) in cells.items()}
            rows[place] = _row(prefix, place, _UNLENT.sub("", attributes), blanks)
    return "".join([before, *(rows[place] for place in sorted(rows)), after])


def _moved_cells(
    xml: str, row: int, moves: Moves, styles: Styles
) -> Iterator[tuple[int, tuple[str, str]]]:
    """Yield each cell's new column, other attributes and content. The last for a column wins."""
    columns, title = moves.columns, None
    for cell in _CELL.finditer(xml):
        column, kept = _place(cell[2])[0], (_PLACE.sub("", cell[2]), cell[3] or "")
        if moves.is_title(column, row):
            title = kept
        elif not columns.removes(column):
            yield columns.place(column), kept
        elif row < moves.header_row and cell[3]:
            address = box_text((column, row) * 2)
            raise ObstacleError(f"{address}, above the table, would be lost with its column")
        for place in columns.models.get(column, ()) if row >= moves.header_row else ():
            yield place, (_styled(styles.with_format(_style(cell[2]), GENERAL)), "")
    if title:
        yield columns.first, title


def _row(prefix: str, number: int, attributes: str, cells: dict[int, tuple[str, str]]) -> str:
    letters = import_extra("openpyxl.utils", "excel").get_column_letter
    pieces = (
        f'<{prefix}c r="{letters(column)}{number}"{own}'
        + (f">{content}</{prefix}c>" if content else "/>")
        for column, (own, content) in sorted(cells.items())
    )
    return f'<{prefix}row r="{number}"{attributes}>{"".join(pieces)}</{prefix}row>'


def _place(attributes: str) -> tuple[int, int]:
    if not (found := _PLACE.search(attributes)):
        raise ObstacleError("some cells are stored without their addresses")
    return column_of(found[1].encode()) + 1, int(found[2])


def _style(attributes: str) -> str:
    return found[1] if (found := re.search(r'\ss="(\d+)"', attributes)) else ""


def _styled(style: str) -> str:
    return f' s="{style}"' * bool(style)
