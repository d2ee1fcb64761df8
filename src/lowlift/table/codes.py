"""Passes over a column's codes, for which NumPy would first widen each to 64 bits."""

import numpy as np

from lowlift.arrays import Codes, Ints
from lowlift.runtime.jit import kernel

# A common code is counted in several places, so that one addition need not wait for another.
LANES = 4
FEW_CODES = 1 << 12


def count_codes(codes: Codes, distinct: int) -> Ints:
    """How often each of the codes from 0 to `distinct` occurs."""
    lanes = LANES if distinct <= FEW_CODES else 1
    counts = np.zeros((distinct, lanes), np.int64)
    _count(plain_codes(codes), counts)
    return counts.sum(axis=1) if lanes > 1 else counts[:, 0]


def recode(codes: Codes, new_codes: Codes) -> Codes:
    """The same as `new_codes[codes]`."""
    recoded = np.empty(len(codes), np.int32)
    _recode(plain_codes(codes), plain_codes(new_codes), recoded)
    return recoded


def plain_codes(codes: Codes) -> Codes:
    """The codes as a kernel takes them. Any other layout would compile it again."""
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
