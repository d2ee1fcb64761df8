"""Finding the rows whose odd cells are rarest. Each shard sends only its own oddest rows."""

from typing import NamedTuple

import numpy as np

from lowlift.arrays import Flags, Floats, Ints, Words
from lowlift.evidence.profiled import ProfiledTable
from lowlift.table.dataset import Block
from lowlift.table.sampling import Hashed, hash_rows


class _Rows(NamedTuple):
    positions: Ints
    surprises: Floats  # the sum of the odd cells' negative log frequencies
    hashes: Words  # These break ties, so that the order of the rows does not matter.

    def oddest(self, most: int) -> _Rows:
        chosen = np.lexsort([self.hashes, -self.surprises])[:most]
        return _Rows(self.positions[chosen], self.surprises[chosen], self.hashes[chosen])


def oddest_rows(table: ProfiledTable, is_odd: list[Flags], most: int) -> tuple[Ints, bool]:
    """Return at most `most` rows with two or more odd cells, and whether there are more.

    `is_odd` has a flag for each code of each column.
    """
    dataset = table.dataset
    surprises = {
        at: is_odd[at] * np.log(dataset.height / counts.clip(1))
        for at, counts in enumerate(dataset.counts)
        if is_odd[at].any()
    }
    parts = dataset.blocks.map(_oddest_in, surprises, table.order.hashed, most + 1)
    positions, totals, hashes = map(np.concatenate, zip(*parts, strict=True))
    return _Rows(positions, totals, hashes).oddest(most).positions, len(positions) > most


def _oddest_in(block: Block, surprises: dict[int, Floats], hashed: Hashed, most: int) -> _Rows:
    odd_cells = np.zeros(block.height, np.int16)
    for at, own in surprises.items():
        odd_cells += (own > 0)[block.codes[at]]
    rows = np.flatnonzero(odd_cells >= 2)
    totals = np.zeros(len(rows))
    for at, own in surprises.items():
        totals += own[block.codes[at][rows]]
    totals = totals.round(6)
    if len(rows) > most:
        is_kept = totals >= np.partition(totals, -most)[-most]
        rows, totals = rows[is_kept], totals[is_kept]
    hashes = hash_rows(Block(0, [codes[rows] for codes in block.codes]), hashed)
    return _Rows(rows + block.start, totals, hashes).oddest(most)
