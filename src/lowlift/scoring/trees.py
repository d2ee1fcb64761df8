"""Boosted decision trees, as plain arrays."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from lowlift.arrays import Codes, Floats
from lowlift.runtime.jit import lean_kernel

UNMEASURED = -99.0
"""Stands for a measurement that a candidate lacks. It is below all true ones."""

Features = Mapping[str, Floats]


@dataclass(frozen=True)
class Forest:
    """Each node tests one feature. A child below 0 is the leaf `~child`."""

    features: list[str]
    roots: Codes
    tested: Codes
    thresholds: Floats
    children: Codes  # for each node: if at most the threshold, and if above it
    leaves: Floats

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Forest":
        return cls(
            stored["features"],
            np.array(stored["roots"], np.int32),
            np.array(stored["tested"], np.int32),
            np.array(stored["thresholds"], np.float64),
            np.array(stored["children"], np.int32),
            np.array(stored["leaves"], np.float64),
        )

    def log_odds(self, features: Features) -> Floats:
        matrix = as_matrix(features, self.features)
        sums = np.zeros(len(matrix))
        _add_leaves(
            matrix, self.roots, self.tested, self.thresholds, self.children, self.leaves, sums
        )
        return sums


def as_matrix(features: Features, names: list[str]) -> Floats:
    """A row for each candidate. Rounding keeps the last bits of a sum from tipping a test."""
    size = len(next(iter(features.values())))
    matrix = np.full((size, len(names)), UNMEASURED)
    for at, name in enumerate(names):
        if name in features:
            matrix[:, at] = features[name]
    return np.nan_to_num(matrix, copy=False, nan=UNMEASURED).round(4)


@lean_kernel
def _add_leaves(
    matrix: Floats,
    roots: Codes,
    tested: Codes,
    thresholds: Floats,
    children: Codes,
    leaves: Floats,
    sums: Floats,
) -> None:
    for row in range(len(matrix)):
        for node in roots:
            while node >= 0:
                node = children[node, int(matrix[row, tested[node]] > thresholds[node])]
            sums[row] += leaves[~node]
