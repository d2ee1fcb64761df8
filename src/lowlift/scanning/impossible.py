"""Changes that would break a constraint: one of the rules, a firm dependency or the calendar."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import Self

import numpy as np
import polars as pl

from lowlift.arrays import Codes, Flags, Floats
from lowlift.constraints import Constraint, Dependency, Relation
from lowlift.constraints.constraint import Profiles, breaches_of
from lowlift.constraints.tables import Change, Checked
from lowlift.evidence import dependencies
from lowlift.evidence.profiled import ProfiledTable
from lowlift.findings.cells import CELL, as_edits
from lowlift.findings.rejections import Rejection
from lowlift.findings.violations import new_violations
from lowlift.phrases import shown
from lowlift.table.editing import find_items

FIRM_AGREEMENT = 0.97
MOST_CALENDAR_VALUES = 40
_BLAMED = pl.Schema({"constraint": pl.Int64, "column": pl.Int64, "fault": pl.String})


def breaking_changes(
    constraints: Sequence[Constraint],
    table: Checked,
    changes: pl.DataFrame,
    rejections: Sequence[Rejection] = (),
) -> pl.DataFrame:
    """The `row`, `column` and `fault` of each change that makes its row break a constraint."""
    dataset, changes = table.dataset, changes.unique(CELL, keep="last", maintain_order=True)
    changed = {dataset.names[at] for at in changes["column"].unique()}
    constraints = [one for one in constraints if not changed.isdisjoint(one.column_names)]
    found = new_violations(constraints, Change(table, as_edits(changes)), rejections)
    blamed = [
        (at, dataset.position(name), constraints[at].describe_change(table.profiles))
        for at in found["constraint"].unique()
        for name in constraints[at].column_names
    ]
    cells = found.join(
        pl.DataFrame(blamed, _BLAMED, orient="row"), on="constraint", maintain_order="left_right"
    )
    return cells.join(changes, on=CELL, how="semi", maintain_order="left")[*CELL, "fault"]


def impossible_changes(table: ProfiledTable, changes: pl.DataFrame) -> pl.DataFrame:
    """The `breaking_changes` for what the table itself shows, in cases too rare for mining."""
    constraints = [*_firm_dependencies(table), *_calendars(table)] if len(changes) else []
    profiles = {one.name: one for one in table.profiles}
    return breaking_changes(constraints, Checked(table.dataset, profiles, table.resources), changes)


class _FirmDependency(Dependency, frozen=True):
    """A dependency that the scan has counted. Even the smallest group can refuse a change."""

    counted: dependencies.Dependency
    is_missing: Flags  # by item

    def describe_change(self, profiles: Profiles) -> str:
        determinant, dependent = map(shown, self.column_names)
        return f"give the row a {dependent} that no other with its {determinant} has"

    @classmethod
    def new_breaches(cls, constraints: Sequence[Self], change: Change) -> pl.DataFrame:
        dataset, edits = change.before.dataset, change.edits
        rows, row_of = np.unique(edits.rows, return_inverse=True)
        before = dataset.take(rows)
        after = before.copy()
        items = find_items(dataset, edits.columns, pl.Series(edits.texts, dtype=pl.String))
        after[row_of[items >= 0], edits.columns[items >= 0]] = items[items >= 0]
        return breaches_of(rows[one._is_stranger(before, after)] for one in constraints)

    def _is_stranger(self, before: Codes, after: Codes) -> Flags:
        """Whether each row agreed with most of its group before, and with no row after."""
        counted, column = self.counted, self.counted.dependent
        old, new = (counted.groups_of(rows[:, counted.determinant]) for rows in (before, after))
        alike = counted.rows_with(old, before[:, column])
        was_usual = (2 * alike > counted.sizes[old]) & (alike > 1)
        is_known = ~self.is_missing[after[:, column]] & (counted.sizes[new] > 1)
        return was_usual & is_known & (counted.rows_with(new, after[:, column]) == 0)


def _firm_dependencies(table: ProfiledTable) -> Iterator[Dependency]:
    names = table.dataset.names
    for one in table.cached(dependencies.find_dependencies):
        if one.agreement >= FIRM_AGREEMENT:
            yield _FirmDependency(names[one.determinant], names[one.dependent], one, table.missing)


def _calendars(table: ProfiledTable) -> Iterator[Relation]:
    """Columns near each other that look like a day and a month."""
    numbers = {
        at: column.parsed
        for at, column in enumerate(table.columns)
        if column.profile.is_quantity and len(column.values) < MOST_CALENDAR_VALUES
    }
    months = [at for at, own in numbers.items() if _runs_up_to(own, 2, 12)]
    days = [at for at, own in numbers.items() if _runs_up_to(own, 30, 31)]
    for month, day in product(months, days):
        if abs(month - day) <= 2:
            yield Relation("calendar", (table.dataset.names[day], table.dataset.names[month]))


def _runs_up_to(numbers: Floats, least: int, most: int) -> bool:
    """Whether all are whole numbers of at least 1, and the highest is from `least` to `most`."""
    known = numbers[~np.isnan(numbers)]
    return bool(
        len(known) > 0
        and not np.any(known % 1)
        and known.min() >= 1
        and least <= known.max() <= most
    )
