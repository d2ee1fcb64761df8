"""Kernels that count a target column within the groups of a *context*: one or two other columns.

A context of one column names it twice. A row never counts towards its own group.
"""

from typing import NamedTuple

import numpy as np

from lowlift.arrays import Codes, Floats, Ints
from lowlift.runtime.jit import helper, lean_kernel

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
    """The rows of each group, and of each target value in it. They are all 0 between uses."""

    sizes: Codes
    counts: Codes
    usual: Codes  # each group's commonest value
    groups: Codes  # each row's group

    @classmethod
    def fitting(cls, rows: Rows, target: int, contexts: Codes) -> "Tally":
        groups = int(rows.groups_in(contexts).max(initial=1))
        shapes = groups, (groups, int(rows.values[target])), groups, rows.codes.shape[1]
        return cls(*(np.zeros(shape, np.int32) for shape in shapes))


@helper
def _count(rows: Rows, target: int, first: int, second: int, tally: Tally) -> None:
    ones, others, values = rows.codes[first], rows.codes[second], rows.codes[target]
    step = rows.values[second] * (first != second)
    for row in range(len(values)):
        tally.groups[row] = ones[row] * step + others[row]
    for row in range(rows.counted):
        tally.sizes[tally.groups[row]] += 1
        tally.counts[tally.groups[row], values[row]] += 1


@helper
def _clear(rows: Rows, target: int, tally: Tally) -> None:
    for row in range(rows.counted):
        tally.sizes[tally.groups[row]] = 0
        tally.counts[tally.groups[row], rows.codes[target, row]] = 0


@helper
def _concentration(rows: Rows, target: int, shares: Floats, tally: Tally) -> float:
    """The Dirichlet concentration under which rows agree with their groups as often as they do.

    Also notes the usual value of each group in which one has a majority.
    """
    by_chance, agreeing, compared = 0.0, 0.0, 0
    for share in shares:
        by_chance += share * share
    for row in range(rows.counted):
        group, value = tally.groups[row], rows.codes[target, row]
        size, alike = tally.sizes[group], tally.counts[group, value]
        agreeing += (alike - 1) / max(size - 1, 1)
        compared += size > 1
        if 2 * alike > size:
            tally.usual[group] = value
    agreement = (agreeing + by_chance) / (compared + 1)
    return min(max((1 - agreement) / max(agreement - by_chance, 1e-9), TIGHTEST), LOOSEST)


@lean_kernel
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
    for context in range(len(contexts)):
        _count(rows, target, contexts[context, 0], contexts[context, 1], tally)
        concentration = concentrations[context] = _concentration(rows, target, shares, tally)
        is_pair = int(contexts[context, 0] != contexts[context, 1])
        for row in range(rows.counted):
            group, value = tally.groups[row], rows.codes[target, row]
            usual, size = tally.usual[group], tally.sizes[group]
            backing = tally.counts[group, usual] * (value != usual)
            if backing < LEAST_BACKING or backing <= LEAST_SHARE * (size - 1):
                continue
            if_held = tally.counts[group, value] - 1 + concentration * shares[value]
            ratio = (backing + concentration * shares[usual]) * shares[value] / if_held
            if ratio > odds[row, is_pair]:
                odds[row, is_pair] = ratio
                best[row, is_pair, 0], best[row, is_pair, 1] = usual, context
                best[row, is_pair, 2], best[row, is_pair, 3] = backing, size
        _clear(rows, target, tally)


@lean_kernel
def count_groups(
    rows: Rows, target: int, contexts: Codes, asked: Codes, tally: Tally, found: Codes
) -> None:
    """For each asked pair of a row and another value, count the row's group in each context.

    `found` gets the group's size, and its rows with the row's own value and with the asked one.
    """
    for context in range(len(contexts)):
        _count(rows, target, contexts[context, 0], contexts[context, 1], tally)
        for at in range(len(asked)):
            row, value = asked[at, 0], asked[at, 1]
            group, own = tally.groups[row], int(row < rows.counted)
            found[0, at, context] = tally.sizes[group] - own
            found[1, at, context] = tally.counts[group, rows.codes[target, row]] - own
            found[2, at, context] = tally.counts[group, value]
        _clear(rows, target, tally)
