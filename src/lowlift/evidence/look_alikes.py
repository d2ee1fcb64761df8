"""Using the other columns to tell whether two similar values name different things."""

from typing import NamedTuple

import numpy as np

from lowlift.arrays import Codes, Flags, Floats, Ints
from lowlift.evidence.profiled import SAMPLE_ROWS, ProfiledTable
from lowlift.table.pairs import pair_keys, seconds_of
from lowlift.table.sampling import rank_in_run

FIXED_SHARE = 0.98  # of a value's rows, for another cell to go with it
CHANCE = 0.1
ENOUGH_ROWS = 100


class RowGroups(NamedTuple):
    """Some cells of the rows of several values, one value after another. Each has a row."""

    cells: Codes
    sizes: Ints

    @property
    def starts(self) -> Ints:
        return np.cumsum(self.sizes) - self.sizes

    def gather(self, groups: Ints) -> RowGroups:
        owners = np.repeat(np.arange(len(groups)), self.sizes[groups])
        rows = self.starts[groups][owners] + rank_in_run(owners)
        return RowGroups(self.cells[rows], self.sizes[groups])

    def are_at(self, items: Codes) -> Flags:
        """Whether each cell is the item that is given for its group and column."""
        return self.cells == np.repeat(items, self.sizes, axis=0)

    def shares(self, flags: Flags) -> Floats:
        """For each group and column, the share of its cells that are flagged."""
        return np.add.reduceat(flags, self.starts, dtype=np.int32) / self.sizes[:, None]


def are_told_apart(table: ProfiledTable, at: int, codes: Codes, others: Codes) -> Flags:
    """Whether the rows with each code of column `at` are about another thing than its other's.

    The rows of Munster have the country Ireland, where those of Münster have Germany.
    """
    distinct = np.union1d(codes, others)
    groups = other_cells(table, at, distinct)
    usual_ones, places = np.unique(np.searchsorted(distinct, others), return_inverse=True)
    usual = _usual_items(table, groups.gather(usual_ones))[places]
    own = groups.gather(np.searchsorted(distinct, codes))
    return _have_own_key(table, own) | _contradict(table, own, usual)


def other_cells(table: ProfiledTable, at: int, codes: Codes) -> RowGroups:
    """For each of the sorted codes, the other cells of its rows, or of a sample of them."""
    dataset = table.dataset
    items = (codes + dataset.offsets[at]).astype(np.int32)
    is_rare = dataset.supports[items] * SAMPLE_ROWS < 2 * ENOUGH_ROWS * dataset.height
    rows = dataset.rows_with(items if dataset.height <= SAMPLE_ROWS else items[is_rare])[0]
    if dataset.height > SAMPLE_ROWS and not is_rare.all():
        sample = table.cached_for([], "sample", lambda: table.sample)
        held = dataset.column_items(sample, at)
        # A sample that is drawn by content may miss a value whose rows are all alike.
        missed = dataset.rows_with(np.setdiff1d(items[~is_rare], held))[0]
        rows = np.concatenate([rows, sample[np.isin(held, items[~is_rare])], missed])
    cells = dataset.take(rows)
    cells = cells[np.argsort(cells[:, at], kind="stable")]
    sizes = np.diff(np.searchsorted(cells[:, at], items, "right"), prepend=0)
    return RowGroups(np.delete(cells, at, axis=1), sizes)


def _usual_items(table: ProfiledTable, groups: RowGroups) -> Codes:
    """For each group and column, the item that nearly all the rows share beyond chance, or -1."""
    dataset, sizes = table.dataset, groups.sizes
    keys = pair_keys(np.repeat(np.arange(len(sizes)), sizes)[:, None], groups.cells)
    keys.sort(axis=0)
    usual = seconds_of(keys[groups.starts + sizes // 2])  # An item in most rows is the median.
    by_chance = (dataset.supports[usual] / dataset.height) ** (sizes[:, None] - 1)
    is_fixed = (groups.shares(groups.are_at(usual)) >= FIXED_SHARE) & (by_chance < CHANCE)
    return np.where(is_fixed & ~table.missing[usual], usual, -1)


def _contradict(table: ProfiledTable, groups: RowGroups, usual: Codes) -> Flags:
    """Whether the rows differ from the `usual` items, unless they agree with far more telling ones.

    A row that agrees on a name, an address and a phone number may have a second error.
    """
    surprise = -np.log(table.dataset.supports[usual] / table.dataset.height) * (usual >= 0)
    agrees, departs = groups.shares(groups.are_at(usual)) > 0.5, departures(table, groups, usual)
    return 2 * surprise.sum(axis=1, where=departs) > surprise.sum(axis=1, where=agrees)


def departures(table: ProfiledTable, groups: RowGroups, usual: Codes) -> Flags:
    """For each group and column, whether most rows have another item than the `usual` one."""
    is_other = ~groups.are_at(usual) & ~table.missing[groups.cells]
    return (groups.shares(is_other) > 0.5) & (usual >= 0)


def _have_own_key(table: ProfiledTable, groups: RowGroups) -> Flags:
    """Whether the rows share a value that no other row has, such as one player's number."""
    first, sizes = groups.cells[groups.starts], groups.sizes[:, None]
    is_shared = (groups.shares(groups.are_at(first)) == 1) & (sizes > 1)
    return np.any(is_shared & (table.dataset.supports[first] == sizes), axis=1)
