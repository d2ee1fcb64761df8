"""Fitting the forests with LightGBM, and storing them as plain lists."""

import math
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import lightgbm
import msgspec
import numpy as np

from lowlift.arrays import Floats
from lowlift.scanning.forests import declared_features
from lowlift.scoring.features import FeatureNames
from lowlift.scoring.rivals import RIVAL_FEATURES, Totals, rival_features
from lowlift.scoring.scorer import FIRST_PASS, SECOND_PASS
from lowlift.scoring.trees import Forest
from training.calibration import fit_line
from training.collecting import collected
from training.examples import FOLDS, Examples, Sample, samples_for
from training.kinds import KINDS, Kind
from training.precisions import precisions
from training.provenance import Provenance, current_commit

StoredForest = dict[str, Any]
LEAST_CALIBRATED = -1.0  # log odds

_COMMON = {
    "objective": "binary",
    "max_bin": 63,
    "deterministic": True,
    "force_col_wise": True,
    "num_threads": 1,  # so that the model does not depend on the number of cores
    "verbose": -1,
}
_FOR_RIVALS = _COMMON | {"min_data_in_leaf": 60, "feature_fraction": 0.3, "lambda_l2": 30}
FOR_FIRST_PASS = _FOR_RIVALS | {"num_iterations": 160, "learning_rate": 0.15, "num_leaves": 36}
FOR_SECOND_PASS = _FOR_RIVALS | {"num_iterations": 110, "learning_rate": 0.1, "num_leaves": 24}
FOR_OWN_FOREST = _COMMON | {
    "learning_rate": 0.14,
    "num_leaves": 12,
    "min_data_in_leaf": 30,
    "feature_fraction": 0.5,
    "lambda_l2": 10,
}


def fit(folder: Path, model: Path, seed: int) -> None:
    """Fit every forest to the examples in the folder, and write them to the file `model`."""
    commit, (collection, batches) = current_commit(), collected(folder)
    declared = declared_features()
    forests = _fit_rivals(samples_for(FIRST_PASS, batches, seed), declared[FIRST_PASS], seed)
    for name, kind in KINDS.items():
        examples = Examples.of(samples_for(name, batches, seed), declared[name])
        forests[name] = _fit_own(examples, kind, seed)
    provenance = Provenance(commit, seed, sum(len(one.is_right) for one in batches), collection)
    stored = {"provenance": provenance, "forests": forests, "precisions": precisions(batches)}
    model.write_bytes(msgspec.json.encode(stored) + b"\n")


def _fit_rivals(samples: list[Sample], names: FeatureNames, seed: int) -> dict[str, StoredForest]:
    examples = Examples.of(samples, names)
    first = _boost_without_each_fold(examples, FOR_FIRST_PASS, seed)
    # The second forest must see first scores as they are on tables that the first has not seen.
    unseeing = [Forest.from_json(store([booster], names)) for booster in first]

    def about_rivals(sample: Sample) -> Floats:
        places, features = sample.batch.places, sample.batch.features
        log_odds = unseeing[sample.fold].log_odds(features)
        rivals = rival_features(places, features, log_odds, Totals.of(places, log_odds))
        return sample.matrix(rivals, RIVAL_FEATURES)

    added = np.concatenate(list(map(about_rivals, samples)))
    wider = examples._replace(
        names=(*names, *RIVAL_FEATURES), matrix=np.hstack([examples.matrix, added])
    )
    second = _boost_without_each_fold(wider, FOR_SECOND_PASS, seed)
    return {FIRST_PASS: store(first, names), SECOND_PASS: store(second, wider.names)}


def _boost_without_each_fold(
    examples: Examples, settings: dict[str, Any], seed: int
) -> list[lightgbm.Booster]:
    """A table's candidates are much alike, so one fit follows the chance of which tables it saw."""

    def without(fold: int) -> lightgbm.Booster:
        return boost(examples.where(examples.folds != fold), settings, seed + fold)

    with ThreadPoolExecutor() as threads:
        return list(threads.map(without, range(FOLDS)))


def _fit_own(examples: Examples, kind: Kind, seed: int) -> StoredForest:
    trends = [0] * len(examples.names)
    for trend, names in ((1, kind.raising), (-1, kind.lowering)):
        for name in names:
            trends[examples.names.index(name)] = trend
    settings = FOR_OWN_FOREST | {"num_iterations": kind.trees, "monotone_constraints": trends}
    line = _calibration(examples, settings, seed) if kind.is_calibrated else (1.0, 0.0)
    return store([boost(examples, settings, seed)], examples.names, *line)


def _calibration(examples: Examples, settings: dict[str, Any], seed: int) -> tuple[float, float]:
    """Planted errors are plainer and commoner than real ones, so a forest is too sure."""
    real = examples.where(examples.is_real)
    log_odds = np.zeros(len(real.labels))
    if len(log_odds):
        for fold, booster in enumerate(_boost_without_each_fold(examples, settings, seed)):
            is_unseen = real.folds == fold
            log_odds[is_unseen] = booster.predict(real.matrix[is_unseen], raw_score=True)
    # Only what some scorer listed has a label, so the labels of low scores are no fair sample.
    is_fair = log_odds > LEAST_CALIBRATED
    return fit_line(log_odds[is_fair], real.labels[is_fair])


def boost(examples: Examples, settings: dict[str, Any], seed: int) -> lightgbm.Booster:
    """Fit one booster. If the examples have a first score, it learns what to add to that."""
    names, matrix, labels, weights, *_ = examples
    start = matrix[:, names.index("first_score")] if "first_score" in names else None
    data = lightgbm.Dataset(matrix, labels, weight=weights, init_score=start)
    return lightgbm.train(settings | {"seed": seed}, data)


def store(
    boosters: Sequence[lightgbm.Booster],
    names: FeatureNames,
    slope: float = 1,
    intercept: float = 0,
) -> StoredForest:
    """One forest that gives the mean of the boosters' log odds, put through a line."""
    trees = sum(booster.num_trees() for booster in boosters)
    stored: dict[str, list[Any]] = {
        "roots": [],
        "tested": [],
        "thresholds": [],
        "children": [],
        "leaves": [],
    }

    def add(node: dict[str, Any]) -> int:
        if "leaf_value" in node:
            stored["leaves"].append(
                round(slope * node["leaf_value"] / len(boosters) + intercept / trees, 4)
            )
            return ~(len(stored["leaves"]) - 1)
        at = len(stored["tested"])
        stored["tested"].append(node["split_feature"])
        # Rounded down, since LightGBM parts 0 from the negative numbers at -1e-35.
        stored["thresholds"].append(math.floor(node["threshold"] * 1e5) / 1e5)
        stored["children"].append(None)
        stored["children"][at] = [add(node["left_child"]), add(node["right_child"])]
        return at

    for booster in boosters:
        stored["roots"] += [
            add(tree["tree_structure"]) for tree in booster.dump_model()["tree_info"]
        ]
    return {"features": names, **stored}
