"""From candidates to confidences and effects, by rule or by the scorer."""

from collections.abc import Callable

import numpy as np
import polars as pl

from lowlift.arrays import Flags, Floats
from lowlift.detectors.candidates import CELL, CELLS, Candidates
from lowlift.evidence.combinations.mined import cells_in
from lowlift.evidence.profiled import ProfiledTable
from lowlift.findings.patterns import Pattern
from lowlift.scoring.bounds import bounded
from lowlift.scoring.hypotheses import Hypotheses, Measurements
from lowlift.scoring.measures.combinations import measure_combinations
from lowlift.scoring.measures.contexts import measure_contexts
from lowlift.scoring.measures.groups import measure_groups
from lowlift.scoring.measures.texts import measure_texts
from lowlift.scoring.measures.values import measure_values
from lowlift.scoring.rivals import Places, outweighed
from lowlift.scoring.scorer import HIGHEST_CONFIDENCE, Scorer
from lowlift.scoring.verdicts import CONFIDENCES

MEASURES: list[Callable[[Hypotheses], Measurements]] = [
    measure_values,
    measure_texts,
    measure_groups,
    measure_contexts,
    measure_combinations,
]
CONFIRMING_TYPOS = 3  # This many other typos of the same value confirm a typo.
LEAST_LISTED = 0.04  # the lowest confidence at which a candidate is kept
LEAST_APART = 0.1  # the lowest for a detector that is scored apart
LEAST_TYPO = 0.3  # The lowest for a typo. Below it, nearly all are real values that look alike.
# Columns that serve a candidate's reason or flag it. They are not features for the scorer.
_NOT_MEASURED = ("backing", "group_size", "is_forbidden", "is_impossible")
_KEPT_IN_VOTES = ("vote_", "rows", "columns", "held_rows", "suggested_rows", "held_is_missing")
_WITNESSES = ("witness_1", "witness_2", "witness_key")


def by_rule(found: Candidates) -> Candidates:
    confidence = pl.col("verdict").replace_strict(CONFIDENCES, return_dtype=pl.Float64)
    return found.with_cells(found.cells.with_columns(confidence=confidence))


def weigh_apart(found: Candidates, kind: str, scorer: Scorer) -> Candidates:
    """Weigh the candidates of one kind by the detector's own measurements."""
    confidences = scorer.confidences_apart(kind, found.measurements)
    cells = found.cells.select(*CELLS, "^needs_review$").with_columns(confidence=confidences)
    return found.with_cells(cells.filter(pl.col("confidence") >= LEAST_APART))


def weigh_spellings(found: Candidates, table: ProfiledTable, scorer: Scorer) -> Candidates:
    """Weigh only the cells that may be typos, by the measurements that are quick to take."""
    if not (cells := found.cells).is_empty():
        garbled = measure_texts(_hypotheses(cells, table, is_quick=True))["garbled"]
        cells = cells.join(cells.filter(garbled > 0), on=CELL, how="semi", maintain_order="left")
    return _weigh(found.with_cells(cells), table, scorer, is_quick=True)


def weigh_meanings(
    found: Candidates, table: ProfiledTable, scorer: Scorer, past_typos: Floats
) -> Candidates:
    """Weigh all the candidates. `past_typos` counts the cells respelled as typos in each column."""
    typos = np.log1p(past_typos)[found.cells["column"].to_numpy()]
    cells = found.cells.with_columns(past_typos=typos)
    return _weigh(found.with_cells(cells), table, scorer, is_quick=False)


def _weigh(found: Candidates, table: ProfiledTable, scorer: Scorer, is_quick: bool) -> Candidates:
    """Weigh the candidates against each other, and keep those worth listing."""
    cells = _without_legitimate(found.cells, table)
    if cells.is_empty():
        return Candidates.none()
    cells = _merged(cells)
    hypotheses = _hypotheses(cells, table, is_quick)
    features = {
        name: cells[name].to_numpy()
        for name in cells.columns
        if name not in (*CELLS, *_NOT_MEASURED)
    }
    for measure in MEASURES:
        features |= measure(hypotheses)
    places = _places(
        hypotheses, [features.pop(name, hypotheses.unmeasured()) for name in _WITNESSES]
    )
    confidences = scorer.confidences(places, _as_voted(features), cells["suggestion"].to_list())
    confidences = bounded(confidences, hypotheses, features)
    cells = cells.select(*CELLS, *_NOT_MEASURED).with_columns(
        confidence=confidences,
        needs_review=outweighed(places, confidences),
        effect=_effects(hypotheses, features),
    )
    is_invented = hypotheses.is_blank & ~_is_determined(hypotheses, features)
    cells = cells.with_columns(
        pl.when(pl.Series(~is_invented)).then(pl.col("suggestion", "backing")).name.keep()
    )
    is_worse = pl.Series(features["worse_spelling"] > 0)
    return found.with_cells(_worth_listing(cells.filter(~is_worse), found.patterns))


def _hypotheses(cells: pl.DataFrame, table: ProfiledTable, is_quick: bool) -> Hypotheses:
    rows, columns = (cells[name].to_numpy() for name in CELL)
    return Hypotheses(table, rows, columns, cells["suggestion"], is_quick)


def _without_legitimate(cells: pl.DataFrame, table: ProfiledTable) -> pl.DataFrame:
    """Drop the candidates whose cell is in a combination that the user has called legitimate."""
    legitimate = [one for one in table.settings.knowledge.legitimate if len(one) > 1]
    if not legitimate or not len(table.view.columns):
        return cells
    return cells.join(
        cells_in(table.view, table.view.itemsets_of(legitimate)[0]),
        on=CELL,
        how="anti",
        maintain_order="left",
    )


def _merged(cells: pl.DataFrame) -> pl.DataFrame:
    """Merge equal suggestions for a cell, keeping the first one's reason and all measurements."""
    lacking = (pl.lit(None, pl.Float64).alias(name) for name in _NOT_MEASURED if name not in cells)
    cells = cells.with_columns(lacking)
    keys, explaining = [*CELL, "suggestion"], [*CELLS, "backing", "group_size"]
    return cells.group_by(keys, maintain_order=True).agg(
        pl.col(name for name in explaining if name not in keys).first(),
        pl.exclude(explaining).max(),
    )


def _places(hypotheses: Hypotheses, witnesses: list[Floats]) -> Places:
    suggested = np.where(hypotheses.suggested >= 0, hypotheses.suggested, -1 - hypotheses.columns)
    columns = np.nan_to_num(np.column_stack(witnesses), nan=-1).astype(np.int64)
    return Places(
        hypotheses.rows, hypotheses.columns, hypotheses.held.astype(np.int64), suggested, columns
    )


def _as_voted(features: Measurements) -> Measurements:
    """Blank out most features of the candidates that come from a vote among sources.

    The user has said that the sources should agree, so signs of a true exception do not count.
    """
    if "vote_margin" not in features:
        return features
    is_voted = ~np.isnan(features["vote_margin"])
    return {
        name: values if name.startswith(_KEPT_IN_VOTES) else np.where(is_voted, np.nan, values)
        for name, values in features.items()
    }


def _effects(hypotheses: Hypotheses, features: Measurements) -> pl.Series:
    """Classify each change as a fill, a respelling or a replacement."""
    none = hypotheses.unmeasured()
    is_confirmed = (
        (features.get("group_backing", none) > np.log(2.5))
        & (features.get("group_purity", none) > 0.5)
        & (features.get("held_is_usual_elsewhere", none) == 0)
    )
    is_confirmed |= features.get("anchor_typos", none) > np.log(CONFIRMING_TYPOS + 0.5)
    erases = hypotheses.table.missing[hypotheses.suggested] & (hypotheses.suggested >= 0)
    is_respelling = (features["garbled"] + is_confirmed >= 2) & ~erases
    return pl.Series(
        np.select([hypotheses.is_blank, is_respelling], ["fill", "respell"], "replace")
    )


def _is_determined(hypotheses: Hypotheses, features: Measurements) -> Flags:
    """Whether a dependency or a vote gives the suggestion. Only then may it fill a blank."""
    none = hypotheses.unmeasured()
    by_vote = ~np.isnan(features.get("vote_margin", none))
    purity = features.get("group_purity", none)
    # Errors are scattered. If the same violations repeat, the dependency is only a tendency.
    is_dissent_scattered = features.get("dependency_repeats", none) < 0.7
    by_dependency = (purity >= 0.99) | ((purity >= 0.75) & is_dissent_scattered)
    # Blanks that nearly all go with one value of another column are intentional.
    are_meant = (features.get("explanation_coverage", none) > 0.9) & (
        features.get("explanation_strength", none) > np.log(20)
    )
    return by_vote | (by_dependency & ~are_meant)


def _worth_listing(cells: pl.DataFrame, patterns: list[Pattern]) -> pl.DataFrame:
    """Keep the candidates that are confident enough, and the likeliest in each forbidden row.

    A row with an impossible combination is certainly wrong, so the confidences of the cells
    involved are first raised to add up to about 1.
    """
    confidence = pl.col("confidence")
    is_forbidden = pl.col("is_forbidden").fill_null(0)
    ruled_out = (confidence + 1e-6) * pl.col("is_impossible").fill_null(0)
    share = (ruled_out / ruled_out.sum().over("row")).fill_nan(0).clip(0, HIGHEST_CONFIDENCE)
    cells = cells.with_columns(pl.max_horizontal(confidence, share).alias("confidence"))
    is_likeliest = (is_forbidden > 0) & (
        confidence == (confidence * is_forbidden).max().over("row")
    )
    leasts = np.array([LEAST_TYPO if one.kind == "spelling" else LEAST_LISTED for one in patterns])
    return cells.filter((confidence >= leasts[cells["pattern"].to_numpy()]) | is_likeliest)
