"""Candidates as arrays of items, for measuring.

What their texts tell is measured once for each distinct change, in the process that holds the
values. What their rows tell is measured where those lie, and needs no texts.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from lowlift.arrays import Codes, Flags, Floats, Ints
from lowlift.evidence.profiled import ProfiledTable
from lowlift.scoring.batches import RowBatch
from lowlift.table.editing import distinct_changes, find_items
from lowlift.table.places import places_by_column

Measurements = dict[str, Floats]
"""The features that one function has measured. It leaves out those that apply to no hypothesis."""


@dataclass(frozen=True, eq=False)
class _Replacements:
    columns: Ints
    held: Codes  # the item that each cell holds now
    suggested: Codes  # the suggestion's item, or -1 for none and for a text that the column lacks
    is_blank: Flags

    def __len__(self) -> int:
        return len(self.held)

    def unmeasured(self) -> Floats:
        return np.full(len(self), np.nan)

    def note(self, found: Measurements, chosen: Ints, measured: Mapping[str, ArrayLike]) -> None:
        """Add to `found` what was measured for some of them."""
        for name, values in measured.items():
            if name not in found:
                found[name] = self.unmeasured()
            found[name][chosen] = values

    @cached_property
    def by_column(self) -> dict[int, Ints]:
        """The indexes of those about each column."""
        return dict(places_by_column(self.columns))


@dataclass(frozen=True, eq=False)
class Changes(_Replacements):
    """The distinct pairs of a value and its suggestion, if it has one.

    `is_quick` asks for only the measurements that bear on spelling.
    """

    table: ProfiledTable
    suggestions: pl.Series
    is_quick: bool

    @classmethod
    def of(cls, cells: pl.DataFrame, table: ProfiledTable, is_quick: bool) -> tuple[Changes, Ints]:
        """The changes that some candidates make, and each candidate's index among those."""
        dataset = table.dataset
        items = dataset.cell_items(cells["row"].to_numpy(), cells["column"].to_numpy())
        firsts, change_of = distinct_changes(items, cells["suggestion"])
        held, suggestions = items[firsts], cells["suggestion"][firsts]
        columns = dataset.columns_of(held)
        suggested = find_items(dataset, columns, suggestions)
        changes = cls(columns, held, suggested, table.missing[held], table, suggestions, is_quick)
        return changes, change_of


class Census(NamedTuple):
    """What a batch needs to know of the whole table's items."""

    height: int
    offsets: Codes
    supports: Ints
    missing: Flags

    @classmethod
    def of(cls, table: ProfiledTable) -> Census:
        dataset = table.dataset
        return cls(dataset.height, dataset.offsets, dataset.supports, table.missing)


@dataclass(frozen=True, eq=False)
class Hypotheses(_Replacements):
    """A batch of candidates. Each says that a cell is wrong, and may suggest its value."""

    census: Census
    rows: Ints
    items: Codes  # a line for each distinct row
    lines: Ints  # each hypothesis's line in `items`

    @classmethod
    def of(cls, batch: RowBatch, census: Census) -> Hypotheses:
        names = "row", "column", "suggested"
        rows, columns, suggested = (batch.cells[name].to_numpy() for name in names)
        lines = np.searchsorted(batch.rows, rows)
        held = batch.items[lines, columns]
        return cls(columns, held, suggested, census.missing[held], census, rows, batch.items, lines)

    def items_in(self, column: int, chosen: Ints) -> Codes:
        """What the rows of the chosen hypotheses hold in a column."""
        return self.items[:, column][self.lines[chosen]]

    def suggesting_in(self, column: int) -> Ints:
        """The indexes of those that suggest one of this column's values."""
        own = self.by_column[column]
        return own[self.suggested[own] >= 0]

    def shares_of(self, items: Codes) -> Floats:
        """The share of the table's rows that hold each item."""
        return self.census.supports[items] / self.census.height
