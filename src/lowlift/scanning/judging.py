"""Running detectors, and turning their candidates into scored ones."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import polars as pl

from lowlift.arrays import Ints
from lowlift.detectors.candidates import Candidates
from lowlift.detectors.catalogue import Detector, Judging
from lowlift.evidence.profiled import ProfiledTable
from lowlift.findings.cells import CELL
from lowlift.findings.patterns import Pattern
from lowlift.scanning import confidence
from lowlift.scanning.clusters import gather_clusters
from lowlift.scanning.gate import gated
from lowlift.scanning.placeholders import without_placeholders
from lowlift.scanning.reasons import with_reasons
from lowlift.scanning.stages import HOLD, IS_RESPELLING, Hold, Scored, is_confident
from lowlift.scanning.vouching import without_vouched
from lowlift.scanning.weighing import weigh_meanings, weigh_spellings
from lowlift.scoring.batches import BATCH_SIZE
from lowlift.scoring.measures.past_typos import PastTypos
from lowlift.scoring.scorer import Scorer, shipped_scorer
from lowlift.table import Written

LEAST_BY_OWN_FOREST = 0.25  # the lowest confidence at which such a candidate is kept

AsWritten = Callable[[Ints, Ints, pl.Series], Written]
"""Given rows, columns and new texts, tells how the user's table would store them, if it can."""


@dataclass(frozen=True)
class Judge:
    scorer: Scorer | None  # None stands for the one that comes with Lowlift.
    as_written: AsWritten | None = None

    def alone(self, detector: Detector, table: ProfiledTable) -> Scored:
        """Run a detector whose candidates have no rivals."""
        found = _proposed([detector], table)
        if not found or detector.judging is Judging.VERDICT:
            return self.by_verdict(found, table, detector.propose.__name__)
        patterns = found.patterns
        is_kept = pl.col("confidence") >= LEAST_BY_OWN_FOREST
        batches = map(found.with_cells, found.cells.iter_slices(BATCH_SIZE))
        cells = pl.concat(
            confidence.by_own_forest(batch, detector, table, self._scorer).filter(is_kept)
            for batch in batches
        )
        if detector.choose:
            cells = detector.choose(cells)
        if patterns[0].scope == "cluster":
            patterns, cells = gather_clusters(cells, table)
        return self._scored(patterns, cells, table)

    def by_verdict(self, found: Candidates, table: ProfiledTable, detector: str = "") -> Scored:
        if not found:
            return Scored.none()
        return self._scored(found.patterns, found.cells, table, detector)

    def as_typos(self, rivals: Sequence[Detector], table: ProfiledTable) -> Scored:
        """Weigh those candidates of several detectors that may be respellings."""
        if not (found := _proposed(rivals, table)):
            return Scored.none()
        return self._scored(found.patterns, weigh_spellings(found, table, self._scorer), table)

    def as_rivals(
        self, rivals: Sequence[Detector], table: ProfiledTable, past_typos: PastTypos
    ) -> Scored:
        """Weigh all the candidates of several detectors, by all the evidence."""
        if not (found := _proposed(rivals, table)):
            return Scored.none()
        cells = weigh_meanings(found, table, self._scorer, past_typos)
        scored = self._scored(found.patterns, cells, table)
        # A change that became confident only with all the evidence is more than a respelling.
        is_late = is_confident(table.settings) & IS_RESPELLING
        effect = pl.when(is_late).then(pl.lit("replace")).otherwise("effect")
        return scored.with_cells(scored.cells.with_columns(effect=effect))

    @property
    def _scorer(self) -> Scorer:
        return self.scorer or shipped_scorer()

    def _scored(
        self, patterns: list[Pattern], cells: pl.DataFrame, table: ProfiledTable, detector: str = ""
    ) -> Scored:
        """Pass the candidates through the gate, and add each one's reason and any hold."""
        if (cells := without_vouched(patterns, cells, table)).is_empty():
            return Scored.none()
        settings = table.settings
        patterns, cells = gated(patterns, cells, table)
        cells = confidence.by_verdict(cells)[*Candidates.SCHEMA, "confidence"]
        if detector:
            cells = confidence.by_precision(patterns, cells, detector, self._scorer)
        cells = with_reasons(cells, patterns, table.dataset)
        cells = confidence.rounded(self._as_written(cells, table))
        named = [*settings.protect, *([] if settings.key is None else [settings.key])]
        is_protected = pl.col("column").is_in(list(map(table.dataset.position, named)))
        has_suggestion = pl.col("suggestion").is_not_null()
        hold = (
            pl.when(~has_suggestion | is_protected | pl.col("obstacle").is_not_null())
            .then(pl.lit(Hold.NO_CHANGE, HOLD))
            .when("needs_review")
            .then(pl.lit(Hold.FOR_REVIEW, HOLD))
            .when(confidence.is_sure_only_by_precision(settings.min_confidence))
            .then(pl.lit(Hold.UNCONFIRMED, HOLD))
        )
        refusal = pl.when(has_suggestion).then(pl.col("reason") + "; but " + pl.col("obstacle"))
        effect = pl.when(has_suggestion).then("effect")
        reason = pl.coalesce(refusal, "reason")
        return Scored(patterns, cells.with_columns(effect=effect, reason=reason, hold=hold))

    def _as_written(self, cells: pl.DataFrame, table: ProfiledTable) -> pl.DataFrame:
        """Convert suggestions to what the user's table would store, and add any `obstacle`.

        A suggestion that would be stored as the cell's current value is dropped.
        """
        if self.as_written is None or cells["suggestion"].is_null().all():
            return cells.with_columns(obstacle=pl.lit(None, pl.String))
        rows, columns = (cells[name].to_numpy() for name in CELL)
        texts, obstacles = self.as_written(rows, columns, cells["suggestion"])
        is_idle = texts.ne_missing(cells["suggestion"]).to_numpy().copy()
        if is_idle.any():
            held = table.dataset.cell_texts(rows[is_idle], columns[is_idle])
            is_idle[is_idle] = held == texts.filter(is_idle)
        return cells.with_columns(suggestion=texts, obstacle=obstacles).filter(~is_idle)


def _proposed(detectors: Sequence[Detector], table: ProfiledTable) -> Candidates:
    """The candidates, but for those whose evidence is off or whose values are legitimate."""
    settings, parts = table.settings, []
    legitimate = list(map(dict, settings.knowledge.legitimate))
    for detector in detectors:
        found = detector.propose(table)
        if detector.kinds:
            found = without_placeholders(found, table)
        is_wanted = [
            one.kind in settings.evidence and one.items not in legitimate for one in found.patterns
        ]
        is_whole = all(is_wanted) or not detector.kinds
        parts.append(found if is_whole else found.filter(found.has_pattern(is_wanted)))
    return Candidates.concatenate(parts)
