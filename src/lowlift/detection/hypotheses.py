"""Candidates as arrays of items, for measuring."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from lowlift.arrays import Codes, Flags, Floats, Ints
from lowlift.detection.profiled import ProfiledTable
from lowlift.table.editing import find_items

Measurements = dict[str, Floats]
"""A number for each hypothesis, by the name of what it measures. NaN is none."""


@dataclass(frozen=True, eq=False)
class Hypotheses:
    """Each says that one cell is wrong, and perhaps what it should hold.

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
        order = np.argsort(self.columns, kind="stable")
        columns, starts = np.unique(self.columns[order], return_index=True)
        return dict(zip(columns.tolist(), np.split(order, starts[1:]), strict=True))
