"""Pairs of numbers as single keys, and counting the rows of each pair of values."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lowlift.arrays import Codes, Ints
from lowlift.table.codes import count_codes
from lowlift.table.dataset import Block, Dataset

_SLICE_ROWS = 1 << 17


def pair_keys(firsts: ArrayLike, seconds: NDArray[Any] | int) -> Ints:
    """Pack each pair of 32-bit numbers into one 64-bit key. The keys sort as the pairs do."""
    return (np.asarray(firsts, np.int64) << 32) + seconds


def firsts_of(keys: Ints) -> Ints:
    return keys >> 32


def seconds_of(keys: Ints) -> Codes:
    return keys.astype(np.int32)


def count_pairs(dataset: Dataset, first: int, second: int) -> tuple[Ints, Ints]:
    """Count the rows for each pair of codes that occurs in two columns.

    Return the pairs as sorted `pair_keys`, and their counts.
    """
    sizes = len(dataset.counts[first]), len(dataset.counts[second])
    parts = dataset.blocks.map(_count_pairs, first, second, sizes)
    keys, counts = parts[0]
    if len(parts) > 1:
        keys, at = np.unique(np.concatenate([keys for keys, _ in parts]), return_inverse=True)
        counts = np.bincount(at, np.concatenate([counts for _, counts in parts])).astype(np.int64)
    groups, codes = np.divmod(keys, sizes[1])
    return pair_keys(groups, codes), counts


def _count_pairs(
    block: Block, first: int, second: int, sizes: tuple[int, int]
) -> tuple[Ints, Ints]:
    groups, cells = block.codes[first], sizes[0] * sizes[1]
    if cells <= min(block.height, _SLICE_ROWS):  # A counter for each possible pair spares a sort.
        counts = np.zeros(cells, np.int64)
        for start in range(0, block.height, _SLICE_ROWS):
            rows = slice(start, start + _SLICE_ROWS)
            counts += count_codes(groups[rows] * sizes[1] + block.codes[second][rows], cells)
        return np.flatnonzero(counts), counts[counts > 0]
    # Narrow keys sort faster.
    wide = groups if cells < 1 << 31 else groups.astype(np.int64)
    keys, counts = np.unique(wide * sizes[1] + block.codes[second], return_counts=True)
    return keys.astype(np.int64), counts
