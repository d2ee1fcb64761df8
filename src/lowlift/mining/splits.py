"""The exact test of lift: every split of an itemset, compared in integers."""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from lowlift.arrays import Flags, Indexes, Ints
from lowlift.mining.level import Nodes, balanced

CELLS_AT_ONCE = 1 << 22


def least_products(suspects: Nodes, levels: Sequence[Nodes], slack: int) -> Ints:
    """Return, for each suspect, the least product of the two parts' supports over all its splits.

    `levels[i]` holds the itemsets of i + 1 items.
    """
    step = max(CELLS_AT_ONCE >> suspects.items.shape[1], 1)
    products = np.empty(len(suspects.support), np.int64)
    for start in range(0, len(products), step):
        some = slice(start, start + step)
        parts = _part_supports(suspects.subsets[some], levels)
        added = (suspects.support[some] == 0).astype(np.int64)
        half = len(parts) // 2
        left, right = parts[1:half] + added, parts[-2 : half - 1 : -1] + added
        product = balanced(left, right, slack - added) if slack else left * right
        products[some] = product.min(axis=0)
    return products


def is_low(support: Ints, product: Ints, height: int, tau: Fraction) -> Flags:
    """Flag the itemsets whose lift is at most τ. Near ties are settled exactly, not in floats."""
    seen = height * np.maximum(support, 1)
    allowed = float(tau) * product
    low = seen <= allowed
    for at in np.flatnonzero(np.abs(seen - allowed) <= 1e-9 * seen):
        low[at] = int(seen[at]) <= tau * int(product[at])
    return low


def _part_supports(subsets: Indexes, levels: Sequence[Nodes]) -> Ints:
    """Look up the supports of all proper, non-empty subsets of the itemsets.

    Entry `[mask, i]` is the support of itemset i without the items whose bits are set in `mask`.
    """
    count, size = subsets.shape
    supports = np.empty((1 << size, count), np.int64)
    # Items are dropped from last to first, so that the positions of the others stay put.
    masks, nodes = 1 << np.arange(size), subsets.T
    for level in levels[size - 2 :: -1]:
        supports[masks] = level.support[nodes]
        parent, position = np.nonzero((masks & -masks)[:, None] > 1 << np.arange(size))
        if level is not levels[0]:
            masks = masks[parent] | 1 << position
            nodes = level.subsets[nodes[parent], position[:, None]]
    return supports
