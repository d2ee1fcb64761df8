"""Giving all the rows that hold one forbidden itemset the same new value.

Such rows often share other rare combinations. If the rows are repaired in different ways, or only
some are, those combinations get rarer still and become forbidden. The same change in every row
takes their support straight to 0.
"""

import numpy as np

from lowlift.arrays import Codes, Ints
from lowlift.repairing.loop import DirtyRows
from lowlift.repairing.watch import Watch

FEWEST_STUCK = 4


def move_alike_rows(dirty: DirtyRows, watch: Watch) -> None:
    """For each itemset with several unrepaired rows, make the first shared change that is safe."""
    if len(watch.broken()):
        return
    holders: dict[int, list[int]] = {}
    for row, itemsets in enumerate(dirty.itemsets):
        for itemset in itemsets.tolist():
            holders.setdefault(itemset, []).append(row)
    for block in map(np.array, dict.fromkeys(map(tuple, holders.values()))):
        stuck = block[(dirty.current[block] == dirty.original[block]).all(axis=1)]
        if len(stuck) < FEWEST_STUCK:
            continue
        own = dirty.original[stuck[0]]
        for version in dirty.proposer.one_cell(stuck[0]):
            column = int((version != own).argmax())
            rows, versions = _changed(dirty, block, column, version[column])
            if np.isin(rows, stuck).sum() >= FEWEST_STUCK and _try(dirty, watch, rows, versions):
                break


def _changed(dirty: DirtyRows, block: Ints, column: int, item: int) -> tuple[Ints, Codes]:
    """Return the rows of `block` that `item` fully repairs, and their new versions."""
    rows = block[dirty.proposer.open_columns[block, column]]
    versions = dirty.original[rows]
    versions[:, column] = item
    known = dirty.forbidden.items
    is_held = (versions[:, dirty.dataset.columns_of(known)] == known) | (known < 0)
    is_free = ~is_held.all(axis=2).any(axis=1)
    return rows[is_free], versions[is_free]


def _try(dirty: DirtyRows, watch: Watch, rows: Ints, versions: Codes) -> bool:
    """Move all the rows, and move them back if that is not safe."""
    before = dirty.current[rows]
    for row, version in zip(rows.tolist(), versions, strict=True):
        dirty.move(row, version, watch)
    if not len(watch.broken()):
        return True
    for row, version in zip(rows.tolist(), before, strict=True):
        dirty.move(row, version, watch)
    return False
