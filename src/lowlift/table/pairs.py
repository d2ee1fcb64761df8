"""Counting the rows of each pair of values from two columns."""

import numpy as np

from lowlift.arrays import Ints
from lowlift.table.dataset import Block, Dataset


def count_pairs(dataset: Dataset, first: int, second: int) -> tuple[Ints, Ints]:
    """Sorted keys, each a code of the first column above one of the second, and their rows."""
    sizes = len(dataset.counts[first]), len(dataset.counts[second])
    parts = dataset.blocks.map(_count_pairs, first, second, sizes)
    keys, counts = parts[0]
    if len(parts) > 1:
        keys, at = np.unique(np.concatenate([keys for keys, _ in parts]), return_inverse=True)
        counts = np.bincount(at, np.concatenate([counts for _, counts in parts])).astype(np.int64)
    groups, codes = np.divmod(keys, sizes[1])
    return (groups << 32) + codes, counts


def _count_pairs(
    block: Block, first: int, second: int, sizes: tuple[int, int]
) -> tuple[Ints, Ints]:
    groups = block.codes[first]  # Narrow keys sort faster.
    wide = groups if sizes[0] * sizes[1] < 1 << 31 else groups.astype(np.int64)
    keys, counts = np.unique(wide * sizes[1] + block.codes[second], return_counts=True)
    return keys.astype(np.int64), counts
