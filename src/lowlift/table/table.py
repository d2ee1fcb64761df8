"""A table of text, held as each column's distinct values and a code for each cell."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl

from lowlift.arrays import Codes, Ints
from lowlift.table.codes import count_codes, recode
from lowlift.table.encoding import example_rows, find_codes, is_all_distinct, sorted_codes
from lowlift.table.places import places_by_column


class Edits(NamedTuple):
    """New texts for some cells, each cell at most once. Rows and columns are positions from 0.

    An undo may also give the `types` that the cells had, as `Source.cell_types` names them.
    """

    rows: Ints
    columns: Ints
    texts: list[str]
    types: list[str | None] | None = None

    def cell_types(self) -> list[str | None]:
        return self.types or [None] * len(self.texts)

    def by_column(self) -> Iterator[tuple[int, Ints, pl.Series]]:
        """Each edited column's position, rows and texts."""
        texts = pl.Series(self.texts, dtype=pl.String)
        for position, own in places_by_column(self.columns):
            yield position, self.rows[own], texts.gather(own)


class Written(NamedTuple):
    """Suggested texts as they would read back once written to the user's table.

    `obstacles` gives the reason for each text that cannot be written there.
    """

    texts: pl.Series
    obstacles: pl.Series


@dataclass(frozen=True, eq=False)
class Column:
    """A dictionary-encoded column: `values[codes[row]]` is a cell's text, "" if empty or null.

    The values are distinct and sorted, so codes do not depend on row order or threads. The
    exception is a column in which no value repeats, whose values keep the order of the rows. Codes
    are contiguous and writable.

    No series of a column bears its name, since Polars takes a name such as `^a.*$` for a pattern.
    """

    name: str
    values: pl.Series
    codes: Codes

    @classmethod
    def from_text(cls, text: pl.Series) -> Column:
        name, text = text.name, text.alias("")
        text = text.fill_null("") if text.has_nulls() else text
        if is_all_distinct(text):
            return cls(name, text, np.arange(len(text), dtype=np.int32))
        return cls(name, *sorted_codes(text))

    @classmethod
    def from_codes(cls, name: str, texts: pl.Series, codes: Codes) -> Column:
        """Build the column `texts[codes]`. Texts may repeat, but some code must refer to each."""
        if len(texts) == len(codes):
            in_order = (codes[1:] > codes[:-1]).all()
            return cls.from_text((texts if in_order else texts.gather(codes)).alias(name))
        values, recoded = sorted_codes(texts)
        return cls(name, values, recode(codes, recoded))

    def renamed(self, name: str) -> Column:
        return replace(self, name=name)

    def rows_holding(self, texts: pl.Series) -> Ints:
        """For each text a row that holds it, or -1."""
        codes = find_codes(self.values, texts)
        examples = example_rows(self.codes, len(self.values)).astype(np.int64)
        return np.where(codes >= 0, examples[codes], -1)

    def edited(self, rows: Ints, texts: pl.Series) -> Column:
        codes = self.codes.copy()
        codes[rows] = len(self.values) + np.arange(len(rows))
        candidates = pl.concat([self.values, texts])
        used = np.bincount(codes, minlength=len(candidates)) > 0
        renumbered = np.cumsum(used, dtype=np.int32) - 1
        return Column.from_codes(self.name, candidates.filter(used), renumbered[codes])

    @cached_property
    def counts(self) -> Ints:
        """How many rows hold each value."""
        return count_codes(self.codes, len(self.values))

    def text(self, rows: Ints | None = None) -> pl.Series:
        return self.values.gather(self.codes if rows is None else self.codes[rows])


@dataclass(frozen=True, eq=False)
class Table:
    """Columns of equal length, with distinct names that are not empty."""

    columns: tuple[Column, ...]

    @classmethod
    def from_text(cls, text: pl.DataFrame) -> Table:
        return cls(tuple(Column.from_text(series) for series in text))

    @property
    def height(self) -> int:
        return len(self.columns[0].codes)

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    def text(self, rows: Ints | None = None) -> pl.DataFrame:
        return pl.DataFrame({column.name: column.text(rows) for column in self.columns})

    def edited(self, edits: Edits) -> Table:
        columns = list(self.columns)
        for position, rows, texts in edits.by_column():
            columns[position] = columns[position].edited(rows, texts)
        return Table(tuple(columns))
