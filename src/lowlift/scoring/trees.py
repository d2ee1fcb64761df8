"""Boosted decision trees, as plain arrays."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lowlift.arrays import Codes, Floats, Ints
from lowlift.runtime.jit import helper, kernel
from lowlift.scoring.features import Features

UNMEASURED = -99.0
"""What the trees compare in place of NaN. It is lower than any real measurement."""

DECIMALS = 4  # Features are rounded, so that floating point noise cannot tip a comparison.
BATCH = 512  # candidates scored at once, so that their features stay in the processor's cache
SLICE = 2048  # candidates in one matrix, which for all of them could take gigabytes
_SCALE = 10.0**DECIMALS

Narrow = NDArray[np.unsignedinteger]  # bytes, unless a forest has too many thresholds for them


@dataclass(frozen=True)
class Forest:
    """Boosted trees whose leaves add up to log odds. The nodes of all trees share the arrays.

    A tree's nodes follow each other there, and each comes before its children.
    """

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
        sums = np.full(len(next(iter(features.values()))), self._of_bare_leaves)
        columns = [features[name] for name in self.features]
        narrow = self._tests.ranks.dtype
        ranks, branches = np.zeros((len(columns), BATCH), narrow), np.empty(BATCH, narrow)
        for start in range(0, len(sums), SLICE):
            part = slice(start, start + SLICE)
            by_feature = np.array([column[part] for column in columns], np.float64)
            _add_leaves(by_feature, self._tests, ranks, branches, sums[part])
        return sums

    @cached_property
    def _of_bare_leaves(self) -> float:
        """What the trees without a test add up to."""
        return float(self.leaves[~self.roots[self.roots < 0]].sum())

    @cached_property
    def _tests(self) -> _Tests:
        starts = np.append(self.roots[self.roots >= 0], len(self.tested)).astype(np.int64)
        in_tree = np.arange(len(self.tested)) - np.repeat(starts[:-1], np.diff(starts))
        branches, is_inner = 2 * in_tree[:, None] + [1, 2], self.children >= 0
        entries = np.zeros(len(self.tested), np.int64)
        entries[self.children[is_inner]] = branches[is_inner]
        # Complex numbers sort by their real part first.
        cuts, cut_of = np.unique(self.tested + 1j * self.thresholds, return_inverse=True)
        cut_starts = np.searchsorted(cuts.real, np.arange(len(self.features) + 1))
        narrow = np.min_scalar_type(max(np.diff(cut_starts).max(), branches.max(initial=0)))
        by_node = np.array([cut_of - cut_starts[self.tested], entries, branches[:, 0]], narrow)
        leaves = np.append(0, self.leaves[np.where(is_inner, 0, ~self.children)])
        return _Tests(cut_starts, cuts.imag.copy(), starts, self.tested, leaves, *by_node)


class _Tests(NamedTuple):
    """The forest in narrow integers, of which a processor compares many at once.

    A feature is replaced by its *rank*: how many of its thresholds it exceeds. A candidate's place
    in a tree is the last *branch* that it took: 0 at first, then 2n + 1 or 2n + 2 from node n.
    """

    cut_starts: Ints  # each feature's first entry in `cuts`
    cuts: Floats  # the different thresholds, by feature and in ascending order
    starts: Ints  # each tree's first node
    tested: Codes
    leaves: Floats  # for each branch, the leaf that it may end in
    ranks: Narrow  # of each node's threshold
    entries: Narrow  # the branch that leads to each node
    lefts: Narrow  # the first branch that leads from it


@helper
def _rank(values: Floats, cuts: Floats, ranks: Narrow) -> None:
    last, rank = np.inf, len(cuts)
    for at in range(len(values)):
        value = values[at] if values[at] == values[at] else UNMEASURED  # NaN differs from itself.
        if value != last and len(cuts):  # Neighbours often have the same value.
            last, rounded = value, np.rint(value * _SCALE) / _SCALE
            rank, left = 0, len(cuts)
            while left > 1:
                half = left >> 1
                rank += half & -int(rounded > cuts[np.uint64(rank + half - 1)])
                left -= half
            rank += rounded > cuts[np.uint64(rank)]
        ranks[at] = rank


@kernel
def _add_leaves(
    by_feature: Floats, tests: _Tests, ranks: Narrow, branches: Narrow, sums: Floats
) -> None:
    """Take a batch through every node, moving on those that have come to it, without jumps."""
    for first in range(0, len(sums), BATCH):
        own_sums = sums[first : first + BATCH]
        for feature in range(len(ranks)):
            cuts = tests.cuts[tests.cut_starts[feature] : tests.cut_starts[feature + 1]]
            _rank(by_feature[feature][first : first + BATCH], cuts, ranks[feature])
        for tree in range(len(tests.starts) - 1):
            root = tests.starts[tree]
            for at in range(BATCH):
                branches[at] = 0
            for node in range(root, tests.starts[tree + 1]):
                measured, rank = ranks[tests.tested[node]], tests.ranks[node]
                entry, left = tests.entries[node], tests.lefts[node]
                for at in range(BATCH):
                    before, taken = branches[at], left + np.uint8(measured[at] > rank)
                    branches[at] = before ^ ((taken ^ before) * np.uint8(before == entry))
            leaves = tests.leaves[2 * root :]
            for at in range(len(own_sums)):
                own_sums[at] += leaves[branches[at]]
