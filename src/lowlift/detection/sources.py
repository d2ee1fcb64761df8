"""Tables in which several sources report on the same things, and disagree.

Much disagreement usually means that a column does not follow from another. It means errors only
where each thing has one row a source, no column is agreed on, and some sources are far more often
wrong than others. Then the sources vote, each weighed by how often it gives the winning value.
"""

from typing import NamedTuple

import numpy as np

from lowlift.arrays import Codes, Flags, Floats, Ints
from lowlift.columns.profiles import Profile, Role
from lowlift.detection.candidates import Evidence
from lowlift.detection.groups.dependencies import Agreement, count_dependency, count_pairs
from lowlift.detection.groups.dissent import describe
from lowlift.table.dataset import Dataset

DISPUTED = (0.2, 0.97)  # agreement beyond chance
FEWEST_SOURCES = 5
FEWEST_THINGS = 20
UNEVENNESS = 8.0  # how many times more the sources' records vary than chance would make them
ROUNDS = 5
CONFIDENCE_BY_MARGIN = (0, 0.2, 0.4, 0.62, 0.8, 1), (0.3, 0.6, 0.7, 0.85, 0.97, 0.99)


class _Vote(NamedTuple):
    """For each row: its group's winning item, and by what share of the votes that leads."""

    winners: Codes
    margins: Floats


def find_conflicts(
    dataset: Dataset, profiles: list[Profile], missing: Flags, agreement: Agreement
) -> Evidence | None:
    """The evidence of the vote, or None if the table is not of this kind."""
    layout = _layout(dataset, profiles, agreement.beyond_chance)
    if layout is None:
        return None
    thing, source, reported = layout
    items = dataset.take(np.arange(dataset.height))
    rows = np.flatnonzero(~missing[items[:, thing]])
    items = items[rows]
    _, sources = np.unique(items[:, source], return_inverse=True)
    cells = np.bincount(sources) * len(reported)
    trust = np.ones(len(cells))
    for _ in range(ROUNDS):
        votes = [
            _vote(items[:, thing], items[:, at], trust[sources] ** 2 * ~missing[items[:, at]])
            for at in reported
        ]
        hits = sum(
            np.bincount(sources, vote.winners == items[:, at])
            for vote, at in zip(votes, reported, strict=True)
        )
        trust = (hits + 1) / (cells + 2)
    usual = np.average(trust, weights=cells)
    if np.mean(cells * (trust - usual) ** 2) < UNEVENNESS * len(reported) * usual * (1 - usual):
        return None
    parts = []
    for column, (winners, margins) in zip(reported, votes, strict=True):
        lost = np.flatnonzero((winners != items[:, column]) & ~missing[winners])
        dependency = count_dependency(dataset, missing, thing, column)
        lone = dependency.rows_with(dependency.groups_of(items[lost]), winners[lost]) < 2
        confidence = np.where(lone, 0.5, np.interp(margins[lost], *CONFIDENCE_BY_MARGIN))
        parts.append(
            describe(dataset, dependency, rows[lost], items[lost], winners[lost], confidence)
        )
    return Evidence.concatenate(parts)


def _layout(
    dataset: Dataset, profiles: list[Profile], agreement: Floats
) -> tuple[int, int, list[int]] | None:
    """The column of things, the column of sources, and all the others that are not keys."""
    used = [
        at
        for at, one in enumerate(profiles)
        if one.role not in (Role.KEY, Role.IGNORED) and len(dataset.counts[at]) > 1
    ]
    is_disputed = (agreement > DISPUTED[0]) & (agreement < DISPUTED[1])
    for thing in sorted(used, key=lambda at: -agreement[at].sum()):
        reported = [
            at for at in used if is_disputed[thing, at] and len(dataset.counts[at]) >= FEWEST_THINGS
        ]
        rest = [at for at in used if at != thing and at not in reported]
        if len(reported) < 2 or len(rest) != 1 or len(dataset.counts[thing]) < FEWEST_THINGS:
            continue
        (source,) = rest
        is_named = (
            profiles[source].notation is None and len(dataset.counts[source]) >= FEWEST_SOURCES
        )
        if is_named and len(count_pairs(dataset, thing, source)[0]) > 0.95 * dataset.height:
            return thing, source, reported
    return None


def _vote(groups: Codes, items: Codes, weights: Floats) -> _Vote:
    keys, at = np.unique((groups.astype(np.int64) << 32) + items, return_inverse=True)
    votes = np.bincount(at, weights)
    _, group_of = np.unique(keys >> 32, return_inverse=True)
    order = np.lexsort([-votes, group_of])
    firsts: Ints = np.flatnonzero(np.diff(group_of[order], prepend=-1))
    has_second = np.bincount(group_of) > 1
    seconds = np.append(votes[order], 0)[firsts + 1] * has_second
    margins = (votes[order[firsts]] - seconds) / np.bincount(group_of, votes).clip(1e-9)
    return _Vote(keys[order[firsts]].astype(np.int32)[group_of[at]], margins[group_of[at]])
