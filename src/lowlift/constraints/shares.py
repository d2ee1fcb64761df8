"""What the shifts have in common whose figure is a share of the rows."""

from typing import Self

from lowlift.constraints.constraint import Profiles
from lowlift.constraints.shift import Shift
from lowlift.constraints.sql_row import SqlRow
from lowlift.constraints.tables import Checked
from lowlift.domains.sql import number
from lowlift.errors import LowliftError
from lowlift.phrases import share


class Share(Shift, frozen=True):
    """A kind says which rows it counts: in words, in a table and in SQL."""

    def counted_rows(self) -> str:
        """The end of a sentence such as "5% of the rows ..."."""
        raise NotImplementedError

    def count(self, table: Checked) -> int:
        raise NotImplementedError

    def count_in_sql(self, row: SqlRow) -> str:
        raise NotImplementedError

    def describe(self, profiles: Profiles) -> str:
        return f"{self._outside()} of the rows {self.counted_rows()}"

    def shift(self, table: Checked) -> str | None:
        if (height := table.dataset.height) < self.min_rows:
            return None
        rows = self.count(table)
        if (self.low or 0) <= rows / height <= (1 if self.high is None else self.high):
            return None
        found = f"{share(rows, height)} of the rows {self.counted_rows()}"
        return f"{found}; the rules refuse {self._outside()}"

    def sql(self, row: SqlRow) -> str:
        part = f"CAST(({self.count_in_sql(row)}) AS DOUBLE PRECISION) / nullif(count(*), 0)"
        tests = [f"{part} {sign} {number(bound)}" for sign, bound in self._bounds("<", ">").items()]
        return f"(SELECT count(*) >= {self.min_rows} AND ({' OR '.join(tests)}) FROM {row.source})"

    def after_reading(self, profiles: Profiles) -> Self:
        if any(not 0 <= bound <= 1 for bound in self._bounds("low", "high").values()):
            raise LowliftError(f"a share of {self.tag} is from 0 to 1, such as 0.05 for 5%")
        return super().after_reading(profiles)

    def _outside(self) -> str:
        bounds = self._bounds("under", "over").items()
        return " or ".join(f"{word} {100 * bound:g}%" for word, bound in bounds)
