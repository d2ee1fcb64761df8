"""Choosing rules that new, correct rows will seldom break.

A learned row stands in for a new one: it would have broken a rule if, without that row, one of
its itemsets had been rare enough to be a rule. Rules go as far as few rows would have.
"""

from dataclasses import replace
from fractions import Fraction

import numpy as np

from lowlift.arrays import Floats
from lowlift.dataset import Dataset
from lowlift.detection.decisions import accepted_edits
from lowlift.detection.detect import Detection
from lowlift.detection.rarities import has_subset_among, is_beyond_chance
from lowlift.detection.settings import Knowledge
from lowlift.detection.view import View
from lowlift.mining import Itemsets, Query, Search, find_holders
from lowlift.resources import Resources
from lowlift.rules.checking import outvoted_rows
from lowlift.rules.model import Forbidden, Rules

# Shares of rows. Together they leave room for chance below the promised 1 in 1,000.
COMBINATION_ALARMS = 0.0004
DEPENDENCY_ALARMS = 0.0002
HIGHEST_LIFT = Fraction(1, 10)
LARGEST_SIZE = 3
MOST_RULES = 3000


def learn_rules(
    dataset: Dataset, detection: Detection, knowledge: Knowledge, resources: Resources
) -> Rules:
    """Learn from the table as `clean` leaves it, so that its errors do not pass for normal."""
    cleaned = replace(detection.view, source=dataset).edited(*accepted_edits(detection.cells))
    trust = _trust(dataset.height, detection)
    forbidden, values = [], {}
    if detection.combinations is not None:
        mined, size = cleaned.dataset, min(detection.combinations.max_size, LARGEST_SIZE)
        found = _choose_itemsets(mined, _rare_itemsets(mined, size, resources), trust)
        counts = found.support.tolist(), (found.product / mined.height).round(1).tolist()
        forbidden = list(map(Forbidden, mined.named(found.items), *counts))
        columns = zip(mined.names, mined.values, mined.counts, strict=True)
        values = {name: labels.filter(rows > 0).to_list() for name, labels, rows in columns}
    # A person's rules outlive a table that lacks their columns.
    profiles = {profile.name: profile for profile in detection.profiles}
    return Rules(
        {**knowledge.profiles, **profiles},
        values,
        None if detection.key is None else dataset.names[detection.key],
        knowledge.impossible,
        knowledge.legitimate,
        _choose_dependencies(cleaned, detection, trust),
        forbidden,
    )


def _trust(height: int, detection: Detection) -> Floats:
    """How likely each cleaned row is right. An alarm in a wrong row is no false alarm."""
    doubts = detection.cells.filter(accept=False)
    doubts = doubts.filter(doubts["kind"].is_in(["combination", "spelling", "group"]))
    trust = np.ones(height)
    np.minimum.at(trust, doubts["row"].to_numpy(), 1 - doubts["confidence"].to_numpy())
    return trust


def _rare_itemsets(dataset: Dataset, size: int, resources: Resources) -> Itemsets:
    # With one row of slack, the search also gives the itemsets that no row holds.
    search = Search(dataset, Query(HIGHEST_LIFT, size, slack=1), resources)
    found = Itemsets.concatenate([])
    while search.pending:
        level = Itemsets.concatenate(list(search.step()))
        # Judged without one of its rows, since that is how it serves to count false alarms.
        level = level[is_beyond_chance(replace(level, support=(level.support - 1).clip(0)), search)]
        level = level[~has_subset_among(level.items, found.items[found.support == 0])]
        found = Itemsets.concatenate([found, level])
    return found


def _choose_itemsets(dataset: Dataset, rare: Itemsets, trust: Floats) -> Itemsets:
    """The minimal itemsets whose lift, were one more row to hold them, is under the limit."""
    lifts = (rare.support + 1) * dataset.height / rare.product
    limit = _lift_limit(dataset, rare[rare.support > 0], trust)
    chosen = rare[lifts < limit].sorted_by(lifts[lifts < limit])
    is_minimal = np.ones(len(chosen), np.bool_)
    for size in range(3, LARGEST_SIZE + 1):
        own, smaller = chosen.sizes == size, chosen.items[chosen.sizes < size]
        is_minimal[own] = ~has_subset_among(chosen.items[own], smaller)
    return chosen[is_minimal][:MOST_RULES]


def _lift_limit(dataset: Dataset, seen: Itemsets, trust: Floats) -> float:
    """The lift at which the learned rows, each taken as new, give too many alarms."""
    if not len(seen):
        return float(HIGHEST_LIFT)
    held, rows = find_holders(dataset, seen.items)
    lowest = np.full(dataset.height, float(HIGHEST_LIFT))
    np.minimum.at(lowest, rows, seen.lift(dataset.height)[held])
    order = np.argsort(lowest, kind="stable")
    allowed = np.searchsorted(trust[order].cumsum(), COMBINATION_ALARMS * dataset.height)
    return float(lowest[order[min(allowed, len(order) - 1)]])


def _choose_dependencies(view: View, detection: Detection, trust: Floats) -> list[tuple[str, str]]:
    """The firmest dependencies, for as long as few trusted rows break any of them."""
    pairs = sorted({(one.determinant, one.dependent) for one in detection.dependencies})
    broken = {pair: outvoted_rows(view, *pair) for pair in pairs}
    alarms, chosen = np.empty(0, np.int64), []
    costs = {pair: float(trust[rows].sum()) for pair, rows in broken.items()}
    for pair in sorted(pairs, key=costs.__getitem__):
        more = np.union1d(alarms, broken[pair])
        if trust[more].sum() <= DEPENDENCY_ALARMS * len(trust):
            alarms = more
            chosen.append(pair)
    return [
        (view.source.names[first], view.source.names[second]) for first, second in sorted(chosen)
    ]
