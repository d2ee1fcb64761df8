"""Finding cells in the XML of a sheet, which is too large to parse as a tree."""

import re
from collections.abc import Callable, Iterable, Iterator

from lowlift.files.workbook.structure import FORMULA_TAG

CELL = re.compile(
    r"""\s*+<(?:\w++:)?c\b
    (?:(?P<before>[^>]*?)\sr="(?P<letters>[A-Z]++)(?P<row>\d++)")?
    (?P<after>[^>]*)(?:/>|(?<!/)>(?P<content>.*?)</(?:\w++:)?c>)""",
    re.S | re.X,
)
"""A cell, with its other attributes `before` and `after` its address, if it has one."""

type CellMatch = re.Match[str]


def address_of(cell: CellMatch) -> str:
    return cell["letters"] + cell["row"] if cell["letters"] else ""


def formula_cells(xml: str) -> Iterator[CellMatch]:
    """A formula is the first thing in its cell."""
    for found in re.finditer(FORMULA_TAG, xml):
        tag = xml.rfind("<", 0, found.start())
        is_start = re.fullmatch(r"<(\w+:)?", xml[tag : found.start()])
        if is_start and (cell := CELL.match(xml, xml.rfind("<", 0, tag))) and cell["content"]:
            yield cell


def with_cells(xml: str, cells: Iterable[CellMatch], rewrite: Callable[[CellMatch], str]) -> str:
    pieces, copied = [], 0
    for cell in cells:
        pieces += [xml[copied : cell.start()], rewrite(cell)]
        copied = cell.end()
    return "".join([*pieces, xml[copied:]])
