"""The one repair loop: each dirty row takes the first proposal that a safety test allows."""

from collections.abc import Callable, Iterable, Iterator
from typing import Protocol

import numpy as np

from lowlift.arrays import Codes, Flags, Ints
from lowlift.mining import Holders, Itemsets, Query, Search, without
from lowlift.repairing.donors import DonorIndex
from lowlift.repairing.nearest import Measure
from lowlift.repairing.proposals import Proposals, Proposer
from lowlift.runtime.resources import Resources
from lowlift.table.dataset import Dataset

Chooser = Callable[[int, Proposals], int | None]
"""Given a row's position and its safe proposals, picks one, or none to leave the row."""


class SafetyTest(Protocol):
    """Decides which changes to a row make no itemset forbidden. Rows are arrays of items.

    `allows` flags the safe proposals, and with `first_only` may stop at the first. `change` tells
    the test of a change that is made.
    """

    def allows(self, old: Codes, proposals: Codes, first_only: bool = False) -> Flags: ...

    def change(self, old: Codes, new: Codes) -> None: ...


class DirtyRows:
    """The rows that hold forbidden itemsets, as items: `original`, and `current` as repaired.

    The methods number these rows from 0, and `positions` gives their places in the dataset.
    `itemsets[row]` lists a row's forbidden itemsets, as indexes into `forbidden`.
    """

    def __init__(
        self,
        dataset: Dataset,
        forbidden: Itemsets,
        holders: Holders,
        measure: Measure,
        resources: Resources,
        choose: Chooser | None = None,
    ) -> None:
        self.dataset, self.forbidden, self.resources, self.choose = (
            dataset,
            forbidden,
            resources,
            choose,
        )
        self.positions, counts = np.unique(holders.rows, return_counts=True)
        by_row = holders.itemsets[np.argsort(holders.rows, kind="stable")]
        self.itemsets = np.split(by_row, np.cumsum(counts)[:-1])
        self.original = dataset.take(self.positions)
        self.current = self.original.copy()
        self.donor_rows = np.full(len(self.positions), -1)
        self.distances = np.zeros(len(self.positions))
        self.declined: set[int] = set()
        columns = dataset.columns_of(forbidden.items)
        self.itemset_columns = (columns[:, :, None] == np.arange(len(dataset.names))).any(axis=1)
        conflicts = [self.itemset_columns[held] for held in self.itemsets]
        index = DonorIndex(dataset, self.positions, measure)
        self.proposer = Proposer(index, self.original, conflicts, resources)

    def unchanged(self) -> Ints:
        return np.flatnonzero((self.current == self.original).all(axis=1))

    def current_dataset(self) -> Dataset:
        rows, columns = np.nonzero(self.current != self.original)
        return self.dataset.with_items(self.positions[rows], self.current[rows, columns])

    def new_itemsets(self, current: Dataset, query: Query) -> Codes:
        """Mine the current dataset for forbidden itemsets that the input lacked."""
        return without(Search(current, query, self.resources).run().items, self.forbidden.items)

    def move(self, row: int, items: Codes, test: SafetyTest) -> None:
        test.change(self.current[row], items)
        self.current[row] = items

    def repair(self, rows: Iterable[int], test: SafetyTest) -> int:
        """Give each row its best safe version, and return how many rows had one."""
        repaired = 0
        for row in rows:
            self.resources.report("Repairing rows", row, len(self.positions))
            safe, at = self._pick(row, test)
            if at is not None:
                self.move(row, safe.items[at], test)
                self.donor_rows[row], self.distances[row] = safe.donor_rows[at], safe.distances[at]
                repaired += 1
        return repaired

    def _pick(self, row: int, test: SafetyTest) -> tuple[Proposals, int | None]:
        """Return safe proposals for a row, and the index of the one to take, or None."""
        if self.choose is None:
            for safe in self._safe_proposals(row, test, first_only=True):
                if len(safe.items):
                    return safe, 0
            return safe, None
        safe = Proposals.concatenate(self._safe_proposals(row, test, first_only=False))
        if row in self.declined or not len(safe.items):
            return safe, None
        at = self.choose(int(self.positions[row]), safe)
        if at is None:
            self.declined.add(row)
        return safe, at

    def _safe_proposals(self, row: int, test: SafetyTest, first_only: bool) -> Iterator[Proposals]:
        """Yield batches of safe proposals, best first: changes of one cell, and then of several."""
        old = self.current[row]
        if first_only:
            first = self.proposer.first(row)
            yield first.where(test.allows(old, first.items, first_only))
        changes = self.proposer.one_cell(row)
        changes = changes[test.allows(old, changes)]
        while len(changes):
            nearest = self.proposer.nearest_of(row, changes)
            yield nearest
            changes = changes[(changes[:, None] != nearest.items).any(axis=2).all(axis=1)]
        several = self.proposer.several_cells(row)
        yield several.where(test.allows(old, several.items, first_only))
