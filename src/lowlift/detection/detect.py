"""A whole scan: respell until nothing changes, look for wrong values, and decide.

Detectors see the confident changes of those before them, so that one error is not blamed twice.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import polars as pl

from lowlift.arrays import Flags, Ints
from lowlift.columns.profiles import Profile
from lowlift.columns.view import View
from lowlift.detection.candidates import Candidates, Pattern, as_edits
from lowlift.detection.combinations.detector import Combinations, mine_combinations
from lowlift.detection.decisions import decide, merge_respellings, numbered, strongest
from lowlift.detection.detectors import DETECTORS, Detector, Stage
from lowlift.detection.groups.dependencies import find_dependencies
from lowlift.detection.profiled import ProfiledTable
from lowlift.detection.safety import refuse_unsafe
from lowlift.detection.settings import Settings
from lowlift.detection.sources import suggest_source
from lowlift.runtime.resources import Resources
from lowlift.table.dataset import Dataset

MOST_ROUNDS = 8

CanHold = Callable[[Ints, pl.Series], Flags]
"""Tells whether the user's table can hold each text in the column beside it."""


@dataclass(frozen=True)
class Detection:
    """`cells` are the findings by position, most confident first. Patterns count from 1.

    `view` is the table as it was mined, and `combinations` is None if it has no column to mine.
    `dependencies` are pairs of a determinant and its dependent.
    """

    cells: pl.DataFrame
    patterns: dict[int, Pattern]
    profiles: list[Profile]
    key: int | None
    view: View
    combinations: Combinations | None
    dependencies: list[tuple[int, int]]
    notes: list[str]


def detect(
    dataset: Dataset, settings: Settings, resources: Resources, can_hold: CanHold | None = None
) -> Detection:
    def propose(detector: Detector, table: ProfiledTable) -> Candidates:
        return _marked(detector.propose(table), detector, settings, dataset, can_hold)

    detectors = [one for one in DETECTORS if set(one.kinds) & set(settings.evidence)]
    original = ProfiledTable.of(dataset, settings, resources)
    respelled, made, found = _respell(original, detectors, propose)
    found += [propose(one, respelled) for one in detectors if one.stage is Stage.RESPELLED]
    confident = strongest(Candidates.concatenate(found)).filter("is_confident")
    mined = respelled.edited(as_edits(confident), profile_again=False)
    found += [propose(one, mined) for one in detectors if one.stage is Stage.MEANING]
    combinations = mined.cached(mine_combinations) if len(mined.view.columns) else None
    findings = decide(merge_respellings(made), Candidates.concatenate(found), dataset, settings)
    if combinations is not None:
        findings = refuse_unsafe(findings, dataset, mined, combinations)
    uses_groups = "group" in settings.evidence
    dependencies = respelled.cached(find_dependencies) if uses_groups else []
    return Detection(
        *numbered(findings),
        respelled.profiles,
        respelled.key,
        mined.view,
        combinations,
        [(one.determinant, one.dependent) for one in dependencies],
        suggest_source(respelled) if uses_groups else [],
    )


def _respell(
    table: ProfiledTable,
    detectors: list[Detector],
    propose: Callable[[Detector, ProfiledTable], Candidates],
) -> tuple[ProfiledTable, list[Candidates], list[Candidates]]:
    """The table with nothing left to respell, the respellings in turn, and the other candidates.

    The last look of each detector is at that table, so cleaning it again would change nothing.
    """
    respellers = [one for one in detectors if one.stage in (Stage.WRITING, Stage.SPELLING)]
    made: list[Candidates] = []
    seen: dict[Detector, ProfiledTable] = {}
    others: dict[Detector, Candidates] = {}
    for detector in respellers * MOST_ROUNDS:
        if seen.get(detector) is table:
            break
        found, seen[detector] = propose(detector, table), table
        others[detector] = found
        if len(found.cells):
            is_made = pl.col("is_confident") & pl.col("effect").eq_missing("respell")
            respellings = strongest(found).filter(is_made)
            made.append(Candidates(found.patterns, respellings))
            others[detector] = Candidates(found.patterns, found.cells.filter(~is_made))
            table = table.edited(as_edits(respellings), profile_again=True)
    return table, made, list(others.values())


def _marked(
    found: Candidates,
    detector: Detector,
    settings: Settings,
    dataset: Dataset,
    can_hold: CanHold | None,
) -> Candidates:
    """The candidates that the user wants, with their stage and whether they could be applied."""
    if found.cells.is_empty():
        return found
    legitimate = list(map(dict, settings.knowledge.legitimate))
    is_wanted = np.array(
        [one.kind in settings.evidence and one.items not in legitimate for one in found.patterns]
    )
    cells = found.cells.filter(is_wanted[found.cells["pattern"].to_numpy()])
    columns = cells["column"].to_numpy()
    named = [*settings.protect, *([] if settings.key is None else [settings.key])]
    is_allowed = ~np.isin(columns, list(map(dataset.position, named)))
    fits = can_hold(columns, cells["suggestion"]) if can_hold else np.ones(len(cells), np.bool_)
    confidence = pl.col("confidence").round(3)
    is_confident = pl.col("suggestion").is_not_null() & (confidence >= settings.min_confidence)
    refusal = pl.col("reason") + "; but the table's type or encoding cannot hold the new text"
    cells = cells.with_columns(
        confidence,
        reason=pl.when(pl.Series(fits)).then("reason").otherwise(refusal),
        is_confident=is_confident & pl.Series(is_allowed & fits),
        stage=detector.stage.value,
    )
    return Candidates(found.patterns, cells)
