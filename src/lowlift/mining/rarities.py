"""Mining for a scan: the itemsets too rare for chance, up to a size that the data sets."""

import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from itertools import combinations
from typing import NamedTuple

import numpy as np

from lowlift.arrays import Codes, Flags, Floats, Ints
from lowlift.mining import Itemsets, Query, Search, is_among
from lowlift.runtime.resources import Resources
from lowlift.table.dataset import Dataset

HIGHEST_TAU = Fraction(1, 10)
LARGEST_SIZE = 4
FALSE_ALARM_CHANCE = 0.001  # for the whole table
MOST_CANDIDATES = 20_000_000
MOST_ROWS_COUNTED = 1 << 43  # candidates × rows, before pruning


class Rarities(NamedTuple):
    """The minimal itemsets of low lift, even with no rows, and the largest size searched."""

    itemsets: Itemsets
    max_size: int


def find_rarities(dataset: Dataset, tau: Fraction, resources: Resources) -> Rarities:
    search = search_with_empty_itemsets(dataset, tau, LARGEST_SIZE, resources)
    found = Itemsets.concatenate([])
    affordable = min(MOST_CANDIDATES, MOST_ROWS_COUNTED // dataset.height)
    for level in minimal_levels(search, partial(is_beyond_chance, search=search), affordable):
        found = Itemsets.concatenate([found, level])
        if search.size > 2 and not level.support.any():
            break
    return Rarities(found.sorted_by(found.lift(dataset.height)), max(search.size, 2))


def search_with_empty_itemsets(
    dataset: Dataset, tau: Fraction, max_size: int, resources: Resources
) -> Search:
    """With one row of slack, a search also gives the itemsets that no row holds."""
    return Search(dataset, Query(tau, max_size, slack=1), resources)


def minimal_levels(
    search: Search,
    is_wanted: Callable[[Itemsets], Flags],
    most_candidates: float = math.inf,
    most_support: float = math.inf,
) -> Iterator[Itemsets]:
    """Yield the wanted itemsets of each size in turn, except supersets of earlier ones.

    Only an itemset with a support of at most `most_support` rules out its supersets.
    """
    earlier = Itemsets.concatenate([])
    while search.pending:
        level = Itemsets.concatenate(list(search.step(most_candidates)))
        level = level[is_wanted(level)]
        level = level[~has_subset_among(level.items, earlier.items)]
        earlier = Itemsets.concatenate([earlier, level[level.support <= most_support]])
        yield level


def is_beyond_chance(itemsets: Itemsets, search: Search) -> Flags:
    """Whether each support is significantly low, with a Bonferroni correction for the search."""
    chance = log_tail_bound(itemsets.support, itemsets.product / search.height)
    return chance < math.log(FALSE_ALARM_CHANCE / max(search.visited, 1))


def log_tail_bound(seen: Ints | Floats, expected: Floats) -> Floats:
    """Return the log of the Chernoff bound on a Poisson count being this far from `expected`."""
    return seen - expected + seen * np.log(expected / np.maximum(seen, 1))


def has_subset_among(itemsets: Codes, others: Codes) -> Flags:
    """Which itemsets are, or contain, one of the others."""
    found, width = np.zeros(len(itemsets), np.bool_), itemsets.shape[1]
    for size in np.unique((others >= 0).sum(axis=1)).tolist():
        for positions in combinations(range(width), size):
            found |= is_among(itemsets[:, positions], others)
    return found
