"""Candidates as arrays of items, for measuring."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from lowlift.arrays import Codes, Flags, Floats, Ints
from lowlift.evidence.profiled import ProfiledTable
from lowlift.table.editing import find_items

Measurements = dict[str, Floats]
"""The features that one function has measured. It leaves out those that apply to no hypothesis."""


@dataclass(frozen=True, eq=False)
class Hypotheses:
    """The candidates to be measured. Each says that a cell is wrong, and may suggest its value.

    `is_quick` asks for only the measurements that bear on spelling.
    """

    table: ProfiledTable
    rows: Ints
    columns: Ints
    suggestions: pl.Series
    is_quick: bool

    def __len__(self) -> int:
        return len(self.rows)

    def unmeasured(self) -> Floats:
        return np.full(len(self), np.nan)

    def note(self, found: Measurements, chosen: Ints, measured: Mapping[str, ArrayLike]) -> None:
        """Add to `found` what was measured for some of the hypotheses."""
        for name, values in measured.items():
            if name not in found:
                found[name] = self.unmeasured()
            found[name][chosen] = values

    @cached_property
    def _distinct_rows(self) -> tuple[Codes, Ints]:
        rows, at = np.unique(self.rows, return_inverse=True)
        return self.table.dataset.take(rows), at

    def items_in(self, columns: Ints | int, chosen: Ints | slice = slice(None)) -> Codes:
        """What the rows of the chosen hypotheses hold in a column."""
        items, at = self._distinct_rows
        return items[at[chosen], columns]

    def whole_rows(self, chosen: Ints) -> Codes:
        items, at = self._distinct_rows
        return items[at[chosen]]

    @cached_property
    def held(self) -> Codes:
        """The item that each cell holds now."""
        return self.items_in(self.columns)

    @cached_property
    def suggested(self) -> Codes:
        """The suggestion's item, or -1 for none and for a text that the column lacks."""
        return find_items(self.table.dataset, self.columns, self.suggestions)

    @cached_property
    def is_blank(self) -> Flags:
        return self.table.missing[self.held]

    @cached_property
    def by_column(self) -> dict[int, Ints]:
        """The indexes of the hypotheses about each column."""
        order = np.argsort(self.columns, kind="stable")
        columns, starts = np.unique(self.columns[order], return_index=True)
        return dict(zip(columns.tolist(), np.split(order, starts[1:]), strict=True))
