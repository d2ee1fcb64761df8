"""A stated list of the values that a column may hold."""

from typing import Self

from lowlift.arrays import Flags
from lowlift.constraints.cell_constraint import CellConstraint
from lowlift.constraints.constraint import Precedent, Profiles
from lowlift.constraints.exported import Cell, DbtTest
from lowlift.constraints.sql_row import SqlRow
from lowlift.constraints.tables import Checked
from lowlift.domains.profiles import Profile
from lowlift.domains.sql import among
from lowlift.errors import LowliftError
from lowlift.phrases import shown, some_values
from lowlift.sql_text import sql


class OneOf(CellConstraint, frozen=True, tag="one of"):
    """Each cell of the `column` is missing, or is one of the `values` but for spaces around it.

    It is never learned, since a new category is seldom wrong: `check` reports those as unseen.
    """

    values: tuple[str | int, ...]

    evidence = "junk"

    @property
    def texts(self) -> list[str]:
        return [str(value).strip() for value in self.values]

    def describe(self, profiles: Profiles) -> str:
        return f"{shown(self.column)} is none of {some_values(self.texts, 5)}"

    def is_wrong(self, table: Checked) -> Flags:
        is_listed = table.values(self.column).str.strip_chars().is_in(self.texts).to_numpy()
        return ~is_listed & ~table.is_missing(self.column)

    def sql(self, row: SqlRow) -> str:
        is_listed = among(row.text(self.column), self.texts)
        return f"NOT {row.is_missing(self.column)} AND NOT {is_listed}"

    def dbt(self, cell: Cell) -> DbtTest:
        values = [sql(t"{text}") for text in self.texts]  # dbt's own quoting escapes nothing.
        return "accepted_values", {
            "column_name": cell(self.column),
            "values": values,
            "quote": False,
        }

    def pandera(self, cell: Cell) -> str:
        return f"{cell(self.column)}.pipe(among, {self.texts!r})"

    def reading(self, profile: Profile) -> Profile:
        return profile.with_values(self.texts)

    def after_reading(self, profiles: Profiles) -> Self:
        if not self.values:
            raise LowliftError(f"the list of values for {self.column!r} is empty")
        return self

    @classmethod
    def guess(cls, precedent: Precedent) -> list[Self]:
        return []
