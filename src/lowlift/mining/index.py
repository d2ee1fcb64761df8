"""A dataset's items ranked by support, with their bitsets on every shard."""

from typing import NamedTuple

import numpy as np

from lowlift.arrays import Codes, Ints
from lowlift.mining import bitsets
from lowlift.mining.bitsets import Bitsets, Candidates
from lowlift.table.dataset import Block, Dataset

SLICE_ROWS = 1 << 18  # Rows are indexed in slices, whose bitsets fit the processor's cache.

Slices = list[tuple[int, Bitsets]]


class Holders(NamedTuple):
    """Pairs of an itemset and a row that holds it, sorted by itemset and then by row."""

    itemsets: Ints
    rows: Ints


class Index:
    """Counts the supports, and lists the rows, of itemsets made of the given `items`.

    An item's rank is its index in `items`. The first `rare` items get lists of rows instead of
    bitsets, so an itemset may have only one of them. Rows in `without_rows` are not counted.
    """

    def __init__(
        self, dataset: Dataset, items: Codes, rare: int = 0, without_rows: Ints | None = None
    ) -> None:
        self.items = items
        self._ranks = _rank_lookup(dataset, items)
        by_column = np.split(self._ranks[:-1], dataset.offsets[1:-1])
        by_column = [ranks if ranks.max() >= 0 else ranks[:0] for ranks in by_column]
        self._slices = dataset.blocks.derive(_build, by_column, rare, len(items), without_rows)

    @classmethod
    def of_itemsets(cls, dataset: Dataset, itemsets: Codes) -> Index:
        """An index that serves just these itemsets, which are padded with -1."""
        items = rank_items(np.unique(itemsets[itemsets >= 0]), dataset.supports)
        followers = _sorted_ranks(_rank_lookup(dataset, items)[itemsets])[:, 1:]
        return cls(dataset, items, int(followers[followers >= 0].min(initial=len(items))))

    def count(self, candidates: Candidates) -> Ints:
        """Return the support of each candidate, given in ranks, summed over the shards."""
        first, *others = self._slices.map(_count, candidates)
        return sum(others, first)

    def supports(self, itemsets: Codes) -> Ints:
        """Count itemsets of two or more items, padded with -1, in any order."""
        ranks = _sorted_ranks(self._ranks[itemsets])
        sizes = (ranks >= 0).sum(axis=1)
        supports = np.zeros(len(ranks), np.int64)
        for size in np.unique(sizes):
            chosen = np.flatnonzero(sizes == size)
            chosen = chosen[np.lexsort(ranks[chosen, :size].T[::-1])]
            prefixes = ranks[chosen, : size - 1].view(np.uint32)
            is_new = np.append(True, (prefixes[1:] != prefixes[:-1]).any(axis=1))
            starts = np.append(np.flatnonzero(is_new), len(chosen))
            lasts = ranks[chosen, size - 1].view(np.uint32)
            supports[chosen] = self.count(Candidates(prefixes[is_new], starts, lasts))
        return supports

    def holders(self, itemsets: Codes) -> Holders:
        found = self._slices.map(_holders, _sorted_ranks(self._ranks[itemsets]))
        pairs = np.concatenate(found, axis=1)
        return Holders(*pairs[:, np.argsort(pairs[0], kind="stable")])


def rank_items(items: Codes, supports: Ints) -> Codes:
    """Sort items by support, rarest first."""
    return items[np.argsort(supports[items], kind="stable")].astype(np.int32)


def count_itemsets(dataset: Dataset, itemsets: Codes) -> Ints:
    """The support of each itemset, given as items padded at the end with -1."""
    supports = dataset.supports[itemsets[:, 0]]
    several = np.flatnonzero((itemsets >= 0).sum(axis=1) > 1)
    if len(several):
        chosen = itemsets[several]
        supports[several] = Index.of_itemsets(dataset, chosen).supports(chosen)
    return supports


def find_holders(dataset: Dataset, itemsets: Codes) -> Holders:
    """The rows that hold each itemset, given as items padded with -1."""
    return Index.of_itemsets(dataset, itemsets).holders(itemsets)


def _rank_lookup(dataset: Dataset, items: Codes) -> Codes:
    """Return each item's rank, or -1. An extra last entry maps the padding, -1, to itself."""
    ranks = np.full(dataset.offsets[-1] + 1, -1, np.int32)
    ranks[items] = np.arange(len(items))
    return ranks


def _sorted_ranks(ranks: Codes) -> Codes:
    # As unsigned numbers, the padding sorts last.
    return np.ascontiguousarray(np.sort(ranks.view(np.uint32), axis=1)).view(np.int32)


def _build(
    block: Block, ranks: list[Codes], rare: int, items: int, without_rows: Ints | None
) -> Slices:
    codes = block.codes
    if without_rows is not None:
        # Rows that are left out keep their place, and get a code that has no rank.
        hidden = without_rows[block.owns(without_rows)] - block.start
        ranks = [np.append(rank, np.int32(-1)) for rank in ranks]
        codes = [
            np.minimum(column, len(rank) - 1) for column, rank in zip(codes, ranks, strict=True)
        ]
        for column, rank in zip(codes, ranks, strict=True):
            column[hidden] = len(rank) - 1
    slices = []
    for start in range(0, block.height, SLICE_ROWS):
        part = [column[start : start + SLICE_ROWS] for column in codes]
        slices.append((block.start + start, bitsets.build(part, ranks, rare, items)))
    return slices


def _count(slices: Slices, candidates: Candidates) -> Ints:
    supports = np.zeros(len(candidates.lasts), np.int64)
    for _, part in slices:
        bitsets.count(part, candidates, supports)
    return supports


def _holders(slices: Slices, itemsets: Codes) -> Ints:
    pairs = [np.empty((2, 0), np.int64)]
    for start, part in slices:
        held, rows = bitsets.holders(part, itemsets)
        pairs.append(np.stack([held, rows + start]))
    return np.concatenate(pairs, axis=1)
