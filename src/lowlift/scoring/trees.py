"""Boosted decision trees, as plain arrays."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from lowlift.arrays import Codes, Floats, Ints, Words
from lowlift.runtime.bits import trailing_zeros
from lowlift.runtime.jit import kernel
from lowlift.scoring.features import Features

UNMEASURED = -99.0
"""What the trees compare in place of NaN. It is lower than any real measurement."""

BATCH = 64  # candidates scored at once, so that their features stay in the processor's cache
SLICE = 4096  # candidates in one matrix, which for all of them could take gigabytes
MOST_LEAVES = 64


@dataclass(frozen=True)
class Forest:
    """Boosted trees whose leaves add up to log odds. The nodes of all trees share the arrays."""

    features: list[str]
    roots: Codes  # each tree's first node
    tested: Codes  # for each node, the index of the feature that it tests
    thresholds: Floats
    # For each node, the child to follow if the feature is at most the threshold, and if it is
    # above. A negative child is the leaf `~child`.
    children: Codes
    leaves: Floats

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Forest:
        return cls(
            stored["features"],
            np.array(stored["roots"], np.int32),
            np.array(stored["tested"], np.int32),
            np.array(stored["thresholds"], np.float64),
            np.array(stored["children"], np.int32).reshape(-1, 2),  # A tree may be one leaf.
            np.array(stored["leaves"], np.float64),
        )

    def log_odds(self, features: Features) -> Floats:
        starts = range(0, max(len(next(iter(features.values()))), 1), SLICE)
        slices = ({name: own[at : at + SLICE] for name, own in features.items()} for at in starts)
        return np.concatenate(list(map(self._log_odds_of_slice, slices)))

    def _log_odds_of_slice(self, features: Features) -> Floats:
        by_feature = as_matrix(features, self.features).T
        sums = np.zeros(by_feature.shape[1] + BATCH)
        batch, reachable = np.zeros((len(by_feature), BATCH)), np.empty(BATCH, np.uint64)
        _add_leaves(by_feature.ravel(), self._tests, batch, reachable, sums)
        return sums[:-BATCH]

    @cached_property
    def _tests(self) -> _Tests:
        size, trees = len(self.tested), len(self.roots)
        order, kept = np.empty(size, np.int32), np.empty(size, np.uint64)
        starts, leaves = np.zeros(trees + 1, np.int64), np.zeros((trees, MOST_LEAVES), np.int32)
        stack = np.empty((2 * MOST_LEAVES + 1, 2), np.int64)
        _list_tests(self.roots, self.children, stack, order, kept, starts, leaves)
        order = order[: starts[-1]]
        return _Tests(starts, self.tested[order], self.thresholds[order], kept, self.leaves[leaves])


class _Tests(NamedTuple):
    """The forest laid out for QuickScorer (Lucchese et al., 2015), which needs no branches.

    A tree's leaves are bits, from left to right. A feature above a node's threshold rules out the
    leaves under its left child. The leftmost leaf that remains is the tree's answer.
    """

    starts: Ints  # each tree's first test
    tested: Codes
    thresholds: Floats
    kept: Words  # for each test, the bits of the leaves that remain if the feature is above
    leaves: Floats  # by tree and bit


def as_matrix(features: Features, names: Sequence[str]) -> Floats:
    """Return the named features as a matrix with a row for each candidate.

    Values are rounded, so that floating point noise cannot tip a comparison with a threshold.
    """
    by_feature = np.full((len(names), len(next(iter(features.values())))), UNMEASURED)
    for line, name in zip(by_feature, names, strict=True):
        values = features[name]
        np.copyto(line, values, where=values == values)  # NaN differs from itself.
    return by_feature.round(4, out=by_feature).T


@kernel
def _list_tests(
    roots: Codes,
    children: Codes,
    stack: Ints,
    order: Codes,
    kept: Words,
    starts: Ints,
    leaves: Codes,
) -> None:
    """Fill the arrays for `_Tests`, by walking each tree from left to right.

    A node is visited a second time after its left subtree, when that subtree's bits are known.
    """
    tests = 0
    for tree in range(len(roots)):
        stack[0, 0], stack[0, 1] = roots[tree], -1
        depth, bits = 1, 0
        while depth:
            depth -= 1
            node, first_bit = stack[depth, 0], stack[depth, 1]
            if node < 0:
                leaves[tree, bits] = ~node
                bits += 1
            elif first_bit < 0:
                stack[depth, 1] = bits
                stack[depth + 1, 0], stack[depth + 1, 1] = children[node, 0], -1
                depth += 2
            else:
                order[tests], kept[tests] = node, ~((1 << bits) - (1 << first_bit))
                tests += 1
                stack[depth, 0], stack[depth, 1] = children[node, 1], -1
                depth += 1
        starts[tree + 1] = tests


@kernel
def _add_leaves(
    by_feature: Floats, tests: _Tests, batch: Floats, reachable: Words, sums: Floats
) -> None:
    size, everything = len(sums) - BATCH, ~np.uint64(0)
    for first in range(0, size, BATCH):
        count = min(BATCH, size - first)
        for feature in range(len(batch)):
            for at in range(count):
                batch[feature, at] = by_feature[np.uint64(feature * size + first + at)]
        for tree in range(len(tests.leaves)):
            for at in range(len(reachable)):
                reachable[at] = everything
            for test in range(tests.starts[tree], tests.starts[tree + 1]):
                measured = batch[tests.tested[test]]
                threshold, kept = tests.thresholds[test], tests.kept[test]
                for at in range(len(reachable)):
                    reachable[at] &= kept if measured[at] > threshold else everything
            for at in range(count):
                sums[np.uint64(first + at)] += tests.leaves[tree, trailing_zeros(reachable[at])]
