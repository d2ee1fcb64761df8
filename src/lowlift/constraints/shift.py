"""What the constraints have in common that are about a whole table, and not about a row."""

from typing import Self

import numpy as np

from lowlift.arrays import Ints
from lowlift.constraints.constraint import Constraint, Profiles
from lowlift.constraints.tables import Checked
from lowlift.errors import LowliftError

FEWEST_JUDGED = 30  # rows; learned bounds leave room for chance from this many on


class Shift(Constraint, frozen=True, kw_only=True):
    """A figure of the table lies from `low` to `high`, if it has at least `min_rows` to go by.

    No row breaks it, so a kind has `shift` in place of `rows_breaking`. Its `sql` is true in every
    row of a table that has shifted.
    """

    low: float | None = None
    high: float | None = None
    min_rows: int = FEWEST_JUDGED

    is_excusable = False

    def rows_breaking(self, table: Checked) -> Ints:
        return np.empty(0, np.int64)

    def after_reading(self, profiles: Profiles) -> Self:
        bounds = [bound for bound in (self.low, self.high) if bound is not None]
        if not bounds or bounds != sorted(bounds) or self.min_rows < 1:
            raise LowliftError(
                f"the {self.tag} of {', '.join(map(repr, self.column_names))} needs a low or a "
                "high, in that order, and a min_rows of 1 or more"
            )
        return self

    def _bounds(self, for_low: str, for_high: str) -> dict[str, float]:
        """The bounds that it has, under the given names."""
        bounds = {for_low: self.low, for_high: self.high}
        return {name: bound for name, bound in bounds.items() if bound is not None}
