"""Weighing the candidates that compete to explain a cell, and telling their effects."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from lowlift.arrays import Flags, Floats
from lowlift.detectors.candidates import Candidates
from lowlift.domains.profiles import Combination
from lowlift.evidence.combinations.mined import cells_in
from lowlift.evidence.profiled import ProfiledTable
from lowlift.findings.cells import CELL, SUSPECT_CELL, SuspectCells
from lowlift.findings.patterns import Pattern
from lowlift.scanning import confidence
from lowlift.scanning.forests import declared_features
from lowlift.scoring.bounds import is_blame_in_doubt
from lowlift.scoring.features import Features, as_declared
from lowlift.scoring.hypotheses import Hypotheses
from lowlift.scoring.measures.catalogue import MEASURES
from lowlift.scoring.measures.past_typos import PastTypos
from lowlift.scoring.measures.texts import measure_texts
from lowlift.scoring.rivals import Places, outweighed
from lowlift.scoring.scorer import FIRST_PASS, Scorer

CONFIRMING_TYPOS = 3  # This many other typos of the same value confirm a typo.
LEAST_LISTED = 0.04  # the lowest confidence at which a candidate is kept
LEAST_TYPO = 0.3  # The lowest for a typo. Below it, nearly all are real values that look alike.
# These are measured along with the features, but are positions of columns.
_WITNESSES = ("witness_1", "witness_2", "witness_key")


def weigh_spellings(found: Candidates, table: ProfiledTable, scorer: Scorer) -> pl.DataFrame:
    """Weigh only the cells that may be typos, by the measurements that are quick to take."""
    cells = found.cells
    garbled = measure_texts(_hypotheses(cells, table, is_quick=True))["garbled"]
    cells = cells.join(cells.filter(garbled > 0), on=CELL, how="semi", maintain_order="left")
    return _weigh(found.with_cells(cells), table, scorer, None)


def weigh_meanings(
    found: Candidates, table: ProfiledTable, scorer: Scorer, past_typos: PastTypos
) -> pl.DataFrame:
    """Weigh all the candidates, by all the measurements."""
    return _weigh(found, table, scorer, past_typos)


def _weigh(
    found: Candidates, table: ProfiledTable, scorer: Scorer, past_typos: PastTypos | None
) -> pl.DataFrame:
    """Weigh the candidates against each other, and keep those worth listing."""
    found = without_legitimate(found, table, table.settings.knowledge.legitimate)
    if not found:
        return confidence.by_verdict(found.cells)
    found = _merged(found)
    hypotheses, measured = _hypotheses(found.cells, table, past_typos is None), found.measurements
    for measure in MEASURES:
        measured |= measure(hypotheses)
    if past_typos:
        measured |= past_typos.measure(hypotheses, ~np.isnan(measured["garbled"]))
    features = as_declared(measured, [*declared_features()[FIRST_PASS], *_WITNESSES], len(found))
    places = _places(hypotheses, [features.pop(name) for name in _WITNESSES])
    cells = confidence.among_rivals(found, hypotheses, features, places, scorer)
    chances = cells["confidence"].to_numpy()
    is_invented = hypotheses.is_blank & ~_is_determined(features)
    cells = cells.with_columns(
        pl.when(pl.Series(~is_invented)).then(pl.col("suggestion", "backing")).name.keep(),
        needs_review=outweighed(places, chances) | is_blame_in_doubt(chances, features),
        effect=_effects(hypotheses, features),
    )
    is_worse = pl.Series(features["worse_spelling"] > 0)
    cells = confidence.sharing_a_certain_error(cells.filter(~is_worse))
    return _worth_listing(cells, found.patterns)


def _hypotheses(cells: pl.DataFrame, table: ProfiledTable, is_quick: bool) -> Hypotheses:
    rows, columns = (cells[name].to_numpy() for name in CELL)
    return Hypotheses(table, rows, columns, cells["suggestion"], is_quick)


def without_legitimate[Found: SuspectCells](
    found: Found, table: ProfiledTable, legitimate: Sequence[Combination]
) -> Found:
    """Drop the cells that are in a combination that the user has called legitimate."""
    combinations = [one for one in legitimate if len(one) > 1]
    if not combinations or not len(table.view.columns):
        return found
    return found.without(cells_in(table.view, table.view.itemsets_of(combinations)[0]))


def _merged(found: Candidates) -> Candidates:
    """Merge equal suggestions for a cell, keeping the first one's reason and all measurements."""
    keys, explaining = [*CELL, "suggestion"], [*SUSPECT_CELL, "backing", "group_size"]
    merged = found.cells.group_by(keys, maintain_order=True).agg(
        pl.col(name for name in explaining if name not in keys).first(),
        pl.exclude(explaining).max(),
    )
    return found.with_cells(merged)


def _places(hypotheses: Hypotheses, witnesses: list[Floats]) -> Places:
    suggested = np.where(hypotheses.suggested >= 0, hypotheses.suggested, -1 - hypotheses.columns)
    columns = np.nan_to_num(np.column_stack(witnesses), nan=-1).astype(np.int64)
    return Places(
        hypotheses.rows, hypotheses.columns, hypotheses.held.astype(np.int64), suggested, columns
    )


def _effects(hypotheses: Hypotheses, features: Features) -> pl.Series:
    """Classify each change as a fill, a respelling or a replacement."""
    is_confirmed = (
        (features["group_backing"] > np.log(2.5))
        & (features["group_purity"] > 0.5)
        & (features["held_is_usual_elsewhere"] == 0)
    )
    is_confirmed |= features["anchor_typos"] > np.log(CONFIRMING_TYPOS + 0.5)
    erases = hypotheses.table.missing[hypotheses.suggested] & (hypotheses.suggested >= 0)
    is_respelling = (features["garbled"] + is_confirmed >= 2) & ~erases
    return pl.Series(
        np.select([hypotheses.is_blank, is_respelling], ["fill", "respell"], "replace")
    )


def _is_determined(features: Features) -> Flags:
    """Whether a dependency or a vote gives the suggestion. Only then may it fill a blank."""
    by_vote = ~np.isnan(features["vote_margin"])
    purity = features["group_purity"]
    # Errors are scattered. If the same violations repeat, the dependency is only a tendency.
    is_dissent_scattered = features["dependency_repeats"] < 0.7
    by_dependency = (purity >= 0.99) | ((purity >= 0.75) & is_dissent_scattered)
    # Blanks that nearly all go with one value of another column are intentional.
    are_meant = (features["explanation_coverage"] > 0.9) & (
        features["explanation_strength"] > np.log(20)
    )
    return by_vote | (by_dependency & ~are_meant)


def _worth_listing(cells: pl.DataFrame, patterns: list[Pattern]) -> pl.DataFrame:
    """Keep the candidates that are confident enough, and the likeliest in each forbidden row."""
    own, is_forbidden = pl.col("confidence"), pl.col("is_forbidden").fill_null(False)
    is_likeliest = is_forbidden & (own == (own * is_forbidden).max().over("row"))
    leasts = np.array([LEAST_TYPO if one.kind == "spelling" else LEAST_LISTED for one in patterns])
    return cells.filter((own >= leasts[cells["pattern"].to_numpy()]) | is_likeliest)
