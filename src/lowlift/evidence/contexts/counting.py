"""Kernels that count the values of a *target* column, grouped by a context.

A *context* is one or two other columns, stored as a pair, so a single column is named twice. The
odds against a row leave out the row itself.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lowlift.arrays import Codes, Floats, Ints
from lowlift.runtime.jit import helper, kernel

LEAST_BACKING = 3  # the fewest rows with a group's usual value, for it to be suggested
LEAST_SHARE = 0.6
LOOSEST, TIGHTEST = 1000.0, 0.002  # the bounds on a Dirichlet concentration
MOST_CASES = 1 << 22  # that one context may have with its target
CLEARED_AT_ONCE = 8  # So many counts in a row are cleared as quickly as one elsewhere.
_UNITS = 2.0**32


class Rows(NamedTuple):
    """The rows in which contexts are counted."""

    codes: Codes  # indexed by column, then by row
    values: Ints  # the number of distinct values in each column

    def groups_in(self, contexts: Codes) -> Ints:
        first, second = contexts.T
        return self.values[first] * np.where(first == second, 1, self.values[second])


class Tally(NamedTuple):
    """Scratch arrays for counting by group, and by *case*: a group with one target value.

    The first three are all 0 between uses. The unsigned ones index without a test for negatives.
    """

    counts: Codes  # the rows of each case
    sizes: Codes  # the rows of each group
    majorities: Codes  # for a group with a clear one, the complement of its index in `seen`
    cases: NDArray[np.uint32]  # each row's case
    seen: NDArray[np.uint32]  # the cases that occur, each once
    alike: NDArray[np.uint32]  # for each case in `seen`, its rows
    groups: NDArray[np.uint32]  # its group; before those are listed, each row's
    odds: Floats  # and the odds against its value

    @classmethod
    def fitting(cls, rows: Rows) -> Tally:
        """Room for any context of these rows, and any target with two values or more."""
        height, most = rows.codes.shape[1], min(int(rows.values.max()) ** 3, MOST_CASES)
        counts, (sizes, majorities) = np.zeros(most, np.int32), np.zeros((2, most // 2), np.int32)
        cases, seen, alike, groups = np.empty((4, height + 1), np.uint32)
        return cls(counts, sizes, majorities, cases, seen, alike, groups, np.empty(height))


@helper
def _place_rows(rows: Rows, target: int, first: int, second: int, tally: Tally) -> int:
    """Note each row's case and group, and return how many groups there could be."""
    ones, others, values = rows.codes[first], rows.codes[second], rows.codes[target]
    width, step = np.uint32(rows.values[target]), np.int32(rows.values[second] * (first != second))
    for row in range(len(values)):
        tally.groups[row] = group = ones[row] * step + others[row]
        tally.cases[row] = group * width + values[row]
    return int(rows.values[first] * (step if step else 1))


@helper
def _count(height: int, possible: int, width: int, tally: Tally) -> int:
    """List the cases that occur, count the rows of each and of each group, and return how many."""
    seen = 0
    if possible < height:
        for row in range(height):
            tally.counts[tally.cases[row]] += 1
        for case in range(possible):
            tally.seen[np.uint64(seen)] = case
            seen += tally.counts[case] > 0
    else:
        earlier = tally.groups  # In one loop, each row would wait for the count of the row before.
        for row in range(height):
            earlier[row] = count = tally.counts[tally.cases[row]]
            tally.counts[tally.cases[row]] = count + 1
        for row in range(height):
            tally.seen[np.uint64(seen)] = tally.cases[row]
            seen += earlier[row] == 0
    for at in range(seen):
        case = tally.seen[at]
        tally.alike[at], tally.groups[at] = tally.counts[case], case // np.uint32(width)
        tally.sizes[tally.groups[at]] += tally.alike[at]
        tally.counts[case] = 0
    return seen


@helper
def _concentration(seen: int, by_chance: float, tally: Tally) -> float:
    """The Dirichlet concentration under which rows agree with their groups as often as they do."""
    agreeing, compared = 0, 0
    for at in range(seen):
        size, alike = tally.sizes[tally.groups[at]], np.int64(tally.alike[at])
        # A sum of whole numbers does not depend on the order of the rows, so neither do ties.
        agreeing += int(alike * (alike - 1) / np.maximum(size - 1, 1) * _UNITS)
        compared += alike * (size > 1)
    agreement = (agreeing / _UNITS + by_chance) / (compared + 1)
    fitted = (1 - agreement) / np.maximum(agreement - by_chance, 1e-9)
    return np.minimum(np.maximum(fitted, TIGHTEST), LOOSEST)


@helper
def _mark_majorities(seen: int, least_rows: float, tally: Tally) -> bool:
    """Find the clear majorities that some row differs from, and return whether there are any."""
    has_any = False
    for at in range(seen):
        alike = tally.alike[at]
        if alike >= least_rows:
            group = tally.groups[at]
            if LEAST_SHARE * (tally.sizes[group] - 1) < alike < tally.sizes[group]:
                tally.majorities[group], has_any = ~at, True
    return has_any


@helper
def _mark_dissent(
    seen: int, shares: Floats, concentration: float, least_odds: float, tally: Tally
) -> bool:
    """Find the cases that contradict a marked majority, and return whether there are any.

    Each gets its odds of the group's usual value against its own, and as its count the complement
    of its index in `seen`.
    """
    width, has_dissent = len(shares), False
    for at in range(seen):
        group = tally.groups[at]
        major = ~tally.majorities[group]
        if major >= 0 and major != at:
            own, usual = tally.seen[at] - group * width, tally.seen[major] - group * width
            if_held = np.int64(tally.alike[at]) - 1 + concentration * shares[own]
            if_usual = tally.alike[major] + concentration * shares[usual]
            tally.odds[at] = if_usual * shares[own] / if_held
            if tally.odds[at] > least_odds:
                tally.counts[tally.seen[at]], has_dissent = ~at, True
    return has_dissent


@helper
def _keep_strongest(
    context: int, is_pair: np.uint64, width: int, tally: Tally, odds: Floats, best: Codes
) -> None:
    for row in range(len(odds)):
        at = ~tally.counts[tally.cases[row]]
        if at >= 0 and tally.odds[at] > odds[row, is_pair]:
            group = tally.groups[at]
            major, noted = ~tally.majorities[group], best[row, is_pair]
            odds[row, is_pair] = tally.odds[at]
            noted[0], noted[1] = tally.seen[major] - group * width, context
            noted[2], noted[3] = tally.alike[major], tally.sizes[group]


@kernel
def find_dissent(
    rows: Rows,
    target: int,
    contexts: Codes,
    shares: Floats,
    least_odds: float,
    tally: Tally,
    concentrations: Floats,
    odds: Floats,
    best: Codes,
) -> None:
    """Fit each context's concentration, and find the context that most contradicts each cell.

    `odds` and `best` are indexed by row, and then by 0 for contexts of one column or 1 for pairs.
    `odds` gets the odds of the group's usual value against the cell's, if they exceed `least_odds`.
    `best` gets the usual value, the context, the group's rows with that value, and its size.
    """
    width, by_chance = len(shares), 0.0
    for share in shares:
        by_chance += share * share
    for context in range(len(contexts)):
        first, second = contexts[context, 0], contexts[context, 1]
        groups = _place_rows(rows, target, first, second, tally)
        seen = _count(len(odds), groups * width, width, tally)
        concentrations[context] = concentration = _concentration(seen, by_chance, tally)
        # The odds against any row are less than 1 + its majority's rows / the concentration.
        if _mark_majorities(
            seen, np.maximum(LEAST_BACKING, (least_odds - 1) * concentration), tally
        ):
            if _mark_dissent(seen, shares, concentration, least_odds, tally):
                _keep_strongest(context, np.uint64(first != second), width, tally, odds, best)
            for at in range(seen):
                tally.counts[tally.seen[at]] = tally.majorities[tally.groups[at]] = 0
        for at in range(seen):
            tally.sizes[tally.groups[at]] = 0


@helper
def _clear(table: Codes, size: int, used: NDArray[np.uint32]) -> None:
    if size < CLEARED_AT_ONCE * len(used):
        for at in range(size):
            table[at] = 0
    else:
        for at in used:
            table[at] = 0


@kernel
def count_groups(
    rows: Rows,
    target: int,
    contexts: Codes,
    asked: Codes,
    suggested: Codes,
    tally: Tally,
    found: Codes,
) -> None:
    """Count, in each context, the group of each `asked` row. Those are indexed like `rows.codes`.

    `found[0]` gets the number of rows in the group, `found[1]` those with the asked row's own
    value, and `found[2]` those with its suggested value, each by context and then by asked row.
    """
    width, height = rows.values[target], rows.codes.shape[1]
    for context in range(len(contexts)):
        first, second = contexts[context, 0], contexts[context, 1]
        groups = _place_rows(rows, target, first, second, tally)
        for row in range(height):
            tally.counts[tally.cases[row]] += 1
            tally.sizes[tally.groups[row]] += 1
        step = rows.values[second] * (first != second)
        for at in range(len(suggested)):
            group = asked[first, at] * step + asked[second, at]
            found[0, context, at] = tally.sizes[np.uint32(group)]
            found[1, context, at] = tally.counts[np.uint32(group * width + asked[target, at])]
            found[2, context, at] = tally.counts[np.uint32(group * width + suggested[at])]
        _clear(tally.counts, groups * width, tally.cases[:height])
        _clear(tally.sizes, groups, tally.groups[:height])
