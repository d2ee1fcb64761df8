"""Choosing the steps to save, so that a table too small to learn from gets them."""

import polars as pl

from lowlift.domains.profiles import Profile, Role
from lowlift.scanning.deciding import Detection
from lowlift.steps import Fix, Rename
from lowlift.steps.rename import merged


def steps_to_save(detection: Detection, profiles: list[Profile]) -> list[Fix]:
    """All that a person taught, and then the steps of the scan's own respellings.

    For privacy, a value of a key, name or free-text column is renamed only if a person's decisions
    have that change.
    """
    guidance, names = detection.guidance, [profile.name for profile in profiles]
    labelled = {one.name for one in profiles if one.role is Role.CATEGORY or one.edges}
    changes = guidance.passed_in.filter(pl.col("value") != pl.col("truth"))
    passed_in = {(names[at], truth) for at, truth in changes["column", "truth"].rows()}
    own = (
        step
        for step in detection.respelling_steps
        if not isinstance(step, Rename)
        or step.column in labelled
        or (step.column, step.new) in passed_in
    )
    return merged([*guidance.steps, *detection.analysis.settings.knowledge.steps, *own])
