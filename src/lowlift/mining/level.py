"""One step of the levelwise search: generate the next size's candidates, and prune once counted.

A level holds sorted itemsets of one size, called nodes. Nodes with the same prefix (all but the
last item) are siblings, and are the children of that prefix. Each node links to its subsets in the
level below, so finding a subset's support takes no hashing.
"""

from typing import Any, NamedTuple

import numpy as np
from numba.extending import register_jitable

from lowlift.arrays import Codes, Ints
from lowlift.mining.bitsets import Candidates
from lowlift.options import Pruning
from lowlift.runtime.jit import helper, kernel

# This margin on τ keeps rounding from dropping an itemset; the exact test has the last word.
LENIENCE = 1 + 1e-9


class Nodes(NamedTuple):
    """Itemsets of one size, with items given by rank (rarest first), and their supports.

    `subsets[node, i]` is the index, in the level below, of the node without its i-th item.
    """

    items: Codes
    subsets: Codes
    support: Ints

    @classmethod
    def empty(cls, count: int, size: int) -> Nodes:
        items, subsets = np.empty((2, count, size), np.int32)
        return cls(items, subsets, np.empty(count, np.int64))

    @classmethod
    def concatenate(cls, parts: list[Nodes]) -> Nodes:
        return parts[0] if len(parts) == 1 else cls(*map(np.concatenate, zip(*parts, strict=True)))

    def head(self, count: int) -> Nodes:
        return Nodes(
            self.items[:count].copy(), self.subsets[:count].copy(), self.support[:count].copy()
        )


class Level(NamedTuple):
    """The nodes of the current size, with what it takes to extend them."""

    nodes: Nodes
    lasts: Codes  # each node's last item
    child_starts: Ints  # for each node of the level below, where its children start in `nodes`
    support_below: Ints  # the supports of the level below


class Bounds(NamedTuple):
    """The constants of a search. `item_support` and `item_column` are indexed by rank."""

    height: int  # n, the number of rows
    tau: float
    min_product: int  # n / τ rounded up; no split of a forbidden itemset has a lower product
    slack: int  # the number of rows that may change
    item_support: Ints
    item_column: Codes
    top_ranks: Codes  # each column's most common item, the most common first
    pruning: Pruning


@register_jitable(forceinline=True)
def balanced(left: Any, right: Any, spare: Any) -> Any:
    """Return the largest (left + a) × (right + b) with a + b = spare, and a and b at least 0."""
    share = np.minimum(np.maximum((right - left + spare) >> 1, 0), spare)
    return (left + share) * (right + spare - share)


def propose(
    level: Level, bounds: Bounds, partners: Ints, start: int, stop: int, most: int
) -> tuple[Candidates, Codes]:
    """Generate, as Apriori does, the candidates that extend the nodes from `start` to `stop`.

    A candidate's subsets must all be in the level, and are returned too, as in `Nodes.subsets`.
    `partners` comes from `count_partners`, and `most` is an upper bound on the candidates.
    """
    size = level.nodes.items.shape[1]
    prefixes, starts = (
        np.empty((stop - start, size), np.int32),
        np.zeros(stop - start + 1, np.int64),
    )
    lasts, subsets = np.empty(most, np.int32), np.empty((most + 1, size + 1), np.int32)
    cursors = np.empty((2, size), np.int64)
    whole = Candidates(prefixes, starts, lasts)
    used = _propose(level, bounds, partners, start, stop, cursors, whole, subsets)
    return Candidates(prefixes[:used], starts[: used + 1], lasts[: starts[used]]), subsets


def judge(
    level: Level,
    bounds: Bounds,
    candidates: Candidates,
    subsets: Codes,
    supports: Ints,
    is_last: bool,
) -> tuple[Nodes, Nodes]:
    """Return the counted candidates that are worth extending, and the *suspects*.

    A suspect has a low lift under the few splits that are quick to test, and still needs the exact
    test in `splits.py`. If the level `is_last`, no candidate is kept for extending.
    """
    kept, suspects = (Nodes.empty(len(supports), subsets.shape[1]) for _ in range(2))
    counts = _judge(level, bounds, candidates, subsets, supports, is_last, kept, suspects)
    return kept.head(0 if is_last else counts[0]), suspects.head(counts[1])


def count_partners(nodes: Nodes, bounds: Bounds) -> Ints:
    """Count each node's *partners*: the later siblings whose last item is common enough to add.

    Siblings are sorted by that item's support, so the partners are always the last of them.
    """
    counts = np.empty(len(nodes.support), np.int64)
    _count_partners(nodes, bounds, counts)
    return counts


@helper
def _can_meet(bounds: Bounds, left: int, right: int) -> bool:
    """Whether parts with these supports could be a split of a forbidden itemset (`min-support`)."""
    product = (left + bounds.slack) * (right + bounds.slack)
    return product >= bounds.min_product or not bounds.pruning.min_support


@kernel
def _count_partners(nodes: Nodes, bounds: Bounds, counts: Ints) -> None:
    last, end = nodes.items.shape[1] - 1, len(counts)
    for node in range(len(counts) - 1, -1, -1):
        if nodes.subsets[node, last] != nodes.subsets[end - 1, last]:
            end = node + 1
        first = end
        while first > node + 1 and _can_meet(
            bounds, nodes.support[node], bounds.item_support[nodes.items[first - 1, last]]
        ):
            first -= 1
        counts[node] = end - first


@kernel
def _propose(
    level: Level,
    bounds: Bounds,
    partners: Ints,
    start: int,
    stop: int,
    cursors: Ints,
    candidates: Candidates,
    subsets: Codes,
) -> int:
    """Fill in `candidates` and `subsets`, and return the number of prefixes used."""
    nodes, lasts, child_starts, _ = level
    last = nodes.items.shape[1] - 1
    used = count = 0
    for node in range(start, stop):
        if partners[node] == 0:
            continue
        end = child_starts[nodes.subsets[node, last] + 1]
        # Each subset's children are sorted, so one pass over each finds all the extensions.
        for at in range(last):
            below = nodes.subsets[node, at]
            cursors[0, at], cursors[1, at] = child_starts[below], child_starts[below + 1]
        for sibling in range(end - partners[node], end):
            item = lasts[sibling]
            survives = bounds.item_column[item] != bounds.item_column[lasts[node]] and _can_meet(
                bounds, nodes.support[sibling], bounds.item_support[lasts[node]]
            )
            at = 0
            while survives and at < last:
                child = cursors[0, at]
                while child < cursors[1, at] and lasts[child] < item:
                    child += 1
                cursors[0, at] = subsets[count, at] = child
                survives = (
                    child < cursors[1, at]
                    and lasts[child] == item
                    and _can_meet(
                        bounds, nodes.support[child], bounds.item_support[nodes.items[node, at]]
                    )
                )
                at += 1
            if survives:
                subsets[count, last], subsets[count, last + 1] = sibling, node
                candidates.lasts[count] = item
                count += 1
        if count > candidates.starts[used]:
            for at in range(last + 1):
                candidates.prefixes[used, at] = nodes.items[node, at]
            used += 1
            candidates.starts[used] = count
    return used


@kernel
def _judge(
    level: Level,
    bounds: Bounds,
    candidates: Candidates,
    subsets: Codes,
    supports: Ints,
    is_last: bool,
    kept: Nodes,
    suspects: Nodes,
) -> tuple[int, int]:
    """Fill in `kept` and `suspects`, and return the number of each."""
    size = subsets.shape[1]
    kept_count = suspect_count = 0
    for prefix in range(len(candidates.prefixes)):
        for candidate in range(candidates.starts[prefix], candidates.starts[prefix + 1]):
            support = supports[candidate]
            if support == 0 and bounds.slack == 0:
                continue
            if is_last and _is_common(
                level, bounds, candidates.lasts[candidate], subsets[candidate, size - 1], support
            ):
                continue
            items, links = kept.items[kept_count], kept.subsets[kept_count]
            for at in range(size - 1):
                items[at] = candidates.prefixes[prefix, at]
            items[size - 1] = candidates.lasts[candidate]
            for at in range(size):
                links[at] = subsets[candidate, at]
            kept.support[kept_count] = support
            is_suspect, is_kept = _verdict(level, bounds, items, links, support)
            if is_suspect:
                for at in range(size):
                    suspects.items[suspect_count, at] = items[at]
                    suspects.subsets[suspect_count, at] = links[at]
                suspects.support[suspect_count] = support
                suspect_count += 1
            kept_count += is_kept
    return kept_count, suspect_count


@helper
def _is_common(level: Level, bounds: Bounds, last: int, prefix: int, support: int) -> bool:
    """Whether the split into the prefix and the last item alone shows a lift above τ."""
    left, right = level.nodes.support[np.uint32(prefix)], bounds.item_support[np.uint32(last)]
    product = (left + bounds.slack) * (right + bounds.slack)
    return bool(float(bounds.height) * support > bounds.tau * LENIENCE * product)


@helper
def _verdict(
    level: Level, bounds: Bounds, items: Codes, links: Codes, support: int
) -> tuple[bool, bool]:
    """Whether the itemset may be forbidden, and whether a superset may be."""
    pruning, height, tau = bounds.pruning, float(bounds.height), bounds.tau
    seen = height * max(support, 1)
    lenient_tau = tau * LENIENCE
    is_frequent = pruning.frequency_bound and 4 * seen > lenient_tau * (height + support) ** 2
    product = 0
    if not is_frequent:
        product = _least_product(level, bounds, items, links, support)
        if product < bounds.min_product and (pruning.lift_denominator or product < 0):
            return False, False
    top_support = bounds.item_support[-1]
    if is_frequent or not pruning.split_bound:
        top_support = _top_support(bounds, items)
        for at in range(len(items) if pruning.support_diff else 0):
            if level.nodes.support[links[at]] - support < 1 / lenient_tau - top_support / height:
                return False, False
    return seen <= lenient_tau * product, _can_meet(bounds, support, top_support)


@helper
def _least_product(level: Level, bounds: Bounds, items: Codes, links: Codes, support: int) -> int:
    """The least product over the quick splits, or -1 if one of them rules out every superset.

    The quick splits set one item against the rest or, among four items, two against two.
    """
    least = bound = 1 << 62
    for at in range(len(items)):
        left, right = (
            bounds.item_support[np.uint32(items[at])],
            level.nodes.support[np.uint32(links[at])],
        )
        least, bound = _split(bounds.slack, support, left, right, least, bound)
    if len(items) == 4 and (bound >= bounds.min_product or not bounds.pruning.split_bound):
        below = level.nodes.subsets
        # `paired` is the item that goes with the fourth; the other two form the `left` part.
        for paired in range(3):
            left = level.support_below[below[links[3], paired]]
            right = level.support_below[below[links[2 if paired < 2 else 1], int(paired == 0)]]
            least, bound = _split(bounds.slack, support, left, right, least, bound)
    return -1 if bound < bounds.min_product and bounds.pruning.split_bound else least


@helper
def _split(
    slack: int, support: int, left: int, right: int, least: int, bound: int
) -> tuple[int, int]:
    """Update `least` and `bound` with a split whose parts have the supports `left` and `right`.

    `least` is the itemset's least product so far. `bound` is the product that the `split-bound`
    rule of docs/method.md compares with `min_product`, to rule out all supersets.
    """
    if slack == 0:
        return min(least, left * right), min(
            bound, max(left, right) * (min(left, right) - support + 1)
        )
    added = int(support == 0)
    spare = slack - added
    bound = min(bound, balanced(left + added, right - support + 1, spare))
    bound = min(bound, balanced(right + added, left - support + 1, spare))
    return min(least, balanced(left + added, right + added, spare)), bound


@helper
def _top_support(bounds: Bounds, items: Codes) -> int:
    """The largest support among the itemset's items and all items of the other columns."""
    for rank in bounds.top_ranks:
        is_free = True
        for item in items:
            is_free &= bounds.item_column[item] != bounds.item_column[rank]
        if is_free:
            return int(bounds.item_support[max(rank, items[-1])])
    return int(bounds.item_support[items[-1]])
