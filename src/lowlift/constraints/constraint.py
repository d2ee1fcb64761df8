"""What every constraint can do. Each kind of constraint has a file beside this one."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar, Self

import msgspec
import numpy as np
import polars as pl

from lowlift.arrays import Floats, Ints
from lowlift.constraints.exported import Cell, DbtTest
from lowlift.constraints.sql_row import SqlRow
from lowlift.constraints.tables import Change, Checked
from lowlift.domains.column import Margins, ProfiledColumn
from lowlift.domains.profiles import Combination, Profile, Role
from lowlift.options import EvidenceName

FALSE_ALARMS = 0.00005  # the share of correct rows that may break one learned constraint
FEWEST_ROWS = 200  # from which a constraint is learned

type Profiles = Mapping[str, Profile]


class Constraint(
    msgspec.Struct, frozen=True, tag_field="rule", forbid_unknown_fields=True, omit_defaults=True
):
    """Something that must hold in a table. Its fields are its entry in a rules file.

    A kind needs `evidence`, `column_names`, `describe`, `rows_breaking` and `sql`. The rest is for
    kinds that are learned, that can be written wrongly, or that are faster to test together.
    """

    evidence: ClassVar[EvidenceName]  # the kind of its violations and findings
    is_excusable: ClassVar[bool] = True  # A person's rejection of a finding can exempt a row.

    @property
    def tag(self) -> str:
        """Its `rule` in a rules file."""
        return str(self.__struct_config__.tag)

    @property
    def column_names(self) -> tuple[str, ...]:
        raise NotImplementedError

    @property
    def blamed_column(self) -> str:
        """The column on which a scan puts its finding."""
        return self.column_names[-1]

    @property
    def other_tables(self) -> list[str]:
        """The names of the further tables that its `sql` reads."""
        return []

    @property
    def odd_values(self) -> Combination:
        """The labels that it is about, if any. Calling them legitimate waives the constraint."""
        return frozendict()

    def is_waived(self, legitimate: Iterable[Combination]) -> bool:
        return any(allowed.items() <= self.odd_values.items() for allowed in legitimate)

    def describe(self, profiles: Profiles) -> str:
        """Say what is wrong with a row that breaks it."""
        raise NotImplementedError

    def describe_change(self, profiles: Profiles) -> str:
        """The end of the sentence "The change would ...", for a change that breaks it."""
        return f"break a rule ({self.describe(profiles)})"

    def rows_breaking(self, table: Checked) -> Ints:
        raise NotImplementedError

    @classmethod
    def breaches(cls, constraints: Sequence[Self], table: Checked) -> pl.DataFrame:
        """Test several of this kind: each `row` with the index of a `constraint` that it breaks."""
        return breaches_of(
            table.resources.map("Checking", lambda one: one.rows_breaking(table), constraints)
        )

    @classmethod
    def new_breaches(cls, constraints: Sequence[Self], change: Change) -> pl.DataFrame:
        """The `breaches` that a change brings about."""
        old, new = (cls.breaches(constraints, table) for table in (change.before, change.after))
        return new.join(old, on=new.columns, how="anti", maintain_order="left")

    def shift(self, table: Checked) -> str | None:
        """For a constraint on the table as a whole: how the table breaks it, if it does."""
        return None

    def sql(self, row: SqlRow) -> str:
        """An SQL test that is true in the `rows_breaking` it."""
        raise NotImplementedError

    def dbt(self, cell: Cell) -> DbtTest | None:
        """One of dbt's own tests that says the same. Without one, its `sql` is exported."""
        return None

    def pandera(self, cell: Cell) -> str | None:
        """Code for pandas that is true in the rows that keep to it. Without any, `sql` is used."""
        return None

    def denials(self, profiles: Profiles, values: Mapping[str, Sequence[str]]) -> list[str]:
        """The constraint in HoloClean's syntax, if that can express it."""
        return []

    def reading(self, profile: Profile) -> Profile:
        """The profile of one of its columns, with what the constraint says of that column."""
        return profile

    def after_reading(self, profiles: Profiles) -> Self:
        """Make an entry of a rules file ready for use, or refuse one that could not work."""
        return self

    def for_writing(self, profiles: Profiles) -> Self:
        """The reverse of `after_reading`."""
        return self

    @classmethod
    def guess(cls, precedent: Precedent) -> Iterable[Self]:
        """Constraints of this kind that may hold. By default, those that the scan came upon."""
        return (one for one in precedent.noticed if isinstance(one, cls))

    @classmethod
    def learn(cls, precedent: Precedent) -> Sequence[Self]:
        """The guesses that hardly any row breaks, other than rows in which the scan saw errors."""
        table, doubted = precedent.table, precedent.doubted["row"]
        return [
            one
            for one in cls.guess(precedent)
            if len(np.setdiff1d(one.rows_breaking(table), doubted))
            <= FALSE_ALARMS * table.dataset.height
        ]


@dataclass(frozen=True)
class Precedent:
    """What constraints are learned from: a cleaned table, and what its scan could tell."""

    table: Checked
    doubted: pl.DataFrame  # the `row` and `column` of each likely error that is left
    trust: Floats  # the chance that each row is correct, and so that an alarm in it is false
    noticed: Sequence[Constraint]  # what nearly held in the scan
    mined_size: int  # the most values in a combination that the scan covered; 0 if it mined none
    key: str | None  # the column that names a row

    def columns(self) -> Iterator[tuple[int, ProfiledColumn]]:
        """The columns that have enough rows to learn from, each after its position."""
        dataset = self.table.dataset
        for at, name in enumerate(dataset.names):
            profile = self.table.profiles[name]
            column = ProfiledColumn(profile, dataset.values[at], dataset.counts[at], Margins())
            if column.known_rows >= FEWEST_ROWS and profile.role is not Role.IGNORED:
                yield at, column


def breaches_of(rows_of_each: Iterable[Ints]) -> pl.DataFrame:
    """Gather the rows that break each of some constraints, in the form of `breaches`."""
    rows = list(rows_of_each)
    indexes = np.repeat(np.arange(len(rows)), [len(some) for some in rows])
    return pl.DataFrame({"row": np.concatenate([np.arange(0), *rows]), "constraint": indexes})
