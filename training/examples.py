"""Choosing the candidates to learn from, and how much each counts."""

import zlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lowlift.arrays import Flags, Floats, Ints
from lowlift.scoring.features import FeatureNames, Features
from lowlift.scoring.scorer import FIRST_PASS
from lowlift.scoring.trees import DECIMALS, UNMEASURED
from training.generated.vocabulary import Random
from training.kinds import KINDS
from training.recording import Batch

FOLDS = 3
MOST_KEPT = 150  # of a batch's right candidates, and about as many of its wrong ones
FULL_WEIGHT_RIGHT = 60  # A batch with more right candidates counts for less than their number.
UNTOUCHED_WEIGHT = 1.5
GENERATED_WEIGHT = 0.6
REAL_WEIGHT = 20.0  # of a labelled candidate, which stands for many like it


class Sample(NamedTuple):
    """Some candidates of a batch, with weights that make up for the others."""

    batch: Batch
    kept: Ints
    weights: Floats

    @property
    def fold(self) -> int:
        """Tables of one origin share a fold."""
        return zlib.crc32(self.batch.origin.encode()) // 100 % FOLDS

    def matrix(self, features: Features, names: FeatureNames) -> Floats:
        """A line for each kept candidate, from features of the whole batch."""
        kept = np.array([features[name][self.kept] for name in names], np.float64).T
        return np.where(np.isnan(kept), UNMEASURED, kept).round(DECIMALS).astype(np.float32)


class Examples(NamedTuple):
    """A line for each candidate that one forest learns from."""

    names: FeatureNames
    matrix: Floats
    labels: Flags
    weights: Floats
    folds: Ints
    is_real: Flags

    @classmethod
    def of(cls, samples: Sequence[Sample], names: FeatureNames) -> Examples:
        return cls(
            names,
            np.concatenate([one.matrix(one.batch.features, names) for one in samples]),
            np.concatenate([one.batch.is_right[one.kept] for one in samples]),
            np.concatenate([one.weights for one in samples]),
            np.concatenate([np.full(len(one.kept), one.fold) for one in samples]),
            np.concatenate([np.full(len(one.kept), one.batch.is_real) for one in samples]),
        )

    def where(self, chosen: Flags) -> Examples:
        return Examples(self.names, *(part[chosen] for part in self[1:]))


def samples_for(forest: str, batches: Sequence[Batch], seed: int) -> list[Sample]:
    rng = np.random.default_rng(seed)
    sample = _sample_rivals if forest == FIRST_PASS else _sample_own
    own = (one for one in batches if one.forest == forest)
    return [_sample_real(one) if one.is_real else sample(one, rng) for one in own]


def _sample_real(batch: Batch) -> Sample:
    kept = np.flatnonzero(batch.is_known)
    weight = REAL_WEIGHT if batch.forest == FIRST_PASS else KINDS[batch.forest].real_weight
    return Sample(batch, kept, np.full(len(kept), weight))


def _sample_rivals(batch: Batch, rng: Random) -> Sample:
    """Wrong candidates far outnumber right ones, so mostly those with strong evidence are kept."""
    features, is_right = batch.features, batch.is_right
    names = "single_evidence", "context_evidence", "group_evidence", "garbled"
    evidence = np.fmax.reduce([features[name] for name in names])
    strength = np.exp(np.nan_to_num(evidence + np.nan_to_num(features["garbled"])).clip(0, 7) / 2)
    chances = np.where(
        is_right,
        MOST_KEPT / max(is_right.sum(), 1),
        MOST_KEPT * strength / max(strength[~is_right].sum(), 1),
    ).clip(max=1)
    if not batch.origin.startswith("generated"):
        chances[~is_right & _is_own_blank(features)] = 0
    kept = np.flatnonzero(rng.random(len(chances)) < chances)
    size = max(is_right.sum(), len(is_right) / 40) / FULL_WEIGHT_RIGHT
    weight = (1 if batch.has_errors else UNTOUCHED_WEIGHT) / max(size, 1) ** 0.7
    weight *= GENERATED_WEIGHT if batch.origin.startswith("generated") else 1
    return Sample(batch, kept, weight / chances[kept])


def _is_own_blank(features: Features) -> Flags:
    """Whether a public table's own blank is one that a thing's other rows fill, and so no model."""
    return (
        (features["held_is_missing"] == 1)
        & (features["group_purity"] == 1)
        & (features["dependency_error_rate"] < np.log(0.01))
        & (features["key_dependents"] > 0.9)
    )


def _sample_own(batch: Batch, rng: Random) -> Sample:
    size = len(batch.is_right)
    kept = rng.permutation(size)[: 2 * MOST_KEPT]
    weight = size / len(kept) / max(size / 15, 1) ** 0.6
    weights = weight * KINDS[batch.forest].weigh(batch.features, batch.is_right)[kept]
    return Sample(batch, kept[weights > 0], weights[weights > 0])
