"""Counting and remapping 32-bit codes, without the widening to 64 bits that NumPy would do."""

import numpy as np

from lowlift.arrays import Codes, Flags, Ints
from lowlift.runtime.jit import kernel

# Rows take turns among several counters for each code, so that the increments of a common code
# need not wait for one another.
LANES = 4
FEW_CODES = 1 << 12
SLICE_ROWS = 1 << 15  # What is worked out for so many stays in the processor's cache.


def count_codes(codes: Codes, distinct: int) -> Ints:
    """Return how often each code from 0 to `distinct - 1` occurs."""
    lanes = LANES if distinct <= FEW_CODES else 1
    counts = np.zeros((distinct, lanes), np.int64)
    _count(plain_codes(codes), counts)
    return counts.sum(axis=1) if lanes > 1 else counts[:, 0]


def recode(codes: Codes, new_codes: Codes, out: Codes | None = None) -> Codes:
    """Return `new_codes[codes]`, in `out` if that is given."""
    recoded = np.empty(len(codes), np.int32) if out is None else out
    _recode(plain_codes(codes), plain_codes(new_codes), recoded)
    return recoded


def find_flagged(codes: Codes, is_flagged: Flags) -> Ints:
    """Return the places of the flagged codes. To clip is quicker than to check the indexes."""
    found = [
        start + np.flatnonzero(is_flagged.take(codes[start : start + SLICE_ROWS], mode="clip"))
        for start in range(0, max(len(codes), 1), SLICE_ROWS)
    ]
    return np.concatenate(found)


def plain_codes(codes: Codes) -> Codes:
    """Return the codes as contiguous, writable int32. Any other array would recompile a kernel."""
    return np.require(codes, np.int32, ["C", "W"])


@kernel
def _count(codes: Codes, counts: Ints) -> None:
    last_lane = counts.shape[1] - 1
    for row in range(len(codes)):
        counts[np.uint32(codes[row]), np.uint64(row & last_lane)] += 1


@kernel
def _recode(codes: Codes, new_codes: Codes, recoded: Codes) -> None:
    for row in range(len(codes)):
        recoded[row] = new_codes[np.uint32(codes[row])]
