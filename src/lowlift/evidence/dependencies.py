"""Functional dependencies that nearly hold, counted in the whole table."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lowlift.arrays import Codes, Flags, Ints
from lowlift.evidence.agreement import Agreement, measure_agreement
from lowlift.evidence.profiled import ProfiledTable
from lowlift.table.pairs import count_pairs, firsts_of, pair_keys, seconds_of
from lowlift.table.sampling import rank_in_run

MOST_DETERMINANTS = 6
MOST_ROWS_COUNTED = 100_000_000  # dependencies × rows
LEAST_AGREEMENT = 0.7


@dataclass(frozen=True, eq=False)
class Dependency:
    """The counts for one approximate functional dependency, without missing values.

    A *group* is the rows with one value of the determinant, and is numbered by that value's code.
    `sizes` and the arrays after it have an entry for each group.
    """

    determinant: int
    dependent: int
    first_item: int  # the item of the determinant's code 0
    keys: Ints  # the sorted `pair_keys` of each group and dependent item that occur together
    counts: Ints  # the rows of each of those pairs
    sizes: Ints  # the rows whose dependent is not missing
    usual_items: Codes  # the commonest dependent item, or -1 if there is a tie or none
    usual_counts: Ints  # the rows of the commonest item
    blanks: Ints  # the rows whose dependent is missing

    def groups_of(self, items: Codes) -> Codes:
        """The groups for some items of the determinant."""
        return items - self.first_item

    def rows_with(self, groups: Ints | Codes, items: Codes) -> Ints:
        """Return how many rows of each group hold the corresponding dependent item."""
        keys = pair_keys(groups, items)
        at = np.searchsorted(self.keys, keys).clip(max=len(self.keys) - 1)
        return np.where(self.keys[at] == keys, self.counts[at], 0)

    @cached_property
    def items(self) -> Codes:
        return seconds_of(self.keys)

    @cached_property
    def groups(self) -> Ints:
        return firsts_of(self.keys)

    @cached_property
    def is_dissent(self) -> Flags:
        """Whether each pair's item is not the usual one of its group."""
        return self.items != self.usual_items[self.groups]

    @cached_property
    def shared_items(self) -> Codes:
        """The items that are usual in some group of several rows."""
        return np.unique(self.usual_items[self.usual_counts > 1])

    @cached_property
    def agreement(self) -> float:
        """The share of rows, after the first of each group, that have its usual value."""
        return float((self.usual_counts - 1).clip(0).sum() / max((self.sizes - 1).clip(0).sum(), 1))


def find_dependencies(table: ProfiledTable) -> list[Dependency]:
    most = max(MOST_ROWS_COUNTED // table.dataset.height, len(table.columns))
    pairs = _strongest_pairs(table.cached(measure_agreement), most)
    counted = table.resources.map(
        "Counting groups", lambda pair: count_dependency(table, *pair), pairs
    )
    return [one for one in counted if one.agreement >= LEAST_AGREEMENT]


def _strongest_pairs(agreement: Agreement, most: int) -> list[tuple[int, int]]:
    """Choose up to `most` pairs of a determinant and a dependent to count.

    Every column's best determinant comes first, then every column's second best, and so on.
    """
    determinants, dependents = np.nonzero(agreement.is_strong)
    strengths = agreement.measured[determinants, dependents]
    order = np.lexsort([determinants, -strengths, dependents])
    ranks = np.empty(len(order), np.int64)
    ranks[order] = rank_in_run(dependents[order])
    chosen = np.argsort(ranks, kind="stable")[: min(most, np.sum(ranks < MOST_DETERMINANTS))]
    return np.column_stack([determinants, dependents])[chosen].tolist()


def count_dependency(table: ProfiledTable, determinant: int, dependent: int) -> Dependency:
    dataset, missing = table.dataset, table.missing
    first_item = int(dataset.offsets[determinant])
    groups = len(dataset.counts[determinant])
    keys, counts = table.cached_for(
        [determinant, dependent], count_pairs, lambda: count_pairs(dataset, determinant, dependent)
    )
    keys = keys + int(dataset.offsets[dependent])
    is_known = ~missing[firsts_of(keys) + first_item] & ~missing[seconds_of(keys)]
    keys, counts = keys[is_known], counts[is_known]
    group_of = firsts_of(keys)
    usual_counts = np.zeros(groups, np.int64)
    usual_items = np.full(groups, -1, np.int32)
    np.maximum.at(usual_counts, group_of, counts)
    leads = counts == usual_counts[group_of]
    usual_items[group_of[leads]] = seconds_of(keys[leads])
    usual_items[np.bincount(group_of[leads], minlength=groups) > 1] = -1
    sizes = np.bincount(group_of, counts, groups).astype(np.int64)
    blanks = table.columns[determinant].known_counts - sizes
    return Dependency(
        determinant, dependent, first_item, keys, counts, sizes, usual_items, usual_counts, blanks
    )
