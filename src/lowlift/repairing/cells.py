"""Choosing which of a donor's cells to copy, so that a row loses all its forbidden itemsets."""

import numpy as np

from lowlift.arrays import Codes, Flags, Ints
from lowlift.runtime.jit import helper, kernel

NEAR_DONORS = 48
PROPOSALS_A_SIZE = 64
MOST_CELLS_TO_CHOOSE_FROM = 10
LAST_BIT = 61  # In a bit mask of cells, this bit also stands for all later cells.


def copy_cells(
    own: Codes, conflict: Flags, donors: Codes, fewest: int, most: int
) -> tuple[Codes, Ints]:
    """List the distinct repairs of the row `own` that copy `fewest` to `most` cells from a donor.

    `conflict[i]` marks the columns of the row's i-th forbidden itemset, one of which must change.
    Return the repaired rows, by number of changed cells and then by donor, and the index of each
    one's donor. The repairs of each size are limited in number, but the one that copies all the
    differing cells of a near donor is always included.
    """
    room = PROPOSALS_A_SIZE * min(max(most - fewest + 1, 0), MOST_CELLS_TO_CHOOSE_FROM) + len(
        donors
    )
    items, donor_of = np.repeat(own[None], room, axis=0), np.empty(room, np.int64)
    differing = (donors != own) & conflict.any(axis=0)
    scratch = np.empty(len(own) + len(conflict) + len(donors), np.int64)
    made = _copy_cells(conflict, donors, differing, fewest, most, scratch, items, donor_of)
    return items[:made].copy(), donor_of[:made]


@helper
def _list_musts(conflict: Flags, donors: Codes, donor: int, columns: Ints, musts: Ints) -> None:
    """Fill `musts` with bit masks over `columns`; the cells to copy must include one from each.

    There is a mask for each forbidden itemset. There is also one for each nearer donor, of the
    cells where it differs from this donor, so that no repair is listed twice.
    """
    for at in range(len(musts)):
        musts[at] = 0
        for cell, column in enumerate(columns):
            if at < len(conflict):
                is_in = conflict[at, column]
            else:
                is_in = donors[at - len(conflict), column] != donors[donor, column]
            musts[at] |= int(is_in) << min(cell, LAST_BIT)


@kernel
def _copy_cells(
    conflict: Flags,
    donors: Codes,
    differing: Flags,
    fewest: int,
    most: int,
    scratch: Ints,
    items: Codes,
    donor_of: Ints,
) -> int:
    made, width = 0, conflict.shape[1]
    for size in range(fewest, most + 1):
        stop = made + (PROPOSALS_A_SIZE if size <= MOST_CELLS_TO_CHOOSE_FROM else 0)
        for donor in range(len(donors)):
            cells = 0
            for column in range(width):
                scratch[cells] = column
                cells += differing[donor, column]
            if cells < size or (made >= stop and (cells > size or donor >= NEAR_DONORS)):
                continue
            columns, musts = scratch[:cells], scratch[width : width + len(conflict) + donor]
            _list_musts(conflict, donors, donor, columns, musts)
            # `chosen` is a bit mask of the cells to copy, and -1 takes them all.
            chosen = -1 if cells == size else (1 << size) - 1
            while chosen < 1 << min(cells, LAST_BIT if size <= 2 else MOST_CELLS_TO_CHOOSE_FROM):
                met = 0
                while met < len(musts) and musts[met] & chosen:
                    met += 1
                if met == len(musts):
                    for cell, column in enumerate(columns):
                        if chosen >> min(cell, LAST_BIT) & 1:
                            items[made, column] = donors[donor, column]
                    donor_of[made] = donor
                    made += 1
                if chosen < 0 or made >= stop:
                    break
                lowest = chosen & -chosen  # Step to the next larger mask with as many bits.
                chosen = (chosen + lowest) | ((chosen ^ (chosen + lowest)) >> 2) // lowest
    return made
