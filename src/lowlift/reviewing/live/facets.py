"""What is known of each column as it now is, kept for as long as no decision changes it."""

from dataclasses import dataclass
from functools import cached_property

import polars as pl

from lowlift.domains.column import Margins, ProfiledColumn
from lowlift.domains.roles import profile_column
from lowlift.evidence.profiled import ProfiledTable
from lowlift.reviewing.overview import Content
from lowlift.table import Column
from lowlift.table.draft import Draft, DraftColumn
from lowlift.text.loose import loose_keys


@dataclass(frozen=True, eq=False)
class Facet:
    """A column's distinct values, with their counts."""

    draft: Draft
    column: DraftColumn
    scanned: ProfiledTable

    def is_of(self, draft: Draft, column: DraftColumn) -> bool:
        return self.column is column and self.draft.rows is draft.rows

    @cached_property
    def coded(self) -> Column:
        cells = self.draft.cells_of(self.column)
        if self.column.cells is None:  # The input's values are distinct already.
            return Column(self.column.name, *cells)
        return cells.as_column(self.column.name)

    @cached_property
    def counted(self) -> pl.DataFrame:
        return pl.DataFrame({"value": self.coded.values, "rows": self.coded.counts})

    @cached_property
    def keys(self) -> pl.Series:
        """Each value without letter case, accents, spaces and punctuation."""
        return loose_keys(self.coded.values)

    @cached_property
    def profiled(self) -> ProfiledColumn:
        name, values, counts = self.column.name, self.coded.values, self.coded.counts
        origin = self.column.origin
        known = None if origin is None else self.scanned.profiles[origin]
        is_ignored = known and known.name in self.scanned.settings.ignore
        if not (known and known.name == name and (is_ignored or self.column.cells is None)):
            known = profile_column(name, values, counts, self.scanned.settings.missing)
        return ProfiledColumn(known, values, counts, Margins())

    @cached_property
    def content(self) -> Content:
        return Content.of(self.profiled)


class Facets:
    def __init__(self, scanned: ProfiledTable) -> None:
        self._scanned = scanned
        self._known: dict[int | str, Facet] = {}

    def of(self, draft: Draft, column: DraftColumn) -> Facet:
        known = self._known.get(column.identity)
        if not (known and known.is_of(draft, column)):
            known = self._known[column.identity] = Facet(draft, column, self._scanned)
        return known
