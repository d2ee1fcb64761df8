"""The values that a suspect cell more likely had, according to the mixture model."""

from typing import NamedTuple

import numpy as np

from lowlift.arrays import Codes, Flags, Floats, Ints
from lowlift.evidence.combinations.mixture import Mixture
from lowlift.table.dataset import Dataset
from lowlift.table.places import places_by_column

ROWS_AT_ONCE, CELLS_AT_ONCE = 1 << 14, 1 << 20


class Alternatives(NamedTuple):
    """The alternatives to the current value of each cell that was asked about."""

    rows: Ints  # the index of the cell's itemset or row, in ascending order
    items: Codes  # the likeliest other item
    # The odds that an error replaced some other value by the current one, divided by the error
    # rate.
    odds: Floats


def likeliest_others(
    model: Mixture, dataset: Dataset, itemsets: Codes, is_open: Flags
) -> Alternatives:
    """Find the alternatives to the entries that `is_open` marks, in itemsets or whole rows."""
    parts = []
    for start in range(0, len(itemsets), ROWS_AT_ONCE):
        some = slice(start, start + ROWS_AT_ONCE)
        rows, items, odds = _in_few_rows(model, dataset, itemsets[some], is_open[some])
        parts.append((rows + start, items, odds))
    return Alternatives(*map(np.concatenate, zip(*parts, strict=True)))


def _in_few_rows(model: Mixture, dataset: Dataset, itemsets: Codes, is_open: Flags) -> Alternatives:
    rows, positions = np.nonzero(is_open)
    held = itemsets[rows, positions]
    columns = dataset.columns_of(held)
    items = np.zeros(len(rows), np.int32)
    odds = np.empty(len(rows))
    memberships = model.memberships(itemsets)
    for column, cells in places_by_column(columns):
        start, stop = dataset.offsets[column : column + 2]
        chances = np.exp(model.log_chances[start:stop])
        for some in np.array_split(cells, len(cells) * (stop - start + 64) // CELLS_AT_ONCE + 1):
            rest = memberships[rows[some]] / chances[held[some] - start]
            weights = np.einsum("rk,vk->rv", rest, chances) * (dataset.counts[column] > 0)
            weights[np.arange(len(some)), held[some] - start] = 0
            items[some] = weights.argmax(axis=1) + start
            odds[some] = weights.sum(axis=1) * dataset.supports[held[some]] / dataset.height
    return Alternatives(rows, items, odds + 1e-300)
