"""The rows that break constraints, for `check`, for a scan and for its last safety test."""

from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np
import polars as pl

from lowlift.constraints import Constraint
from lowlift.constraints.constraint import breaches_of
from lowlift.constraints.tables import Change, Checked
from lowlift.findings.rejections import Rejection, are_excused
from lowlift.table.dataset import Dataset


def find_violations(
    constraints: Sequence[Constraint], table: Checked, rejections: Sequence[Rejection] = ()
) -> pl.DataFrame:
    """Each `row` with the index of a `constraint` that it breaks, unless a rejection excuses it."""
    found = _kind_by_kind(constraints, lambda kind, own: kind.breaches(own, table))
    return _unexcused(found, constraints, rejections, table.dataset)


def new_violations(
    constraints: Sequence[Constraint], change: Change, rejections: Sequence[Rejection] = ()
) -> pl.DataFrame:
    """The violations that a change brings about."""
    found = _kind_by_kind(constraints, lambda kind, own: kind.new_breaches(own, change))
    if not rejections or found.is_empty():
        return found
    return _unexcused(found, constraints, rejections, change.after.dataset)


def _kind_by_kind(
    constraints: Sequence[Constraint],
    test: Callable[[type[Constraint], list[Constraint]], pl.DataFrame],
) -> pl.DataFrame:
    indexes = defaultdict(list)
    for at, one in enumerate(constraints):
        indexes[type(one)].append(at)
    found = [breaches_of([])]
    for kind, own in indexes.items():
        breaches = test(kind, [constraints[at] for at in own])
        found.append(breaches.with_columns(constraint=pl.Series(own)[breaches["constraint"]]))
    return pl.concat(found).sort("row", "constraint")


def _unexcused(
    found: pl.DataFrame,
    constraints: Sequence[Constraint],
    rejections: Sequence[Rejection],
    dataset: Dataset,
) -> pl.DataFrame:
    if not rejections:
        return found
    rows, broken = found["row"].to_numpy(), found["constraint"].to_numpy()
    sharing = defaultdict(list)  # Many constraints have the same excuses, which are tested once.
    for at in np.unique(broken).tolist():
        excuses = (index for index, one in enumerate(rejections) if one.bears_on(constraints[at]))
        sharing[tuple(excuses)].append(at)
    is_excused = np.zeros(len(found), np.bool_)
    for indexes, alike in sharing.items():
        own, bearing = np.isin(broken, alike), [rejections[index] for index in indexes]
        is_excused[own] = any(not one.values for one in bearing)
        for name in {one.column for one in bearing}:
            column = np.full(own.sum(), dataset.position(name))
            is_excused[own] |= are_excused(dataset, rows[own], column, bearing)
    return found.filter(~is_excused)
