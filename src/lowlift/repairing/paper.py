"""Repair under the paper's safety test, a block of rows at a time."""

from dataclasses import replace

import numpy as np

from lowlift.arrays import Codes, Flags
from lowlift.mining import Query, Search, count_itemsets, stack_padded, without
from lowlift.repairing.loop import DirtyRows
from lowlift.table.dataset import Dataset


class PaperTest:
    """The paper's safety test, on the `almost` forbidden itemsets of a block of rows.

    A new version of a row must hold no itemset that is `known` to be forbidden, nor an almost
    forbidden one of support 0. The other almost forbidden itemsets are *protected*, and their lift
    must not drop: the row must keep those that it held, and hold all that have an item it writes.
    """

    def __init__(self, dataset: Dataset, known: Codes, almost: Codes) -> None:
        almost = without(almost, known)
        self._items = stack_padded([known, almost])
        self._columns = dataset.columns_of(self._items)
        is_supported = count_itemsets(dataset, almost) > 0
        self._is_protected = np.concatenate([np.zeros(len(known), np.bool_), is_supported])
        protected = self._items[self._is_protected]
        self._mentions = np.bincount(protected[protected >= 0], minlength=len(dataset.supports))

    def allows(self, old: Codes, proposals: Codes, first_only: bool = False) -> Flags:
        occurs = np.zeros(len(self._mentions) + 1, np.bool_)
        occurs[old] = occurs[proposals] = occurs[-1] = True
        possible = occurs[self._items].all(axis=1)
        items, columns = self._items[possible], self._columns[possible]
        is_protected = self._is_protected[possible]
        was_held = ((old[columns] == items) | (items < 0)).all(axis=1)
        held = ((proposals[:, columns] == items) | (items < 0)).all(axis=2)
        is_written = proposals != old
        written_and_held = (is_written[:, columns] & (items >= 0)).sum(axis=2) * (
            held & is_protected
        )
        holds_all = written_and_held.sum(axis=1) == (self._mentions[proposals] * is_written).sum(
            axis=1
        )
        keeps_all = held[:, was_held & is_protected].all(axis=1)
        return np.logical_and(holds_all & keeps_all, ~held[:, ~is_protected].any(axis=1))

    def change(self, old: Codes, new: Codes) -> None:
        """Do nothing: the almost forbidden itemsets already allow for any change to the block."""


def repair_in_blocks(dirty: DirtyRows, query: Query, block_size: int) -> None:
    for start in range(0, len(dirty.positions), block_size):
        block = dirty.positions[start : start + block_size]
        current = dirty.current_dataset()
        almost = Search(
            current, replace(query, slack=len(block), block=block), dirty.resources
        ).run()
        test = PaperTest(current, dirty.forbidden.items, almost.items)
        dirty.repair(range(start, start + len(block)), test)
    if len(dirty.new_itemsets(dirty.current_dataset(), query)):
        raise AssertionError("the paper's test let a new forbidden itemset through")
