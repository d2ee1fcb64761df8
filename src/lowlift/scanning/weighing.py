"""Weighing the candidates that compete to explain a cell, and telling their effects.

They are measured and scored where their rows lie, and only those worth listing come back.
"""

from collections.abc import Sequence

import numpy as np
import polars as pl

from lowlift.arrays import Flags, Floats, Ints
from lowlift.detectors.candidates import Candidates
from lowlift.domains.profiles import Combination
from lowlift.evidence.combinations.mined import cells_in
from lowlift.evidence.profiled import ProfiledTable
from lowlift.findings.cells import CELL, SuspectCells
from lowlift.scanning import confidence
from lowlift.scanning.forests import declared_features
from lowlift.scoring.batches import Batches, RowBatch, in_batches
from lowlift.scoring.bounds import is_blame_in_doubt
from lowlift.scoring.features import FeatureNames, Features, as_declared
from lowlift.scoring.hypotheses import Census, Changes, Hypotheses, Measurements
from lowlift.scoring.measures.catalogue import CHANGE_MEASURES, ROW_MEASURES, RowMeasure
from lowlift.scoring.measures.past_typos import PastTypos
from lowlift.scoring.measures.texts import measure_texts
from lowlift.scoring.rivals import Places, Rivals, outweighed
from lowlift.scoring.scorer import FIRST_PASS, Rated, Scorer
from lowlift.table.pairs import pair_keys

CONFIRMING_TYPOS = 3  # This many other typos of the same value confirm a typo.
LEAST_LISTED = 0.04  # the lowest confidence at which a candidate is kept
LEAST_TYPO = 0.3  # The lowest for a typo. Below it, nearly all are real values that look alike.
# These are measured along with the features, but are positions of columns.
_WITNESSES = ("witness_1", "witness_2", "witness_key")
# What a batch knows of a candidate, besides its detector's measurements. `at` is its index.
_ABOUT = ("at", *CELL, "change", "suggested", "erases", "is_spelling")
_FLAGS = ("is_forbidden", "is_impossible")


def weigh_spellings(found: Candidates, table: ProfiledTable, scorer: Scorer) -> pl.DataFrame:
    """Weigh only the cells that may be typos, by the measurements that are quick to take."""
    cells = found.cells
    changes, change_of = Changes.of(cells, table, is_quick=True)
    garbled = measure_texts(changes)["garbled"][change_of]
    keys = pair_keys(*(cells[name].to_numpy() for name in CELL))
    cells = cells.filter(np.isin(keys, keys[garbled > 0]))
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
    rated = confidence.among_rivals(found, _measured(found, table, past_typos), scorer)
    kept = pl.concat(rated.map(_kept)).sort("at")
    cells = found.cells[Candidates.SCHEMA.names()][kept["at"]]
    return cells.with_columns(
        pl.when(~kept["is_invented"]).then(pl.col("suggestion", "backing")).name.keep(),
        *kept["confidence", "needs_review", "effect"],
    )


def without_legitimate[Found: SuspectCells](
    found: Found, table: ProfiledTable, legitimate: Sequence[Combination]
) -> Found:
    """Drop the cells that are in a combination that the user has called legitimate."""
    combinations = [one for one in legitimate if len(one) > 1]
    if not combinations or not len(table.view.columns):
        return found
    return found.without(cells_in(table.view, table.view.itemsets_of(combinations)[0]))


def _measured(
    found: Candidates, table: ProfiledTable, past_typos: PastTypos | None
) -> Batches[Rivals]:
    changes, change_of = Changes.of(found.cells, table, is_quick=past_typos is None)
    by_change: Measurements = {}
    for measure in CHANGE_MEASURES:
        by_change |= measure(changes)
    if past_typos:
        by_change |= past_typos.measure(changes, ~np.isnan(by_change["garbled"]))
    cells = _as_numbers(found, changes, change_of)
    batches = in_batches(cells, table.dataset, table.resources).derive(_merged)
    by_row = [one for kind in ROW_MEASURES if (one := kind.of(changes, batches))]
    declared = declared_features()[FIRST_PASS]
    return batches.derive(_as_rivals, Census.of(table), by_change, by_row, declared)


def _as_numbers(found: Candidates, changes: Changes, change_of: Ints) -> pl.DataFrame:
    """The candidates without their texts."""
    suggested = changes.suggested[change_of]
    is_spelling = np.array([one.kind == "spelling" for one in found.patterns])
    texts = set(Candidates.SCHEMA) - {*CELL, *_FLAGS}
    return (
        found.cells.drop(texts)
        .with_row_index("at")
        .with_columns(
            change=change_of,
            suggested=suggested,
            erases=changes.table.missing[suggested] & (suggested >= 0),
            is_spelling=is_spelling[found.cells["pattern"].to_numpy()],
        )
    )


def _merged(batch: RowBatch) -> RowBatch:
    """Merge equal suggestions for a cell into the first, with the measurements of all."""
    keys = "row", "change"
    merged = batch.cells.group_by(keys, maintain_order=True).agg(
        pl.col(name for name in _ABOUT if name not in keys).first(), pl.exclude(_ABOUT).max()
    )
    return batch._replace(cells=merged)


def _as_rivals(
    batch: RowBatch,
    census: Census,
    by_change: Measurements,
    by_row: list[RowMeasure],
    declared: FeatureNames,
) -> Rivals:
    hypotheses, change_of = Hypotheses.of(batch, census), batch.cells["change"].to_numpy()
    measured = {one.name: one.to_numpy() for one in batch.cells.drop(*_ABOUT, *_FLAGS)}
    measured |= {name: values[change_of] for name, values in by_change.items()}
    for one in by_row:
        measured |= one.measure(hypotheses)
    features = as_declared(measured, [*declared, *_WITNESSES], len(hypotheses))
    places = _places(hypotheses, [features.pop(name) for name in _WITNESSES])
    return Rivals(batch.cells[*_ABOUT, *_FLAGS], features, places)


def _places(hypotheses: Hypotheses, witnesses: list[Floats]) -> Places:
    suggested = np.where(hypotheses.suggested >= 0, hypotheses.suggested, -1 - hypotheses.columns)
    columns = np.nan_to_num(np.column_stack(witnesses), nan=-1).astype(np.int64)
    return Places(
        hypotheses.rows, hypotheses.columns, hypotheses.held.astype(np.int64), suggested, columns
    )


def _kept(rated: Rated) -> pl.DataFrame:
    """What was found out about those candidates of a batch that are worth listing."""
    (cells, features, places), chances = rated
    cells = cells.with_columns(
        confidence=chances,
        needs_review=outweighed(places, chances) | is_blame_in_doubt(chances, features),
        is_blank=features["held_is_missing"] == 1,
        is_determined=_is_determined(features),
        is_garbled=_is_garbled(features),
    )
    is_worse = pl.Series(features["worse_spelling"] > 0)
    cells = _worth_listing(confidence.sharing_a_certain_error(cells.filter(~is_worse)))
    effect = (
        pl.when("is_blank")
        .then(pl.lit("fill"))
        .when("is_garbled", ~pl.col("erases"))
        .then(pl.lit("respell"))
        .otherwise(pl.lit("replace"))
    )
    is_invented = pl.col("is_blank") & ~pl.col("is_determined")
    return cells.select("at", "confidence", "needs_review", effect=effect, is_invented=is_invented)


def _is_garbled(features: Features) -> Flags:
    """Whether the cell is only a damaged form of its suggestion."""
    is_confirmed = (
        (features["group_backing"] > np.log(2.5))
        & (features["group_purity"] > 0.5)
        & (features["held_is_usual_elsewhere"] == 0)
    )
    is_confirmed |= features["anchor_typos"] > np.log(CONFIRMING_TYPOS + 0.5)
    return features["garbled"] + is_confirmed >= 2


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


def _worth_listing(cells: pl.DataFrame) -> pl.DataFrame:
    """Keep the candidates that are confident enough, and the likeliest in each forbidden row."""
    own, is_forbidden = pl.col("confidence"), pl.col("is_forbidden").fill_null(False)
    is_likeliest = is_forbidden & (own == (own * is_forbidden).max().over("row"))
    least = pl.when("is_spelling").then(LEAST_TYPO).otherwise(LEAST_LISTED)
    return cells.filter((own >= least) | is_likeliest)
