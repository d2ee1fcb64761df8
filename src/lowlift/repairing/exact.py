"""Repair under the exact safety test, in rounds that each end by mining the result.

A `Watch` tracks the itemsets that are near to being forbidden. If a repair makes an unwatched
itemset forbidden, the mining finds it, and it is watched and mended in the next round. After
`MENDING_ROUNDS`, unsafe repairs are taken back and not retried, so the loop ends.
"""

from dataclasses import replace
from fractions import Fraction
from itertools import count

import numpy as np

from lowlift.arrays import Codes, Ints
from lowlift.errors import MemoryLimitError
from lowlift.mining import Query, Search, stack_padded
from lowlift.repairing.alike import move_alike_rows
from lowlift.repairing.loop import DirtyRows
from lowlift.repairing.together import move_together
from lowlift.repairing.watch import Watch
from lowlift.table.dataset import Dataset

WATCH_MARGIN = Fraction(3, 2)  # Itemsets are watched up to this multiple of τ.
MENDING_ROUNDS = 6
SMALL_GROUP = 4
FEW_ROWS, MANY_ROWS = 4, 64
BYTES_A_PART = 200


def repair_exactly(dirty: DirtyRows, query: Query) -> None:
    """Repair the rows in `dirty.current`, leaving no forbidden itemset that the input lacked."""
    near = _mine_near(dirty, dirty.dataset, replace(query, block=dirty.positions))
    watch = _watch(dirty, dirty.dataset, query, near)
    dirty.repair(range(len(dirty.positions)), watch)
    if len(dirty.unchanged()) and dirty.choose is None:
        # Joint moves go further than single ones, so they need a fresher watch.
        current = dirty.current_dataset()
        near = stack_padded([near, _mine_near(dirty, current, query)])
        watch = _watch(dirty, current, query, near)
        _move_stuck_rows(dirty, watch, SMALL_GROUP)
        if 0 < len(dirty.unchanged()) <= FEW_ROWS:
            _move_stuck_rows(dirty, watch, len(dirty.positions))
    for attempt in count():
        current = dirty.current_dataset()
        new = dirty.new_itemsets(current, query)
        if not len(new):
            return
        near = stack_padded([near, new])
        watch = _watch(dirty, current, query, near)
        before = dirty.current.copy()
        if attempt < MENDING_ROUNDS and dirty.choose is None:
            move_together(dirty, watch, push=False, group=SMALL_GROUP)
        _settle(dirty, watch, before, retry=attempt < MENDING_ROUNDS)


def _mine_near(dirty: DirtyRows, dataset: Dataset, query: Query) -> Codes:
    """Mine the itemsets to watch: those that one changed row could bring near τ, or below it."""
    wider = replace(query, tau=query.tau * WATCH_MARGIN, slack=1)
    return Search(dataset, wider, dirty.resources).run().items


def _watch(dirty: DirtyRows, dataset: Dataset, query: Query, near: Codes) -> Watch:
    known = dirty.forbidden.items
    sizes = np.concatenate([(items >= 0).sum(axis=1) for items in (known, near)])
    needed = BYTES_A_PART * np.cumsum(np.bincount(sizes, 2.0**sizes))
    if needed[-1] > dirty.resources.memory:
        fitting_size = int(np.argmax(needed > dirty.resources.memory)) - 1
        raise MemoryLimitError.of(query.tau, dirty.resources.memory, fitting_size)
    return Watch(dataset, known, near, query.tau)


def _move_stuck_rows(dirty: DirtyRows, watch: Watch, group: int) -> None:
    """Try joint moves for the unrepaired rows.

    If no more rows end up repaired, and no itemset was newly forbidden before, they are undone.
    """
    before, stuck, was_safe = dirty.current.copy(), len(dirty.unchanged()), not len(watch.broken())
    # If most rows are stuck, they come in sets of alike rows, which distant donors do not help.
    looks_far = stuck <= max(len(dirty.positions) // 2, MANY_ROWS)
    move_together(dirty, watch, push=True, group=group, looks_far=looks_far)
    while _take_back(dirty, watch):
        pass
    move_alike_rows(dirty, watch)
    _settle(dirty, watch, before, retry=True)
    if was_safe and len(dirty.unchanged()) >= stuck:
        joint = dirty.current.copy()
        for row in np.flatnonzero((joint != before).any(axis=1)).tolist():
            dirty.move(row, before[row], watch)
        _settle(dirty, watch, joint, retry=False)


def _settle(dirty: DirtyRows, watch: Watch, before: Codes, retry: bool) -> None:
    """Undo unsafe repairs, and give each repaired row that moved since `before` its best version.

    With `retry`, also try the unrepaired rows again, until no more of them can be repaired.
    """
    while _take_back(dirty, watch):
        pass
    moved = np.flatnonzero((dirty.current != before).any(axis=1))
    dirty.repair(np.setdiff1d(moved, dirty.unchanged()).tolist(), watch)
    while retry and dirty.repair(dirty.unchanged().tolist(), watch):
        pass


def _take_back(dirty: DirtyRows, watch: Watch) -> int:
    """Undo the repairs that made watched itemsets forbidden, and return how many were undone."""
    floors, undone = watch.floors(), 0
    for itemset in watch.broken():
        lacking = int(floors[itemset] - watch.support[itemset])
        if lacking > 0 and watch.support[itemset]:
            for row in _culprits(dirty, watch, itemset, lacking):
                dirty.move(row, dirty.original[row], watch)
                undone += 1
    return undone


def _culprits(dirty: DirtyRows, watch: Watch, itemset: int, lacking: int) -> Ints:
    """Choose the rows to restore for a newly forbidden itemset that is `lacking` rows short."""
    was, now = watch.matches(itemset, dirty.original), watch.matches(itemset, dirty.current)
    left = np.flatnonzero(was.all(axis=1) & ~now.all(axis=1))
    entered = np.flatnonzero(now.all(axis=1) & ~was.all(axis=1))
    if len(left):
        return left[-lacking:]
    if len(entered) == watch.support[itemset]:
        return entered
    # Its parts have become more common. Blame a row that wrote a value and holds most of the rest.
    wrote = np.flatnonzero((now & ~was).any(axis=1))
    closeness = np.where(now[wrote].all(axis=1), 0, now[wrote].sum(axis=1))
    return wrote[np.argsort(closeness, kind="stable")[-1:]]
