"""Guessing, from a few rows, which relations are worth testing."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations, permutations, product
from typing import Any, NamedTuple

import numpy as np

from lowlift.arrays import Codes, Flags, Floats, Ints
from lowlift.constraints.relation import DATE_PARTS, Relation, RelationKind, as_compared_texts
from lowlift.domains.column import ProfiledColumn
from lowlift.domains.profiles import Role
from lowlift.evidence.profiled import ProfiledTable
from lowlift.table.sampling import rank_in_run

PROBES, SCREENED_ROWS = 6, 150
MOST_GUESSES_A_COLUMN = 6
MOST_TERMS = 12
MOST_DATES = 8
BROKEN_SHARE = 0.08  # at most, in the screened rows


class Sample(NamedTuple):
    """Some rows of the columns of numbers and dates, with each column's `rounding_of`."""

    names: list[str]
    values: Floats
    is_date: Flags
    rounding: Floats

    def relation(self, kind: RelationKind, places: list[int], factor: float = 1) -> Relation:
        rounding = tuple(self.rounding[places].tolist()) if kind in ("sum", "product") else ()
        return Relation(kind, tuple(self.names[at] for at in places), rounding, factor)


def rounding_of(column: ProfiledColumn) -> float:
    """Return the possible rounding error of the column's numbers. Small integers have none."""
    if column.profile.domain.is_date:
        return float(np.any(column.quantities % 1 > 0))
    known = abs(column.quantities[~np.isnan(column.quantities)])
    size = float(np.median(known)) if len(known) else 0
    if column.decimals == 0:
        return 0.5 * (size >= 50)
    # Long fractions have often been through single precision.
    return max(0.5 * 10.0**-column.decimals, 2e-6 * size * (column.decimals >= 5))


def guess_arithmetic(sample: Sample) -> Iterator[Relation]:
    """Sums and products of two columns. A difference or a ratio is one of these too."""
    for target in range(len(sample.names)):
        rows = sample.values[np.abs(sample.values[:, target]) > 0][:SCREENED_ROWS]
        if len(rows) < 2 * PROBES:
            continue
        probes = rows[np.argsort(np.isnan(rows).sum(axis=1), kind="stable")[:PROBES]]
        yield from _of_two(sample, target, rows, probes, "sum")
        if not sample.is_date[target]:
            yield from _of_two(sample, target, rows, probes, "product")
            yield from _of_two(sample, target, rows, probes, "product", 0.01)  # a percentage
            yield from _of_neighbours(sample, target, probes)


def _of_two(
    sample: Sample, target: int, rows: Floats, probes: Floats, kind: RelationKind, factor: float = 1
) -> Iterator[Relation]:
    def holds(rows: Floats, first: Codes, second: Codes) -> Flags:
        rounding: Any = sample.rounding[target], sample.rounding[first], sample.rounding[second]
        relation = Relation(kind, (), rounding, factor)
        return relation.excess([rows[:, [target]], rows[:, first], rows[:, second]]) <= 0

    first, second = np.triu_indices(len(sample.names), 1)
    dates = sample.is_date[first].astype(int) + sample.is_date[second]
    is_kept = (first != target) & (second != target) & (dates == sample.is_date[target])
    first, second = first[is_kept], second[is_kept]
    # Nearly all pairs fail the first two rows.
    for tried, least in ((probes[:2], 1), (probes, PROBES - 2)):
        is_kept = holds(tried, first, second).sum(axis=0) >= least
        first, second = first[is_kept], second[is_kept]
        if not len(first):
            return
    known = (~np.isnan(rows[:, first] + rows[:, second])).sum(axis=0)
    shares = holds(rows, first, second).sum(axis=0) / known
    for at in np.argsort(-shares, kind="stable")[:MOST_GUESSES_A_COLUMN]:
        if shares[at] >= 1 - BROKEN_SHARE:
            yield sample.relation(kind, [target, first[at], second[at]], factor)


def _of_neighbours(sample: Sample, target: int, probes: Floats) -> Iterator[Relation]:
    """Guess that the target is the total of three or more adjacent columns."""
    others = np.flatnonzero(~sample.is_date & (np.arange(len(sample.names)) != target))
    others = others[abs(others - target) <= 2 * MOST_TERMS]
    totals = np.nancumsum(np.pad(probes[:, others], [(0, 0), (1, 0)]), axis=1)
    slack = np.cumsum(np.append(0, sample.rounding[others]))
    start, stop = np.triu_indices(len(others) + 1, 3)
    misses = abs(totals[:, stop] - totals[:, start] - probes[:, [target]])
    tolerance = sample.rounding[target] + slack[stop] - slack[start] + 1e-9
    hits = np.flatnonzero(
        ((misses <= tolerance).sum(axis=0) >= PROBES - 1) & (stop - start <= MOST_TERMS)
    )
    for at in hits[:MOST_GUESSES_A_COLUMN]:
        yield sample.relation("sum", [target, *others[start[at] : stop[at]]])


def guess_orders(sample: Sample) -> Iterator[Relation]:
    """One column at most another, or equal to it, where their values overlap."""
    rows = sample.values[: 4 * SCREENED_ROWS]
    for first, own in enumerate(rows.T[:, :, None]):
        known = (~np.isnan(own + rows)).sum(axis=0).clip(1)
        above, below = (own > rows).sum(axis=0) / known, (own < rows).sum(axis=0) / known
        by_chance = (own[::-1] > rows).sum(axis=0) / known
        is_order = (above <= BROKEN_SHARE) & (by_chance > 3 * above + 0.01)
        for second in np.flatnonzero(is_order & (sample.is_date == sample.is_date[first])).tolist():
            if below[second] > BROKEN_SHARE:
                # A timestamp does not count as later than the bare date of the same day.
                is_finer = (
                    sample.is_date[first] and sample.rounding[first] > sample.rounding[second]
                )
                names = sample.names[first], sample.names[second]
                yield Relation("order", names, (0.99999, 0) if is_finer else ())
            elif first > second:
                yield sample.relation("sum", [first, second])


def guess_calendars(sample: Sample) -> Iterator[Relation]:
    """Ages, parts of a date, and a day with its month and year."""
    rows = sample.values[: 4 * SCREENED_ROWS]

    def within(low: int, high: int, least_top: int) -> list[int]:
        is_within = (rows >= low) & (rows <= high) & ((rows % 1 == 0) | (low == 0))
        is_usual = is_within.sum(axis=0) > 0.95 * (~np.isnan(rows)).sum(axis=0)
        return np.flatnonzero(is_usual & (rows >= least_top).any(axis=0) & ~sample.is_date).tolist()

    dates = np.flatnonzero(sample.is_date)[:MOST_DATES].tolist()
    years, months, days = within(1500, 2200, 0), within(1, 12, 2), within(1, 31, 28)
    for part, columns in zip(DATE_PARTS, (years, months, days), strict=True):
        yield from (sample.relation(part, list(pair)) for pair in product(columns, dates))
    for age, (birth, date) in product(within(0, 120, 3), permutations(dates, 2)):
        yield sample.relation("age", [age, birth, date])
    for day, month in product(days, months):
        if abs(day - month) <= 2:
            year = [one for one in years if abs(one - month) <= 2][:1]
            yield sample.relation("calendar", [day, month, *year])


def guess_copies(table: ProfiledTable, items: Codes) -> Iterator[Relation]:
    """Columns of text that are the same in nearly all rows."""
    dataset, items = table.dataset, items[:SCREENED_ROWS]
    columns = [
        at
        for at, profile in enumerate(table.profiles)
        if not profile.is_quantity
        and profile.role is not Role.IGNORED
        and len(dataset.counts[at]) > 10
    ]
    flat = items[:, columns].ravel()
    texts = as_compared_texts(dataset.texts_of(flat), table.missing[flat]).reshape(len(items), -1)
    is_known = ~np.isnan(texts.T)
    for place, equal in enumerate(_rows_equal_to_earlier(texts)):
        others = np.flatnonzero(equal)
        known = (is_known[others] & is_known[place]).sum(axis=1)
        for other in others[equal[others] > (1 - BROKEN_SHARE) * known.clip(10)]:
            yield Relation("copy", (dataset.names[columns[place]], dataset.names[columns[other]]))


def _rows_equal_to_earlier(cells: Floats) -> Iterator[Ints]:
    """For each column, in how many rows each earlier one equals it, by visiting equal cells."""
    order = np.argsort(cells, axis=1, kind="stable")
    starts_run = np.diff(np.take_along_axis(cells, order, axis=1), prepend=np.nan).ravel() != 0
    ranks = rank_in_run(np.cumsum(starts_run))
    places = np.argsort(order, axis=1) + cells.shape[1] * np.arange(len(cells))[:, None]
    for own in places.T:
        # In its sorted row, a cell follows the equal ones of earlier columns.
        equals = np.repeat(own, ranks[own])
        yield np.bincount(order.ravel()[equals - 1 - rank_in_run(equals)])


def guess_ranked(table: ProfiledTable) -> Iterator[Relation]:
    """Orders between columns with the same labels for ranges, such as "5-7 years"."""
    by_labels = defaultdict(list)
    for column in table.columns:
        if column.is_text and 3 <= len(column.values) <= 20:
            labels = tuple(column.texts.filter(~column.is_missing))
            if all(re.search(r"\d", label) for label in labels):
                by_labels[labels].append(column.profile.name)
    for names in by_labels.values():
        for pair in combinations(names[:MOST_DATES], 2):
            yield from (Relation("order", pair), Relation("order", pair[::-1]))
