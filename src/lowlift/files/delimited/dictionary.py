"""Numbering each column's texts as they first appear, from one block of records to the next."""

import numpy as np

from lowlift.arrays import Codes, Ints
from lowlift.files.delimited import kernels

MOST_SLOTS = 2**21
TRIAL_ROWS, MOST_NEW_SHARE = 2**16, 0.9
"""After so many rows, a column whose texts are nearly all new is not worth looking up."""


class Dictionary:
    """It forgets its texts when it is full, so a text may have several codes."""

    def __init__(self, width: int) -> None:
        self.counts, self.height = np.zeros(width, np.int64), 0
        self._slots, self._entries = np.empty(0, np.uint32), np.empty(0, np.uint64)
        self._used = 0

    def code(
        self, data: kernels.Bytes, bounds: kernels.Offsets, firsts: Ints, codes: Codes
    ) -> tuple[Ints, Ints]:
        """Fill in the next rows of `codes`, which has a line for each column.

        Return each column's number of new codes, and a cell for each of those.
        """
        before = self.counts.copy()
        examples = np.empty(len(before) * len(firsts), np.int64)
        self._make_room(kernels.ENTRY_WORDS * len(examples) + len(data) // 8)
        is_sought = (before < MOST_NEW_SHARE * self.height) | (self.height < TRIAL_ROWS)
        words = np.ndarray(len(data) - 7, "<u8", data, strides=(1,))
        table = self._slots, self._entries, self._used
        self._used = kernels.code_cells(
            words, bounds, firsts, is_sought, *table, self.counts, codes, self.height, examples
        )
        self.height += len(firsts)
        added = self.counts - before
        return added, examples[: added.sum()]

    def _make_room(self, words: int) -> None:
        """Start afresh if need be, with more slots. A quarter of them always stays free."""
        if self._used + words >= len(self._entries):
            slots = max(min(4 * len(self._slots), MOST_SLOTS), 1 << (words // 2).bit_length())
            self._slots = np.zeros(slots, np.uint32)
            self._entries = np.empty(slots * kernels.ENTRY_WORDS * 3 // 4, np.uint64)
            self._used = kernels.ENTRY_WORDS  # An entry at 0 would be taken for a free slot.
