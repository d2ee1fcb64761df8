"""Repairing rows jointly where none can safely change alone.

Rows that share a rare itemset must all leave it, or enough must stay, or others must enter. So a
watched itemset may be *broken* (newly forbidden) for a while here. Each stage adds the rows that
could mend the broken itemsets, and runs `local_search.py` on all rows added so far.
"""

from collections import Counter

import numpy as np

from lowlift.arrays import Codes, Ints
from lowlift.mining import count_itemsets
from lowlift.repairing.local_search import ItemsetStates, Options, choose_versions
from lowlift.repairing.loop import DirtyRows
from lowlift.repairing.watch import Watch

PUSHING_STAGES = SETTLING_STAGES = 4
SWEEPS_A_STAGE = 20
FIRST_STAY_WEIGHT = 10.0
HELPERS_A_STAGE = 4
MOST_ROWS = 10_000


def move_together(
    dirty: DirtyRows, watch: Watch, push: bool, group: int, looks_far: bool = True
) -> None:
    """Mend the broken itemsets and, with `push`, try to repair the rows that are still unchanged.

    Some itemsets may remain broken. No row enters an itemset of support 0 that would be forbidden
    even with `group` rows in it. With `looks_far`, distant donors are tried too.
    """
    joint = _JointRepair(dirty, watch, group)
    for is_pushing in [True] * (PUSHING_STAGES if push else 0) + [False] * SETTLING_STAGES:
        stuck = dirty.unchanged().tolist() if is_pushing else []
        broken = watch.broken().tolist()
        if stuck or broken:
            joint.recruit(stuck, broken, looks_far)
            joint.settle(float(is_pushing))


class _JointRepair:
    """The rows that take part in the local search, their options, and the weights so far."""

    def __init__(self, dirty: DirtyRows, watch: Watch, group: int) -> None:
        self.dirty, self.watch, self._group = dirty, watch, group
        self.options: dict[int, Options] = {}
        in_dirty_rows = count_itemsets(dirty.dataset.of_items(dirty.current), watch.itemsets)
        self._in_clean_rows = watch.support - in_dirty_rows
        # An itemset that the clean rows alone keep well above its floor can be ignored.
        self._at_risk = self._in_clean_rows < 1.5 * watch.floors()
        self._at_risk[: watch.known] = False
        self._weights = np.ones(len(watch.itemsets))
        self._stay_weights = np.full(len(dirty.positions), FIRST_STAY_WEIGHT)
        self._helpers_asked: Counter[int] = Counter()
        self._troubled: set[int] = set()

    def recruit(self, stuck: list[int], broken: list[int], looks_far: bool) -> None:
        """Add the stuck rows, the rows of the broken itemsets, and rows that could enter those."""
        troubled, wishes = set(stuck), {}
        for itemset in broken:
            troubled.update(self._holders(itemset).tolist())
            wishes.update(self._next_helpers(itemset))
        troubled -= self._troubled
        self._troubled |= troubled

        def prepare(row: int) -> Options:
            if row in troubled and looks_far:
                self.dirty.proposer.look_further(row)
            if row in wishes:
                self.dirty.proposer.look_further(row, wishes[row])
            return self._options_of(row)

        rows = sorted(troubled | set(wishes))[: max(MOST_ROWS - len(self.options), 0)]
        options = self.dirty.resources.map("Weighing joint repairs", prepare, rows)
        self.options.update(zip(rows, options, strict=True))

    def settle(self, push: float) -> None:
        """Run the local search on the rows added so far, and apply the versions that it chooses."""
        if not self.options:
            return
        dirty, watch, rows = self.dirty, self.watch, list(self.options)
        floors = np.where(self._at_risk, watch.floors(), 0)
        states = ItemsetStates(
            watch.support.copy(), floors, self._in_clean_rows == 0, self._weights
        )
        is_current = (self.options[row].items == dirty.current[row] for row in rows)
        before = np.array([is_same.all(axis=1).argmax() for is_same in is_current])
        choices, stay_weights = before.copy(), self._stay_weights[rows]
        choose_versions(
            list(self.options.values()), choices, stay_weights, states, push, SWEEPS_A_STAGE
        )
        self._stay_weights[rows] = stay_weights
        for at in np.flatnonzero(choices != before):
            dirty.move(rows[at], self.options[rows[at]].items[choices[at]], watch)

    def _holders(self, itemset: int) -> Ints:
        was = self.watch.matches(itemset, self.dirty.original).all(axis=1)
        return np.flatnonzero(was | self.watch.matches(itemset, self.dirty.current).all(axis=1))

    def _next_helpers(self, itemset: int) -> dict[int, Codes]:
        """A few more rows that could enter the itemset, each with the items that it lacks."""
        held = self.watch.matches(itemset, self.dirty.original)
        is_open = self.dirty.proposer.open_columns[:, self.watch.columns(itemset)]
        able = np.flatnonzero((held | is_open).all(axis=1) & ~held.all(axis=1))
        able = able[np.argsort(-held[able].sum(axis=1), kind="stable")]
        asked = self._helpers_asked[itemset]
        self._helpers_asked[itemset] += HELPERS_A_STAGE
        items = self.watch.itemsets[itemset, : held.shape[1]]
        return {row: items[~held[row]] for row in able[asked : asked + HELPERS_A_STAGE].tolist()}

    def _options_of(self, row: int) -> Options:
        proposer, original, current = (
            self.dirty.proposer,
            self.dirty.original[row],
            self.dirty.current[row],
        )
        versions = np.vstack(
            [original, current, proposer.one_cell(row), proposer.several_cells(row).items]
        )
        versions = np.delete(versions, 1, axis=0) if np.array_equal(original, current) else versions
        return Options.of(*self.watch.effects(versions, self._at_risk, self._group))
