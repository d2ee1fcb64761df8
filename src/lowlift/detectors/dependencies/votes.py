"""The vote among sources, each weighted by how often it gives the winning value."""

from typing import NamedTuple

import numpy as np

from lowlift.arrays import Codes, Floats, Ints
from lowlift.detectors.candidates import Candidates
from lowlift.detectors.dissent import group_candidates
from lowlift.evidence.dependencies import count_dependency
from lowlift.evidence.profiled import ProfiledTable
from lowlift.evidence.reports import reported_columns
from lowlift.phrases import shown
from lowlift.scoring.features import declare
from lowlift.table.editing import find_items
from lowlift.table.pairs import firsts_of, pair_keys, seconds_of

ROUNDS = 5
UNANSWERED = -2  # not -1, which stands for an answer that no source gave
# A source's accuracy in the vote is a prior worth this many of a person's answers.
PRIOR_ANSWERS = 2
# A vote weighs its source's accuracy to this power. Sources copy each other, so many poor ones must
# not outvote a good one.
TRUST_POWER = 6
VOTE_FEATURES = declare("vote_margin vote_record vote_backing")


class _Vote(NamedTuple):
    """For each row, its group's winning item, and the winner's lead as a share of the votes."""

    winners: Codes
    margins: Floats


def find_outvoted_sources(table: ProfiledTable) -> Candidates:
    """Propose the winner of the vote for each report that differs from it."""
    if table.settings.source is None:
        return Candidates.none()
    dataset, missing = table.dataset, table.missing
    source = dataset.position(table.settings.source)
    thing, reported = table.cached(reported_columns)
    whole = dataset.take(np.arange(dataset.height))
    rows = np.flatnonzero(~missing[whole[:, thing]])
    items = whole[rows]
    names, sources = np.unique(items[:, source], return_inverse=True)
    cells = np.bincount(sources) * len(reported)
    trust = np.ones(len(cells))

    def vote_on(at: int, weights: Floats) -> _Vote:
        return _vote(items[:, thing], items[:, at], weights[sources] * ~missing[items[:, at]])

    for _ in range(ROUNDS):
        votes = [vote_on(at, trust**TRUST_POWER) for at in reported]
        hits = sum(
            np.bincount(sources, vote.winners == items[:, at])
            for vote, at in zip(votes, reported, strict=True)
        )
        trust = (hits + 1) / (cells + 2)
    records = [trust] * len(reported)
    for place, at in enumerate(reported):
        truths = _answered_items(table, whole[:, thing], at)[items[:, thing]]
        is_tested = (truths != UNANSWERED) & ~missing[items[:, at]]
        if is_tested.any():
            hits = np.bincount(sources, is_tested & (truths == items[:, at]))
            tests = np.bincount(sources, is_tested)
            records[place] = (hits + PRIOR_ANSWERS * trust) / (tests + PRIOR_ANSWERS)
            votes[place] = vote_on(at, records[place] ** TRUST_POWER)
            best = dataset.texts_of(names[np.argsort(-records[place], kind="stable")[:3]])
            trusted = f"trust {', '.join(map(shown, best))} most"
            table.remarks.append(f"{shown(dataset.names[at])}: {trusted}")
    parts = []
    for column, (winners, margins), record in zip(reported, votes, records, strict=True):
        lost = np.flatnonzero((winners != items[:, column]) & ~missing[winners])
        dependency = count_dependency(table, thing, column)
        groups = dependency.groups_of(items[lost, thing])
        measurements = {
            "vote_margin": margins[lost],
            "vote_record": record[sources[lost]],
            "vote_backing": np.log(dependency.rows_with(groups, winners[lost])),
        }
        parts.append(
            group_candidates(dataset, dependency, rows[lost], groups, winners[lost], **measurements)
        )
    return Candidates.concatenate(parts)


def _answered_items(table: ProfiledTable, things: Codes, at: int) -> Codes:
    """Return the item that a person gave in column `at` for each thing, indexed by its item."""
    answers = table.settings.knowledge.answers.filter(column=at)
    items = np.full(table.dataset.offsets[-1], UNANSWERED, np.int32)
    truths = find_items(table.dataset, answers["column"].to_numpy(), answers["truth"])
    items[things[answers["row"].to_numpy()]] = truths
    return items


def _vote(groups: Codes, items: Codes, weights: Floats) -> _Vote:
    keys, at = np.unique(pair_keys(groups, items), return_inverse=True)
    votes = np.bincount(at, weights)
    _, group_of = np.unique(firsts_of(keys), return_inverse=True)
    order = np.lexsort([-votes, group_of])
    firsts: Ints = np.flatnonzero(np.diff(group_of[order], prepend=-1))
    has_second = np.bincount(group_of) > 1
    seconds = np.append(votes[order], 0)[firsts + 1] * has_second
    margins = (votes[order[firsts]] - seconds) / np.bincount(group_of, votes).clip(1e-9)
    return _Vote(seconds_of(keys[order[firsts]])[group_of[at]], margins[group_of[at]])
