"""Counting all pairs of items by one pass over the rows for each pair of columns.

On a long table with many pairs, that is quicker than building and intersecting bitsets.
"""

import math
from itertools import combinations
from typing import NamedTuple

import numpy as np

from lowlift.arrays import Codes, Ints
from lowlift.mining.bitsets import Candidates
from lowlift.runtime.resources import Resources
from lowlift.table.dataset import Dataset
from lowlift.table.pairs import count_pairs, firsts_of, seconds_of

CANDIDATES_A_PASS = 1500  # A pass costs less than to intersect so many bitsets.
FEWEST_ROWS = 1 << 17  # With fewer, a pass is mostly its fixed cost.
MOST_VALUES = 2000


class PairTable(NamedTuple):
    supports: Ints  # by the ranks of two items

    @classmethod
    def if_quicker(
        cls, dataset: Dataset, items: Codes, candidates: int, resources: Resources
    ) -> PairTable | None:
        """The table for some `items`, given in order of rank, unless bitsets would do better."""
        if dataset.height < FEWEST_ROWS:
            return None
        columns = np.unique(dataset.columns_of(items)).tolist()
        sizes = [len(dataset.counts[at]) for at in columns]
        if sum(sizes) > MOST_VALUES or candidates <= CANDIDATES_A_PASS * math.comb(len(sizes), 2):
            return None
        # An item that is not wanted has the rank -1, and so goes to a spare last line.
        ranks = {at: np.full(size, -1) for at, size in zip(columns, sizes, strict=True)}
        for rank, (item, at) in enumerate(zip(items, dataset.columns_of(items), strict=True)):
            ranks[at][item - dataset.offsets[at]] = rank
        supports = np.zeros((len(items) + 1, len(items) + 1), np.int64)
        pairs = list(combinations(columns, 2))
        counted = resources.map("Counting pairs", lambda pair: count_pairs(dataset, *pair), pairs)
        for (first, second), (keys, counts) in zip(pairs, counted, strict=True):
            ones, others = ranks[first][firsts_of(keys)], ranks[second][seconds_of(keys)]
            supports[ones, others] = supports[others, ones] = counts
        return cls(supports)

    def support_of(self, pairs: Candidates) -> Ints:
        return self.supports[np.repeat(pairs.prefixes[:, 0], np.diff(pairs.starts)), pairs.lasts]
