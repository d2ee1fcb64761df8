"""Using the other columns to tell whether two similar values name different things."""

import numpy as np

from lowlift.arrays import Codes
from lowlift.evidence.profiled import ProfiledTable

FIXED_SHARE = 0.95
CHANCE = 0.01


class LookAlikes:
    """Fetches the rows that hold some items of one column, and compares their other cells."""

    def __init__(self, table: ProfiledTable, column: int, items: Codes) -> None:
        self._table, self._items = table, np.unique(items)
        rows, owners = table.dataset.rows_with(self._items)
        others = np.delete(
            table.dataset.take(rows[np.argsort(owners, kind="stable")]), column, axis=1
        )
        self._rows = np.split(others, np.bincount(owners).cumsum()[:-1])

    def rows_of(self, items: Codes) -> Codes:
        """The other cells of the rows that hold any of the items."""
        return np.concatenate([self._rows[at] for at in np.searchsorted(self._items, items)])

    def usual_items(self, rows: Codes) -> Codes:
        """Return for each column the item that nearly all the rows share beyond chance, or -1."""
        dataset = self._table.dataset
        usual = np.median(rows, axis=0).astype(np.int32)  # An item in most rows is the median.
        by_chance = (dataset.supports[usual] / dataset.height) ** (len(rows) - 1)
        is_fixed = ((rows == usual).mean(axis=0) >= FIXED_SHARE) & (by_chance < CHANCE)
        return np.where(is_fixed & ~self._table.missing[usual], usual, -1)

    def differ_from(self, rows: Codes, usual: Codes) -> bool:
        """Whether, in some column, most of the rows contradict the `usual` item.

        The rows of Munster have the country Ireland, where those of Münster have Germany.
        """
        is_other = (rows != usual) & (usual >= 0) & ~self._table.missing[rows]
        return bool(np.any(is_other.mean(axis=0) > 0.5))

    def have_own_key(self, rows: Codes) -> bool:
        """Whether the rows share a value that no other row has, such as one player's number."""
        is_shared = (rows == rows[0]).all(axis=0) & (len(rows) > 1)
        return bool(np.any(is_shared & (self._table.dataset.supports[rows[0]] == len(rows))))
