"""An appended export with no header: its cells resemble other columns of the first rows."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from lowlift.arrays import Codes, Flags, Floats, Ints
from lowlift.detectors.blocks.reordered.block import Reordered
from lowlift.detectors.candidates import Candidates
from lowlift.evidence.profiled import ProfiledTable
from lowlift.scoring.verdicts import Verdict
from lowlift.table.dataset import Block
from lowlift.text.shapes import sketches_of

FEWEST_ROWS, MOST_COLUMNS = 40, 100
FIRST_ROWS = 60
WINDOWS, WINDOW_ROWS = 12, 8
MOST_CELLS = 0.75  # the share of a window's cells that must fit another column better
IN_BLOCKS = 0.9  # the share of all rows that fit better when moved, which must lie in the blocks
CLEARLY_BETTER = 0.25
MOST_BLOCKS = 3


class Cells(NamedTuple):
    """Texts in a matrix, as numbers that are equal where the texts or their sketches are."""

    texts: Ints
    sketches: Ints
    numbers: Floats  # NaN for other texts
    is_filled: Flags

    @classmethod
    def of(cls, table: ProfiledTable, items: Codes) -> Cells:
        distinct, places = np.unique(items, return_inverse=True)
        texts = table.dataset.texts_of(distinct).str.strip_chars()
        hashes = (one.hash().to_numpy().view(np.int64) for one in (texts, sketches_of(texts)))
        numbers = texts.cast(pl.Float64, strict=False).to_numpy()
        return cls(*(one[places] for one in (*hashes, numbers, ~table.missing[distinct])))

    def part(self, index: Any) -> Cells:
        return Cells(*(one[index] for one in self))

    def fit(self, cells: Cells) -> Ints:
        """How other cells fit among these: 1 for a known sketch, 2 for a known text or range."""
        known = self.part(self.is_filled)
        is_known = np.isin(cells.texts, known.texts)
        if len(numbers := known.numbers[~np.isnan(known.numbers)]):
            is_known |= (cells.numbers >= numbers.min()) & (cells.numbers <= numbers.max())
        return np.where(is_known, 2, np.isin(cells.sketches, known.sketches)) * cells.is_filled


def find_reordered_rows(table: ProfiledTable) -> Candidates:
    """Probe windows of rows for another order, and then find all the rows that have it."""
    dataset = table.dataset
    if dataset.height < FEWEST_ROWS or not 1 < len(table.columns) <= MOST_COLUMNS:
        return Candidates.none()
    first_rows = min(FIRST_ROWS, dataset.height // 3)
    starts = np.linspace(first_rows, dataset.height - WINDOW_ROWS, WINDOWS).astype(np.int64)
    probed = (starts[:, None] + np.arange(WINDOW_ROWS)).ravel()
    cells = Cells.of(table, dataset.take(np.append(np.arange(first_rows), probed)))
    usual, windows = cells.part(np.s_[:first_rows]), cells.part(np.s_[first_rows:])
    fits = np.stack([usual.part(np.s_[:, at]).fit(windows) for at in range(len(table.columns))], 2)
    orders = {}
    for own in np.split(fits, WINDOWS):
        homes, is_certain = _homes(own)
        if homes:
            orders[frozendict(homes)] = is_certain
    found, taken = [], np.arange(0)
    for order in sorted(orders, key=len, reverse=True):
        rows = _rows_in_order(table, usual, order)
        if not np.isin(rows, taken).any():
            taken = np.append(taken, rows)
            block = Reordered(rows, dict(order), orders[order])
            found.append(block.candidates(table, "than in the first rows", Verdict.LIKELY))
    return Candidates.concatenate(found)


def _homes(fits: Ints) -> tuple[dict[int, int], bool]:
    """The columns of a window that have changed places, and whether their homes are certain.

    `fits` is indexed by row, by the cell's column, and by the column that it is fitted to.
    """
    is_better = (fits > fits.diagonal(axis1=1, axis2=2)[:, :, None]).mean(axis=0) >= MOST_CELLS
    means = fits.mean(axis=0)
    scores = means * (is_better & is_better.any(axis=1))
    homes: dict[int, int] = {}
    while scores.any():
        at, home = divmod(int(scores.argmax()), len(scores))
        homes[at] = home
        scores[at], scores[:, home] = 0, 0
    # A cell can go only to a column whose own cell leaves.
    while stuck := [at for at, home in homes.items() if home not in homes]:
        del homes[stuck[0]]
    rivals = [np.sum(means[at] > means[at, home] - CLEARLY_BETTER) for at, home in homes.items()]
    return homes, max(rivals, default=0) == 1


def _rows_in_order(table: ProfiledTable, usual: Cells, homes: Mapping[int, int]) -> Ints:
    """The long runs of rows that fit better when moved, unless many such rows lie elsewhere."""
    dataset, gains = table.dataset, {}
    for at, home in homes.items():
        values = Cells.of(table, np.arange(*dataset.offsets[at : at + 2], dtype=np.int32))
        there, here = (usual.part(np.s_[:, one]).fit(values) for one in (home, at))
        gains[at] = np.sign(there - here).astype(np.int8)
    signs = np.concatenate(dataset.blocks.map(_signs, gains))
    telling = np.flatnonzero(signs)
    runs = np.split(telling, np.flatnonzero(np.diff(signs[telling])) + 1)
    moved = [run for run in runs if len(run) >= WINDOW_ROWS and signs[run[0]] > 0]
    rows = np.concatenate([np.arange(0), *(np.arange(run[0], run[-1] + 1) for run in moved)])
    # Values that drift past each other leave many rows that tell nothing.
    is_clear = (signs[rows] > 0).sum() >= IN_BLOCKS * max(int((signs > 0).sum()), len(rows))
    is_clear &= (signs < 0).sum() >= IN_BLOCKS * (len(signs) - len(rows))
    return rows if is_clear and len(moved) <= MOST_BLOCKS else rows[:0]


def _signs(block: Block, gains: dict[int, NDArray[np.int8]]) -> NDArray[np.int8]:
    """For each row, 1 if its cells fit better when moved, -1 if worse, and 0 otherwise."""
    return np.sign(sum(own[block.codes[at]] for at, own in gains.items())).astype(np.int8)
