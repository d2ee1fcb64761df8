"""The levelwise (Apriori-style) search for itemsets of low lift.

Candidates are generated and pruned in this process, and counted wherever the rows lie.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property, partial
from itertools import pairwise

import numpy as np

from lowlift.arrays import Codes, Indexes, Ints
from lowlift.errors import MemoryLimitError
from lowlift.mining.bitsets import Candidates
from lowlift.mining.index import Index, rank_items
from lowlift.mining.itemsets import Itemsets
from lowlift.mining.level import Bounds, Level, Nodes, count_partners, judge, propose
from lowlift.mining.pair_table import PairTable
from lowlift.mining.query import Query
from lowlift.mining.splits import is_low, least_products
from lowlift.runtime.resources import Resources
from lowlift.table.dataset import Dataset

SUSPECTS_AT_ONCE = 1 << 14
CANDIDATES_A_TASK = 1 << 17
ROWS_A_TASK = 1 << 36  # candidates × rows; small enough that Ctrl-C acts quickly
ROWS_A_CANDIDATE = 1 << 15  # Proposing and judging one costs as much as counting so many rows.
ROWS_WORTH_A_THREAD = 1 << 26
ROWS_WORTH_A_TASK = 1 << 31  # More tasks than threads even out the load, but each has a fixed cost.

type Counter = Callable[[Candidates], Ints]


class Search:
    """Finds the itemsets that a query asks for. Each `step` covers the next size.

    `size` is the size reached, and `visited` is the number of itemsets counted so far.
    """

    def __init__(self, dataset: Dataset, query: Query, resources: Resources) -> None:
        self.query, self.resources, self.height = query, resources, dataset.height
        self.size, self._is_last = 1, False
        supports = dataset.supports
        if query.block is not None:
            supports = supports - np.bincount(
                dataset.take(query.block).ravel(), None, len(supports)
            )
        items, rare = self._choose_items(supports)
        self.visited = len(items)
        self._dataset, self._items, self._rare = dataset, items, rare
        self._bytes = (len(items) - rare) * self.height // 8
        self._bounds = _bounds(query, self.height, supports[items], dataset.columns_of(items))
        self._levels: list[Nodes] = []
        ranks = np.arange(len(items), dtype=np.uint32)[:, None]
        nodes = Nodes(ranks, np.zeros_like(ranks), supports[items])
        self._add_level(nodes, count_partners(nodes, self._bounds))

    @cached_property
    def index(self) -> Index:
        return Index(self._dataset, self._items, self._rare, self.query.block)

    @property
    def pending(self) -> int:
        """At most how many candidates the next step counts; 0 when the search is complete."""
        return 0 if self._is_last else int(self._level.partners_before[-1])

    def run(self) -> Itemsets:
        """Finish the search, and return the itemsets found, lowest lift first."""
        found = []
        while self.pending:
            for itemsets in self.step():
                self._bytes += 4 * itemsets.items.nbytes + 96 * len(itemsets)
                self._bytes += 48 * int(itemsets.support.sum())  # for listing their rows
                self._check_memory(0, self.size - 1)
                found.append(itemsets)
        itemsets = Itemsets.concatenate(found)
        return itemsets.sorted_by(itemsets.lift(self.height))

    def step(self, most_pending: float = math.inf) -> Iterator[Itemsets]:
        """Yield the itemsets of the next size, a batch at a time.

        The search ends with this size if the next would have over `most_pending` candidates.
        """
        self.size += 1
        visit = partial(self._visit, self._counter())
        self._is_last, pending = self.size == self.query.max_size, 0
        kept, kept_partners, kept_bytes = [], [], 0
        stage = f"Mining itemsets of {self.size} values"
        suspects: list[Nodes] = []
        visits = self.resources.map(stage, visit, self._tasks())
        for counted, nodes, partners, suspected in visits:
            self.visited += counted
            pending += int(partners.sum())
            self._is_last |= pending > most_pending
            if not self._is_last:
                kept.append(nodes)
                kept_partners.append(partners)
                kept_bytes += sum(array.nbytes for array in nodes) + 28 * len(nodes.support)
                self._check_memory(2 * kept_bytes, self.size)
            suspects += [suspected] if suspected else []
            if sum(len(one.support) for one in suspects) > SUSPECTS_AT_ONCE:
                yield self._confirm(Nodes.concatenate(suspects))
                suspects = []
        if suspects:
            yield self._confirm(Nodes.concatenate(suspects))
        if kept and not self._is_last:
            nodes = Nodes.concatenate(kept)
            self._bytes += nodes.subsets.nbytes + nodes.support.nbytes
            del kept
            self._add_level(nodes, np.concatenate(kept_partners))

    def _choose_items(self, supports: Ints) -> tuple[Codes, int]:
        """Return `_useful_items`. If their bitsets exceed memory, raise with a τ that fits."""
        items, rare = _useful_items(self.query, self.height, supports)
        query, bitsets = self.query, len(items) - rare
        while bitsets * self.height // 8 > self.resources.memory:
            query = replace(query, tau=query.tau / 2)
            fewer, still_rare = _useful_items(query, self.height, supports)
            bitsets = len(fewer) - still_rare if query.pruning.min_support else 0
        if query is not self.query:
            raise MemoryLimitError.of(self.query.tau, self.resources.memory, fitting_tau=query.tau)
        return items, rare

    def _add_level(self, nodes: Nodes, partners: Indexes) -> None:
        below = self._levels[-1].support if self._levels else np.array([self.height])
        self._level = Level.of(nodes, partners, below)
        # Lower levels serve only to look up supports.
        self._levels.append(nodes._replace(items=nodes.items[:0].copy()))

    def _tasks(self) -> list[tuple[int, int]]:
        """Cut the level into runs of nodes with about as many candidates each."""
        before = self._level.partners_before
        total = int(before[-1])
        largest = max(min(CANDIDATES_A_TASK, ROWS_A_TASK // self.height), 1)
        work, workers = total * (self.height + ROWS_A_CANDIDATE), self.resources.workers
        threads = max(min(workers, work // ROWS_WORTH_A_THREAD), 1)
        tasks = max(-(-total // largest), min(4 * workers, work // ROWS_WORTH_A_TASK), 1)
        count = threads * -(-tasks // threads)
        cuts = np.searchsorted(before, [total * at // count for at in range(count + 1)])
        return list(pairwise(sorted(set(cuts.tolist()))))

    def _counter(self) -> Counter:
        """The quickest way to count the candidates of this size."""
        if self.size == 2 and self.query.block is None:
            table = PairTable.if_quicker(self._dataset, self._items, self.pending, self.resources)
            if table is not None:
                return table.support_of
        return self.index.count

    def _visit(
        self, count: Counter, task: tuple[int, int]
    ) -> tuple[int, Nodes, Indexes, Nodes | None]:
        """Generate, count and judge the candidates of one run of nodes.

        Return the number of candidates, those to extend, their partner counts, and the suspects.
        """
        level, bounds = self._level, self._bounds
        candidates, subsets = propose(level, bounds, *task)
        supports = count(candidates)
        kept, suspects = judge(level, bounds, candidates, subsets, supports, self._is_last)
        return len(supports), kept, count_partners(kept, bounds), suspects

    def _confirm(self, suspects: Nodes) -> Itemsets:
        """Test the suspects under every split, and return those whose lift is at most τ."""
        product = least_products(suspects, self._levels, self.query.slack)
        low = is_low(suspects.support, product, self.height, self.query.tau)
        items = np.sort(self._items[suspects.items[low]], axis=1)
        rarest_part = self._levels[-1].support[suspects.subsets[low]].min(axis=1)
        return Itemsets(items, suspects.support[low], product[low], rarest_part)

    def _check_memory(self, more: int, fitting_size: int) -> None:
        if self._bytes + more > self.resources.memory:
            raise MemoryLimitError.of(self.query.tau, self.resources.memory, fitting_size)


def _min_product(query: Query, height: int) -> int:
    return min(math.ceil(height / query.tau), 1 << 62)


def _useful_items(query: Query, height: int, supports: Ints) -> tuple[Codes, int]:
    """Return the items common enough to be in a result, rarest first, and how many are *rare*.

    No result holds two rare items, so a rare item is always the first of its itemset.
    """
    min_product = _min_product(query, height) if query.pruning.min_support else 1
    least = -(-min_product // (int(supports.max()) + query.slack)) - query.slack
    items = np.flatnonzero(supports >= least).astype(np.int32)
    items = rank_items(
        items if query.items is None else np.intersect1d(items, query.items), supports
    )
    rare = np.count_nonzero((supports[items] + query.slack) ** 2 < min_product)
    return items, int(rare)


def _bounds(query: Query, height: int, supports: Ints, columns: Ints) -> Bounds:
    _, from_top, column_of = np.unique(columns[::-1], return_index=True, return_inverse=True)
    min_product = _min_product(query, height)
    need = -(-min_product // np.maximum(supports + query.slack, 1)) - query.slack
    return Bounds(
        height=height,
        tau=max(float(query.tau), 1e-300),
        min_product=min_product,
        slack=query.slack,
        item_support=supports,
        item_need=need * query.pruning.min_support,
        item_column=from_top.argsort().argsort()[column_of[::-1]].astype(np.uint32),
        top_supports=np.append(supports[::-1][np.sort(from_top)], 0),
        pruning=query.pruning,
    )
