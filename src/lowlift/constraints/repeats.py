"""The share of a table's rows that repeat another. It tells a double load where there is no key."""

from collections.abc import Iterator
from typing import Self

from lowlift.constraints.constraint import FEWEST_ROWS, Precedent
from lowlift.constraints.shares import Share
from lowlift.constraints.sql_row import SqlRow
from lowlift.constraints.tables import Checked
from lowlift.constraints.unique import Unique, repeats_by_chance
from lowlift.domains.profiles import Role
from lowlift.phrases import some_values
from lowlift.table.encoding import repeats_among

MOST_SEEN, MOST_ALLOWED = 0.15, 0.45  # A table that was loaded twice has at least 0.5.
MOST_BY_CHANCE = 0.001  # Chance repeats grow with the table, and a later one may be far longer.


class Repeats(Share, frozen=True, tag="repeats"):
    """The share of the rows that repeat an earlier one in the `columns` is at most `high`."""

    columns: tuple[str, ...]

    evidence = "duplicate"

    @property
    def column_names(self) -> tuple[str, ...]:
        return self.columns

    def counted_rows(self) -> str:
        return f"repeat an earlier one in {some_values(self.columns)}"

    def count(self, table: Checked) -> int:
        return len(repeats_among(table.row_hashes(self.columns)))

    def count_in_sql(self, row: SqlRow) -> str:
        texts = (f"{row.known_text(name)} AS text_{at}" for at, name in enumerate(self.columns))
        distinct = f"SELECT DISTINCT {', '.join(texts)} FROM {row.source}"
        return f"count(*) - (SELECT count(*) FROM ({distinct}) AS different)"

    @classmethod
    def guess(cls, precedent: Precedent) -> Iterator[Self]:
        table, height = precedent.table, precedent.table.dataset.height
        names = [one for one in table.dataset.names if table.profiles[one].role is not Role.IGNORED]
        if height < FEWEST_ROWS or table.dataset.withheld or Unique.learn(precedent):
            return
        if repeats_by_chance(map(table.counts, names), height) <= MOST_BY_CHANCE:
            guess = cls(tuple(names), high=MOST_ALLOWED)
            if guess.count(table) <= MOST_SEEN * height:
                yield guess
