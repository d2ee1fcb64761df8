"""Choosing rules that new, correct rows will seldom break.

False alarms are estimated by leaving one row out: a row of the learned table would have broken a
rule if, without that row, one of its itemsets had been rare enough to be a rule. Adding rules stops
before more than 1 correct row in 1,000 would break one.
"""

from dataclasses import replace
from fractions import Fraction

import numpy as np
import polars as pl

from lowlift.arrays import Flags, Floats
from lowlift.domains.profiles import Profile, Role
from lowlift.domains.view import View
from lowlift.errors import LowliftError
from lowlift.evidence.combinations.rarities import (
    has_subset_among,
    is_beyond_chance,
    minimal_levels,
    search_with_empty_itemsets,
)
from lowlift.evidence.knowledge import Knowledge
from lowlift.findings.cells import CELL, as_edits
from lowlift.mining import Itemsets, Search, find_holders
from lowlift.rules.checking import outvoted_rows
from lowlift.rules.learning_fixes import steps_to_save
from lowlift.rules.learning_limits import learn_limits
from lowlift.rules.model import Forbidden
from lowlift.rules.stored import Rules
from lowlift.runtime.resources import Resources
from lowlift.scanning.deciding import Detection
from lowlift.table.dataset import Dataset
from lowlift.table.editing import edited

# The shares of correct rows that may break each kind of rule: together, under 1 in 1,000.
COMBINATION_ALARMS = 0.0006
DEPENDENCY_ALARMS = 0.0002
FEW_ALARMS = 5  # A lift limit estimated from fewer alarms, as in a small table, is halved.
# An itemset expected in this many rows, and seen in none, is a rule whatever the lift limit.
MANY_EXPECTED = 250
HIGHEST_LIFT = Fraction(1, 10)
LARGEST_SIZE = 3
MOST_RULES = 3000
MOST_HOLDERS = 5_000_000


def learn_rules(detection: Detection) -> Rules:
    """Learn rules from the table with its confident findings applied, so no error looks normal."""
    dataset, resources = detection.analysis.original.dataset, detection.analysis.original.resources
    known, guidance = detection.analysis.settings.knowledge, detection.guidance
    knowledge = replace(known, legitimate=[*known.legitimate, *guidance.legitimate])
    stored = _without_personal_labels(detection, knowledge)
    profiles = {profile.name: profile for profile in stored}
    _check_labels_kept(known, profiles)
    confident = (
        detection.cells.filter("is_confident")
        .sort("accept", descending=True)
        .unique(CELL, keep="last", maintain_order=True)
    )
    cleaned = View.of(edited(dataset, as_edits(confident)), stored)
    trust = _trust(dataset.height, detection)
    forbidden, values = [], {}
    if detection.analysis.combinations is not None and len(cleaned.columns):
        mined, size = cleaned.dataset, min(detection.analysis.combinations.max_size, LARGEST_SIZE)
        found = _choose_itemsets(mined, size, trust, resources)
        counts = found.support.tolist(), (found.product / mined.height).round(1).tolist()
        forbidden = list(map(Forbidden, mined.named(found.items), *counts, strict=True))
        columns = zip(mined.names, mined.values, mined.counts, strict=True)
        values = {name: labels.filter(rows > 0).to_list() for name, labels, rows in columns}
    rejections = [
        *guidance.rejections,
        *(one for one in known.rejections if one not in guidance.rejections),
    ]
    # Keep the earlier profiles too, since a person's rules may name columns that this table lacks.
    return Rules(
        {**knowledge.profiles, **profiles},
        values,
        None if detection.analysis.key is None else dataset.names[detection.analysis.key],
        knowledge.impossible,
        knowledge.legitimate,
        _choose_dependencies(cleaned, detection, trust),
        forbidden,
        learn_limits(cleaned, detection),
        [*steps_to_save(detection, stored), *rejections],
    )


def _without_personal_labels(detection: Detection, knowledge: Knowledge) -> list[Profile]:
    """The profiles, with no categories or bins for the columns that identify people.

    The user asks for those by giving a column `bins`, or by naming it in a rule.
    """
    asked = {*detection.analysis.settings.bins, *_named_in_combinations(knowledge)}
    profiles = _profiles_after_steps(detection)
    for at in detection.analysis.respelled.personal_columns:
        if (profile := profiles[at]).is_mined and profile.name not in asked:
            role = Role.DATE if profile.is_date else Role.NAME
            profiles[at] = replace(profile, role=role, edges=(), exact=())
    return profiles


def _profiles_after_steps(detection: Detection) -> list[Profile]:
    """A step that was taught after the analysis may have turned a column of text into numbers."""
    table = detection.analysis.respelled
    stepped = {table.dataset.position(step.column) for step in detection.guidance.steps}
    changes = detection.cells.filter("accept", pl.col("column").is_in(stepped))
    pairs = zip(table.profiles, table.edited(as_edits(changes)).profiles, strict=True)
    return [old if old.notation == new.notation else new for old, new in pairs]


def _named_in_combinations(knowledge: Knowledge) -> set[str]:
    return {name for items in [*knowledge.impossible, *knowledge.legitimate] for name in items}


def _check_labels_kept(knowledge: Knowledge, profiles: dict[str, Profile]) -> None:
    """Refuse to change the role or bins of a column that a person's combinations name."""
    named = _named_in_combinations(knowledge)
    for name in sorted(named & profiles.keys() & knowledge.profiles.keys()):
        old, new = knowledge.profiles[name], profiles[name]
        if (old.role, old.edges, old.exact) != (new.role, new.edges, new.exact):
            raise LowliftError(f"your rules use {name!r}, so its role and bins cannot change")


def _trust(height: int, detection: Detection) -> Floats:
    """Return the chance that each cleaned row is correct, and so that an alarm in it is false."""
    doubts = detection.cells.filter(is_confident=False)
    doubts = doubts.filter(doubts["kind"].is_in(["combination", "spelling", "group"]))
    doubt = np.bincount(doubts["row"].to_numpy(), doubts["confidence"].to_numpy(), height)
    return (1.0 - doubt).clip(0)


def _choose_itemsets(dataset: Dataset, size: int, trust: Floats, resources: Resources) -> Itemsets:
    """Choose the itemsets to forbid: minimal ones whose lift stays low even with one more row."""
    search = search_with_empty_itemsets(dataset, HIGHEST_LIFT, size, resources)
    rare = _rare_itemsets(search)
    lifts = (rare.support + 1) * dataset.height / rare.product
    is_chosen = lifts < _lift_limit(dataset, rare[rare.support > 0], trust)
    is_chosen |= (rare.support == 0) & (lifts <= 1 / MANY_EXPECTED)
    is_chosen &= is_beyond_chance(rare, search)
    chosen = rare[is_chosen].sorted_by(lifts[is_chosen])
    pairs = chosen.items[chosen.sizes == 2]
    return chosen[(chosen.sizes == 2) | ~has_subset_among(chosen.items, pairs)][:MOST_RULES]


def _rare_itemsets(search: Search) -> Itemsets:
    """Mine the itemsets that, with one row fewer, would be in no row or too rare for chance.

    Those with a subset that no row holds are left out.
    """

    def is_rare(level: Itemsets) -> Flags:
        without_one = replace(level, support=(level.support - 1).clip(0))
        return (level.support == 1) | is_beyond_chance(without_one, search)

    return Itemsets.concatenate(list(minimal_levels(search, is_rare, most_support=0)))


def _lift_limit(dataset: Dataset, seen: Itemsets, trust: Floats) -> float:
    """Return the lift below which itemsets can be forbidden without too many false alarms.

    Each row is taken as new, and raises an alarm at the lowest lift of its `seen` itemsets.
    """
    if not len(seen):
        return float(HIGHEST_LIFT)
    seen = seen.sorted_by(seen.lift(dataset.height))
    lifts = np.append(seen.lift(dataset.height), float(HIGHEST_LIFT))
    listed = int(np.searchsorted(seen.support.cumsum(), MOST_HOLDERS)) + 1
    held, rows = find_holders(dataset, seen.items[:listed])
    lowest = np.full(dataset.height, lifts[min(listed, len(seen))])
    np.minimum.at(lowest, rows, lifts[held])
    order = np.argsort(lowest, kind="stable")
    alarms = trust[order].cumsum()
    # A count of alarms may well be two standard deviations under its mean.
    bounds = alarms + 2 * np.sqrt(alarms)
    allowed = int(np.searchsorted(bounds, COMBINATION_ALARMS * dataset.height))
    limit = float(lowest[order[min(allowed, len(order) - 1)]])
    return limit if allowed >= FEW_ALARMS or limit == float(HIGHEST_LIFT) else limit / 2


def _choose_dependencies(view: View, detection: Detection, trust: Floats) -> list[tuple[str, str]]:
    """Choose functional dependencies, least violated first, while few trusted rows break any."""
    pairs = sorted(detection.analysis.dependencies)
    broken = {pair: outvoted_rows(view, *pair, one_in=2) for pair in pairs}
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
