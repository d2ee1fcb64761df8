"""Fitting the scorer's two forests, and storing them as plain lists."""

import zlib
from collections.abc import Collection, Sequence
from typing import Any

import lightgbm
import numpy as np

from lowlift.scoring.rivals import rival_features
from lowlift.scoring.trees import Features, Forest, as_matrix
from training.examples import Weighing

FOLDS = 3
FULL_WEIGHT_RIGHT = 60  # A weighing with more right candidates counts for less than their number.
UNTOUCHED_WEIGHT = 1.0
MOST_KEPT = 150  # of a weighing's right candidates, and of its wrong ones, in a first fit
SETTINGS = {
    "objective": "binary",
    "learning_rate": 0.1,
    "num_leaves": 40,
    "min_data_in_leaf": 150,
    "feature_fraction": 0.5,
    "lambda_l2": 30,
    "max_bin": 63,
    "deterministic": True,
    "force_col_wise": True,
    "verbose": -1,
}
TREES_ALONE, TREES_AMONG_RIVALS = 220, 220


def fit(weighings: Sequence[Weighing], seed: int, without: Collection[str] = ()) -> dict[str, Any]:
    """The stored form of a scorer. It uses no feature whose name is in `without`."""
    rng = np.random.default_rng(seed)
    kept = [_subsample(one, rng) for one in weighings]
    names = sorted({name for one in weighings for name in one.features} - set(without))
    matrix = _stacked([one.features for one in weighings], kept, names)
    labels = np.concatenate(
        [one.is_right[rows] for one, (rows, _) in zip(weighings, kept, strict=True)]
    )
    weights = np.concatenate([own for _, own in kept])

    # The second forest must see first scores as they are on tables that the first has not seen.
    folds = np.array([zlib.crc32(one.origin.encode()) // 100 % FOLDS for one in weighings])
    fold_of_row = np.repeat(folds, [len(rows) for rows, _ in kept])
    forests = [
        Forest.from_json(
            _boost(matrix[rest], labels[rest], weights[rest], names, TREES_ALONE, seed)
        )
        for rest in (fold_of_row != fold for fold in range(FOLDS))
    ]
    rivals = [
        rival_features(one.places, one.features, forests[fold].log_odds(one.features))
        for one, fold in zip(weighings, folds, strict=True)
    ]
    more_names = sorted(set(rivals[0]) - set(without))
    wider = np.hstack([matrix, _stacked(rivals, kept, more_names)])
    first = _stacked(rivals, kept, ["first_score"])[:, 0]
    return {
        "alone": _boost(matrix, labels, weights, names, TREES_ALONE, seed),
        "among_rivals": _boost(
            wider, labels, weights, names + more_names, TREES_AMONG_RIVALS, seed, first
        ),
    }


def _subsample(weighing: Weighing, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Some of the candidates, with weights that make up for the others."""
    features, is_right = weighing.features, weighing.is_right
    none = np.zeros(len(is_right))
    evidence = [
        features.get(name, none)
        for name in ("single_evidence", "pair_evidence", "group_evidence", "garbled")
    ]
    strength = np.exp(
        np.nan_to_num(np.fmax.reduce(evidence) + np.nan_to_num(evidence[-1])).clip(0, 7) / 2
    )
    chances = np.where(
        is_right,
        MOST_KEPT / max(is_right.sum(), 1),
        MOST_KEPT * strength / max(strength[~is_right].sum(), 1),
    ).clip(max=1)
    rows = np.flatnonzero(rng.random(len(chances)) < chances)
    size = max(is_right.sum(), len(is_right) / 40) / FULL_WEIGHT_RIGHT
    weight = (UNTOUCHED_WEIGHT if weighing.is_untouched else 1) / max(size, 1) ** 0.7
    return rows, weight / chances[rows]


def _stacked(
    features: Sequence[Features], kept: list[tuple[np.ndarray, np.ndarray]], names: list[str]
) -> np.ndarray:
    parts = (
        as_matrix({name: values[rows] for name, values in own.items()}, names).astype(np.float32)
        for own, (rows, _) in zip(features, kept, strict=True)
    )
    return np.concatenate(list(parts))


def _boost(
    matrix: np.ndarray,
    labels: np.ndarray,
    weights: np.ndarray,
    names: list[str],
    trees: int,
    seed: int,
    start: np.ndarray | None = None,
) -> dict[str, Any]:
    data = lightgbm.Dataset(matrix, labels, weight=weights, init_score=start)
    settings = SETTINGS | {"seed": seed} | ({} if start is None else {"learning_rate": 0.06})
    booster = lightgbm.train(settings, data, trees)
    stored: dict[str, Any] = {
        "features": names,
        "roots": [],
        "tested": [],
        "thresholds": [],
        "children": [],
        "leaves": [],
    }
    for tree in booster.dump_model()["tree_info"]:
        stored["roots"].append(_store(tree["tree_structure"], stored))
    return stored


def _store(node: dict[str, Any], stored: dict[str, Any]) -> int:
    if "leaf_value" in node:
        stored["leaves"].append(round(node["leaf_value"], 4))
        return ~(len(stored["leaves"]) - 1)
    at = len(stored["tested"])
    stored["tested"].append(node["split_feature"])
    stored["thresholds"].append(round(node["threshold"], 5))
    stored["children"].append(None)
    stored["children"][at] = [_store(node[side], stored) for side in ("left_child", "right_child")]
    return at
