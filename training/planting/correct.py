"""A correct table, and what planting errors needs to know of it."""

from functools import cached_property
from itertools import combinations

import numpy as np
import polars as pl

from lowlift.evidence.profiled import ProfiledTable
from lowlift.evidence.settings import Settings
from lowlift.runtime.resources import Resources
from lowlift.table import Table
from lowlift.table.dataset import Dataset

RULE_ROWS = 30
MOST_PAIRED = 30


class CorrectTable:
    """All copies with errors share one of these, since it is slow to work out."""

    def __init__(self, frame: pl.DataFrame) -> None:
        self.frame, self.cells = frame, frame.to_numpy()
        ranks = [column.rank("dense").to_numpy() - 1 for column in frame]
        self.codes = np.column_stack(ranks).astype(np.int64)

    @cached_property
    def profiled(self) -> ProfiledTable:
        dataset = Dataset.from_table(Table.from_text(self.frame))
        return ProfiledTable.of(dataset, Settings(), Resources(threads=1))

    @cached_property
    def letters(self) -> np.ndarray:
        """The number of letters in each cell."""
        return np.column_stack(
            [pl.Series(cells.tolist()).str.count_matches(r"\p{L}") for cells in self.cells.T]
        )

    @cached_property
    def repeats(self) -> np.ndarray:
        """Whether each cell has a value that three or more rows hold."""
        return np.column_stack([np.bincount(codes)[codes] > 2 for codes in self.codes.T])

    @cached_property
    def ruled(self) -> np.ndarray:
        """Whether one or two other columns fix each cell, in `RULE_ROWS` rows or more."""
        columns = [
            at for at, codes in enumerate(self.codes.T) if np.bincount(codes).max() >= RULE_ROWS
        ]
        contexts = [*((at, at) for at in columns), *combinations(columns[:MOST_PAIRED], 2)]
        found = np.zeros(self.codes.shape, np.bool_)
        for first, second in contexts:
            is_fixed, sizes = self._fixed_by(
                self.codes[:, first] * len(self.codes) + self.codes[:, second]
            )
            is_fixed[:, [first, second]] = False
            found |= is_fixed & (sizes >= RULE_ROWS)[:, None]
        return found & np.column_stack(
            [np.bincount(one)[one] <= 0.9 * len(one) for one in self.codes.T]
        )

    @cached_property
    def dependent(self) -> np.ndarray:
        """Whether each cell follows from one other column, even if in a small group."""
        found = np.zeros(self.codes.shape, np.bool_)
        for column, codes in enumerate(self.codes.T):
            is_fixed, sizes = self._fixed_by(codes)
            if np.mean(sizes > 2) > 0.3 and codes.max() > 3:
                is_fixed[:, column] = False
                found |= is_fixed & (sizes > 2)[:, None] & (is_fixed[sizes > 1].mean(axis=0) > 0.8)
        return found

    def _fixed_by(self, keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Whether all rows with each row's key agree on each column, and how many they are."""
        _, firsts, groups, sizes = np.unique(
            keys, return_index=True, return_inverse=True, return_counts=True
        )
        rows, columns = np.nonzero(self.codes != self.codes[firsts[groups]])
        is_fixed = np.ones((len(sizes), self.codes.shape[1]), np.bool_)
        is_fixed[groups[rows], columns] = False
        return is_fixed[groups], sizes[groups]
