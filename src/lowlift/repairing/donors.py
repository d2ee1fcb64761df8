"""An index of the donors, the clean rows whose values a repair may copy, on every shard."""

from typing import NamedTuple

import numpy as np

from lowlift.arrays import Codes, Flags, Floats, Ints
from lowlift.repairing.nearest import DonorQuery, Measure, Trie, find_nearest
from lowlift.table.dataset import Block, Dataset

MANY_VALUES = 200
NO_ITEMS = np.empty(0, np.int32)


class Donors(NamedTuple):
    """Distinct clean rows, nearest first, with their items in the measure's columns."""

    distances: Floats
    rows: Ints
    items: Codes

    def at(self, chosen: Ints | slice) -> Donors:
        return Donors(self.distances[chosen], self.rows[chosen], self.items[chosen])


class DonorIndex:
    """Finds nearest donors. `items_by_column` lists each column's items that a clean row holds."""

    def __init__(self, dataset: Dataset, dirty_rows: Ints, measure: Measure) -> None:
        self.columns = measure.columns
        dirty = np.bincount(dataset.take(dirty_rows).ravel(), None, len(dataset.supports))
        items = np.flatnonzero(dataset.supports > dirty).astype(np.int32)
        self.items_by_column = np.split(items, np.searchsorted(items, dataset.offsets[1:-1]))
        self._tries = dataset.blocks.derive(_build, dirty_rows, dataset.offsets, measure)

    def nearest(
        self, items: Codes, open_columns: Flags, count: int, wanted: Codes = NO_ITEMS
    ) -> list[Donors]:
        """For each row of `items`, return the `count` nearest donors that offer it a change.

        A donor offers a change if it has another value in one of the row's `open_columns`, those
        that may change. If `wanted` items are given, that value must be one of them.
        """
        in_order = items.take(self.columns, axis=1), open_columns.take(self.columns, axis=1)
        shards = self._tries.map(_nearest, DonorQuery(*in_order, np.sort(wanted)[:, None]), count)
        parts = (np.concatenate(parts, axis=1) for parts in zip(*shards, strict=True))
        found = list(map(Donors, *parts, strict=True))
        if len(shards) > 1:
            found = list(map(_merge, found))
        return [one.at(slice(min(count, np.isfinite(one.distances).sum()))) for one in found]


def _merge(donors: Donors) -> Donors:
    """Sort the donors from several shards by distance, and drop duplicates and empty slots."""
    order = np.lexsort([donors.rows, donors.distances])
    order = order[np.isfinite(donors.distances[order])]
    _, firsts = np.unique(donors.items[order], axis=0, return_index=True)
    return donors.at(order[np.sort(firsts)])


def _build(
    block: Block, dirty_rows: Ints, offsets: Codes, measure: Measure
) -> tuple[Trie, Measure]:
    rows = np.delete(np.arange(block.height), dirty_rows[block.owns(dirty_rows)] - block.start)
    # Pack each row into a few integers that sort as the row does.
    keys, room = [np.zeros(len(rows), np.int64)], 1 << 62
    for column in measure.columns:
        size = int(offsets[column + 1] - offsets[column])
        if size > room:
            keys, room = [*keys, np.zeros(len(rows), np.int64)], 1 << 62
        keys[-1] = keys[-1] * size + block.codes[column][rows]
        room //= size
    order = np.lexsort(keys[::-1])
    is_new = np.any([np.diff(key[order], prepend=-1) != 0 for key in keys], axis=0)
    rows = rows[order[is_new]]
    items = np.empty((len(rows), len(measure.columns)), np.int32)
    for at, column in enumerate(measure.columns):
        items[:, at] = block.codes[column][rows] + offsets[column]
    many = items[:, np.diff(offsets)[measure.columns] > MANY_VALUES]
    by_column = np.argsort(many, axis=0).astype(np.int32, order="C")
    sorted_items = np.ascontiguousarray(np.take_along_axis(many, by_column, axis=0))
    return Trie(items, rows + block.start, by_column, sorted_items), measure


def _nearest(shard: tuple[Trie, Measure], query: DonorQuery, count: int) -> Donors:
    trie, measure = shard
    distances, donors = find_nearest(trie, measure, query, min(count, len(trie.rows)))
    if count > 1:
        order = np.lexsort([trie.rows[donors], distances])
        distances, donors = np.sort(distances), np.take_along_axis(donors, order, axis=1)
    return Donors(distances, trie.rows[donors], trie.items[donors])
