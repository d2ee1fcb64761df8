"""What each cell is expected to be near, going by its group or by its neighbours in time."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl

from lowlift.arrays import Codes, Floats, Ints
from lowlift.domains.profiles import Role
from lowlift.evidence.profiled import ProfiledTable

MOST_GROUPINGS, MOST_CLOCKS = 12, 2
MOST_PAIRS, FEWEST_PAIRS = 1500, 40
FEWEST_IN_GROUP = 5
# An arrangement is used only if its successive rows differ by less than this share of what random
# rows do.
TIGHTER = 0.55


class Arrangement(NamedTuple):
    """The rows grouped by `columns`, and sorted within a group by a time column, the `clock`."""

    columns: list[int]
    clock: int | None
    order: Ints  # the row indexes, sorted
    groups: Ints  # the group of each row in `order`


class Reference(NamedTuple):
    """For each row: the range that it is expected in, and the unit of a deviation from it."""

    arrangement: Arrangement
    low: Floats
    high: Floats
    spread: Floats
    support: Floats  # the size of its group, or how many adjacent rows it has in time (0 to 2)


def find_references(
    table: ProfiledTable, items: Codes, scaled: Floats
) -> Iterator[tuple[int, Reference]]:
    """Yield the best reference by group, and by time, for each column that has a useful one.

    `scaled` holds the quantity columns, and each reference comes with its column's index there.
    """
    by_chance = _distances(scaled, np.arange(len(items)), np.zeros(len(items), np.int64))
    rows = np.arange(len(items))
    groupings = [_arrange(items, [at], rows) for at in _grouping_columns(table)]
    needed = TIGHTER * by_chance
    for arrangements, refer in (
        (groupings, _by_group),
        (_series(table, items, groupings), _by_time),
    ):
        if not arrangements:
            continue
        distances = np.array([_distances(scaled, one.order, one.groups) for one in arrangements])
        for line, one in zip(distances, arrangements, strict=True):
            line[
                np.isin(
                    table.measured_columns, [*one.columns, -1 if one.clock is None else one.clock]
                )
            ] = np.inf
        # Where a group has just one value, its dependency finds the errors.
        distances[distances == 0] = np.inf
        nearest = distances.min(axis=0)
        for place in np.flatnonzero((nearest < needed) & np.isfinite(nearest)).tolist():
            best = arrangements[distances[:, place].argmin()]
            yield place, refer(best, scaled[best.order, place], nearest[place])
        needed = np.minimum(needed, 0.75 * nearest)


def _grouping_columns(table: ProfiledTable) -> list[int]:
    """Return the columns worth grouping by, those with the most groups first."""
    found = [
        at
        for at, column in enumerate(table.columns)
        if column.profile.role in (Role.CATEGORY, Role.NAME)
        and len(column.counts) > 1
        and column.known_counts[column.counts >= FEWEST_IN_GROUP].sum() > table.dataset.height / 2
    ]
    return sorted(found, key=lambda at: -len(table.columns[at].counts))[:MOST_GROUPINGS]


def _series(table: ProfiledTable, items: Codes, groupings: list[Arrangement]) -> list[Arrangement]:
    """Return the arrangements that are time series: a time hardly ever repeats within a group."""
    entities = [one.columns for one in groupings]
    texts = [at for (at,) in entities if table.columns[at].is_text]
    found = []
    for clock in _clocks(table):
        times = table.quantities_in(items, [clock])[:, 0]
        by_time = np.argsort(times, kind="stable")
        for entity in [[], *entities, *[texts] * (len(texts) > 1)]:
            pairs = math.prod(len(table.columns[at].counts) for at in (*entity, clock))
            if clock in entity or pairs < 0.9 * len(items):
                continue
            one = _arrange(items, entity, by_time)._replace(clock=clock)
            is_repeat = (np.diff(one.groups) == 0) & ~(np.diff(times[one.order]) > 0)
            if is_repeat.mean() < 0.05:
                found.append(one)
    return found


def _clocks(table: ProfiledTable) -> list[int]:
    """Columns of dates, and then those of years."""
    dates = [at for at in table.quantity_columns if table.profiles[at].domain.is_date]
    years = [at for at in table.quantity_columns if table.columns[at].holds_years]
    return [*dates, *years][:MOST_CLOCKS]


def _arrange(items: Codes, columns: list[int], rows: Ints) -> Arrangement:
    """Group the rows, keeping their given order within each group."""
    if len(columns) == 1:
        keys = items[rows, columns[0]]
        keys -= keys.min()
        keys = keys.astype(np.min_scalar_type(-keys.max() - 1))  # Narrow keys sort far sooner.
    else:
        factors = np.random.default_rng(0).integers(1 << 30, size=len(columns))
        keys = (items[:, columns] @ factors)[rows]
    order = np.argsort(keys, kind="stable")
    return Arrangement(columns, None, rows[order], keys[order].astype(np.int64))


def _distances(scaled: Floats, order: Ints, groups: Ints) -> Floats:
    """For each column, the distance within which four in five successive rows of a group lie."""
    pairs = np.flatnonzero(np.diff(groups) == 0)
    pairs = pairs[:: len(pairs) // MOST_PAIRS + 1]
    if len(pairs) < FEWEST_PAIRS:
        return np.full(scaled.shape[1], np.inf)
    apart = np.sort(abs(scaled[order[pairs]] - scaled[order[pairs + 1]]), axis=0)
    known = (~np.isnan(apart)).sum(axis=0)
    distances = apart[(0.8 * known).astype(int), np.arange(len(known))]
    return np.where(known >= FEWEST_PAIRS, distances, np.inf)


def _by_group(arrangement: Arrangement, values: Floats, pooled: float) -> Reference:
    """Expect each value near its group's median. The spread is shrunk towards the `pooled` one."""
    value = pl.col("value")
    size = value.count().over("group")
    median = pl.when(size >= FEWEST_IN_GROUP).then(value.median().over("group"))
    own_spread = (value - pl.col("low")).abs().quantile(0.75, "lower").over("group")
    spread = (size * own_spread + 3 * pooled) / (size + 5)
    frame = _frame(arrangement, values).with_columns(low=median, high=median, support=size)
    return _in_row_order(arrangement, frame.with_columns(spread=spread))


def _by_time(arrangement: Arrangement, values: Floats, pooled: float) -> Reference:
    """Expect each value between its neighbours in time or, at an end, the nearest two values."""

    def shifted(steps: int) -> pl.Expr:
        return pl.when(pl.col("group").shift(steps) == pl.col("group")).then(
            pl.col("value").shift(steps)
        )

    before, after = pl.coalesce(shifted(1), shifted(-2)), pl.coalesce(shifted(-1), shifted(2))
    has_both = before.is_not_null() & after.is_not_null()
    frame = _frame(arrangement, values).with_columns(
        low=pl.when(has_both).then(pl.min_horizontal(before, after)),
        high=pl.max_horizontal(before, after),
        step=(pl.col("value") - shifted(1)).abs(),
        support=shifted(1).is_not_null().cast(int) + shifted(-1).is_not_null(),
    )
    steps = pl.col("step").quantile(0.6, "lower").over("group")
    spread = (pl.col("high") - pl.col("low")) / 2 + steps + pooled / 4
    return _in_row_order(arrangement, frame.with_columns(spread=spread))


def _frame(arrangement: Arrangement, values: Floats) -> pl.DataFrame:
    return pl.DataFrame({"group": arrangement.groups, "value": values}).fill_nan(None)


def _in_row_order(arrangement: Arrangement, frame: pl.DataFrame) -> Reference:
    found = np.empty((4, len(frame)))
    found[:, arrangement.order] = (
        frame["low", "high", "spread", "support"].cast(pl.Float64).to_numpy().T
    )
    return Reference(arrangement, *found)
