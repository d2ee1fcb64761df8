"""A table of text, held as each column's distinct values and a code for each cell."""

from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl

from lowlift.arrays import Codes, Ints
from lowlift.errors import LowliftError


class Edits(NamedTuple):
    """New texts for some cells, at most one a cell. Rows and columns are positions from 0."""

    rows: Ints
    columns: Ints
    texts: list[str]


@dataclass(frozen=True, eq=False)
class Column:
    """`values[codes[row]]` is a cell's text; an empty or null cell is "".

    The values are distinct and sorted, so codes do not depend on row order or threads. Only where
    no value repeats do they keep the order of the rows. Codes are contiguous and writable.
    """

    name: str
    values: pl.Series
    codes: Codes

    @classmethod
    def from_text(cls, text: pl.Series) -> "Column":
        text = text.fill_null("")
        values = text.unique().sort()
        codes = text.cast(pl.Enum(values)).to_physical().to_numpy().astype(np.int32)
        return cls(text.name, values, codes)

    @cached_property
    def counts(self) -> Ints:
        """How many rows hold each value."""
        return np.bincount(self.codes, minlength=len(self.values))

    def text(self, rows: Ints | None = None) -> pl.Series:
        return self.values.gather(self.codes if rows is None else self.codes[rows]).alias(self.name)


@dataclass(frozen=True, eq=False)
class Table:
    """Columns of equal length, with distinct names that are not empty."""

    columns: tuple[Column, ...]

    @classmethod
    def from_text(cls, text: pl.DataFrame) -> "Table":
        return cls(tuple(Column.from_text(series) for series in text))

    @property
    def height(self) -> int:
        return len(self.columns[0].codes)

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    def position(self, name: str) -> int:
        """Find a column that the user named."""
        if name in self.names:
            return self.names.index(name)
        nearest = get_close_matches(name, self.names, n=1, cutoff=0)
        raise LowliftError(f"there is no column {name!r}; the nearest is {nearest[0]!r}")

    def text(self, rows: Ints | None = None) -> pl.DataFrame:
        return pl.DataFrame([column.text(rows) for column in self.columns])
