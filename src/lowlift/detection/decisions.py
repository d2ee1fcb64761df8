"""From evidence to findings: one for each cell, and which of them are safe to apply."""


import numpy as np
import polars as pl

from lowlift.arrays import Codes, Ints
from lowlift.detection.combinations import Combinations, known_items, patterns_of
from lowlift.detection.evidence import NO_SUGGESTION, Evidence
from lowlift.detection.rarities import has_subset_among, is_beyond_chance
from lowlift.detection.settings import Settings
from lowlift.detection.view import View
from lowlift.mining import Query, Search, find_holders, stack_padded
from lowlift.phrases import name_items
from lowlift.resources import Resources

EXPOSED_CONFIDENCE = 0.2
REFUSED_CONFIDENCE = 0.5
CELL = ("row", "column")
HAS_SUGGESTION = pl.col("suggested_item") != NO_SUGGESTION


def best_for_each_cell(cells: pl.DataFrame) -> pl.DataFrame:
    strength = pl.col("confidence") * (1 + HAS_SUGGESTION)
    return cells.sort(strength, descending=True, maintain_order=True).unique(
        CELL, keep="first", maintain_order=True
    )


def decide(
    cells: pl.DataFrame, frozen: pl.DataFrame, protected: list[int], min_confidence: float
) -> pl.DataFrame:
    """Accept the confident suggestions, but for `frozen` cells and `protected` columns."""
    cells = best_for_each_cell(
        cells.join(frozen, on=CELL, how="anti", maintain_order="left").with_columns(
            pl.col("confidence").round(3)
        )
    )
    is_confident = pl.col("confidence") >= min_confidence
    return cells.with_columns(
        accept=HAS_SUGGESTION & is_confident & ~pl.col("column").is_in(protected)
    )


def accepted_edits(cells: pl.DataFrame) -> tuple[Ints, Codes]:
    accepted = cells.filter("accept")
    return accepted["row"].to_numpy(), accepted["suggested_item"].to_numpy()


def refuse_unsafe(
    cells: pl.DataFrame, view: View, found: Combinations, settings: Settings, resources: Resources
) -> tuple[pl.DataFrame, Evidence]:
    """Take back each change that is part of a forbidden itemset of the cleaned table.

    Also gives the itemsets that the remaining changes expose in other rows.
    """
    impossible, legitimate = (
        known_items(view, known)
        for known in (settings.knowledge.impossible, settings.knowledge.legitimate)
    )
    while cells["accept"].any():
        cleaned = view.edited(*accepted_edits(cells)).dataset
        search = Search(cleaned, Query(found.tau, found.max_size), resources)
        forbidden = search.run()
        forbidden = forbidden[~has_subset_among(forbidden.items, legitimate)]
        itemsets = stack_padded([impossible, forbidden.items])
        held, rows = find_holders(cleaned, itemsets)
        pair, position = np.nonzero(itemsets[held] >= 0)
        columns = view.columns[cleaned.columns_of(itemsets[held[pair], position])]
        involved = pl.DataFrame({"row": rows[pair], "column": columns, "itemset": held[pair]})
        unsafe = involved.join(
            cells.filter("accept"), on=CELL, how="semi", maintain_order="left"
        ).unique(CELL, keep="first")
        if unsafe.is_empty():
            is_new = is_beyond_chance(forbidden, search) & ~has_subset_among(
                forbidden.items,
                found.rarities.items[found.rarities.lift(cleaned.height) <= float(found.tau)],
            )
            exposed = involved.filter(
                pl.col("itemset").is_in(np.flatnonzero(is_new) + len(impossible))
            )
            return cells, _exposed(
                exposed.with_columns(pl.col("itemset") - len(impossible)),
                patterns_of(cleaned, forbidden),
            )
        names = pl.Series([name_items(items) for items in cleaned.named(itemsets)])
        cells = _refuse(cells, unsafe.select(*CELL, blocker=names.gather(unsafe["itemset"])))
    return cells, Evidence.concatenate([])


def _refuse(cells: pl.DataFrame, unsafe: pl.DataFrame) -> pl.DataFrame:
    is_safe, confidence = pl.col("blocker").is_null(), pl.col("confidence")
    refusal = pl.format("{}; but the change would leave the forbidden {}", "reason", "blocker")
    return (
        cells.join(unsafe, on=CELL, how="left", maintain_order="left")
        .with_columns(
            accept=pl.col("accept") & is_safe,
            confidence=pl.when(is_safe)
            .then(confidence)
            .otherwise(confidence.clip(0, REFUSED_CONFIDENCE)),
            reason=pl.coalesce(refusal, "reason"),
        )
        .drop("blocker")
    )


def _exposed(involved: pl.DataFrame, patterns: list) -> Evidence:
    firsts = involved.unique("row", keep="first", maintain_order=True)
    return Evidence.of(
        patterns,
        [f"after the changes, {patterns[at].text}" for at in firsts["itemset"]],
        row=firsts["row"].to_numpy(),
        column=firsts["column"].to_numpy(),
        suggested_item=NO_SUGGESTION,
        confidence=EXPOSED_CONFIDENCE,
        pattern=firsts["itemset"].to_numpy(),
    )
