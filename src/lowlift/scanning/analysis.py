"""A whole scan: respell until nothing changes, look for wrong values, and decide what to apply.

To *respell* a cell is to change how its value is written and not what it means, as from `Prvate` to
`Private`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import polars as pl

from lowlift.arrays import Floats, Ints
from lowlift.detectors.candidates import CELL, CELLS, Candidates, as_edits
from lowlift.detectors.catalogue import DETECTORS, Detector, Stage
from lowlift.detectors.known.steps import find_taught_fixes
from lowlift.detectors.rows.ragged_rows import find_ragged_rows
from lowlift.domains.profiles import Profile
from lowlift.domains.view import View
from lowlift.evidence.combinations.mined import Combinations, mine_combinations
from lowlift.evidence.dependencies import find_dependencies
from lowlift.evidence.knowledge import Lesson
from lowlift.evidence.profiled import ProfiledTable
from lowlift.evidence.relations.search import Held, find_relations
from lowlift.evidence.reports import suggest_source
from lowlift.evidence.settings import Settings
from lowlift.files.source import RaggedRows
from lowlift.findings.patterns import Pattern
from lowlift.findings.rejections import without_rejected
from lowlift.runtime.resources import Resources
from lowlift.scanning.choosing import (
    IS_TAUGHT,
    decide,
    merge_respellings,
    numbered,
    shortlist,
    strongest,
    whole_errors,
)
from lowlift.scanning.reasons import with_reasons
from lowlift.scanning.safety import refuse_unsafe
from lowlift.scanning.weighing import by_rule, weigh_apart, weigh_meanings, weigh_spellings
from lowlift.scoring.scorer import Scorer, shipped_scorer
from lowlift.table import Written
from lowlift.table.dataset import Dataset
from lowlift.teaching.answers import follow_answers

MOST_ROUNDS = 8
_IS_RESPELLED = pl.col("is_confident") & (pl.col("effect").eq_missing("respell") | IS_TAUGHT)

AsWritten = Callable[[Ints, Ints, pl.Series], Written]
"""Given rows, columns and new texts, tells how the user's table would store them, if it can."""


@dataclass(frozen=True)
class Detection:
    """The result of a scan."""

    cells: pl.DataFrame  # the findings, with rows and columns as positions, most confident first
    patterns: dict[int, Pattern]  # by number, from 1
    respelled: ProfiledTable  # the table after the confident respellings and taught fixes
    combinations: Combinations | None  # None if the table has no column to mine
    dependencies: list[tuple[int, int]]  # the positions of each determinant and its dependent
    relations: list[Held]
    notes: list[str]  # messages for the user, such as that a search was cut short
    lessons: list[Lesson]  # what the scan itself learned from a person's answers

    @property
    def profiles(self) -> list[Profile]:
        return self.respelled.profiles

    @property
    def key(self) -> int | None:
        return self.respelled.key

    @property
    def view(self) -> View:
        """The table as it was mined."""
        return self.respelled.view


def detect(
    dataset: Dataset,
    settings: Settings,
    resources: Resources,
    as_written: AsWritten | None = None,
    scorer: Scorer | None = None,
    ragged_rows: RaggedRows | None = None,
) -> Detection:
    """Scan a dataset for wrong cells. The dataset itself is not changed."""
    scan = _Scan(settings, as_written, scorer or shipped_scorer())
    original = ProfiledTable.of(dataset, settings, resources)
    table, respellings, doubtful = scan.respell(original)
    inferred = respellings.cells.filter(pl.col("verdict").is_null())["column"].to_numpy()
    past_typos = np.bincount(inferred, minlength=len(dataset.names)).astype(np.float64)
    # Weighing runs mostly in kernels that release the GIL, so other detectors can run meanwhile.
    with resources.beside(partial(scan.weigh, table, past_typos)) as weighed:
        listed = [scan.judge(one, table) for one in scan.detectors(Stage.LISTING)]
        listed.append(scan.by_verdict(find_ragged_rows(ragged_rows, table), table))
        apart = [scan.weigh_apart(one, table) for one in scan.detectors(Stage.APART)]
        others = Candidates.concatenate([*doubtful, weighed(), *listed, *apart])
    found, lessons = shortlist(respellings, others, dataset), list[Lesson]()
    if len(settings.knowledge.given_answers):
        found, lessons = follow_answers(found, original, table, scan.by_verdict)
    findings = without_rejected(
        decide(found, settings), dataset, [*settings.knowledge.lessons, *lessons]
    )
    findings = refuse_unsafe(whole_errors(findings), dataset, table)
    uses_groups = "group" in settings.evidence
    dependencies = table.cached(find_dependencies) if uses_groups else []
    return Detection(
        *numbered(findings),
        table,
        table.cached(mine_combinations),
        [(one.determinant, one.dependent) for one in dependencies],
        table.cached(find_relations) if "relation" in settings.evidence else [],
        sorted(table.notes) + (suggest_source(table) if uses_groups else []),
        lessons,
    )


@dataclass(frozen=True)
class _Scan:
    settings: Settings
    as_written: AsWritten | None
    scorer: Scorer

    def detectors(self, *stages: Stage) -> list[Detector]:
        wanted = set(self.settings.evidence)
        return [one for one in DETECTORS if one.stage in stages and wanted.intersection(one.kinds)]

    def respell(self, table: ProfiledTable) -> tuple[ProfiledTable, Candidates, list[Candidates]]:
        """Apply confident respellings until no step finds any more, or for `MOST_ROUNDS`.

        Returns the respelled table, the respellings, and the rule-based candidates that were not
        applied. Each step has then seen the final table, so cleaning it again changes nothing.
        """
        steps: list[Callable[[ProfiledTable], Candidates]]
        steps = [lambda table: self.by_verdict(find_taught_fixes(table), table)]
        steps += [partial(self.judge, one) for one in self.detectors(Stage.WRITING)]
        steps.append(self.weigh_typos)
        steps += [partial(self.judge, one) for one in self.detectors(Stage.LAST_RESORT)]
        seen: dict[object, ProfiledTable] = {}
        made, doubtful = [], {}
        for step in steps * MOST_ROUNDS:
            if seen.get(step) is table:
                break
            found, seen[step] = step(table), table
            doubtful[step] = found
            if found:
                respellings = strongest(found).filter(_IS_RESPELLED)
                made.append(found.with_cells(respellings))
                by_rule_alone = found.cells.filter(~_IS_RESPELLED & pl.col("verdict").is_not_null())
                doubtful[step] = found.with_cells(by_rule_alone)
                table = table.edited(as_edits(respellings))
        return table, merge_respellings(made), list(doubtful.values())

    def judge(self, detector: Detector, table: ProfiledTable) -> Candidates:
        """Run a rule-based detector, and give its candidates the confidences of their verdicts."""
        return self.by_verdict(self._wanted(detector.propose(table)), table)

    def by_verdict(self, found: Candidates, table: ProfiledTable) -> Candidates:
        return self._marked(by_rule(found), table) if found else found

    def weigh_typos(self, table: ProfiledTable) -> Candidates:
        proposed = self._proposed(table, Stage.SPELLING)
        return self._marked(weigh_spellings(proposed, table, self.scorer), table)

    def weigh(self, table: ProfiledTable, past_typos: Floats) -> Candidates:
        proposed = self._proposed(table, Stage.SPELLING, Stage.MEANING)
        found = self._marked(weigh_meanings(proposed, table, self.scorer, past_typos), table)
        if not found:
            return found
        # A change that became confident only with all the evidence is more than a respelling.
        effect = pl.when(_IS_RESPELLED).then(pl.lit("replace")).otherwise("effect")
        return found.with_cells(found.cells.with_columns(effect=effect))

    def weigh_apart(self, detector: Detector, table: ProfiledTable) -> Candidates:
        found = self._wanted(detector.propose(table))
        found = found and weigh_apart(found, detector.kinds[0], self.scorer)
        if found and detector.settle:
            found = detector.settle(found, table)
        return self._marked(found, table) or Candidates.none()

    def _proposed(self, table: ProfiledTable, *stages: Stage) -> Candidates:
        detectors = self.detectors(*stages)
        return Candidates.concatenate(self._wanted(one.propose(table)) for one in detectors)

    def _wanted(self, found: Candidates) -> Candidates:
        """Drop the candidates whose evidence is switched off, or whose values are legitimate."""
        legitimate = list(map(dict, self.settings.knowledge.legitimate))
        is_wanted = [
            one.kind in self.settings.evidence and one.items not in legitimate
            for one in found.patterns
        ]
        if all(is_wanted):
            return found
        return found.with_cells(
            found.cells.filter(np.array(is_wanted)[found.cells["pattern"].to_numpy()])
        )

    def _marked(self, found: Candidates, table: ProfiledTable) -> Candidates:
        """Add each candidate's reason, and the flags that decide whether it is applied.

        `can_apply` means that it has a suggestion that may be written to its cell. `needs_review`
        leaves it to a person, whatever its confidence. `is_confident` means that it can be applied,
        is not withheld, and is sure enough. `is_asked_for` means that a person has asked for it.
        """
        if not found:
            return found
        settings, cells = self.settings, with_reasons(found, table.dataset).cells
        cells = self._as_written(cells, table)
        columns = cells["column"].to_numpy()
        named = [*settings.protect, *([] if settings.key is None else [settings.key])]
        is_allowed = ~np.isin(columns, list(map(table.dataset.position, named)))
        confidence = pl.col("confidence").round(3)
        has_suggestion = pl.col("suggestion").is_not_null()
        can_apply = has_suggestion & pl.Series(is_allowed) & pl.col("obstacle").is_null()
        needs_review = pl.any_horizontal(False, pl.col("^needs_review$").fill_null(False))
        is_sure = confidence >= settings.min_confidence
        refusal = pl.when(has_suggestion).then(pl.col("reason") + "; but " + pl.col("obstacle"))
        marked = cells.select(*CELLS, confidence, "obstacle", "^needs_review$").with_columns(
            effect=pl.when(has_suggestion).then("effect"),
            reason=pl.coalesce(refusal, "reason"),
            can_apply=can_apply,
            needs_review=needs_review,
            is_confident=can_apply & ~needs_review & (is_sure | IS_TAUGHT),
            is_asked_for=IS_TAUGHT,
        )
        return found.with_cells(marked.drop("obstacle"))

    def _as_written(self, cells: pl.DataFrame, table: ProfiledTable) -> pl.DataFrame:
        """Convert suggestions to what the user's table would store, and add any `obstacle`.

        A suggestion that would be stored as the cell's current value is dropped.
        """
        if self.as_written is None:
            return cells.with_columns(obstacle=pl.lit(None, pl.String))
        rows, columns = (cells[name].to_numpy() for name in CELL)
        texts, obstacles = self.as_written(rows, columns, cells["suggestion"])
        is_idle = texts.ne_missing(cells["suggestion"]).to_numpy().copy()
        if is_idle.any():
            items = table.dataset.take(rows[is_idle])[np.arange(is_idle.sum()), columns[is_idle]]
            is_idle[is_idle] = table.dataset.texts_of(items) == texts.filter(is_idle)
        return cells.with_columns(suggestion=texts, obstacle=obstacles).filter(~is_idle)
