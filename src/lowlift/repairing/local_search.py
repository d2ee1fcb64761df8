"""A weighted local search that chooses a version for each of several rows at once.

In a sweep, each row in turn takes its cheapest option. The cost counts the changed cells and the
harm to watched itemsets. An itemset that stays forbidden, and a row that stays dirty, weigh more
after every sweep, until some row gives way.
"""

from typing import NamedTuple

import numpy as np

from lowlift.arrays import Codes, Flags, Floats, Ints
from lowlift.repairing.watch import Effects
from lowlift.runtime.jit import helper, kernel

CELL_COST = 0.25  # per changed cell; an itemset that is one row short costs 1 at first


class Options(NamedTuple):
    """A row's possible versions, the original first, and what each does to watched itemsets."""

    items: Codes
    effects: Effects
    reach: Codes  # every itemset that some option affects
    cells: Ints  # how many cells each option changes

    @classmethod
    def of(cls, items: Codes, effects: Effects) -> Options:
        reach = np.flatnonzero(np.bincount(effects.itemsets)).astype(np.int32)
        return cls(items, effects, reach, (items != items[0]).sum(axis=1))


class ItemsetStates(NamedTuple):
    """The state of each watched itemset during the search."""

    support: Ints
    floors: Ints  # the least support above 0 at which it is not forbidden
    can_empty: Flags  # whether its support can reach 0, as no clean row holds it
    weights: Floats  # the cost of each row that must enter or leave to mend it


class _AllOptions(NamedTuple):
    """The `Options` of all the rows, concatenated for the kernel, with where each row's start."""

    option_starts: Ints
    effects: Effects
    reach_starts: Ints
    reach: Codes
    cells: Ints


def choose_versions(
    options: list[Options],
    choices: Ints,
    stay_weights: Floats,
    states: ItemsetStates,
    push: float,
    sweeps: int,
) -> None:
    """Run up to `sweeps` sweeps, updating `choices`, `stay_weights` and `states` in place.

    `choices[row]` is an index into the row's options. `stay_weights[row]` is the cost of leaving
    the row unrepaired, and grows by `push` in each sweep that does so.
    """
    _, effects, reaches, cells = zip(*options, strict=True)
    starts, itemsets, steps = zip(*effects, strict=True)
    offsets = np.cumsum([0, *map(len, steps)])
    shifted = [own[:-1] + offset for own, offset in zip(starts, offsets, strict=False)]
    all_options = _AllOptions(
        option_starts=np.cumsum([0, *map(len, cells)]),
        effects=Effects(*map(np.concatenate, ([*shifted, offsets[-1:]], itemsets, steps))),
        reach_starts=np.cumsum([0, *map(len, reaches)]),
        reach=np.concatenate(reaches),
        cells=np.concatenate(cells),
    )
    _sweep(all_options, choices, stay_weights, states, push, sweeps)


@helper
def _rows_to_mend(states: ItemsetStates, itemset: int, step: int) -> int:
    """Count the rows that must enter or leave the itemset for it not to be forbidden.

    The count is for its support after a change of `step`.
    """
    support = states.support[itemset] + step
    lacking = max(states.floors[itemset] - support, 0)
    return int(min(lacking, support) if states.can_empty[itemset] else lacking)


@helper
def _take(effects: Effects, states: ItemsetStates, option: int, sign: int) -> None:
    """Apply an option's effects to the supports or, with a `sign` of -1, revert them."""
    for at in range(effects.starts[option], effects.starts[option + 1]):
        states.support[effects.itemsets[at]] += sign * effects.steps[at]


@helper
def _cost(all_options: _AllOptions, states: ItemsetStates, option: int) -> float:
    effects, cost = all_options.effects, CELL_COST * all_options.cells[option]
    for at in range(effects.starts[option], effects.starts[option + 1]):
        itemset = effects.itemsets[at]
        harm = _rows_to_mend(states, itemset, effects.steps[at]) - _rows_to_mend(states, itemset, 0)
        cost += states.weights[itemset] * harm
    return float(cost)


@kernel
def _sweep(
    all_options: _AllOptions,
    choices: Ints,
    stay_weights: Floats,
    states: ItemsetStates,
    push: float,
    sweeps: int,
) -> None:
    for _ in range(sweeps):
        unsettled = 0
        for row in range(len(choices)):
            is_involved = push > 0 and choices[row] == 0
            for at in range(all_options.reach_starts[row], all_options.reach_starts[row + 1]):
                is_involved = is_involved or _rows_to_mend(states, all_options.reach[at], 0) > 0
            if not is_involved:
                continue
            best = original = all_options.option_starts[row]
            current, least = original + choices[row], stay_weights[row]
            _take(all_options.effects, states, current, -1)
            for option in range(original + 1, all_options.option_starts[row + 1]):
                cost = _cost(all_options, states, option)
                if cost < least or (cost == least and option == current):
                    best, least = option, cost
            _take(all_options.effects, states, best, 1)
            choices[row] = best - original
            stay_weights[row] += push * (best == original)
            unsettled += 1
        if not unsettled:
            return
        for itemset in range(len(states.weights)):
            states.weights[itemset] += _rows_to_mend(states, itemset, 0) > 0
