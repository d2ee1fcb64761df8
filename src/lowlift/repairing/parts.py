"""The *parts* (non-empty subsets) of some itemsets, indexed to find those that a change affects."""

from typing import NamedTuple

import numpy as np

from lowlift.arrays import Codes, Ints
from lowlift.table.dataset import Dataset


class Mentions(NamedTuple):
    """An inverted index from each item to the parts that contain it.

    An item's entries begin at `starts[item]`, and are grouped by `guard`, the part's rarest other
    item. A row that lacks the guard holds no part of the group, so a scan can skip to `group_end`.
    """

    starts: Ints
    part: Codes
    guard: Codes
    group_end: Codes


def index_mentions(dataset: Dataset, parts: Codes) -> Mentions:
    rarity = np.where(parts >= 0, dataset.supports[parts], dataset.height + 1)
    rarest = np.take_along_axis(parts, np.argsort(rarity, axis=1)[:, :2], axis=1)
    part, position = np.nonzero(parts >= 0)
    item = parts[part, position]
    guard = np.where(rarest[part, 0] == item, rarest[part, 1], rarest[part, 0])
    guard = np.where(guard < 0, item, guard)
    keys = item.astype(np.int64) * len(dataset.supports) + guard
    order = np.argsort(keys)
    ends = np.append(np.flatnonzero(np.diff(keys[order])) + 1, len(keys))
    return Mentions(
        starts=np.append(0, np.bincount(item, None, len(dataset.supports)).cumsum()),
        part=part[order].astype(np.int32),
        guard=guard[order],
        group_end=np.repeat(ends, np.diff(ends, prepend=0)).astype(np.int32),
    )


def parts_of(itemsets: Codes) -> tuple[Codes, Ints, Codes]:
    """List the distinct parts of the itemsets, and the ways to split each itemset in two.

    Return the parts, beginning with the distinct itemsets themselves; where each of those itemsets'
    splits start; and the splits, as pairs of indexes into the parts.
    """
    sizes = (itemsets >= 0).sum(axis=1)
    starts = np.append(0, np.cumsum(1 << sizes))
    # There is a slot for each itemset and bit mask of its items. Parts are numbered size by size,
    # each identified by its prefix's number and its last item.
    owner = np.repeat(np.arange(len(sizes)), 1 << sizes)
    mask = np.arange(starts[-1]) - starts[owner]
    top = np.frexp(mask)[1] - 1
    part = np.zeros(len(mask), np.int64)
    parts = np.full((1, itemsets.shape[1]), -1, np.int32)
    part_sizes, items = np.bitwise_count(mask), int(itemsets.max()) + 1
    for size in range(1, sizes.max() + 1):
        slots = np.flatnonzero(part_sizes == size)
        keys = part[slots - (1 << top[slots])] * items + itemsets[owner[slots], top[slots]]
        keys, inverse = np.unique(keys, return_inverse=True)
        part[slots] = len(parts) + inverse
        grown = parts[keys // items]
        grown[:, size - 1] = keys % items
        parts = np.concatenate([parts, grown])
    firsts = np.sort(np.unique(part[starts[1:] - 1], return_index=True)[1])
    wholes = part[starts[firsts + 1] - 1]
    order = np.concatenate(
        [wholes, np.setdiff1d(np.arange(1, len(parts)), wholes, assume_unique=True)]
    )
    numbers = np.empty(len(parts), np.int32)
    numbers[order] = np.arange(len(order))
    is_first = np.isin(np.arange(len(sizes)), firsts)
    slots = np.flatnonzero(is_first[owner] & (mask > 0) & (top < sizes[owner] - 1))
    rests = starts[owner[slots] + 1] - 1 - mask[slots]
    split_starts = np.append(0, np.cumsum((1 << sizes[firsts] - 1) - 1))
    return parts[order], split_starts, np.column_stack([numbers[part[slots]], numbers[part[rests]]])
