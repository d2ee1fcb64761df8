"""Kernels that count the values of a *target* column, grouped by a context.

A *context* is one or two other columns, stored as a pair, so a single column is named twice. The
evidence about a row leaves out the row itself.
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
    usual: Codes  # each group's majority value, if it has one
    cases: NDArray[np.uint32]  # each row's case
    seen: NDArray[np.uint32]  # the cases that occur, each once
    groups: NDArray[np.uint32]  # for each case in `seen`, its group
    odds: Floats  # for each case in `seen`, the odds against its value

    @classmethod
    def fitting(cls, rows: Rows) -> Tally:
        """Room for any context of these rows, and any target with two values or more."""
        height, most = rows.codes.shape[1], min(int(rows.values.max()) ** 3, MOST_CASES)
        counts, (sizes, usual) = np.zeros(most, np.int32), np.zeros((2, most // 2), np.int32)
        cases, seen, groups = np.empty((3, height + 1), np.uint32)
        return cls(counts, sizes, usual, cases, seen, groups, np.empty(height))


@helper
def _count(rows: Rows, target: int, first: int, second: int, tally: Tally) -> int:
    """Count the rows of each case and group, and return how many cases were seen."""
    ones, others, values = rows.codes[first], rows.codes[second], rows.codes[target]
    width, step = np.uint32(rows.values[target]), np.int32(rows.values[second] * (first != second))
    for row in range(len(values)):
        tally.cases[row] = (ones[row] * step + others[row]) * width + values[row]
    # In one loop with the next, each row would wait for the count of the row before.
    earlier, seen = tally.groups, 0
    for row in range(len(values)):
        earlier[row] = count = tally.counts[tally.cases[row]]
        tally.counts[tally.cases[row]] = count + 1
    for row in range(len(values)):
        tally.seen[np.uint64(seen)] = tally.cases[row]
        seen += earlier[row] == 0
    for at in range(seen):
        tally.groups[at] = tally.seen[at] // width
        tally.sizes[tally.groups[at]] += tally.counts[tally.seen[at]]
    return seen


@helper
def _clear(seen: int, tally: Tally) -> None:
    for at in range(seen):
        tally.counts[tally.seen[at]] = tally.sizes[tally.groups[at]] = 0


@helper
def _concentration(seen: int, width: int, by_chance: float, tally: Tally) -> float:
    """The Dirichlet concentration under which rows agree with their groups as often as they do.

    Also notes the usual value of each group in which one has a majority.
    """
    agreeing, compared = 0.0, 0
    for at in range(seen):
        case, group = tally.seen[at], tally.groups[at]
        size, alike = tally.sizes[group], tally.counts[case]
        if size > 1:
            agreeing += alike * (alike - 1) / (size - 1)
            compared += alike
            tally.usual[group] += (case - group * width) * (2 * alike > size)
    agreement = (agreeing + by_chance) / (compared + 1)
    return min(max((1 - agreement) / max(agreement - by_chance, 1e-9), TIGHTEST), LOOSEST)


@helper
def _mark_dissent(
    seen: int, shares: Floats, concentration: float, least_odds: float, tally: Tally
) -> bool:
    """Find the cases that contradict a clear majority, and return whether there are any.

    Each gets its odds of the group's usual value against its own, and in place of its count the
    complement of its index in `seen`.
    """
    width, has_dissent = len(shares), False
    for at in range(seen):
        case, group = tally.seen[at], tally.groups[at]
        if tally.sizes[group] <= LEAST_BACKING:
            continue
        value, usual = case - group * width, tally.usual[group]
        backing = tally.counts[group * width + usual] * (value != usual)
        if backing > max(LEAST_SHARE * (tally.sizes[group] - 1), LEAST_BACKING - 1):
            if_held = tally.counts[case] - 1 + concentration * shares[value]
            tally.odds[at] = (backing + concentration * shares[usual]) * shares[value] / if_held
            if tally.odds[at] > least_odds:
                tally.counts[case], has_dissent = ~at, True
    return has_dissent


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
        seen = _count(rows, target, contexts[context, 0], contexts[context, 1], tally)
        concentrations[context] = _concentration(seen, width, by_chance, tally)
        is_pair = np.uint64(contexts[context, 0] != contexts[context, 1])
        if _mark_dissent(seen, shares, concentrations[context], least_odds, tally):
            for row in range(len(odds)):
                at = ~tally.counts[tally.cases[row]]
                if at >= 0 and tally.odds[at] > odds[row, is_pair]:
                    group = tally.groups[at]
                    usual = tally.usual[group]
                    odds[row, is_pair] = tally.odds[at]
                    best[row, is_pair, 0], best[row, is_pair, 1] = usual, context
                    best[row, is_pair, 2] = tally.counts[group * width + usual]
                    best[row, is_pair, 3] = tally.sizes[group]
        for at in range(seen):
            tally.usual[tally.groups[at]] = 0
        _clear(seen, tally)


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
    width = rows.values[target]
    for context in range(len(contexts)):
        first, second = contexts[context]
        seen = _count(rows, target, first, second, tally)
        step = rows.values[second] * (first != second)
        for at in range(len(suggested)):
            group = asked[first, at] * step + asked[second, at]
            found[0, context, at] = tally.sizes[group]
            found[1, context, at] = tally.counts[group * width + asked[target, at]]
            found[2, context, at] = tally.counts[group * width + suggested[at]]
        _clear(seen, tally)
