"""The exact safety test: live supports for the itemsets that a change could make forbidden."""

from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from lowlift.arrays import Codes, Flags, Ints
from lowlift.mining import count_itemsets, stack_padded
from lowlift.repairing.parts import Mentions, index_mentions, parts_of
from lowlift.runtime.jit import helper, kernel
from lowlift.table.dataset import Dataset

# Values of `group` for `_list_own_parts`. A plain int would make Numba compile it once more.
ALONE: Any = np.int64(1)
NO_GROUP: Any = np.int64(0)


class _Parts(NamedTuple):
    """Every part (non-empty subset) of every watched itemset, beginning with those itemsets."""

    items: Codes
    column_of: Codes  # by item
    mentions: Mentions
    lost: Codes  # scratch for the parts that a change takes a row out of
    gained: Codes  # scratch for the parts that it takes the row into


class _Lifts(NamedTuple):
    """What the kernels need to compute the watched itemsets' lifts."""

    support: Ints  # by part, kept up to date
    split_starts: Ints  # where each watched itemset's `splits` start
    splits: Codes  # pairs of parts
    item_starts: Ints  # where each item's `item_itemsets` start
    item_itemsets: Codes  # the watched itemsets that mention each item
    known: int  # how many of the first itemsets were forbidden from the start
    rows_per_product: float  # τ / n


class Effects(NamedTuple):
    """For each of several changes to a row, the itemsets that it enters (step +1) or leaves (−1).

    The entries of change i run from `starts[i]` to `starts[i + 1]`.
    """

    starts: Ints
    itemsets: Codes
    steps: Codes


class Watch:
    """Tracks the supports of some itemsets, and of all their parts, while rows change.

    The `known` itemsets, which come first, were forbidden from the start, and no row may enter
    them. The `near` ones must not become forbidden; one that has is called *broken*.
    """

    def __init__(self, dataset: Dataset, known: Codes, near: Codes, tau: Fraction) -> None:
        items, split_starts, splits = parts_of(stack_padded([known, near]))
        self.known = len(known)
        self.itemsets = items[: len(split_starts) - 1]
        all_items = np.arange(len(dataset.supports), dtype=np.int32)
        column_of = dataset.columns_of(all_items).astype(np.int32)
        scratch = np.empty((2, len(items)), np.int32)
        self._parts = _Parts(items, column_of, index_mentions(dataset, items), *scratch)
        support = count_itemsets(dataset, items)
        self.support = support[: len(self.itemsets)]
        itemset, position = np.nonzero(self.itemsets >= 0)
        mentioned = self.itemsets[itemset, position]
        self._lifts = _Lifts(
            support,
            split_starts,
            splits,
            item_starts=np.append(0, np.bincount(mentioned, None, len(all_items)).cumsum()),
            item_itemsets=itemset[np.argsort(mentioned)].astype(np.int32),
            known=self.known,
            # A hair too high, so that rounding errs on the safe side of a tie.
            rows_per_product=float(tau) / dataset.height * (1 + 1e-14),
        )

    def allows(self, old: Codes, proposals: Codes, first_only: bool = False) -> Flags:
        """Flag the proposed versions of the row `old` that make no watched itemset forbidden."""
        safe = np.zeros(len(proposals), np.bool_)
        _test(self._parts, self._lifts, old, proposals, first_only, safe)
        return safe

    def change(self, old: Codes, new: Codes) -> None:
        _change(self._parts, self._lifts, old, new)

    def effects(self, versions: Codes, relevant: Flags, group: int) -> tuple[Codes, Effects]:
        """Return a row's usable versions, and their effects on the `relevant` itemsets.

        Effects are relative to `versions[0]`. A version is unusable if it enters a known itemset,
        or one of support 0 that would be forbidden even with `group` rows in it.
        """
        usable, starts = np.empty(len(versions), np.bool_), np.zeros(len(versions) + 1, np.int64)
        lost, gained = np.empty((2, len(self._parts.items)), np.int32)
        parts = self._parts._replace(lost=lost, gained=gained)
        room, count = 0, 1 << 14
        while count > room:
            room, effects = count, Effects(starts, *np.empty((2, count), np.int32))
            count = _list_effects(parts, self._lifts, versions, relevant, group, usable, effects)
        listed = (part[:count].copy() for part in effects[1:])
        return versions[usable], Effects(starts[: usable.sum() + 1], *listed)

    def floors(self) -> Ints:
        """For each watched itemset, the least support above 0 at which it is not forbidden."""
        lifts = self._lifts
        products = lifts.support[lifts.splits[:, 0]] * lifts.support[lifts.splits[:, 1]]
        least = np.minimum.reduceat(products, lifts.split_starts[:-1])
        return (least * lifts.rows_per_product).astype(np.int64) + 1

    def broken(self) -> Ints:
        """The itemsets that have become forbidden."""
        forbidden = np.flatnonzero((self.support > 0) & (self.support < self.floors()))
        return forbidden[forbidden >= self.known]

    def columns(self, part: int) -> Codes:
        items = self._parts.items[part]
        return self._parts.column_of[items[items >= 0]]

    def matches(self, part: int, rows: Codes) -> Flags:
        """For each row, which of the items of an itemset or part it holds."""
        columns = self.columns(part)
        return np.equal(rows[:, columns], self._parts.items[part, : len(columns)])


@helper
def _is_low(lifts: _Lifts, itemset: int, support: int) -> bool:
    """Whether the itemset's lift would be at most τ if it had this support."""
    for split in range(lifts.split_starts[itemset], lifts.split_starts[itemset + 1]):
        product = lifts.support[lifts.splits[split, 0]] * lifts.support[lifts.splits[split, 1]]
        if support > product * lifts.rows_per_product:
            return False
    return True


@helper
def _is_broken(lifts: _Lifts, part: int) -> bool:
    is_guarded = lifts.known <= part < len(lifts.split_starts) - 1
    return is_guarded and lifts.support[part] > 0 and _is_low(lifts, part, lifts.support[part])


@helper
def _list_own_parts(
    parts: _Parts, lifts: _Lifts, row: Codes, other: Codes, out: Codes, group: int
) -> int:
    """Write to `out` the parts that `row` holds and `other` does not, and return their number.

    If `group` is above 0, return -1 on meeting a known itemset, or one of support 0 that would be
    forbidden even with `group` rows in it.
    """
    mentions, count = parts.mentions, 0
    for column in range(len(row)):
        if row[column] == other[column]:
            continue
        at = mentions.starts[row[column]]
        while at < mentions.starts[row[column] + 1]:
            if row[parts.column_of[mentions.guard[at]]] != mentions.guard[at]:
                at = mentions.group_end[at]
                continue
            part, is_own = mentions.part[at], True
            at += 1
            for position in range(parts.items.shape[1]):
                item = parts.items[part, position]
                if item < 0 or not is_own:
                    break
                # A part with several changed cells is listed under the first of them.
                place = parts.column_of[item]
                is_own = (row[place] == item) & ((place >= column) | (other[place] == item))
            if not is_own:
                continue
            if group and part < len(lifts.split_starts) - 1:
                is_empty = lifts.support[part] == 0
                if part < lifts.known or (is_empty and _is_low(lifts, part, group)):
                    return -1
            out[count] = part
            count += 1
    return count


@helper
def _add(support: Ints, parts: Codes, count: int, step: int) -> None:
    for at in range(count):
        support[parts[at]] += step


@helper
def _same_columns(old: Codes, one: Codes, other: Codes) -> bool:
    """Whether two versions of the row `old` change the same columns."""
    is_same = True
    for column in range(len(old)):
        is_same &= (one[column] == old[column]) == (other[column] == old[column])
    return is_same


@helper
def _any_broken(lifts: _Lifts, parts: Codes, start: int, stop: int) -> bool:
    for at in range(start, stop):  # noqa: SIM110 - Numba has no any() of a generator.
        if _is_broken(lifts, parts[at]):
            return True
    return False


@kernel
def _test(
    parts: _Parts, lifts: _Lifts, old: Codes, proposals: Codes, first_only: bool, safe: Flags
) -> None:
    """Fill in `safe`: apply each proposal to the supports, look for broken itemsets, revert."""
    listed = lost = -1
    for at in range(len(proposals)):
        new = proposals[at]
        gained = _list_own_parts(parts, lifts, new, old, parts.gained, ALONE)
        if gained < 0:
            continue
        if listed < 0 or not _same_columns(old, new, proposals[listed]):
            listed, lost = at, _list_own_parts(parts, lifts, old, new, parts.lost, NO_GROUP)
        _add(lifts.support, parts.lost, lost, -1)
        _add(lifts.support, parts.gained, gained, 1)
        breaks = _any_broken(lifts, parts.lost, 0, lost)
        # A value that becomes more common also raises what is expected in other rows.
        for column in range(len(new)):
            if new[column] != old[column] and not breaks:
                start, stop = lifts.item_starts[new[column]], lifts.item_starts[new[column] + 1]
                breaks = _any_broken(lifts, lifts.item_itemsets, start, stop)
        _add(lifts.support, parts.gained, gained, -1)
        _add(lifts.support, parts.lost, lost, 1)
        safe[at] = not breaks
        if first_only and not breaks:
            return


@kernel
def _change(parts: _Parts, lifts: _Lifts, old: Codes, new: Codes) -> None:
    for row, other, step in ((old, new, -1), (new, old, 1)):
        count = _list_own_parts(parts, lifts, row, other, parts.lost, NO_GROUP)
        _add(lifts.support, parts.lost, count, step)


@kernel
def _list_effects(
    parts: _Parts,
    lifts: _Lifts,
    proposals: Codes,
    relevant: Flags,
    group: int,
    usable: Flags,
    effects: Effects,
) -> int:
    """Fill in `usable` and `effects`. Return the number of effects, even if not all of them fit."""
    old, listed, lost, count, options = proposals[0], -1, -1, 0, 0
    for at in range(len(proposals)):
        new = proposals[at]
        gained = _list_own_parts(parts, lifts, new, old, parts.gained, group)
        usable[at] = gained >= 0
        if gained < 0:
            continue
        if listed < 0 or not _same_columns(old, new, proposals[listed]):
            listed, lost = at, _list_own_parts(parts, lifts, old, new, parts.lost, NO_GROUP)
        for entry in range(lost + gained):
            part = parts.lost[entry] if entry < lost else parts.gained[entry - lost]
            if part < len(relevant) and relevant[part]:
                if count < len(effects.steps):
                    effects.itemsets[count], effects.steps[count] = part, -1 if entry < lost else 1
                count += 1
        options += 1
        effects.starts[options] = count
    return count
