"""Fitting a small forest for each kind of evidence that is weighed apart."""

from collections.abc import Sequence
from typing import Any

import lightgbm
import numpy as np
import polars as pl

from lowlift.scoring.trees import as_matrix
from training.apart.examples import PLANTERS, Batch
from training.fitting import SETTINGS, store

TREES = {"name": 120, "outlier": 120, "relation": 60, "junk": 60, "misplaced": 40}
# Each copy of a table has one kind of error but all its true oddities, which would count too often.
WRONG_WEIGHTS = {"name": 0.5, "outlier": 0.4, "relation": 0.5, "junk": 1, "misplaced": 2}
RAISING = {
    *("distance", "gap", "log_distance", "log_gap", "deviation", "deviation_gap", "is_date"),
    *("sharpness", "usual_sharpness", "gain", "plain_cells", "dependents_shared", "exact_share"),
    *("by_letters", "by_words", "by_standard", "same_consonants", "designator_share"),
}
LOWERING = {
    "is_borne_out",
    "explained",
    "partner_agrees",
    "broken_share",
    "dependents_differing",
    "zipf",
    "links",
}
OWN_SETTINGS = {
    "num_leaves": 12,
    "learning_rate": 0.14,
    "feature_fraction": 0.5,
    "lambda_l2": 10,
    "min_data_in_leaf": 30,
}

_IS_EXACT = pl.col("by_letters") + pl.col("by_words") + pl.col("by_standard") > 0
# The public tables have faults of their own, and no truth about them. What looks just like one of
# these is not taken for a right value.
_UNKNOWN = {
    "name": (_IS_EXACT | ((pl.col("by_identifier") == 1) & (pl.col("way_share") < 0.1)))
    & (pl.col("is_reordered") == 0)
    & (pl.col("dependents_differing").fill_null(0) == 0),
    "outlier": (pl.col("log_distance").fill_nan(0) > 7) & pl.col("suggests").is_null(),
    "relation": (pl.col("is_date") == 1) & (pl.col("broken_share") < np.log(0.015)),
}
# Few tables have two dates, or a code for each name.
_SCARCE = {
    "relation": 5 * pl.col("is_date"),
    "name": 10 * pl.col("by_identifier") * pl.col("is_right"),
}


def fit(batches: Sequence[Batch], seed: int) -> dict[str, Any]:
    return {kind: _fit_kind(kind, batches, seed) for kind in PLANTERS}


def _fit_kind(kind: str, batches: Sequence[Batch], seed: int) -> dict[str, Any]:
    examples = pl.concat([one.candidates for one in batches if one.kind == kind], how="diagonal")
    if kind in _UNKNOWN:
        examples = examples.filter(pl.col("is_right") | ~_UNKNOWN[kind].fill_null(False))
    # A correction may be applied unseen, so a wrong one counts in full.
    is_correction = pl.col("suggests").is_not_null() if kind == "outlier" else pl.lit(False)
    weight = (
        pl.when(pl.col("is_right") | is_correction)
        .then("weight")
        .otherwise(pl.col("weight") * WRONG_WEIGHTS[kind])
    )
    weight *= 1 + _SCARCE.get(kind, 0)
    examples = examples.with_columns(weight)
    features = {one.name: one.to_numpy() for one in examples.drop("is_right", "weight")}
    names = sorted(features)
    data = lightgbm.Dataset(
        as_matrix(features, names),
        examples["is_right"].to_numpy(),
        weight=examples["weight"].to_numpy(),
    )
    trends = [(name in RAISING) - (name in LOWERING) for name in names]
    own = {"seed": seed, "monotone_constraints": trends}
    booster = lightgbm.train(SETTINGS | OWN_SETTINGS | own, data, TREES[kind])
    return store([booster], names)
