"""Fitting the scorer's two forests, and storing them as plain lists."""

import math
import zlib
from collections.abc import Sequence
from typing import Any, NamedTuple

import lightgbm
import numpy as np

from lowlift.scoring.rivals import rival_features
from lowlift.scoring.trees import Features, Forest, as_matrix
from training.examples import Weighing

FOLDS = 3
FULL_WEIGHT_RIGHT = 60  # A weighing with more right candidates counts for less than their number.
UNTOUCHED_WEIGHT = 1.5
GENERATED_WEIGHT = 0.6
MOST_KEPT = 150  # of a weighing's right candidates, and of its wrong ones, in a first fit
SETTINGS = {
    "objective": "binary",
    "min_data_in_leaf": 60,
    "feature_fraction": 0.3,
    "lambda_l2": 30,
    "max_bin": 63,
    "deterministic": True,
    "force_col_wise": True,
    "verbose": -1,
}
RATE_ALONE, RATE_AMONG_RIVALS = 0.15, 0.1
TREES_ALONE, TREES_AMONG_RIVALS = 160, 110
LEAVES_ALONE, LEAVES_AMONG_RIVALS = 36, 24

Kept = tuple[np.ndarray, np.ndarray]
"""The candidates of one weighing that are learned from, and their weights."""


class Examples(NamedTuple):
    """A line for each candidate that is learned from. Tables of one origin share a fold."""

    names: list[str]
    matrix: np.ndarray
    labels: np.ndarray
    weights: np.ndarray
    folds: np.ndarray

    @classmethod
    def of(cls, weighings: Sequence[Weighing], kept: Sequence[Kept]) -> Examples:
        names = sorted({name for one in weighings for name in one.features})
        pairs = list(zip(weighings, kept, strict=True))
        return cls(
            names,
            _stacked([one.features for one in weighings], kept, names),
            np.concatenate([one.is_right[rows] for one, (rows, _) in pairs]),
            np.concatenate([weights for _, weights in kept]),
            np.concatenate([np.full(len(rows), _fold(one)) for one, (rows, _) in pairs]),
        )

    def where(self, chosen: np.ndarray) -> Examples:
        return Examples(self.names, *(part[chosen] for part in self[1:]))


def fit(weighings: Sequence[Weighing], seed: int) -> dict[str, Any]:
    """The stored form of a scorer.

    A table's candidates are much alike, so one fit follows the chance of which tables it saw. Each
    forest is therefore the mean of several, which each leave out one fold.
    """
    kept = subsample(weighings, seed)
    examples = Examples.of(weighings, kept)
    rests = [examples.folds != fold for fold in range(FOLDS)]
    alone = [boost(examples.where(rest), TREES_ALONE, seed + at) for at, rest in enumerate(rests)]
    # The second forest must see first scores as they are on tables that the first has not seen.
    forests = [Forest.from_json(store([booster], examples.names)) for booster in alone]
    rivals = [
        rival_features(one.places, one.features, forests[_fold(one)].log_odds(one.features))
        for one in weighings
    ]
    added = _stacked(rivals, kept, list(rivals[0]))
    wider = examples._replace(
        names=[*examples.names, *rivals[0]], matrix=np.hstack([examples.matrix, added])
    )
    first_scores = wider.matrix[:, wider.names.index("first_score")]
    among_rivals = [
        boost(wider.where(rest), TREES_AMONG_RIVALS, seed + at, first_scores[rest])
        for at, rest in enumerate(rests)
    ]
    return {"alone": store(alone, examples.names), "among_rivals": store(among_rivals, wider.names)}


def _fold(weighing: Weighing) -> int:
    return zlib.crc32(weighing.origin.encode()) // 100 % FOLDS


def subsample(weighings: Sequence[Weighing], seed: int) -> list[Kept]:
    rng = np.random.default_rng(seed)
    return [_subsample(one, rng) for one in weighings]


def _subsample(weighing: Weighing, rng: np.random.Generator) -> Kept:
    """Some of the candidates, with weights that make up for the others."""
    features, is_right = weighing.features, weighing.is_right
    none = np.zeros(len(is_right))
    evidence = [
        features.get(name, none)
        for name in ("single_evidence", "context_evidence", "group_evidence", "garbled")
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
    weight *= GENERATED_WEIGHT if weighing.origin.startswith("generated") else 1
    return rows, weight / chances[rows]


def _stacked(features: Sequence[Features], kept: Sequence[Kept], names: list[str]) -> np.ndarray:
    parts = (
        as_matrix({name: values[rows] for name, values in own.items()}, names).astype(np.float32)
        for own, (rows, _) in zip(features, kept, strict=True)
    )
    return np.concatenate(list(parts))


def boost(
    examples: Examples, trees: int, seed: int, start: np.ndarray | None = None
) -> lightgbm.Booster:
    data = lightgbm.Dataset(
        examples.matrix, examples.labels, weight=examples.weights, init_score=start
    )
    rate = RATE_ALONE if start is None else RATE_AMONG_RIVALS
    leaves = LEAVES_ALONE if start is None else LEAVES_AMONG_RIVALS
    own = {"seed": seed, "learning_rate": rate, "num_leaves": leaves}
    return lightgbm.train(SETTINGS | own, data, trees)


def store(boosters: Sequence[lightgbm.Booster], names: list[str]) -> dict[str, Any]:
    """One forest that gives the mean of the boosters' log odds."""
    stored: dict[str, list[Any]] = {
        "roots": [],
        "tested": [],
        "thresholds": [],
        "children": [],
        "leaves": [],
    }

    def add(node: dict[str, Any]) -> int:
        if "leaf_value" in node:
            stored["leaves"].append(round(node["leaf_value"] / len(boosters), 4))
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
