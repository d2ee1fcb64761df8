"""Using the other columns to tell whether two similar values name different things."""

import numpy as np

from lowlift.arrays import Codes, Flags
from lowlift.evidence.profiled import SAMPLE_ROWS, ProfiledTable

FIXED_SHARE = 0.98  # of a value's rows, for another cell to go with it
CHANCE = 0.1
ENOUGH_ROWS = 100


def are_told_apart(table: ProfiledTable, at: int, codes: Codes, others: Codes) -> Flags:
    """Whether the rows with each code of column `at` are about another thing than its other's.

    The rows of Munster have the country Ireland, where those of Münster have Germany.
    """
    rows = other_cells(table, at, np.union1d(codes, others))
    usual = {other: usual_items(table, rows[other]) for other in set(others.tolist())}
    return np.array(
        [
            _have_own_key(table, rows[code]) or contradict(table, rows[code], usual[other])
            for code, other in zip(codes.tolist(), others.tolist(), strict=True)
        ],
        np.bool_,
    )


def other_cells(table: ProfiledTable, at: int, codes: Codes) -> dict[int, Codes]:
    """For each of the sorted codes, the other cells of its rows, or of a sample of them."""
    dataset = table.dataset
    items = (codes + dataset.offsets[at]).astype(np.int32)
    is_rare = dataset.supports[items] * SAMPLE_ROWS < 2 * ENOUGH_ROWS * dataset.height
    rows = dataset.rows_with(items if dataset.height <= SAMPLE_ROWS else items[is_rare])[0]
    if dataset.height > SAMPLE_ROWS and not is_rare.all():
        sample = table.cached_for([], "sample", lambda: table.sample)
        rows = np.append(rows, sample[np.isin(dataset.column_items(sample, at), items[~is_rare])])
    cells = dataset.take(rows)
    cells = cells[np.argsort(cells[:, at], kind="stable")]
    parts = np.split(np.delete(cells, at, axis=1), np.searchsorted(cells[:, at], items[1:]))
    return dict(zip(codes.tolist(), parts, strict=True))


def usual_items(table: ProfiledTable, rows: Codes) -> Codes:
    """Return for each column the item that nearly all the rows share beyond chance, or -1."""
    dataset = table.dataset
    usual = np.median(rows, axis=0).astype(np.int32)  # An item in most rows is the median.
    by_chance = (dataset.supports[usual] / dataset.height) ** (len(rows) - 1)
    is_fixed = ((rows == usual).mean(axis=0) >= FIXED_SHARE) & (by_chance < CHANCE)
    return np.where(is_fixed & ~table.missing[usual], usual, -1)


def contradict(table: ProfiledTable, rows: Codes, usual: Codes) -> bool:
    """Whether the rows differ from the `usual` items, unless they agree with far more telling ones.

    A row that agrees on a name, an address and a phone number may have a second error.
    """
    surprise = -np.log(table.dataset.supports[usual] / table.dataset.height) * (usual >= 0)
    agrees = (rows == usual).mean(axis=0) > 0.5
    return bool(2 * surprise[departures(table, rows, usual)].sum() > surprise[agrees].sum())


def departures(table: ProfiledTable, rows: Codes, usual: Codes) -> Flags:
    """The columns in which most of the rows have another item than the `usual` one."""
    return ((rows != usual) & (usual >= 0) & ~table.missing[rows]).mean(axis=0) > 0.5


def _have_own_key(table: ProfiledTable, rows: Codes) -> bool:
    """Whether the rows share a value that no other row has, such as one player's number."""
    is_shared = (rows == rows[0]).all(axis=0) & (len(rows) > 1)
    return bool(np.any(is_shared & (table.dataset.supports[rows[0]] == len(rows))))
