"""The ways to repair a dirty row: fewest changed cells first, then nearest donor first."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from lowlift.arrays import Codes, Flags, Floats, Ints
from lowlift.repairing.cells import NEAR_DONORS, copy_cells
from lowlift.repairing.donors import NO_ITEMS, DonorIndex, Donors
from lowlift.runtime.resources import Resources

MOST_VALUES_TO_TRY = 256
FAR_DONORS = 400
DONORS_WITH_AN_ITEM = 16
ROWS_A_TASK = 128


class Proposals(NamedTuple):
    """New versions of one row, each with the donor that its changed cells come from."""

    items: Codes
    donor_rows: Ints
    distances: Floats

    @classmethod
    def concatenate(cls, batches: Iterable[Proposals]) -> Proposals:
        return cls(*(np.concatenate(parts) for parts in zip(*batches, strict=True)))

    def where(self, chosen: Flags | Ints) -> Proposals:
        return Proposals(self.items[chosen], self.donor_rows[chosen], self.distances[chosen])


class Proposer:
    """Generates candidate repairs for the dirty rows, which are given as `items`.

    `conflicts[row][i]` marks the columns of the row's i-th forbidden itemset. A row's
    `open_columns` are those in any of its itemsets, and only they may change.
    """

    def __init__(
        self, index: DonorIndex, items: Codes, conflicts: list[Flags], resources: Resources
    ) -> None:
        self._index, self._items, self._conflicts = index, items, conflicts
        self.open_columns = np.array([conflict.any(axis=0) for conflict in conflicts])
        # A one-cell repair must be in a column that all the row's forbidden itemsets share.
        self._shared = np.array([conflict.all(axis=0) for conflict in conflicts])
        tasks = [slice(at, at + ROWS_A_TASK) for at in range(0, len(items), ROWS_A_TASK)]
        found = resources.map("Finding donors", self._nearest, tasks)
        self._first_donors = [donors for some in found for donors in some]
        self._several_cells: dict[int, Proposals] = {}

    def first(self, row: int) -> Proposals:
        """The one-cell changes that the nearest donor offers. One of them is nearly always safe."""
        return self._copy_cells(row, self._first_donors[row], 1, 1)

    def one_cell(self, row: int) -> Codes:
        """Return every one-cell repair of the row, in no order.

        For a column of many values, only those of the nearest donors are tried.
        """
        own, columns = self._items[row], np.flatnonzero(self._shared[row])
        offers = [self._index.items_by_column[column] for column in columns]
        for at, column in enumerate(columns):
            if len(offers[at]) > MOST_VALUES_TO_TRY:
                is_open = np.arange(len(own)) == column
                (donors,) = self._index.nearest(own[None], is_open[None], MOST_VALUES_TO_TRY)
                offers[at] = np.unique(self._whole(row, donors)[:, column])
        columns = np.repeat(columns, list(map(len, offers)))
        rows = np.repeat(own[None], len(columns), axis=0)
        rows[np.arange(len(rows)), columns] = np.concatenate([own[:0], *offers])
        return rows[(rows != own).any(axis=1)]

    def nearest_of(self, row: int, changes: Codes) -> Proposals:
        """Find the nearest donor that offers any of the one-cell `changes`; return its offers."""
        own = self._items[row]
        is_changed = changes != own
        is_open = is_changed.any(axis=0, keepdims=True)
        (donors,) = self._index.nearest(own[None], is_open, 1, changes[is_changed])
        offered = changes[(is_changed & (changes == self._whole(row, donors))).any(axis=1)]
        return Proposals(
            offered, donors.rows.repeat(len(offered)), donors.distances.repeat(len(offered))
        )

    def several_cells(self, row: int) -> Proposals:
        """Return the repairs of two or more cells, from near donors and from `look_further`."""
        if row not in self._several_cells:
            self._several_cells[row] = self._propose_several(row, NEAR_DONORS)
        return self._several_cells[row]

    def look_further(self, row: int, wanted: Codes = NO_ITEMS) -> None:
        """Extend `several_cells` from more distant donors, or from donors with a `wanted` item."""
        more = self._propose_several(
            row, DONORS_WITH_AN_ITEM if len(wanted) else FAR_DONORS, wanted
        )
        # The distant donors include the near ones.
        before = self.several_cells(row) if len(wanted) else self._several_cells.get(row, more)
        both = Proposals.concatenate([before, more])
        order = np.lexsort([both.distances, (both.items != self._items[row]).sum(axis=1)])
        firsts: dict[bytes, int] = {}
        for at in order.tolist():
            firsts.setdefault(both.items[at].tobytes(), at)
        self._several_cells[row] = both.where(np.array(list(firsts.values()), np.int64))

    def _propose_several(self, row: int, count: int, wanted: Codes = NO_ITEMS) -> Proposals:
        is_open = self.open_columns[row][None]
        (donors,) = self._index.nearest(self._items[row][None], is_open, count, wanted)
        return self._copy_cells(row, donors, 2, int(is_open.sum()))

    def _nearest(self, rows: slice) -> list[Donors]:
        return self._index.nearest(self._items[rows], self._shared[rows], 1)

    def _whole(self, row: int, donors: Donors) -> Codes:
        """Return the donors as full rows, with the row's own items in the unindexed columns."""
        whole = self._items[row : row + 1].repeat(len(donors.rows), axis=0)
        whole[:, self._index.columns] = donors.items
        return whole

    def _copy_cells(self, row: int, donors: Donors, fewest: int, most: int) -> Proposals:
        whole = self._whole(row, donors)
        items, sources = copy_cells(self._items[row], self._conflicts[row], whole, fewest, most)
        return Proposals(items, donors.rows[sources], donors.distances[sources])
