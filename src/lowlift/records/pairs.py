"""Pairs of records. Each is one integer, with the earlier record in its upper half."""

import numpy as np

from lowlift.arrays import Codes, Flags, Ints
from lowlift.table.pairs import firsts_of, pair_keys, seconds_of


def paired(ones: Ints | Codes, others: Ints | Codes) -> Ints:
    return pair_keys(np.minimum(ones, others), np.maximum(ones, others))


def halves(pairs: Ints) -> tuple[Codes, Codes]:
    return firsts_of(pairs).astype(np.int32), seconds_of(pairs)


def distinct(numbers: Ints) -> Ints:
    """Sorted, and sooner than by `np.unique`, which hashes first."""
    ordered = np.sort(numbers)
    return ordered[np.diff(ordered, prepend=-1) != 0]


def are_among(pairs: Ints, ordered: Ints) -> Flags:
    if not len(ordered):
        return np.zeros(len(pairs), np.bool_)
    return ordered[np.searchsorted(ordered, pairs).clip(max=len(ordered) - 1)] == pairs


def neighbours(records: Ints | Codes, blocks: Ints | Codes, window: int) -> Ints:
    """Pair each of the records with the next few, if they are in its block.

    So a block that half of the table shares costs no more, for each record, than a small one.
    """
    found = [np.empty(0, np.int64)]
    for gap in range(1, window + 1):
        firsts = np.flatnonzero(blocks[gap:] == blocks[:-gap])
        found.append(paired(records[firsts], records[firsts + gap]))
    return distinct(np.concatenate(found))
