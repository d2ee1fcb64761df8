"""The level of a column of numbers, which a change of unit shifts."""

import math
from collections.abc import Iterator
from typing import Self

import numpy as np

from lowlift.constraints.constraint import Precedent, Profiles
from lowlift.constraints.range import is_counter
from lowlift.constraints.shift import Shift
from lowlift.constraints.sql_row import SqlRow
from lowlift.constraints.tables import Checked
from lowlift.domains import Numbers
from lowlift.domains.headings import heads_labels
from lowlift.domains.profiles import Profile, Role
from lowlift.domains.sql import number
from lowlift.errors import LowliftError
from lowlift.phrases import shown

DRIFT = 5  # the factor by which a median may pass the learned numbers' quartiles


class Level(Shift, frozen=True, tag="level"):
    """The median of the `column` lies from `low` to `high`. Heavy tails do not move a median.

    That is, at most half of the filled cells are past each bound. Text is past both.
    """

    column: str

    evidence = "outlier"

    @property
    def column_names(self) -> tuple[str, ...]:
        return (self.column,)

    def describe(self, profiles: Profiles) -> str:
        sides = (f"{word} {bound:,.15g}" for word, bound in self._bounds("below", "above").items())
        return f"the median of {shown(self.column)} is {' or '.join(sides)}"

    def shift(self, table: Checked) -> str | None:
        counts = table.counts(self.column) * ~table.is_missing(self.column)
        numbers, rows = table.quantities(self.column), counts.sum()
        if rows < self.min_rows:
            return None
        is_read = ~np.isnan(numbers)
        for word, bound in self._bounds("below", "above").items():
            is_past = numbers < bound if word == "below" else numbers > bound
            if 2 * counts[is_past | ~is_read].sum() > rows:
                if 2 * counts[is_past].sum() > rows:
                    return f"the median of {shown(self.column)} is {word} {bound:,.15g}"
                return f"too few cells of {shown(self.column)} are numbers of the usual size"
        return None

    def sql(self, row: SqlRow) -> str:
        amount = row.parsed(self.column)
        tests = (
            f"2 * count(CASE WHEN {amount} {sign} {number(bound)} THEN 1 END) < count(*)"
            for sign, bound in self._bounds(">=", "<=").items()
        )
        return (
            f"(SELECT count(*) >= {self.min_rows} AND ({' OR '.join(tests)}) FROM {row.source} "
            f"{row.join(self.column)} WHERE NOT {row.is_missing(self.column)})"
        )

    def reading(self, profile: Profile) -> Profile:
        return profile.with_quantities(Numbers())

    def after_reading(self, profiles: Profiles) -> Self:
        if not isinstance(profiles[self.column].domain, Numbers):
            raise LowliftError(f'{self.column!r} has a level, so give it the role "number"')
        return super().after_reading(profiles)

    @classmethod
    def guess(cls, precedent: Precedent) -> Iterator[Self]:
        """Dates, counters and numbers that name things have no level to keep."""
        for at, column in precedent.columns():
            name, is_read = column.profile.name, ~np.isnan(column.parsed)
            if column.profile.role is not Role.NUMBER or heads_labels(name):
                continue
            counts = column.counts[is_read]
            if counts.sum() < 0.9 * column.known_rows:
                continue
            if is_counter(precedent.table.dataset, at, column.parsed):
                continue
            low, high = np.quantile(
                column.parsed[is_read], [0.25, 0.75], weights=counts, method="inverted_cdf"
            ).tolist()
            if size := max(-low, high):
                lowest = low / DRIFT if low > 0 else -size * DRIFT
                highest = high / DRIFT if high < 0 else size * DRIFT
                yield cls(name, low=-_rounded_up(-lowest), high=_rounded_up(highest))


def _rounded_up(bound: float) -> float:
    """To one digit, from which no value of the table can be worked out."""
    unit = 10.0 ** math.floor(math.log10(abs(bound)))
    return float(f"{math.ceil(bound / unit) * unit:.1g}")
