"""A column that is never missing."""

from typing import Self

from lowlift.arrays import Flags
from lowlift.constraints.cell_constraint import CellConstraint
from lowlift.constraints.constraint import Precedent, Profiles
from lowlift.constraints.exported import Cell, DbtTest
from lowlift.constraints.sql_row import SqlRow
from lowlift.constraints.tables import Checked
from lowlift.phrases import shown


class Required(CellConstraint, frozen=True, tag="required"):
    """No cell of the `column` is blank, or a marker such as N/A."""

    evidence = "missing"

    def describe(self, profiles: Profiles) -> str:
        return f"{shown(self.column)} is missing"

    def is_wrong(self, table: Checked) -> Flags:
        return table.is_missing(self.column)

    def sql(self, row: SqlRow) -> str:
        return row.is_missing(self.column)

    def dbt(self, cell: Cell) -> DbtTest:
        return "not_null", {"column_name": cell(self.column)}

    def pandera(self, cell: Cell) -> str:
        return f"{cell(self.column)}.notna()"

    @classmethod
    def guess(cls, precedent: Precedent) -> list[Self]:
        return [cls(column.profile.name) for _, column in precedent.columns()]
