"""Mining for a scan: the itemsets too rare for chance, up to a size that the data sets."""

import math
from fractions import Fraction
from itertools import combinations
from typing import NamedTuple

import numpy as np

from lowlift.arrays import Codes, Flags
from lowlift.detection.arithmetic import log_tail_bound
from lowlift.mining import Itemsets, Query, Search, is_among
from lowlift.runtime.resources import Resources
from lowlift.table.dataset import Dataset

HIGHEST_TAU = Fraction(1, 10)
LARGEST_SIZE = 4
FALSE_ALARM_CHANCE = 0.001  # for the whole table
MOST_CANDIDATES = 20_000_000
MOST_ROWS_COUNTED = 1 << 43  # candidates × rows, before pruning


class Rarities(NamedTuple):
    """Itemsets of low lift, empty ones too, that have no such subset; and the size covered."""

    itemsets: Itemsets
    max_size: int


def find_rarities(dataset: Dataset, tau: Fraction, resources: Resources) -> Rarities:
    # With one row of slack, the search also gives the itemsets that no row holds.
    search = Search(dataset, Query(tau, LARGEST_SIZE, slack=1), resources)
    found = Itemsets.concatenate([])
    affordable = min(MOST_CANDIDATES, MOST_ROWS_COUNTED // dataset.height)
    while search.pending:
        level = Itemsets.concatenate(list(search.step(affordable)))
        level = level[is_beyond_chance(level, search)]
        level = level[~has_subset_among(level.items, found.items)]
        found = Itemsets.concatenate([found, level])
        if search.size > 2 and not level.support.any():
            break
    return Rarities(found.sorted_by(found.lift(dataset.height)), max(search.size, 2))


def is_beyond_chance(itemsets: Itemsets, search: Search) -> Flags:
    chance = log_tail_bound(itemsets.support, itemsets.product / search.height)
    return chance < math.log(FALSE_ALARM_CHANCE / max(search.visited, 1))


def has_subset_among(itemsets: Codes, others: Codes) -> Flags:
    """Which itemsets are, or contain, one of the others."""
    found, width = np.zeros(len(itemsets), np.bool_), itemsets.shape[1]
    for size in np.unique((others >= 0).sum(axis=1)).tolist():
        for positions in combinations(range(width), size):
            found |= is_among(itemsets[:, positions], others)
    return found
