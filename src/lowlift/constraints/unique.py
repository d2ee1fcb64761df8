"""A key: one or more columns in which no two rows agree."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, islice
from typing import Self

import numpy as np

from lowlift.arrays import Ints
from lowlift.constraints.constraint import Constraint, Precedent, Profiles
from lowlift.constraints.exported import Cell, DbtTest
from lowlift.constraints.sql_row import SqlRow
from lowlift.constraints.tables import Checked
from lowlift.domains.column import ProfiledColumn
from lowlift.errors import LowliftError
from lowlift.phrases import shown
from lowlift.table.encoding import are_repeated, repeats_among

# Columns are a key by design if chance would have repeated this share of the rows, and none is.
REPEATS_BY_CHANCE = 0.1
LARGEST_KEY = 3
MOST_TRIED = 30
MOST_KEY_COLUMNS = 8  # A key's columns come early in a table.


class Unique(Constraint, frozen=True, tag="unique"):
    """No two rows have the same texts in the `columns`, unless all of those are missing.

    All the rows that share a key break it, since SQL knows no first row.
    """

    columns: tuple[str, ...]

    evidence = "duplicate"

    @property
    def column_names(self) -> tuple[str, ...]:
        return self.columns

    def describe(self, profiles: Profiles) -> str:
        return f"another row has the same {' and '.join(map(shown, self.columns))}"

    def rows_breaking(self, table: Checked) -> Ints:
        hashes = table.row_hashes(self.columns)
        return np.flatnonzero(are_repeated(hashes) & (hashes != 0))

    def sql(self, row: SqlRow) -> str:
        texts = ", ".join(map(row.known_text, self.columns))
        is_empty = " AND ".join(map(row.is_missing, self.columns))
        places = ", ".join(str(at + 1) for at in range(len(self.columns)))
        repeated = f"SELECT {texts} FROM {row.source} GROUP BY {places} HAVING count(*) > 1"
        return f"NOT ({is_empty}) AND ({texts}) IN (\n    {repeated}\n  )"

    def dbt(self, cell: Cell) -> DbtTest | None:
        first, *others = self.columns
        return None if others else ("unique", {"column_name": cell(first)})

    def pandera(self, cell: Cell) -> str:
        return f"are_unique({', '.join(map(cell, self.columns))})"

    def after_reading(self, profiles: Profiles) -> Self:
        if not self.columns:
            raise LowliftError("a unique key needs at least one column")
        return self

    @classmethod
    def guess(cls, precedent: Precedent) -> Iterator[Self]:
        """The column that names the rows, and then sets that chance would not have made unique."""
        filled = [one for _, one in precedent.columns()]
        yield from (cls((one.profile.name,)) for one in filled if one.profile.name == precedent.key)
        labels = [one for one in filled[:MOST_KEY_COLUMNS] if _holds_labels(one)]
        for size in range(2, LARGEST_KEY + 1):
            for some in combinations(labels, size):
                if _could_be_planned(some, precedent.table.dataset.height):
                    yield cls(tuple(one.profile.name for one in some))

    @classmethod
    def learn(cls, precedent: Precedent) -> Sequence[Self]:
        """One key is enough to tell a row that was loaded twice."""
        tried = islice(cls.guess(precedent), MOST_TRIED)
        return list(islice((one for one in tried if one._holds_in(precedent.table)), 1))

    def _holds_in(self, table: Checked) -> bool:
        """This is quicker than to find the rows. Only the hash 0, of missing cells, may repeat."""
        return not repeats_among(table.row_hashes(self.columns)).any()


def _holds_labels(column: ProfiledColumn) -> bool:
    """Measurements, which have fractions, name no row."""
    is_fraction = not column.profile.domain.is_date and np.any(column.parsed % 1 > 0)
    return not is_fraction and 1 < len(column.values) < column.known_rows


def _could_be_planned(columns: Sequence[ProfiledColumn], height: int) -> bool:
    if math.prod(len(one.values) for one in columns) < height:
        return False
    return repeats_by_chance((one.counts for one in columns), height) >= REPEATS_BY_CHANCE


def repeats_by_chance(counts: Iterable[Ints], height: int) -> float:
    """The pairs of equal rows, per row, in independent columns whose values have these counts."""
    return float(math.prod((own * (own - 1)).sum() / height**2 for own in counts) * height / 2)
