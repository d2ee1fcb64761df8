"""Repair under the exact safety test, in rounds that each end by mining the result.

The watch holds the itemsets that are near to being forbidden. One that it missed shows up in the
mining, joins the watch, and is mended in the next round. Late rounds only take repairs back, so
the rounds come to an end.
"""

from dataclasses import replace
from fractions import Fraction
from itertools import count

import numpy as np

from lowlift.arrays import Codes, Ints
from lowlift.errors import MemoryLimitError
from lowlift.mining import Query, Search, stack_padded
from lowlift.repairing.blocks import move_blocks
from lowlift.repairing.loop import DirtyRows
from lowlift.repairing.together import move_together
from lowlift.repairing.watch import Watch
from lowlift.table.dataset import Dataset

WATCH_MARGIN = Fraction(3, 2)
MENDING_ROUNDS = 6
SMALL_GROUP = 4
FEW_ROWS, MANY_ROWS = 4, 64
BYTES_A_PART = 200


def repair_exactly(dirty: DirtyRows, query: Query) -> None:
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
    before, stuck, was_safe = dirty.current.copy(), len(dirty.unchanged()), not len(watch.broken())
    # Where most rows are stuck, they lie in blocks, and weighing distant donors is time lost.
    looks_far = stuck <= max(len(dirty.positions) // 2, MANY_ROWS)
    move_together(dirty, watch, push=True, group=group, looks_far=looks_far)
    while _take_back(dirty, watch):
        pass
    move_blocks(dirty, watch)
    _settle(dirty, watch, before, retry=True)
    if was_safe and len(dirty.unchanged()) >= stuck:
        joint = dirty.current.copy()
        for row in np.flatnonzero((joint != before).any(axis=1)).tolist():
            dirty.move(row, before[row], watch)
        _settle(dirty, watch, joint, retry=False)


def _settle(dirty: DirtyRows, watch: Watch, before: Codes, retry: bool) -> None:
    """Take back what is unsafe, and give each row that has moved its best safe version."""
    while _take_back(dirty, watch):
        pass
    moved = np.flatnonzero((dirty.current != before).any(axis=1))
    dirty.repair(np.setdiff1d(moved, dirty.unchanged()).tolist(), watch)
    while retry and dirty.repair(dirty.unchanged().tolist(), watch):
        pass


def _take_back(dirty: DirtyRows, watch: Watch) -> int:
    floors, undone = watch.floors(), 0
    for itemset in watch.broken():
        lacking = int(floors[itemset] - watch.support[itemset])
        if lacking > 0 and watch.support[itemset]:
            for row in _culprits(dirty, watch, itemset, lacking):
                dirty.move(row, dirty.original[row], watch)
                undone += 1
    return undone


def _culprits(dirty: DirtyRows, watch: Watch, itemset: int, lacking: int) -> Ints:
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
