"""Relations between the cells of a row, and the test of each. Dates are counted in days."""

import re
from collections.abc import Sequence
from typing import Literal, Self

import numpy as np
import polars as pl
from msgspec.structs import replace

from lowlift.arrays import Flags, Floats, Ints
from lowlift.constraints.constraint import Constraint, Profiles
from lowlift.constraints.sql_row import SqlRow
from lowlift.constraints.tables import Checked
from lowlift.domains import Dates, Numbers
from lowlift.domains.dates.formats import DAYS_A_YEAR
from lowlift.domains.profiles import Profile
from lowlift.domains.sql import number
from lowlift.errors import LowliftError
from lowlift.phrases import shown
from lowlift.table.dataset import Block, Dataset

RelationKind = Literal["order", "copy", "sum", "product", "age", "calendar", "year", "month", "day"]
DATE_PARTS: tuple[RelationKind, ...] = ("year", "month", "day")
DAYS_IN_MONTH = np.array([31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31])
AGE_TOLERANCE = 1.01  # An age may be rounded either way.
NOISE = 1e-12  # the relative error allowed for floating point arithmetic
# For each kind of relation, a regular expression for its columns' types (N for numbers, D for
# dates, T for any other text), and the same in words.
_COLUMNS = {
    "order": ("NN|DD", "two columns of numbers, or two of dates"),
    "copy": ("..", "two columns"),
    "sum": ("NN+|DN*DN*", "a total and its terms"),
    "product": ("NNN", "three columns of numbers"),
    "age": ("NDD", "an age and two dates"),
    "calendar": ("NNN?", "a day, a month and perhaps a year"),
    **dict.fromkeys(("year", "month", "day"), ("ND", "a number and a date")),
}


class Relation(Constraint, frozen=True, tag="relation"):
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

    kind: str
    columns: tuple[str, ...]
    rounding: tuple[float, ...] = ()
    factor: float = 1.0

    evidence = "relation"

    @property
    def column_names(self) -> tuple[str, ...]:
        return self.columns

    @property
    def blamed_column(self) -> str:
        return self.columns[0]

    def describe(self, profiles: Profiles = frozendict()) -> str:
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

    def describe_change(self, profiles: Profiles) -> str:
        if self.kind != "calendar":
            return super().describe_change(profiles)
        day, *others = map(shown, self.columns)
        return f"make {', '.join(others)} and {day} a day that does not exist"

    def rows_breaking(self, table: Checked) -> Ints:
        def compared(name: str) -> Floats:
            if self.kind == "copy":
                return as_compared_texts(table.values(name), table.is_missing(name))
            return table.quantities(name) / table.profiles[name].domain.scale

        return breaking_rows(table.dataset, self, list(map(compared, self.columns)))

    def sql(self, row: SqlRow) -> str:
        if self.kind == "copy":
            known = " AND ".join(f"NOT {row.is_missing(name)}" for name in self.columns)
            return f"{known} AND " + " <> ".join(map(row.text, self.columns))
        amounts = [row.parsed(name) for name in self.columns]
        first, *others = amounts
        if self.kind in DATE_PARTS:
            return f"{first} <> {row.parsed(self.columns[1], f'{self.kind}_number')}"
        if self.kind == "order":
            return f"{first} - {others[0]} > {number(sum(self.rounding))}"
        if self.kind == "calendar":
            return f"{first} > {_last_day_in_sql(*others)}"
        if self.kind == "age":
            years = f"({others[1]} - {others[0]}) / {DAYS_A_YEAR}"
            return f"abs({first} - {years}) > {AGE_TOLERANCE}"
        if self.kind == "sum":
            expected, tolerance = " + ".join(others), number(sum(self.rounding))
        else:
            factor = number(self.factor)
            own, *roundings = map(number, self.rounding or (0, 0, 0))
            carried = f"{roundings[0]} * abs({others[1]}) + {roundings[1]} * abs({others[0]})"
            expected, tolerance = " * ".join([factor, *others]), f"{own} + {factor} * ({carried})"
        noise = f"{number(NOISE)} * ({' + '.join(f'abs({one})' for one in amounts)})"
        return f"abs({first} - ({expected})) > {tolerance} + {noise}"

    def reading(self, profile: Profile) -> Profile:
        if self.kind in ("order", "copy"):  # An order may as well be of numbers as of dates.
            return profile
        is_date = self.kind in ("age", *DATE_PARTS) and profile.name != self.columns[0]
        return profile.with_quantities(Dates() if is_date else Numbers())

    def after_reading(self, profiles: Profiles) -> Self:
        kind, own = self.kind, [profiles[name] for name in self.columns]
        if kind not in _COLUMNS:
            kinds = ", ".join(_COLUMNS)
            raise LowliftError(f"a relation's kind must be one of {kinds}, not {kind!r}")
        types = "".join("D" if one.domain.is_date else "N" if one.notation else "T" for one in own)
        allowed, needs = _COLUMNS[kind]
        if not re.fullmatch(allowed, types):
            advice = "; state each one's domain" * ("T" in types)
            raise LowliftError(f"the {kind} of {', '.join(self.columns)} needs {needs}{advice}")
        if len(self.rounding) not in (0, len(own)):
            raise LowliftError(f"the {kind} of {own[0].name!r} needs a rounding for each column")
        return self

    def for_writing(self, profiles: Profiles) -> Self:
        # msgspec leaves a field out only if it holds the very object that is its default.
        given = {"rounding": self.rounding} if any(self.rounding) else {}
        factor = {"factor": self.factor} if self.factor != 1 else {}
        return replace(type(self)(self.kind, self.columns), **given, **factor)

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


def _last_day_in_sql(month: str, year: str = "0") -> str:
    year = f"CAST({year} AS BIGINT)"
    is_common = f"{year} % 4 > 0 OR ({year} % 100 = 0 AND {year} % 400 > 0)"
    return (
        f"CASE WHEN {month} IN (1, 3, 5, 7, 8, 10, 12) THEN 31 "
        f"WHEN {month} IN (4, 6, 9, 11) THEN 30 "
        f"WHEN {month} = 2 THEN CASE WHEN {is_common} THEN 28 ELSE 29 END END"
    )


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
