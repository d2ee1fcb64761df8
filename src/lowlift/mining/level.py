"""One step of the levelwise search: generate the next size's candidates, and prune once counted.

A level holds sorted itemsets of one size, called nodes. Nodes with the same prefix (all but the
last item) are siblings, and are the children of that prefix. Each node links to its subsets in the
level below, so finding a subset's support takes no hashing.
"""

from typing import Any, NamedTuple

import numpy as np
from numba.extending import register_jitable
from numpy import uint64 as u64

from lowlift.arrays import Indexes, Ints
from lowlift.mining.bitsets import Candidates
from lowlift.options import Pruning
from lowlift.runtime.bits import trailing_zeros
from lowlift.runtime.jit import helper, kernel

# This margin on τ keeps rounding from dropping an itemset; the exact test has the last word.
LENIENCE = 1 + 1e-9


class Nodes(NamedTuple):
    """Itemsets of one size, with items given by rank (rarest first), and their supports.

    `subsets[node, i]` is the index, in the level below, of the node without its i-th item.
    """

    items: Indexes
    subsets: Indexes
    support: Ints

    @classmethod
    def concatenate(cls, parts: list[Nodes]) -> Nodes:
        return parts[0] if len(parts) == 1 else cls(*map(np.concatenate, zip(*parts, strict=True)))


class Level(NamedTuple):
    """The nodes of the current size, with what it takes to extend them."""

    nodes: Nodes
    lasts: Indexes  # each node's last item
    child_starts: Ints  # for each node of the level below, where its children start in `nodes`
    support_below: Ints  # the supports of the level below
    partners_before: Ints  # for each node, the sum of `count_partners` over the earlier ones

    @classmethod
    def of(cls, nodes: Nodes, partners: Indexes, support_below: Ints) -> Level:
        lasts, before = np.empty(len(partners), np.uint32), np.empty(len(partners) + 1, np.int64)
        child_starts = np.zeros(len(support_below) + 1, np.int64)
        _link(nodes.items, nodes.subsets, partners, lasts, child_starts, before)
        return cls(nodes, lasts, child_starts, support_below, before)


class Bounds(NamedTuple):
    """The constants of a search. The arrays that start with `item` are indexed by rank."""

    height: int  # n, the number of rows
    tau: float
    min_product: int  # n / τ rounded up; no split of a forbidden itemset has a lower product
    slack: int  # the number of rows that may change
    item_support: Ints
    item_need: Ints  # the least support of a forbidden itemset's other items (`min-support`)
    item_column: Indexes  # The columns are numbered by their `top_supports`.
    top_supports: Ints  # of each column's most common item, the highest first, and then 0
    pruning: Pruning


@register_jitable(forceinline=True)
def balanced(left: Any, right: Any, spare: Any) -> Any:
    """Return the largest (left + a) × (right + b) with a + b = spare, and a and b at least 0."""
    share = np.minimum(np.maximum((right - left + spare) >> 1, 0), spare)
    return (left + share) * (right + spare - share)


def propose(level: Level, bounds: Bounds, start: int, stop: int) -> tuple[Candidates, Indexes]:
    """Generate, as Apriori does, the candidates that extend the nodes from `start` to `stop`.

    A candidate's subsets must all be in the level, and are returned too, as in `Nodes.subsets`.
    """
    size = level.nodes.items.shape[1]
    most = level.partners_before[stop] - level.partners_before[start]
    prefixes = np.empty((stop - start, size), np.uint32)
    starts, lasts = np.zeros(stop - start + 1, np.int64), np.empty(most, np.uint32)
    subsets = np.empty((most, size + 1), np.uint32)
    meetings = np.zeros((len(bounds.item_need), size), np.uint32)
    whole = Candidates(prefixes, starts, lasts)
    used = _propose(
        level, bounds.item_need, bounds.item_column, start, stop, meetings, whole, subsets
    )
    return Candidates(prefixes[:used], starts[: used + 1], lasts[: starts[used]]), subsets


def judge(
    level: Level,
    bounds: Bounds,
    candidates: Candidates,
    subsets: Indexes,
    supports: Ints,
    is_last: bool,
) -> tuple[Nodes, Nodes | None]:
    """Return the counted candidates that are worth extending, and any *suspects*.

    A suspect has a low lift under the few splits that are quick to test, and still needs the exact
    test in `splits.py`. If the level `is_last`, no candidate is kept for extending.
    """
    shape = (1 if is_last else len(supports), subsets.shape[1])
    kept = Nodes(
        np.empty(shape, np.uint32), np.empty(shape, np.uint32), np.empty(shape[0], np.int64)
    )
    suspects = np.empty(len(supports), np.int64)
    below = level.nodes.support, level.nodes.subsets, level.support_below
    count, suspected = _judge(
        bounds, *below, candidates, subsets, supports, is_last, kept, suspects
    )
    for array in kept:  # This frees the rest, and copies nothing.
        array.resize((count, *array.shape[1:]), refcheck=False)
    if not suspected:
        return kept, None
    suspects = suspects[:suspected]
    links = subsets[suspects]
    items = np.column_stack([level.nodes.items[links[:, -1]], candidates.lasts[suspects]])
    return kept, Nodes(items, links, supports[suspects])


def count_partners(nodes: Nodes, bounds: Bounds) -> Indexes:
    """Count each node's *partners*: the later siblings whose last item is common enough to add.

    Siblings are sorted by that item's support, so the partners are always the last of them.
    """
    counts = np.empty(len(nodes.support), np.uint32)
    _count_partners(nodes, bounds.item_need, counts)
    return counts


@kernel
def _count_partners(nodes: Nodes, item_need: Ints, counts: Indexes) -> None:
    items, subsets, supports = nodes
    last, end = u64(items.shape[1] - 1), len(counts)
    for node in range(len(counts) - 1, -1, -1):
        end = end if subsets[u64(node), last] == subsets[u64(end - 1), last] else node + 1
        first, support = node + 1, supports[u64(node)]
        if first < end and support < item_need[items[u64(first), last]]:
            first = end
            while support >= item_need[items[u64(first - 1), last]]:
                first -= 1
        counts[u64(node)] = end - first


@kernel
def _link(
    items: Indexes,
    subsets: Indexes,
    partners: Indexes,
    lasts: Indexes,
    child_starts: Ints,
    partners_before: Ints,
) -> None:
    """Fill in the rest of a `Level`, while the other threads wait."""
    last = u64(items.shape[1] - 1)
    partners_before[0] = total = 0
    for node in range(len(lasts)):
        total += partners[node]
        lasts[node], partners_before[node + 1] = items[node, last], total
        child_starts[subsets[node, last] + 1] = node + 1
    start = 0
    for below in range(len(child_starts)):  # Those with no children end where they start.
        start = child_starts[below] if child_starts[below] > start else start
        child_starts[below] = start


@kernel
def _propose(
    level: Level,
    item_need: Ints,
    item_column: Indexes,
    start: int,
    stop: int,
    meetings: Indexes,
    candidates: Candidates,
    subsets: Indexes,
) -> int:
    """Fill in `candidates` and `subsets`, and return the number of prefixes used.

    The subsets of a node's extensions are the children of its own subsets. Each such child is noted
    in `meetings` under its last item, beside a count of them, so that nothing is searched for.
    """
    (items, links, supports), lasts, child_starts, _, partners_before = level
    last = items.shape[1] - 1
    used = count = 0
    for node in range(start, stop):
        partners = partners_before[u64(node + 1)] - partners_before[u64(node)]
        if not partners:
            continue
        end = child_starts[links[node, last] + 1]
        first = end - partners
        for sibling in range(first, end):
            meetings[lasts[u64(sibling)], last] = 0
        for at in range(last):
            below, need = links[node, at], item_need[items[node, at]]
            for child in range(child_starts[below], child_starts[below + 1]):
                item = lasts[u64(child)]
                meetings[item, at] = child
                meetings[item, last] += supports[u64(child)] >= need
        need, column, before = item_need[lasts[node]], item_column[lasts[node]], count
        for sibling in range(first, end):
            # Each is written, and kept only if counted, since a branch would be unpredictable.
            item, place = lasts[u64(sibling)], u64(count)
            for at in range(last):
                subsets[place, at] = meetings[item, at]
            subsets[place, last], subsets[place, last + 1] = sibling, node
            candidates.lasts[place] = item
            is_met = (meetings[item, last] == last) & (supports[u64(sibling)] >= need)
            count += is_met & (item_column[item] != column)
        for at in range(last + 1):
            candidates.prefixes[used, at] = items[node, at]
        candidates.starts[used + 1] = count
        used += count > before
    return used


@kernel
def _judge(
    bounds: Bounds,
    node_supports: Ints,
    node_subsets: Indexes,
    supports_below: Ints,
    candidates: Candidates,
    subsets: Indexes,
    supports: Ints,
    is_last: bool,
    kept: Nodes,
    suspects: Ints,
) -> tuple[int, int]:
    """Fill in `kept` and the indexes of the `suspects`, and return the number of each.

    The quick splits set one item against the rest or, among four items, two against two. `least` is
    their least product, and `bound` is the product that the `split-bound` rule of docs/method.md
    compares with `min_product`, to rule out all supersets. Each candidate is written, and stays
    only if it is counted, since a branch would be unpredictable.
    """
    height, tau, min_product, slack, item_support, _, item_column, top_supports, pruning = bounds
    prefixes, starts, lasts = candidates
    size, tau = subsets.shape[1], tau * LENIENCE
    count = suspected = 0
    for prefix in range(len(prefixes)):
        for index in range(starts[prefix], starts[prefix + 1]):
            candidate, place = u64(index), u64(count)
            support, last = supports[candidate], lasts[candidate]
            if support == 0 and slack == 0:
                continue
            left, right = node_supports[subsets[candidate, u64(size - 1)]], item_support[last]
            if is_last and float(height) * support > tau * ((left + slack) * (right + slack)):
                continue
            least = bound = rarest = 1 << 62
            for at in range(7 if size == 4 else size):
                if at < size:
                    item = prefixes[prefix, at] if at < size - 1 else last
                    link = subsets[candidate, at]
                    kept.items[place, at], kept.subsets[place, at] = item, link
                    left, right = item_support[item], node_supports[link]
                    rarest = np.minimum(rarest, right)
                else:  # Item `at - 4` goes with the fourth.
                    left = supports_below[node_subsets[subsets[candidate, 3], u64(at - 4)]]
                    other = subsets[candidate, 2 if at < 6 else 1]
                    right = supports_below[node_subsets[other, u64(at == 4)]]
                product, limit = _split(slack, support, left, right)
                least, bound = np.minimum(least, product), np.minimum(bound, limit)
            seen = float(height) * (support if support else 1)
            is_frequent = pruning.frequency_bound & (4 * seen > tau * float(height + support) ** 2)
            is_hopeless = pruning.split_bound & (bound < min_product)
            is_hopeless |= pruning.lift_denominator & (least < min_product)
            is_open, top = is_frequent | (not is_hopeless), item_support[len(item_support) - 1]
            if is_frequent or not pruning.split_bound:
                # `top` becomes the support of the commonest item that a superset could have.
                taken = u64(0)
                for at in range(size):
                    column = item_column[kept.items[place, at]]
                    taken |= u64(column < 64) << u64(column & 63)
                top = np.maximum(top_supports[trailing_zeros(~taken)], item_support[last])
                is_open &= not (pruning.support_diff and rarest - support < 1 / tau - top / height)
            suspects[u64(suspected)], kept.support[place] = index, support
            suspected += is_open & (not is_frequent) & (seen <= tau * least)
            can_meet = (support + slack) * (top + slack) >= min_product
            count += is_open & (can_meet | (not pruning.min_support)) & (not is_last)
    return count, suspected


@helper
def _split(slack: int, support: int, left: int, right: int) -> tuple[int, int]:
    """A split's product, from the supports of its parts, and its limit under `split-bound`."""
    if slack == 0:
        product = left * right
        return product, product - np.maximum(left, right) * (support - 1)
    added = support == 0
    spare = slack - added
    one = balanced(left + added, right - support + 1, spare)
    other = balanced(right + added, left - support + 1, spare)
    return balanced(left + added, right + added, spare), np.minimum(one, other)
