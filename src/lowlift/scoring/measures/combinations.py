"""What the rare itemsets and the mixture say about a hypothesis."""

import numpy as np
import polars as pl

from lowlift.arrays import Codes, Floats
from lowlift.domains.profiles import MISSING_LABEL
from lowlift.evidence.combinations.mined import Combinations, cells_held, mine_combinations
from lowlift.mining import find_holders
from lowlift.scoring.features import declare
from lowlift.scoring.hypotheses import Hypotheses, Measurements

MOST_RARITIES = 3000
ITEMSET_FEATURES = declare("""
    itemsets itemset_lift itemset_error_share itemset_support itemset_size itemset_has_range
    itemset_has_blank itemset_coverage itemset_expected_share row_itemsets row_lift
    table_error_share table_empty_itemsets mixture_odds lift_after
""")


def measure_combinations(hypotheses: Hypotheses) -> Measurements:
    table = hypotheses.table
    found = None if hypotheses.is_quick else table.cached(mine_combinations)
    if found is None or found.model is None:
        return {}
    view, dataset = table.view, table.view.dataset
    measured = _in_itemsets(hypotheses, found)
    everyone = np.arange(len(hypotheses))
    if len(found.shares):
        share = np.average(found.shares, weights=found.suspects.support)
        hypotheses.note(measured, everyone, {"table_error_share": share})
    if len(found.rarities):
        hypotheses.note(
            measured, everyone, {"table_empty_itemsets": np.mean(found.rarities.support == 0)}
        )
    own = np.flatnonzero(np.isin(hypotheses.columns, view.columns) & (hypotheses.suggested >= 0))
    distinct, at = np.unique(hypotheses.rows[own], return_inverse=True)
    rows = dataset.take(distinct)
    changed = rows[at]
    places = np.arange(len(own)), np.searchsorted(view.columns, hypotheses.columns[own])
    held, suggested = changed[places], view.mined_items(hypotheses.suggested[own])
    held_share = dataset.supports[held] / dataset.height
    changed[places] = suggested
    gain = found.model.log_gain(rows, at, held, suggested)
    odds, lifts = gain + np.log(held_share), _lowest_lifts(hypotheses, found, changed)
    hypotheses.note(measured, own, {"mixture_odds": odds, "lift_after": lifts})
    return measured


def _in_itemsets(hypotheses: Hypotheses, found: Combinations) -> Measurements:
    """Measure the suspect itemsets in each hypothesis's row, and those that include its cell."""
    view, suspects = hypotheses.table.view, found.suspects
    cells = cells_held(view, found.itemsets, found.holders).filter(
        pl.col("itemset") < len(suspects)
    )
    itemsets = cells["itemset"].to_numpy()
    has_range = np.append(view.exact_items < 0, False)[suspects.items].max(axis=1)
    is_blank = (pl.concat(view.dataset.values) == MISSING_LABEL).to_numpy()
    has_blank = np.append(is_blank, False)[suspects.items].max(axis=1)
    cells = cells.with_columns(
        lift=np.log(suspects.lift(view.dataset.height))[itemsets],
        error_share=found.shares[itemsets],
        support=np.log(suspects.support)[itemsets],
        size=suspects.sizes[itemsets],
        has_range=has_range[itemsets],
        has_blank=has_blank[itemsets],
    )
    by_cell = cells.group_by("row", "column").agg(
        itemsets=pl.len(),
        itemset_lift=pl.min("lift"),
        itemset_error_share=pl.max("error_share"),
        itemset_support=pl.min("support"),
        itemset_size=pl.min("size"),
        itemset_has_range=pl.min("has_range"),
        itemset_has_blank=pl.min("has_blank"),
    )
    by_row = cells.group_by("row").agg(
        row_itemsets=(1 / pl.col("size")).sum().round(), row_lift=pl.min("lift")
    )
    log_expected = pl.col("itemset_support") - pl.col("itemset_lift")
    joined = (
        pl.DataFrame({"row": hypotheses.rows, "column": hypotheses.columns})
        .join(by_cell, on=["row", "column"], how="left", maintain_order="left")
        .join(by_row, on="row", how="left", maintain_order="left")
        .with_columns(itemset_coverage=pl.col("itemsets") / pl.col("row_itemsets"))
        .with_columns(itemset_expected_share=log_expected - np.log(view.dataset.height))
        .drop("row", "column")
    )
    return {series.name: series.cast(pl.Float64).to_numpy() for series in joined}


def _lowest_lifts(hypotheses: Hypotheses, found: Combinations, rows: Codes) -> Floats:
    """Return the log of the lowest lift among the rare itemsets that each changed row holds.

    Itemsets that no row of the table holds count too.
    """
    dataset, lowest = hypotheses.table.view.dataset, np.zeros(len(rows))
    rarest = found.rarities[:MOST_RARITIES]
    if len(rows) and len(rarest):
        itemsets, holders = find_holders(dataset.of_items(rows), rarest.items)
        np.minimum.at(lowest, holders, np.log(rarest.lift(dataset.height))[itemsets])
    return lowest
