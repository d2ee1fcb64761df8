"""The counts behind the report's bar charts: the τ sweep, and columns before and after."""

from typing import NamedTuple

import numpy as np

from lowlift.mining import find_holders, parse_tau
from lowlift.mining.sweep import sweep_table
from lowlift.options import DEFAULT_TAUS
from lowlift.reviewing.report.subject import Subject

MOST_CHANGED, MOST_COMMON = 6, 4


class Threshold(NamedTuple):
    """One τ of the sweep: its forbidden itemsets, its dirty rows, and whether the scan used it."""

    tau: float
    itemsets: int
    rows: int
    is_used: bool


class Shift(NamedTuple):
    """The number of rows with one value or bin, before and after the accepted changes."""

    label: str
    before: int
    after: int


class Distribution(NamedTuple):
    """One column's chart: its bins, or else its most changed and its commonest values.

    `changes` counts the column's accepted changes, and `others` the values that are not shown.
    """

    column: str
    changes: int
    shifts: list[Shift]
    others: int


def sweep(subject: Subject) -> list[Threshold]:
    """Count what each of several values of τ would find, from the mining that the scan has done."""
    found, mined = subject.detection.analysis.combinations, subject.detection.analysis.view
    if found is None or not found.rarities.support.any():
        return []
    seen = found.rarities[found.rarities.support > 0]
    taus = sorted({*map(parse_tau, DEFAULT_TAUS), found.tau})
    table = sweep_table(seen, find_holders(mined.dataset, seen.items), mined.dataset.height, taus)
    return [
        Threshold(tau, itemsets, rows, tau == float(found.tau))
        for tau, itemsets, rows in table.select("tau", "itemsets", "dirty_rows").iter_rows()
    ]


def distributions(subject: Subject) -> list[Distribution]:
    """Return a chart for each column that has accepted changes, the most changed first."""
    changed = subject.detection.cells.filter("accept")["column"].to_numpy()
    hidden = [subject.dataset.position(name) for name in subject.hidden]
    columns, changes = np.unique(changed[~np.isin(changed, hidden)], return_counts=True)
    order = np.argsort(-changes, kind="stable")
    return [_distribution(subject, int(columns[at]), int(changes[at])) for at in order]


def _distribution(subject: Subject, column: int, changes: int) -> Distribution:
    profile, views = subject.detection.analysis.profiles[column], (subject.before, subject.after)
    datasets = [view.dataset if profile.is_binned else view.source for view in views]
    at = datasets[0].position(profile.name)
    before, after = (dataset.counts[at] for dataset in datasets)
    chosen = np.flatnonzero(before + after)
    present = len(chosen)
    if not profile.is_binned:
        moved = np.flatnonzero(before != after)
        moved = moved[np.argsort(-abs(after - before)[moved], kind="stable")[:MOST_CHANGED]]
        # Names and free text are shown only where a finding is about them.
        common = np.argsort(-after, kind="stable")[: MOST_COMMON * profile.is_mined]
        chosen = np.union1d(moved, common)
        chosen = chosen[np.argsort(-after[chosen], kind="stable")]
    labels = datasets[0].values[at].gather(chosen)
    shifts = list(map(Shift, labels, before[chosen].tolist(), after[chosen].tolist(), strict=True))
    return Distribution(profile.name, changes, shifts, present - len(shifts))
