"""The share of a column's cells that are missing."""

import math
from collections.abc import Iterator
from typing import Self

from lowlift.constraints.constraint import Precedent
from lowlift.constraints.required import Required
from lowlift.constraints.shares import Share
from lowlift.constraints.shift import FEWEST_JUDGED
from lowlift.constraints.sql_row import SqlRow
from lowlift.constraints.tables import Checked
from lowlift.phrases import shown

DEVIATIONS = 7  # in the shortest table that is judged. In a longer one, this is room for drift.


class Blanks(Share, frozen=True, tag="blanks"):
    """The share of the rows in which the `column` is missing lies from `low` to `high`."""

    column: str

    evidence = "missing"

    @property
    def column_names(self) -> tuple[str, ...]:
        return (self.column,)

    def counted_rows(self) -> str:
        return f"have no {shown(self.column)}"

    def count(self, table: Checked) -> int:
        return int(table.counts(self.column)[table.is_missing(self.column)].sum())

    def count_in_sql(self, row: SqlRow) -> str:
        return f"SELECT count(*) FROM {row.source} WHERE {row.is_missing(self.column)}"

    @classmethod
    def guess(cls, precedent: Precedent) -> Iterator[Self]:
        """On the arcsine scale, a share of n rows has the deviation 1/√(4n), whatever it is."""
        required = {one.column for one in Required.learn(precedent)}
        margin = DEVIATIONS / math.sqrt(4 * FEWEST_JUDGED)
        for _, column in precedent.columns():
            angle = math.acos(math.sqrt(column.known_rows / precedent.table.dataset.height))
            low = math.floor(100 * math.sin(max(angle - margin, 0)) ** 2) / 100
            high = math.ceil(100 * math.sin(min(angle + margin, math.pi / 2)) ** 2) / 100
            if column.profile.name not in required and (low or high < 1):
                yield cls(column.profile.name, low=low or None, high=high if high < 1 else None)
