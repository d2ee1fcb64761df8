"""Changes that would break a firm dependency or the calendar, in cases too rare for mining."""

from collections.abc import Iterator
from itertools import product

import numpy as np
import polars as pl

from lowlift.arrays import Codes, Flags, Floats
from lowlift.constraints.relation import last_days
from lowlift.evidence.dependencies import Dependency, find_dependencies
from lowlift.evidence.profiled import ProfiledTable
from lowlift.phrases import shown
from lowlift.table.editing import find_items

FIRM_AGREEMENT = 0.97
MOST_CALENDAR_VALUES = 40
_FAULTS = pl.Schema({"row": pl.Int64, "column": pl.Int64, "fault": pl.String})


def impossible_changes(table: ProfiledTable, changes: pl.DataFrame) -> pl.DataFrame:
    """Return the `row`, `column` and `fault` of each change that makes its row impossible."""
    found = [pl.DataFrame(schema=_FAULTS)]
    if changes.is_empty():
        return found[0]
    columns = changes["column"].to_numpy()
    rows, row_of = np.unique(changes["row"].to_numpy(), return_inverse=True)
    before = table.dataset.take(rows)
    after = before.copy()
    items = find_items(table.dataset, columns, changes["suggestion"])
    after[row_of[items >= 0], columns[items >= 0]] = items[items >= 0]
    for involved, fault, is_broken in _broken(table, before, after):
        is_blamed = is_broken[row_of] & np.isin(columns, involved)
        if is_blamed.any():
            found.append(changes.filter(is_blamed).select("row", "column", fault=pl.lit(fault)))
    return pl.concat(found)


def _broken(
    table: ProfiledTable, before: Codes, after: Codes
) -> Iterator[tuple[tuple[int, int], str, Flags]]:
    """Yield each constraint's two columns, its fault in words, and which rows newly break it."""
    names = list(map(shown, table.dataset.names))
    for dependency in table.cached(find_dependencies):
        if dependency.agreement >= FIRM_AGREEMENT:
            key, column = dependency.determinant, dependency.dependent
            fault = f"give the row a {names[column]} that no other with its {names[key]} has"
            yield (key, column), fault, _is_stranger(table, dependency, before, after)
    numbers = {
        at: column.parsed
        for at, column in enumerate(table.columns)
        if column.profile.is_quantity and len(column.values) < MOST_CALENDAR_VALUES
    }
    months = [at for at, own in numbers.items() if _runs_up_to(own, 2, 12)]
    days = [at for at, own in numbers.items() if _runs_up_to(own, 30, 31)]

    def is_no_day(rows: Codes, month: int, day: int) -> Flags:
        codes = rows - table.dataset.offsets[:-1]
        return numbers[day][codes[:, day]] > last_days(numbers[month][codes[:, month]])

    for month, day in product(months, days):
        if abs(month - day) <= 2:
            fault = f"make {names[month]} and {names[day]} a day that does not exist"
            yield (month, day), fault, is_no_day(after, month, day) & ~is_no_day(before, month, day)


def _is_stranger(
    table: ProfiledTable, dependency: Dependency, before: Codes, after: Codes
) -> Flags:
    """Whether each row agreed with most of its group before the change, and with no row after."""
    alike = [
        dependency.rows_with(
            dependency.groups_of(rows[:, dependency.determinant]), rows[:, dependency.dependent]
        )
        for rows in (before, after)
    ]
    groups = dependency.groups_of(after[:, dependency.determinant])
    is_known = ~table.missing[after[:, dependency.dependent]] & (dependency.sizes[groups] > 1)
    was_usual = (
        2 * alike[0] > dependency.sizes[dependency.groups_of(before[:, dependency.determinant])]
    )
    return was_usual & (alike[0] > 1) & (alike[1] == 0) & is_known


def _runs_up_to(numbers: Floats, least: int, most: int) -> bool:
    """Whether all are whole numbers of at least 1, and the highest is from `least` to `most`."""
    known = numbers[~np.isnan(numbers)]
    return bool(
        len(known) > 0
        and not np.any(known % 1)
        and known.min() >= 1
        and least <= known.max() <= most
    )
