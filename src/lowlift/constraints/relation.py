"""Relations between the cells of a row, and the test of each. Dates are counted in days."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import polars as pl

from lowlift.arrays import Flags, Floats, Ints
from lowlift.domains.dates.formats import DAYS_A_YEAR
from lowlift.phrases import shown
from lowlift.table.dataset import Block, Dataset

RelationKind = Literal["order", "copy", "sum", "product", "age", "calendar", "year", "month", "day"]
DATE_PARTS: tuple[RelationKind, ...] = ("year", "month", "day")
DAYS_IN_MONTH = np.array([31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31])
AGE_TOLERANCE = 1.01  # An age may be rounded either way.
NOISE = 1e-12  # the relative error allowed for floating point arithmetic


@dataclass(frozen=True)
class Relation:
    """A relation between the cells of one row, such as gross = net + tax.

    Attributes
    ----------
    kind : str
        One of order, copy, sum, product, age, calendar, year, month and day.
    columns : tuple of str
        The first column follows from the others. In an order, it is at most the second. A
        calendar's columns are the day, the month, and perhaps the year.
    rounding : tuple of float
        How far each column's numbers may be from their exact values.
    factor : float
        A constant by which a product is multiplied.
    """

    kind: RelationKind
    columns: tuple[str, ...]
    rounding: tuple[float, ...] = ()
    factor: float = 1.0

    def describe_breach(self) -> str:
        first, *others = map(shown, self.columns)
        factor = f" × {self.factor:g}" * (self.factor != 1)
        breaches = {
            "order": f"is past {others[0]}",
            "copy": f"differs from {others[0]}",
            "sum": f"is not {' + '.join(others)}",
            "product": f"is not {' × '.join(others)}{factor}",
            "age": f"is not the years from {' to '.join(others)}",
            "calendar": f"is no day of {' and '.join(others)}",
        }
        return f"{first} {breaches.get(self.kind, f'is not the {self.kind} of {others[0]}')}"

    def excess(self, values: Sequence[Floats]) -> Floats:
        """By how much each row breaks the relation: 0 or less if it holds, and NaN if unknown."""
        first, *others = values
        if self.kind == "order":
            return first - others[0] - sum(self.rounding)
        if self.kind == "calendar":
            return first - last_days(*others)
        return abs(first - self.expected(others)) - self._tolerance(values)

    def expected(self, others: Sequence[Floats]) -> Floats:
        """What the first column should hold."""
        if self.kind == "product":
            return self.factor * others[0] * others[1]
        if self.kind == "age":
            return (others[1] - others[0]) / DAYS_A_YEAR
        if self.kind in DATE_PARTS:
            return date_part(others[0], self.kind)
        return np.sum(others, axis=0)

    def _tolerance(self, values: Sequence[Floats]) -> Floats | float:
        if self.kind not in ("sum", "product"):
            return AGE_TOLERANCE * (self.kind == "age")
        noise = NOISE * sum(abs(one) for one in values)
        if self.kind == "sum" or not self.rounding:
            return sum(self.rounding) + noise
        own, first, second = self.rounding
        return own + self.factor * (first * abs(values[2]) + second * abs(values[1])) + noise


def date_part(days: Floats, part: str) -> Floats:
    dates = pl.Series(np.floor(days)).fill_nan(None).cast(pl.Int32).cast(pl.Date)
    return getattr(dates.dt, part)().cast(pl.Float64).to_numpy()


def last_days(months: Floats, years: Floats | None = None) -> Floats:
    """Return the last day of each month; NaN if it is invalid. With no year, February has 29."""
    is_month = np.isin(months, np.arange(1, 13))
    is_common: Flags | bool = False
    if years is not None:
        is_common = (years % 4 > 0) | ((years % 100 == 0) & (years % 400 > 0))
    last = DAYS_IN_MONTH[np.where(is_month, months, 1).astype(int) - 1]
    return np.where(is_month, last + ((months == 2) & ~np.array(is_common)), np.nan)


def as_compared_texts(texts: pl.Series, is_missing: Flags) -> Floats:
    """Hash each text to a number, so that a copy can be tested like a sum. Missing gives NaN."""
    hashes = texts.str.strip_chars().hash().to_numpy() >> np.uint64(12)
    return np.where(is_missing, np.nan, hashes)


def breaking_rows(dataset: Dataset, relation: Relation, values: list[Floats]) -> Ints:
    """Return the rows that break the relation.

    `values` has an array for each of the relation's columns, with the number for each code.
    """
    columns = [dataset.position(name) for name in relation.columns]
    return np.concatenate(dataset.blocks.map(_breaking_rows, relation, columns, values))


def _breaking_rows(
    block: Block, relation: Relation, columns: list[int], values: list[Floats]
) -> Ints:
    cells = [own[block.codes[at]] for at, own in zip(columns, values, strict=True)]
    return np.flatnonzero(relation.excess(cells) > 0) + block.start
