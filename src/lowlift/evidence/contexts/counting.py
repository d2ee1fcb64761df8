"""Kernels that count the values of a *target* column, grouped by a context.

A *context* is one or two other columns, stored as a pair, so a single column is named twice. The
evidence about a row leaves out the row itself.
"""

from typing import NamedTuple

import numpy as np

from lowlift.arrays import Codes, Floats, Ints
from lowlift.runtime.jit import helper, kernel

LEAST_BACKING = 3  # the fewest rows with a group's usual value, for it to be suggested
LEAST_SHARE = 0.6
LOOSEST, TIGHTEST = 1000.0, 0.002  # the bounds on a Dirichlet concentration


class Rows(NamedTuple):
    """The rows in which contexts are counted."""

    codes: Codes  # indexed by column, then by row
    values: Ints  # the number of distinct values in each column
    counted: int  # Only this many rows, from the first, are counted. The rest are only judged.

    def groups_in(self, contexts: Codes) -> Ints:
        first, second = contexts.T
        return self.values[first] * np.where(first == second, 1, self.values[second])


class Tally(NamedTuple):
    """Scratch arrays for counting by group, and by *case*: a group with one target value.

    `sizes` has the rows of each group and `counts` those of each case. Both are all 0 between uses.
    """

    sizes: Codes
    counts: Codes
    usual: Codes  # each group's majority value, if it has one
    cases: Codes  # each row's case
    seen: Codes  # the cases of the counted rows, each once
    odds: Floats  # for each case in `seen`, the odds against its value
    places: Codes  # each case's index in `seen`

    @classmethod
    def fitting(cls, rows: Rows, target: int, contexts: Codes) -> Tally:
        groups, height = int(rows.groups_in(contexts).max(initial=1)), rows.codes.shape[1]
        lengths = groups, groups * int(rows.values[target]), groups, height, height + 1
        sizes, counts, usual, cases, seen = (np.zeros(length, np.int32) for length in lengths)
        return cls(sizes, counts, usual, cases, seen, np.empty(height), np.empty_like(counts))


@helper
def _count(rows: Rows, target: int, first: int, second: int, tally: Tally) -> int:
    """Count the rows of each case and group, and return how many cases were seen."""
    ones, others, values = rows.codes[first], rows.codes[second], rows.codes[target]
    width, step = np.int32(rows.values[target]), np.int32(rows.values[second] * (first != second))
    for row in range(len(values)):
        tally.cases[row] = (ones[row] * step + others[row]) * width + values[row]
    seen = 0
    for row in range(rows.counted):
        case = np.uint32(tally.cases[row])
        tally.seen[np.uint64(seen)] = case
        seen += tally.counts[case] == 0
        tally.counts[case] += 1
    for case in tally.seen[:seen]:
        tally.sizes[case // width] += tally.counts[case]
    return seen


@helper
def _clear(width: int, seen: int, tally: Tally) -> None:
    for case in tally.seen[:seen]:
        tally.sizes[case // width] = tally.counts[case] = 0


@helper
def _concentration(seen: int, shares: Floats, tally: Tally) -> float:
    """The Dirichlet concentration under which rows agree with their groups as often as they do.

    Also notes the usual value of each group in which one has a majority.
    """
    by_chance, agreeing, compared = 0.0, 0.0, 0
    for share in shares:
        by_chance += share * share
    for case in tally.seen[:seen]:
        group, value = divmod(case, len(shares))
        size, alike = tally.sizes[group], tally.counts[case]
        agreeing += alike * (alike - 1) / max(size - 1, 1)
        compared += alike * (size > 1)
        if 2 * alike > size:
            tally.usual[group] = value
    agreement = (agreeing + by_chance) / (compared + 1)
    return min(max((1 - agreement) / max(agreement - by_chance, 1e-9), TIGHTEST), LOOSEST)


@helper
def _weigh_cases(seen: int, shares: Floats, concentration: float, tally: Tally) -> bool:
    """Set each case's odds of its group's usual value against its own value.

    The odds are 0 unless the case contradicts a clear majority. Returns whether any case does.
    """
    width, has_dissent = len(shares), False
    for at in range(seen):
        case = tally.seen[at]
        group, value = divmod(case, width)
        usual = tally.usual[group]
        backing = tally.counts[group * width + usual] * (value != usual)
        tally.odds[at] = 0
        if backing >= LEAST_BACKING and backing > LEAST_SHARE * (tally.sizes[group] - 1):
            if_held = tally.counts[case] - 1 + concentration * shares[value]
            tally.odds[at] = (backing + concentration * shares[usual]) * shares[value] / if_held
            has_dissent = True
    return has_dissent


@kernel
def find_dissent(
    rows: Rows,
    target: int,
    contexts: Codes,
    shares: Floats,
    tally: Tally,
    concentrations: Floats,
    odds: Floats,
    best: Codes,
) -> None:
    """Fit each context's concentration, and find the context that most contradicts each cell.

    `odds` and `best` are indexed by row, and then by 0 for contexts of one column or 1 for pairs.
    `odds` gets the odds of the group's usual value against the cell's. `best` gets the usual value,
    the context, the group's rows with that value, and the group's size.
    """
    width = len(shares)
    for context in range(len(contexts)):
        seen = _count(rows, target, contexts[context, 0], contexts[context, 1], tally)
        concentrations[context] = _concentration(seen, shares, tally)
        is_pair = int(contexts[context, 0] != contexts[context, 1])
        if _weigh_cases(seen, shares, concentrations[context], tally):
            for at in range(seen):
                tally.places[tally.seen[at]] = at
            for row in range(rows.counted):
                case = np.uint32(tally.cases[row])
                ratio = tally.odds[np.uint32(tally.places[case])]
                if ratio > odds[row, is_pair]:
                    group = case // width
                    usual = tally.usual[group]
                    odds[row, is_pair] = ratio
                    best[row, is_pair, 0], best[row, is_pair, 1] = usual, context
                    best[row, is_pair, 2] = tally.counts[group * width + usual]
                    best[row, is_pair, 3] = tally.sizes[group]
        _clear(width, seen, tally)


@kernel
def count_groups(
    rows: Rows, target: int, contexts: Codes, asked: Codes, tally: Tally, found: Codes
) -> None:
    """Count, in each context, the group of each `asked` pair of a row and a suggested value.

    `found[0]` gets the number of other rows in the group, `found[1]` those with the row's own
    value, and `found[2]` those with the suggested value.
    """
    width = rows.values[target]
    for context in range(len(contexts)):
        seen = _count(rows, target, contexts[context, 0], contexts[context, 1], tally)
        for at in range(len(asked)):
            row, value = asked[at, 0], asked[at, 1]
            case, own = tally.cases[row], int(row < rows.counted)
            found[0, at, context] = tally.sizes[case // width] - own
            found[1, at, context] = tally.counts[case] - own
            found[2, at, context] = tally.counts[case - rows.codes[target, row] + value]
        _clear(width, seen, tally)
