"""Excel's tables, which repeat the range and the names of the columns that they cover."""

from collections.abc import Mapping
from itertools import count
from xml.dom.minidom import Document, Element

from lowlift.files.workbook.cells import escaped
from lowlift.files.workbook.moves import Moves, ObstacleError
from lowlift.files.workbook.package import elements, new_element, recount, set_text, text_of
from lowlift.files.workbook.ranges import move_filters, relative_formula
from lowlift.files.workbook.references import Follower, box_of, box_text


class SheetTable:
    """`names` has the name of each renamed or inserted column of the sheet, by its new place."""

    def __init__(self, document: Document, moves: Moves, names: Mapping[int, str]) -> None:
        self._document, self._moves, self._names = document, moves, names
        [self._table] = elements(document, "table")
        self.name = self._table.getAttribute("displayName")
        self._old = box_of(self._table.getAttribute("ref"))
        self._totals = int(self._table.getAttribute("totalsRowCount") or 0)
        self._has_header = self._table.getAttribute("headerRowCount") != "0"
        new = moves.box(self._old, grows=True)
        if not new or new[3] - new[1] < self._has_header + self._totals:
            raise ObstacleError(f"nothing would be left of the table {self.name!r}")
        self._new = new
        self._columns = dict(enumerate(elements(document, "tableColumn"), self._old[0]))

    def lost_names(self) -> set[str] | None:
        """The names that its columns lose, in lower case, or None if the columns all stay."""
        axis = self._moves.columns
        lost = {
            column.getAttribute("name").lower()
            for at, column in self._columns.items()
            if axis.removes(at) or axis.place(at) in self._names
        }
        return lost if lost or self._new[2] - self._new[0] + 1 != len(self._columns) else None

    def follow(self, follower: Follower) -> None:
        (_, top, _, bottom), rows = self._old, self._moves.rows
        owner = f"the table {self.name!r}"
        if self._has_header and (self._new[1] != rows.place(top) or rows.removes(top)):
            raise ObstacleError(f"{owner} would lose its header")
        if self._totals and (self._new[3] != rows.place(bottom) or rows.removes(bottom)):
            raise ObstacleError(f"{owner} would lose its total row")
        if self.lost_names() is not None:
            self._change_columns(owner)
        self._table.setAttribute("ref", box_text(self._new))
        move_filters(self._document, self._moves)
        for filter in elements(self._document, "autoFilter"):
            filter.setAttribute("ref", box_text((*self._new[:3], self._new[3] - self._totals)))
        for at, column in self._columns.items():
            old = (at, top + self._has_header) * 2
            new = (self._moves.columns.place(at), self._new[1] + self._has_header) * 2
            formulas = elements(column, "calculatedColumnFormula")
            for one in () if self._moves.columns.removes(at) else formulas:
                set_text(one, relative_formula(text_of(one), [old], [new], owner, follower))
        for formula in elements(self._document, "totalsRowFormula"):
            set_text(formula, follower.formula(text_of(formula), owner, is_own=True))

    def _change_columns(self, owner: str) -> None:
        if self._table.getAttribute("tableType") not in ("", "worksheet"):
            raise ObstacleError(f"{owner} takes its columns from a query")
        if self._has_header and self._old[1] != self._moves.header_row:
            raise ObstacleError(f"{owner} has a header of its own, whose columns would change")
        axis, [listing] = self._moves.columns, elements(self._document, "tableColumns")
        numbers = count(max(int(one.getAttribute("id")) for one in self._columns.values()) + 1)
        kept: dict[int, Element] = {}
        for at, column in self._columns.items():
            listing.removeChild(column)
            if not axis.removes(at):
                kept[axis.place(at)] = column
        for place in range(self._new[0], self._new[2] + 1):
            column = kept.get(place) or new_element(listing, "tableColumn", id=next(numbers))
            if place in self._names:
                column.setAttribute("name", escaped(self._names[place]).replace("\n", "_x000a_"))
            listing.appendChild(column)
        recount(listing)
        names = {one.getAttribute("name").lower() for one in elements(listing, "tableColumn")}
        if len(names - {""}) < self._new[2] - self._new[0] + 1:
            raise ObstacleError(f"{owner} needs names that differ in more than their case")
