"""Where the cells of a sheet go when rows and columns are removed and inserted."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence, Set
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

from lowlift.files.export import SHEET_ROWS
from lowlift.files.workbook.structure import Box

SHEET_COLUMNS = 16_384


class ObstacleError(Exception):
    """Something in a workbook that moving its cells would leave wrong."""


@dataclass(frozen=True)
class Axis:
    """The rows, or the columns, of a sheet, counted from 1. The table has some `places`.

    `inserted` has, in order, the old place before which each new one goes.
    """

    places: Sequence[int]
    removed: Sequence[int]
    inserted: Sequence[int]
    limit: int

    @classmethod
    def of(cls, places: Sequence[int], origins: Sequence[int | None], limit: int) -> Axis:
        """From the places of the table's rows, and which of them each row of the new table is."""
        kept = [None if at is None else places[at] for at in origins]
        previous = accumulate(kept, lambda last, own: own or last, initial=places[0] - 1)
        inserted = [(last or 0) + 1 for last, own in zip(previous, kept, strict=False) if not own]
        return cls(places, sorted(set(places) - set(kept)), inserted, limit)

    @property
    def first(self) -> int:
        return self.places[0]

    @property
    def last(self) -> int:
        return self.places[-1]

    def __bool__(self) -> bool:
        return bool(self.removed or self.inserted)

    def removes(self, at: int) -> bool:
        return bisect_left(self.removed, at) < bisect_right(self.removed, at)

    def inserts_before(self, at: int) -> bool:
        return bisect_left(self.inserted, at) < bisect_right(self.inserted, at)

    def place(self, at: int) -> int:
        """The new place. For a removed one, it is that of whatever comes next."""
        return at - bisect_left(self.removed, at) + bisect_right(self.inserted, at)

    @cached_property
    def new_places(self) -> list[int]:
        """The places of the inserted ones."""
        return [at - bisect_left(self.removed, at) + nth for nth, at in enumerate(self.inserted)]

    @cached_property
    def models(self) -> dict[int, list[int]]:
        """The new places, by the old one of the neighbour whose formats they take."""
        models: dict[int, list[int]] = {}
        for before, place in zip(self.inserted, self.new_places, strict=True):
            neighbour = self.places[max(bisect_left(self.places, before) - 1, 0)]
            models.setdefault(neighbour, []).append(place)
        return models

    def keeps_whole(self, start: int, end: int) -> bool:
        """Whether a span neither loses nor gains anything."""
        loses = bisect_left(self.removed, start) < bisect_right(self.removed, end)
        return not loses and bisect_right(self.inserted, start) == bisect_right(self.inserted, end)

    def span(self, start: int, end: int, grows: bool) -> tuple[int, int] | None:
        """A span's new ends. One that `grows`, and covers the table, goes on covering it."""
        new_start, new_end = self.place(start), self.place(end) - self.removes(end)
        if grows and start <= self.first and end >= self.last:
            new_start = min(new_start, self.first)
            new_end = max(new_end, self.place(self.last + 1) - 1)
        new_end = self.limit if end == self.limit else min(new_end, self.limit)
        return (new_start, new_end) if new_start <= new_end else None


@dataclass(frozen=True)
class Moves:
    """`titles` are the rows whose one text stays in the table's first column, whichever that is."""

    rows: Axis
    columns: Axis
    header_row: int
    titles: Set[int] = frozenset()

    def __bool__(self) -> bool:
        return bool(self.rows or self.columns)

    def is_title(self, column: int, row: int) -> bool:
        return column == self.columns.first and row in self.titles

    def cell(self, column: int, row: int) -> tuple[int, int] | None:
        if self.is_title(column, row):
            return column, row
        if self.columns.removes(column) or self.rows.removes(row):
            return None
        return self.columns.place(column), self.rows.place(row)

    def box(self, box: Box, grows: bool = False) -> Box | None:
        """What is left of a range, if anything."""
        left, top, right, bottom = box
        columns = self.columns.span(left, right, grows and left < right)
        if self.is_title(left, top) and bottom < self.header_row:
            columns = left, columns[1] if columns and left < right else left
        rows = self.rows.span(top, bottom, grows and top < bottom)
        if bottom - top + 1 == SHEET_ROWS:
            rows = top, bottom
        return (columns[0], rows[0], columns[1], rows[1]) if columns and rows else None
