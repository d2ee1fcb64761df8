"""The lowest and highest value of a column of numbers or dates."""

import math
from collections.abc import Iterator
from typing import Self

import numpy as np
from msgspec.structs import replace

from lowlift.arrays import Floats, Ints
from lowlift.constraints.constraint import FEWEST_ROWS, Constraint, Precedent, Profiles
from lowlift.constraints.sql_row import ISO_DAY, SqlRow
from lowlift.constraints.tables import Checked
from lowlift.domains import Dates, Numbers
from lowlift.domains.dates.formats import SECONDS_A_YEAR, within_calendar
from lowlift.domains.profiles import Profile
from lowlift.domains.sql import number
from lowlift.errors import LowliftError
from lowlift.phrases import shown
from lowlift.table.dataset import Dataset

WIDENING, LONG_TAIL_FACTOR, LEAST_YEARS = 2, 20, 20


class Range(Constraint, frozen=True, tag="range"):
    """The bounds within which a column's numbers or dates must lie.

    Attributes
    ----------
    column : str
        The column's name.
    low, high : float or None
        The lowest and the highest value allowed. A date is given in seconds since 1970.
    """

    column: str
    low: float | str | None = None  # It is text only in a rules file, which has ISO dates.
    high: float | str | None = None

    evidence = "outlier"

    @property
    def column_names(self) -> tuple[str, ...]:
        return (self.column,)

    def describe(self, profiles: Profiles) -> str:
        domain = profiles[self.column].domain
        sides = (
            f"{word} {domain.spell(bound)}"
            for word, bound in self._bounds("below", "above").items()
        )
        return f"{shown(self.column)} is {' or '.join(sides)}"

    def rows_breaking(self, table: Checked) -> Ints:
        low, high = np.array([self.low, self.high], np.float64)
        quantities = table.quantities(self.column)
        return table.rows_with(self.column, (quantities < low) | (quantities > high))

    def sql(self, row: SqlRow) -> str:
        unit = row.profiles[self.column].domain.scale
        return " OR ".join(
            f"{row.parsed(self.column)} {sign} {number(bound / unit)}"
            for sign, bound in self._bounds("<", ">").items()
        )

    def reading(self, profile: Profile) -> Profile:
        has_dates = any(ISO_DAY.match(str(bound)) for bound in (self.low, self.high))
        return profile.with_quantities(Dates() if has_dates else Numbers())

    def after_reading(self, profiles: Profiles) -> Self:
        name, profile = self.column, profiles[self.column]
        if not profile.notation:
            raise LowliftError(f'{name!r} has a range, so give it the role "number" or "date"')
        sides = {"low": self.low, "high": self.high}
        given = {side: bound for side, bound in sides.items() if bound is not None}
        bounds = profile.domain.parse_bounds(name, given.values(), "bounds")
        if not bounds or bounds != sorted(bounds):
            raise LowliftError(f"the range of {name!r} needs a low or a high, in that order")
        return replace(self, **dict(zip(given, bounds, strict=True)))

    def for_writing(self, profiles: Profiles) -> Self:
        domain, bounds = profiles[self.column].domain, self._bounds("low", "high")
        return replace(self, **{side: domain.stored(bound) for side, bound in bounds.items()})

    def _bounds(self, for_low: str, for_high: str) -> dict[str, float]:
        """The bounds that it has, under the given names."""
        bounds = {for_low: self.low, for_high: self.high}
        return {name: float(bound) for name, bound in bounds.items() if bound is not None}

    @classmethod
    def guess(cls, precedent: Precedent) -> Iterator[Self]:
        """Far wider than the undoubted values. A counter, or too few values, gets no range."""
        dataset = precedent.table.dataset
        for at, column in precedent.columns():
            if not column.profile.is_binned:
                continue
            doubted = dataset.column_items(
                precedent.doubted.filter(column=at)["row"].to_numpy(), at
            )
            trusted = np.delete(column.parsed, doubted - dataset.offsets[at])
            trusted = trusted[~np.isnan(trusted)]
            if len(np.unique(trusted)) < 3:
                continue
            if column.profile.domain.is_date:
                yield cls(column.profile.name, *_around_dates(trusted))
            elif not is_counter(dataset, at, column.parsed):
                yield cls(column.profile.name, *_around_numbers(trusted))


def _around_dates(seconds: Floats) -> list[float]:
    low, high = seconds.min(), seconds.max()
    margin = max(WIDENING * (high - low), LEAST_YEARS * SECONDS_A_YEAR)
    bounds = within_calendar(np.array([low - margin, high + margin]))
    # Whole years, from which the first and last date cannot be worked out.
    years = bounds.astype("datetime64[s]").astype("datetime64[Y]") + np.array([0, 1], "m8[Y]")
    return within_calendar(years.astype("datetime64[s]").astype(np.float64)).tolist()


def _around_numbers(numbers: Floats) -> list[float]:
    """Round bounds, which do not cross zero unless the numbers do."""
    low, middle, high = np.quantile(numbers, [0, 0.5, 1]).tolist()
    margin = WIDENING * (high - low)
    below = margin if middle - low < 4 * (high - middle) else LONG_TAIL_FACTOR * (middle - low)
    above = margin if high - middle < 4 * (middle - low) else LONG_TAIL_FACTOR * (high - middle)
    unit = 10.0 ** math.floor(math.log10(margin) - 0.5)
    lowest = max(low - below, 0 if low >= 0 else -math.inf)
    highest = min(high + above, 0 if high <= 0 else math.inf)
    rounded = math.floor(lowest / unit) * unit, math.ceil(highest / unit) * unit
    return [float(f"{bound:.12g}") for bound in rounded]


def is_counter(dataset: Dataset, at: int, quantities: Floats) -> bool:
    """Whether the numbers run up or down with the rows, and so will go on past any limit."""
    rows = np.linspace(0, dataset.height - 1, FEWEST_ROWS).astype(np.int64)
    steps = np.diff(quantities[dataset.take(rows)[:, at] - dataset.offsets[at]])
    return bool(min(np.mean(steps > 0), np.mean(steps < 0)) < 0.05)
