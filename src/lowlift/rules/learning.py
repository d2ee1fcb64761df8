"""Learning rules that new, correct rows will seldom break.

Each kind of constraint learns its own, and together they allow under 1 false alarm in 1,000 rows.
"""

from dataclasses import replace

import numpy as np
import polars as pl

from lowlift.arrays import Floats
from lowlift.constraints import CONSTRAINTS, Constraint, Dependency, Impossible
from lowlift.constraints.constraint import Precedent
from lowlift.constraints.implied import with_implied
from lowlift.constraints.reference import OpenReference, Reference
from lowlift.constraints.tables import Checked
from lowlift.domains.profiles import ImpliedProfile, Profile, Role
from lowlift.errors import LowliftError
from lowlift.evidence.knowledge import Knowledge
from lowlift.findings.cells import CELL, as_edits
from lowlift.rules.learning_fixes import steps_to_save
from lowlift.rules.model import with_constraints
from lowlift.rules.stored import Rules
from lowlift.scanning.analysis import Analysis
from lowlift.scanning.deciding import Detection
from lowlift.table.editing import edited

LISTED = 0.5  # From this confidence on, a finding's row is no false alarm.


def learn_rules(detection: Detection) -> Rules:
    """Learn rules from the table with its confident findings applied, so no error looks normal."""
    dataset, resources = detection.analysis.original.dataset, detection.analysis.original.resources
    known, guidance = detection.analysis.settings.knowledge, detection.guidance
    knowledge = replace(known, legitimate=[*known.legitimate, *guidance.legitimate])
    stored = _without_personal_labels(detection, knowledge)
    profiles = {profile.name: profile for profile in stored}
    _check_labels_kept(known, profiles)
    kept = _kept_profiles(known, profiles)
    profiles |= {name: Profile(name, Role.IGNORED, "it stays as stated") for name in kept}
    confident = (
        detection.cells.filter("is_confident")
        .sort("accept", descending=True)
        .unique(CELL, keep="last", maintain_order=True)
    )
    cleaned = Checked(edited(dataset, as_edits(confident)), profiles, resources)
    values, mined_size = {}, 0
    if detection.analysis.combinations is not None and len(cleaned.view.columns):
        mined, mined_size = cleaned.view.dataset, detection.analysis.combinations.max_size
        columns = zip(mined.names, mined.values, mined.counts, strict=True)
        values = {name: labels.filter(rows > 0).to_list() for name, labels, rows in columns}
    rejections = [
        *guidance.rejections,
        *(one for one in known.rejections if one not in guidance.rejections),
    ]
    # Keep the earlier profiles too, since a person's rules may name columns that this table lacks.
    rules = Rules(
        {**knowledge.profiles, **profiles, **kept},
        values,
        None if detection.analysis.key is None else dataset.names[detection.analysis.key],
        knowledge.impossible,
        knowledge.legitimate,
        lessons=[*steps_to_save(detection, stored), *rejections],
    )
    trust, noticed = _trust(dataset.height, detection), _noticed(detection.analysis)
    noticed = [one for one in noticed if kept.keys().isdisjoint(one.column_names)]
    precedent = Precedent(cleaned, _doubted(detection), trust, noticed, mined_size, rules.key)
    # What a person has said of some columns takes the place of what would be learned of them.
    said = {(type(one), one.column_names) for one in known.stated if not one.odd_values}
    learned = [
        one
        for kind in CONSTRAINTS
        for one in kind.learn(precedent)
        if (kind, one.column_names) not in said
    ]
    marked = with_constraints(rules, learned).as_learned()
    # References are the user's too. The scan's own may have replaced some that the rules stated.
    references = [one.closed() for one in known.constraints if isinstance(one, OpenReference)]
    stated = [one for one in known.stated if not isinstance(one, Reference)]
    return with_constraints(marked, [*stated, *references, *learned])


def _kept_profiles(known: Knowledge, profiles: dict[str, Profile]) -> dict[str, Profile]:
    """The earlier profiles of those columns whose new ones would change what a person stated."""

    def means_the_same(one: Constraint) -> bool:
        new = {name: profiles.get(name, known.profiles[name]) for name in one.column_names}
        try:
            read_back = one.for_writing(known.profiles).after_reading(new)
            return read_back == one and with_implied(new, [one]) == new
        except LowliftError:
            return False

    declared = _named_in_combinations(known)  # `_check_labels_kept` guards these
    combinations = (one for one in [*known.impossible, *known.legitimate] if one.keys() - declared)
    stated = [*known.stated, *map(Impossible, combinations)]
    changed = (one for one in stated if not means_the_same(one))
    return {name: known.profiles[name] for one in changed for name in one.column_names}


def _without_personal_labels(detection: Detection, knowledge: Knowledge) -> list[Profile]:
    """The profiles, with no categories or bins for the columns that identify people.

    The user asks for those by giving a column `bins`, or by naming it in a rule.
    """
    asked = {*detection.analysis.settings.bins, *_named_in_combinations(knowledge)}
    profiles = _profiles_after_steps(detection)
    for at in detection.analysis.respelled.personal_columns:
        if (profile := profiles[at]).is_mined and profile.name not in asked:
            role = Role.DATE if profile.domain.is_date else Role.NAME
            profiles[at] = replace(profile, role=role, edges=(), exact=())
    return profiles


def _profiles_after_steps(detection: Detection) -> list[Profile]:
    """A step that was taught after the analysis may have turned a column of text into numbers."""
    table = detection.analysis.respelled
    stepped = {table.dataset.position(step.column) for step in detection.guidance.steps}
    changes = detection.cells.filter("accept", pl.col("column").is_in(stepped))
    pairs = zip(table.profiles, table.edited(as_edits(changes)).profiles, strict=True)
    return [
        old if (old.notation, old.domain.is_text) == (new.notation, new.domain.is_text) else new
        for old, new in pairs
    ]


def _named_in_combinations(knowledge: Knowledge) -> set[str]:
    """The declared columns only, since the others are named by exact texts and need no labels."""
    named = {name for items in [*knowledge.impossible, *knowledge.legitimate] for name in items}
    return {name for name in named if not isinstance(knowledge.profiles.get(name), ImpliedProfile)}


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


def _doubted(detection: Detection) -> pl.DataFrame:
    listed = detection.cells.filter(pl.col("confidence") >= LISTED, ~pl.col("is_confident"))
    return listed.filter(~pl.col("kind").is_in(["name", "sentinel", "duplicate"]))[CELL]


def _noticed(analysis: Analysis) -> list[Constraint]:
    """The dependencies and relations that the scan found."""
    profiles = {one.name: one for one in analysis.profiles}
    names, held = list(profiles), analysis.relations
    return [
        *(
            Dependency(names[first], names[second])
            for first, second in sorted(analysis.dependencies)
        ),
        *(one.relation for one in held if one.is_firm(profiles[one.relation.columns[0]])),
    ]
