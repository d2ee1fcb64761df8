"""The one owner of confidence. Every number that a finding gets is given or revised here."""

import math
from collections.abc import Sequence

import polars as pl

from lowlift.detectors.candidates import Candidates
from lowlift.detectors.catalogue import Detector
from lowlift.evidence.profiled import ProfiledTable
from lowlift.findings.cells import CELL, SuspectCells
from lowlift.findings.patterns import Pattern
from lowlift.scanning.stages import IS_RESPELLING
from lowlift.scoring.answers import shifted_by_answers
from lowlift.scoring.batches import Batches
from lowlift.scoring.bounds import bounded, bounded_alone
from lowlift.scoring.features import as_declared
from lowlift.scoring.measures.domains import describe_domains
from lowlift.scoring.rivals import Rivals
from lowlift.scoring.scorer import HIGHEST_CONFIDENCE, Rated, Scorer
from lowlift.scoring.verdicts import Verdict

BY_VERDICT = {
    Verdict.TAUGHT: HIGHEST_CONFIDENCE,
    Verdict.PLAIN: 0.99,
    Verdict.PROBABLE: 0.9,
    Verdict.LIKELY: 0.6,
    Verdict.VIOLATION: 0.6,
    Verdict.ODD: 0.5,
    Verdict.POSSIBLE: 0.3,
    Verdict.EXPOSED: 0.2,
}
REFUSED = 0.5  # the most for a change that the last check has withdrawn
DECIMALS = 3

_CONFIDENCE = pl.col("confidence")
_BY_VERDICT = pl.col("verdict").replace_strict(BY_VERDICT, return_dtype=pl.Float64)


def by_verdict(cells: pl.DataFrame) -> pl.DataFrame:
    """A candidate with no verdict keeps the confidence that it has."""
    return cells.with_columns(confidence=pl.coalesce(_BY_VERDICT, pl.col("^confidence$")))


def by_precision(
    patterns: list[Pattern], cells: pl.DataFrame, detector: str, scorer: Scorer
) -> pl.DataFrame:
    """Replace a verdict's confidence by how often the detector was right with it on real tables.

    What a person has asked for, and a plain respelling, are not in doubt.
    """
    verdict = pl.col("verdict")
    is_settled = verdict.is_in([Verdict.TAUGHT, Verdict.VIOLATION]) | (
        IS_RESPELLING & (verdict == Verdict.PLAIN.value)
    )
    kinds = pl.Series([one.kind for one in patterns]).gather(cells["pattern"])
    suggests = (
        pl.when(pl.col("suggestion").is_null()).then(pl.lit("lists")).otherwise(pl.lit("suggests"))
    )
    rule = pl.concat_str(pl.lit(detector), kinds, verdict, suggests, separator=" ")
    rules = cells.select(pl.when(~is_settled).then(rule)).to_series()
    if rules.is_null().all():
        return cells
    precisions = pl.Series(scorer.by_rule(SuspectCells(patterns, cells), rules), nan_to_null=True)
    return cells.with_columns(confidence=pl.coalesce(precisions, _CONFIDENCE))


def is_sure_only_by_precision(least: float) -> pl.Expr:
    """Whether a change that is mostly right is still one that its rule would leave to a person."""
    return (least <= _CONFIDENCE) & (least > _BY_VERDICT)


def by_own_forest(
    found: Candidates, detector: Detector, table: ProfiledTable, scorer: Scorer
) -> pl.DataFrame:
    """From the detector's own measurements."""
    features = as_declared(found.measurements, detector.features, len(found))
    features |= describe_domains(table, found.cells["column"].to_numpy())
    confidences = scorer.by_own_forest(found, features, detector.kinds[0])
    return found.cells.with_columns(
        confidence=bounded_alone(confidences, features, detector.kinds[0])
    )


def among_rivals(found: Candidates, batches: Batches[Rivals], scorer: Scorer) -> Batches[Rated]:
    """From the features that all competing candidates have, within the floors and caps."""
    return scorer.among_rivals(found, batches).derive(_within_bounds)


def _within_bounds(rated: Rated) -> Rated:
    batch, chances = rated
    return batch, bounded(chances, batch.places.rows, batch.measured)


def sharing_a_certain_error(cells: pl.DataFrame) -> pl.DataFrame:
    """A row with an impossible combination is wrong, so those of its cells add up to about 1."""
    ruled_out = (_CONFIDENCE + 1e-6) * pl.col("is_impossible").fill_null(False)
    share = (ruled_out / ruled_out.sum().over("row")).fill_nan(0).clip(0, HIGHEST_CONFIDENCE)
    return cells.with_columns(confidence=pl.max_horizontal(_CONFIDENCE, share))


def of_chain(links: Sequence[float]) -> float:
    """A name is in its cluster only if every one of the links that lead there is right."""
    return math.prod(links)


def rounded(cells: pl.DataFrame) -> pl.DataFrame:
    """As it is shown, so that the threshold acts on what a person sees."""
    return cells.with_columns(_CONFIDENCE.round(DECIMALS))


def of_successive_changes(cells: pl.DataFrame) -> pl.DataFrame:
    """A cell that changed several times is as sure as its least sure change."""
    return cells.with_columns(_CONFIDENCE.min().over(CELL))


def after_answers(cells: pl.DataFrame, is_answer: pl.Expr) -> pl.DataFrame:
    """Shifted by how similar findings were answered. One that is itself the answer is certain."""
    shifted = (
        pl.when(is_answer).then(BY_VERDICT[Verdict.TAUGHT]).otherwise(shifted_by_answers(cells))
    )
    return rounded(cells.with_columns(confidence=shifted))


def after_refusal(cells: pl.DataFrame, is_refused: pl.Expr) -> pl.DataFrame:
    capped = pl.when(is_refused).then(_CONFIDENCE.clip(0, REFUSED)).otherwise(_CONFIDENCE)
    return cells.with_columns(confidence=capped)
