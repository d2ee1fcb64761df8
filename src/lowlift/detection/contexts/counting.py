"""Kernels that count a target column within the groups of a *context*: one or two other columns.

A context of one column names it twice. A row never counts towards its own group.
"""

from typing import NamedTuple

import numpy as np

from lowlift.arrays import Codes, Floats, Ints
from lowlift.runtime.jit import helper, kernel

LEAST_BACKING = 3
LEAST_SHARE = 0.6
LOOSEST, TIGHTEST = 1000.0, 0.002


class Rows(NamedTuple):
    """`codes` has a line for each column. Rows after the first `counted` are only judged."""

    codes: Codes
    values: Ints  # how many each column has
    counted: int

    def groups_in(self, contexts: Codes) -> Ints:
        first, second = contexts.T
        return self.values[first] * np.where(first == second, 1, self.values[second])


class Tally(NamedTuple):
    """Counts by group, and by *case*: a group together with one target value.

    `sizes` and `counts` are all 0 between uses.
    """

    sizes: Codes
    counts: Codes
    usual: Codes  # each group's commonest value
    cases: Codes  # each row's case
    seen: Codes  # the cases of the counted rows, each once
    odds: Floats  # for each of those
    places: Codes  # where each case is among them

    @classmethod
    def fitting(cls, rows: Rows, target: int, contexts: Codes) -> "Tally":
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
    """For each case, the odds of its group's usual value against its own. Tell if any has."""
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
    """Fit each context's concentration, and find what most contradicts each counted cell.

    For single columns and for pairs apart, `odds` gets the odds of the usual value against the
    cell's. `best` gets that value, the context, the rows with that value, and the group's size.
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
    """For each asked pair of a row and another value, count the row's group in each context.

    `found` gets the group's size, and its rows with the row's own value and with the asked one.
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
