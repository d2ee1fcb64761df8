"""Which cell of a suspect row is wrong, and what it should hold.

Each other value of each cell is a story: the row was that, and a slip made it this. A story is
weighed by how likely the repaired row is, how often that value slips, and how common the value is
that the cell now holds.
"""

from typing import NamedTuple

import numpy as np

from lowlift.arrays import Codes, Flags, Floats, Ints
from lowlift.detection.arithmetic import best_in_each, chance_from_odds
from lowlift.detection.combinations.mixture import Mixture, log_sum
from lowlift.table.dataset import Dataset

STORIES_A_COLUMN = 3
RATE_ROUNDS = 8
ROW_WEIGHT = 0.5  # The mixture is rough, so its word on a single row counts for half.
CELLS_AT_ONCE = 1 << 22


class Blame(NamedTuple):
    """For each row: its likeliest true item, and the chance of that cell and of that item."""

    items: Codes
    cell_chances: Floats
    item_chances: Floats


class Stories(NamedTuple):
    """The likeliest other items for each open cell, by row, with their odds against the row."""

    rows: Ints
    items: Codes
    odds: Floats
    total_odds: Floats  # of all the cell's other items

    @property
    def odds_by_row(self) -> Floats:
        return np.bincount(self.rows, self.total_odds).astype(np.float64)


def likeliest_others(model: Mixture, dataset: Dataset, itemsets: Codes, is_open: Flags) -> Stories:
    """Weigh the other values of the open entries of some itemsets, or whole rows."""
    rows, positions = np.nonzero(is_open)
    held = itemsets[rows, positions]
    columns = dataset.columns_of(held)
    items, odds = (
        np.zeros((len(rows), STORIES_A_COLUMN), np.int32),
        np.zeros((len(rows), STORIES_A_COLUMN)),
    )
    total_odds = np.empty(len(rows))
    for column in np.unique(columns):
        start, stop = dataset.offsets[column : column + 2]
        chances, cells = np.exp(model.log_chances[start:stop]), np.flatnonzero(columns == column)
        for some in np.array_split(cells, len(cells) * (stop - start + 64) // CELLS_AT_ONCE + 1):
            logs = model.by_kind(itemsets[rows[some]])
            rest = np.exp(logs - model.log_chances[held[some]] - log_sum(logs)[:, None])
            weights = np.einsum("rk,vk->rv", rest, chances) * (dataset.counts[column] > 0)
            weights[np.arange(len(some)), held[some] - start] = 0
            weights *= dataset.supports[held[some], None] / dataset.height
            best = np.argsort(-weights, axis=1, kind="stable")[:, :STORIES_A_COLUMN]
            items[some], total_odds[some] = best[:, :1] + start, weights.sum(axis=1)
            items[some, : best.shape[1]] = best + start
            odds[some, : best.shape[1]] = np.take_along_axis(weights, best, axis=1)
    return Stories(rows, items, odds, total_odds + 1e-300)


def error_chances(
    stories: Stories, shares: Floats, usual_odds: Floats, pairs: tuple[Ints, Ints]
) -> Floats:
    """The chance that a row has a slip, for each pair of an itemset and a row that holds it.

    It is the itemset's share of slips, moved by whether a slip explains this row better than usual.
    """
    itemsets, rows = pairs
    shares = shares.clip(1e-4, 1 - 1e-4)
    fit = np.log(stories.odds_by_row[rows] / usual_odds[itemsets]).clip(-6, 6)
    return chance_from_odds(np.log(shares / (1 - shares))[itemsets] + ROW_WEIGHT * fit)


def assign_blame(dataset: Dataset, stories: Stories, errors: Floats) -> Blame:
    """Learn how often each value slips from all the rows, and blame each row's cells by that."""
    supports = dataset.supports
    columns = dataset.columns_of(np.arange(len(supports), dtype=np.int32))
    exposure = supports * (1 - supports / dataset.height) + 1
    rest_odds = stories.total_odds - stories.odds.sum(axis=1)
    rates, column_rates = np.ones(len(supports)), np.ones(len(dataset.names))
    for _ in range(RATE_ROUNDS):
        weights = stories.odds * rates[stories.items]
        cells = (
            weights.sum(axis=1)
            + rest_odds.clip(1e-300) * column_rates[columns[stories.items[:, 0]]]
        )
        totals = np.bincount(stories.rows, cells)[stories.rows]
        chances = weights / totals[:, None]
        slips = np.bincount(
            stories.items.ravel(), (chances * errors[stories.rows, None]).ravel(), len(supports)
        )
        # Each rate is drawn by one slip's worth toward that of the level above.
        overall = (slips.sum() + 1) / exposure.sum()
        column_rates = (np.bincount(columns, slips) + 1) / (
            np.bincount(columns, exposure) + 1 / overall
        )
        rates = (slips + 1) / (exposure + 1 / column_rates[columns])
    blamed = best_in_each(stories.rows, cells)
    best = chances[blamed].argmax(axis=1)
    return Blame(
        stories.items[blamed, best],
        (cells / totals)[blamed] * errors,
        chances[blamed, best] * errors,
    )
