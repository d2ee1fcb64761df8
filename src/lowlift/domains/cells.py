"""A column's filled cells, from which its domain is recognised."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from lowlift.arrays import Ints
from lowlift.text.searching import Tally, contains

SAMPLE_VALUES = 400
PARSED_SHARE = 0.6  # of the cells, for a column to hold numbers or dates
STRAY_SHARE = 0.01  # So few texts against a reading are slips, and not a second way of writing.
MOST_CATEGORIES = 100
ROWS_A_CATEGORY = 5
LONG_TEXT = 60  # characters
# What Polars trims. Python would trim four control characters too.
_SPACES = "".join(
    one for one in map(chr, range(0x3001)) if one.isspace() and not "\x1c" <= one < " "
)


@dataclass(frozen=True, eq=False)
class Cells:
    """The distinct `values` that are not missing, and the number of rows that hold each."""

    values: pl.Series
    counts: Ints
    height: int  # of the table
    is_first: bool = False  # whether the column is the table's first
    name: str = ""  # of the column
    _known: dict[object, Any] = field(default_factory=dict, init=False)

    def cached[Result](self, function: Callable[[Cells], Result]) -> Result:
        """The function's result for these cells, worked out once, since several domains ask."""
        if function not in self._known:
            self._known[function] = function(self)
        return self._known[function]

    @cached_property
    def rows(self) -> int:
        return int(self.counts.sum())

    @cached_property
    def tally(self) -> Tally:
        """Some of the cells, trimmed."""
        texts = sample_by_rows(self.values, self.counts).to_list()
        return Tally([text.strip(_SPACES) for text in texts])

    @property
    def sample(self) -> pl.Series:
        return self.tally.series

    def has_share(self, pattern: str, least: float) -> bool:
        """Whether `share_matching` is at least so much, which is far quicker to tell."""
        return self.tally.has_share(pattern, least)

    def share_matching(self, pattern: str) -> float:
        """The share of the sample in which a regular expression finds a match."""
        return float(contains(self.sample, pattern).sum() / len(self.sample))

    @property
    def are_distinct(self) -> bool:
        """Whether nearly every row has its own value."""
        return len(self.values) > 0.9 * self.rows

    @cached_property
    def are_long(self) -> bool:
        return bool(self.values.str.len_chars().to_numpy() @ self.counts > LONG_TEXT * self.rows)

    def values_covering(self, share: float) -> int:
        """How many of the commonest values it takes to cover this share of the rows."""
        return int(np.searchsorted(np.sort(self.counts)[::-1].cumsum(), share * self.rows)) + 1

    @cached_property
    def have_few_values(self) -> bool:
        most = min(
            max(MOST_CATEGORIES, math.sqrt(self.height) / 2), max(self.rows / ROWS_A_CATEGORY, 2)
        )
        # Typos make a long tail, so count the values that most rows have.
        return not self.are_distinct and self.values_covering(0.9) <= most


def sample_by_rows(values: pl.Series, counts: Ints) -> pl.Series:
    """Return a sample of the column's cells, in which a value appears in proportion to its rows."""
    # Unique values are in row order, so choose by hash, which ignores that order.
    if len(values) > SAMPLE_VALUES and counts.max() == 1:
        hashes = np.where(counts > 0, values.hash().to_numpy(), np.iinfo(np.uint64).max)
        size = min(SAMPLE_VALUES, int(counts.sum()))
        # Nearly always, the few hashes under this bound are enough.
        low = np.flatnonzero(hashes < np.uint64(2**64 * min(4 * size / len(values), 0.5)))
        low = low if len(low) > size else np.arange(len(hashes))
        chosen = low[np.argpartition(hashes[low], size)[:size]]
        return values.gather(chosen).sort()
    rows = np.linspace(1, int(counts.sum()), min(SAMPLE_VALUES, int(counts.sum())))
    return values[np.searchsorted(counts.cumsum(), rows)]
