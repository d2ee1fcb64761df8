"""A column's texts while a recipe changes them."""

from typing import NamedTuple

import numpy as np
import polars as pl

from lowlift.arrays import Codes, Flags, Ints
from lowlift.table.codes import count_codes, find_flagged, recode
from lowlift.table.table import Column


class CodedTexts(NamedTuple):
    """`values[codes[row]]` is a cell's text, and some cell has each of the values.

    Unlike a `Column`'s, the values may repeat and have no order. So a step can rewrite them, and
    need neither sort them again nor touch a row.
    """

    values: pl.Series
    codes: Codes

    @classmethod
    def of(cls, texts: pl.Series) -> CodedTexts:
        return cls(texts.alias("").fill_null(""), np.arange(len(texts), dtype=np.int32))

    @property
    def counts(self) -> Ints:
        return count_codes(self.codes, len(self.values))

    def text(self, rows: Ints | None = None) -> pl.Series:
        return self.values.gather(self.codes if rows is None else self.codes[rows])

    def rows_where(self, is_chosen: pl.Series | Flags) -> Ints:
        """The rows that hold one of the flagged values."""
        return find_flagged(self.codes, np.asarray(is_chosen))

    def take(self, rows: Ints) -> CodedTexts:
        return self._replace(codes=self.codes[rows])._without_unused()

    def rewritten(self, new_values: pl.Series) -> CodedTexts:
        """Give each value a new text, or leave it where that is null."""
        return self._replace(values=new_values.alias("").fill_null(self.values))

    def edited(self, rows: Ints, texts: CodedTexts) -> CodedTexts:
        """Give each of some rows a new text."""
        codes = self.codes.copy()
        codes[rows] = len(self.values) + texts.codes
        return CodedTexts(pl.concat([self.values, texts.values]), codes)._without_unused()

    def rows_unlike(self, other: CodedTexts) -> Ints:
        if self.codes is other.codes:
            return self.rows_where(self.values != other.values)
        return np.flatnonzero(self.differs(other))

    def differs(self, other: CodedTexts) -> Flags:
        """Flag the rows with another text. A value mostly has one counterpart, compared once."""
        counterparts = np.zeros(len(self.values), np.int32)
        counterparts[self.codes] = other.codes
        is_other = (self.values != other.values.gather(counterparts)).to_numpy()
        differs: Flags = is_other.take(self.codes)
        rest = np.flatnonzero(recode(self.codes, counterparts) != other.codes)
        differs[rest] = (self.text(rest) != other.text(rest)).to_numpy()
        return differs

    def as_column(self, name: str) -> Column:
        return Column.from_codes(name, self.values, self.codes)

    def _without_unused(self) -> CodedTexts:
        is_used = self.counts > 0
        if is_used.all():
            return self
        renumbered = np.cumsum(is_used, dtype=np.int32) - 1
        return CodedTexts(self.values.filter(is_used), recode(self.codes, renumbered))
