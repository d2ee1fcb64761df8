"""The counts behind the report's bar charts: the τ sweep, and columns before and after."""

from typing import NamedTuple

import numpy as np

from lowlift.mining import find_holders, parse_tau
from lowlift.mining.sweep import sweep_table
from lowlift.options import DEFAULT_TAUS
from lowlift.report.subject import Subject

MOST_CHANGED, MOST_COMMON = 6, 4


class Threshold(NamedTuple):
    tau: float
    itemsets: int
    rows: int
    is_used: bool


class Shift(NamedTuple):
    label: str
    before: int
    after: int


class Distribution(NamedTuple):
    """The values of a column that change most, its commonest, and how many others there are."""

    column: str
    changes: int
    shifts: list[Shift]
    others: int


def sweep(subject: Subject) -> list[Threshold]:
    """What other thresholds would list, from the mining that the scan has done."""
    found, mined = subject.detection.combinations, subject.detection.view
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
    changed = subject.detection.cells.filter("accept")["column"].to_numpy()
    columns, changes = np.unique(changed, return_counts=True)
    order = np.argsort(-changes, kind="stable")
    return [_distribution(subject, int(columns[at]), int(changes[at])) for at in order]


def _distribution(subject: Subject, column: int, changes: int) -> Distribution:
    profile, views = subject.detection.profiles[column], (subject.before, subject.after)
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
    shifts = list(map(Shift, labels, before[chosen].tolist(), after[chosen].tolist()))
    return Distribution(profile.name, changes, shifts, present - len(shifts))
