"""Proposing the likeliest other value for each cell of a rare or impossible itemset."""

import numpy as np
import polars as pl

from lowlift.arrays import Codes, Flags, Floats
from lowlift.detectors.candidates import Candidates
from lowlift.evidence.arithmetic import best_in_each
from lowlift.evidence.combinations.alternatives import Alternatives, likeliest_others
from lowlift.evidence.combinations.mined import cells_held, mine_combinations
from lowlift.evidence.profiled import ProfiledTable
from lowlift.findings.patterns import Pattern, patterns_of
from lowlift.mining import count_itemsets
from lowlift.phrases import counted, name_items
from lowlift.scoring.features import declare
from lowlift.table.dataset import Dataset
from lowlift.table.sampling import rank_in_run

RATE_ROUNDS = 8
MOST_IN_A_ROW = 12  # cells that are proposed, besides those of impossible itemsets
BLAME_FEATURES = declare("blame mixture_cell_odds mixture_cell_share")


def find_combinations(table: ProfiledTable) -> Candidates:
    found = table.cached(mine_combinations)
    if found is None or found.model is None or not len(found.holders.rows):
        return Candidates.none()
    view, dataset = table.view, table.view.dataset
    # Choose one itemset as each cell's reason: an impossible one, or else the one with the highest
    # share of errors.
    strengths = np.append(found.shares, np.full(len(found.impossible), 2.0))
    rows, columns, reasons = cells_held(view, found.itemsets, found.holders).to_numpy().T
    best = best_in_each(rows * len(view.profiles) + columns, strengths[reasons])
    rows, reasons = rows[best], reasons[best]
    columns = np.searchsorted(view.columns, columns[best])

    distinct, row_of = np.unique(rows, return_inverse=True)
    is_open = np.zeros((len(distinct), len(dataset.names)), np.bool_)
    is_open[row_of, columns] = True
    others = likeliest_others(found.model, dataset, dataset.take(distinct), is_open)
    shares = np.append(found.shares, np.ones(len(found.impossible)))[reasons]
    measured = {
        "blame": _blame(dataset, others, shares),
        "mixture_cell_odds": np.log(others.odds),
        "mixture_cell_share": others.odds / np.bincount(row_of, others.odds)[row_of],
    }
    kept = _are_among_likeliest(others) | (reasons >= len(found.suspects))
    rows, columns, reasons = rows[kept], columns[kept], reasons[kept]
    suggested = view.exact_items[others.items[kept]]
    lifts = np.append(found.suspects.lift(dataset.height), np.zeros(len(found.impossible)))
    # Each blamed column has its own pattern, so that accepting one changes one cell of a row.
    used = np.unique(reasons[reasons < len(found.suspects)])
    patterns = dict(zip(used.tolist(), patterns_of(dataset, found.suspects[used]), strict=True))
    patterns |= enumerate(_rule_patterns(dataset, found.impossible), len(found.suspects))
    blamed, pattern = np.unique(reasons * len(dataset.names) + columns, return_inverse=True)
    return Candidates.of(
        [patterns[at] for at in blamed // len(dataset.names)],
        row=rows,
        column=view.columns[columns],
        suggestion=view.source.texts_of(suggested.clip(0)).set(pl.Series(suggested < 0), None),
        pattern=pattern,
        is_forbidden=lifts[reasons] <= float(found.tau),
        is_impossible=reasons >= len(found.suspects),
        **{name: values[kept] for name, values in measured.items()},
    )


def _are_among_likeliest(others: Alternatives) -> Flags:
    """An odd row of a wide table may have most of its cells in some rare itemset."""
    order = np.lexsort([-others.odds, others.rows])
    is_kept = np.empty(len(order), np.bool_)
    is_kept[order] = rank_in_run(others.rows[order]) < MOST_IN_A_ROW
    return is_kept


def _blame(dataset: Dataset, others: Alternatives, shares: Floats) -> Floats:
    """Divide each row's probability of an error among its suspect cells.

    The rate at which errors replace each value is estimated along with it, by iteration.
    """
    row_chances = shares[best_in_each(others.rows, shares)][others.rows]
    exposure = dataset.supports * (1 - dataset.supports / dataset.height) + 1
    rates = np.ones(len(exposure))
    for _ in range(RATE_ROUNDS):
        weights = others.odds * rates[others.items]
        chances = row_chances * weights / np.bincount(others.rows, weights)[others.rows]
        errors = np.bincount(others.items, chances, len(exposure))
        rates = (errors + 1) / (exposure + exposure.sum() / (errors.sum() + 1))
    return chances


def _rule_patterns(dataset: Dataset, impossible: Codes) -> list[Pattern]:
    supports = count_itemsets(dataset, impossible).tolist()
    return [
        Pattern(
            "combination",
            f"{name_items(items)}: {counted(seen, 'row')}, where the rules allow none",
            tuple(items),
            items,
            seen,
        )
        for items, seen in zip(dataset.named(impossible), supports, strict=True)
    ]
