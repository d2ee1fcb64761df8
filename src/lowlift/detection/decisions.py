"""From evidence to findings: one for each cell, and which of them are safe to apply."""

import numpy as np
import polars as pl

from lowlift.arrays import Codes, Ints
from lowlift.columns.view import View
from lowlift.detection.candidates import NO_SUGGESTION, Evidence, Pattern
from lowlift.detection.combinations.detector import Combinations, known_items, patterns_of
from lowlift.detection.combinations.rarities import has_subset_among, is_beyond_chance
from lowlift.detection.settings import Settings
from lowlift.mining import Query, Search, find_holders, stack_padded
from lowlift.phrases import name_items
from lowlift.runtime.resources import Resources

EXPOSED_CONFIDENCE = 0.2
REFUSED_CONFIDENCE = 0.5
CELL = ("row", "column")
HAS_SUGGESTION = pl.col("suggested_item") != NO_SUGGESTION


def decide(cells: pl.DataFrame, protected: list[int], min_confidence: float) -> pl.DataFrame:
    """Keep one finding for each cell, and accept the confident suggestions.

    A later stage saw the changes of the earlier ones, so its accepted finding comes first.
    """
    confidence = pl.col("confidence").round(3)
    accept = HAS_SUGGESTION & (confidence >= min_confidence) & ~pl.col("column").is_in(protected)
    strength = (
        pl.when(accept)
        .then(2 + pl.col("stage") + confidence)
        .otherwise(confidence + HAS_SUGGESTION)
    )
    cells = cells.with_columns(confidence, accept=accept).sort(-strength, maintain_order=True)
    return cells.unique(CELL, keep="first", maintain_order=True).drop("stage")


def accepted_edits(cells: pl.DataFrame) -> tuple[Ints, Codes]:
    accepted = cells.filter("accept")
    return accepted["row"].to_numpy(), accepted["suggested_item"].to_numpy()


def refuse_unsafe(
    cells: pl.DataFrame, view: View, found: Combinations, settings: Settings, resources: Resources
) -> tuple[pl.DataFrame, Evidence]:
    """Take back each change that is part of a forbidden itemset of the cleaned table.

    Also gives the itemsets that the remaining changes expose in other rows.
    """
    impossible = known_items(view, settings.knowledge.impossible)
    legitimate = known_items(view, settings.knowledge.legitimate)
    while cells["accept"].any():
        cleaned = view.edited(*accepted_edits(cells))
        search = Search(cleaned.dataset, Query(found.tau, found.max_size), resources)
        forbidden = search.run()
        forbidden = forbidden[~has_subset_among(forbidden.items, legitimate)]
        itemsets = stack_padded([forbidden.items, impossible])
        involved = _cells_in(cleaned, itemsets)
        unsafe = involved.join(cells.filter("accept"), on=CELL, how="semi", maintain_order="left")
        if unsafe.is_empty():
            old = found.rarities[found.rarities.lift(search.height) <= float(found.tau)]
            is_new = is_beyond_chance(forbidden, search) & ~has_subset_among(
                forbidden.items, old.items
            )
            exposed = involved.filter(pl.col("itemset").is_in(np.flatnonzero(is_new)))
            return cells, _exposed(exposed, patterns_of(cleaned.dataset, forbidden))
        unsafe = unsafe.unique(CELL, keep="first")
        names = pl.Series(list(map(name_items, cleaned.dataset.named(itemsets))))
        cells = _refuse(cells, unsafe.select(*CELL, blocker=names.gather(unsafe["itemset"])))
    return cells, Evidence.concatenate([])


def _cells_in(view: View, itemsets: Codes) -> pl.DataFrame:
    held, rows = find_holders(view.dataset, itemsets)
    pair, position = np.nonzero(itemsets[held] >= 0)
    columns = view.columns[view.dataset.columns_of(itemsets[held[pair], position])]
    return pl.DataFrame({"row": rows[pair], "column": columns, "itemset": held[pair]})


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


def _exposed(involved: pl.DataFrame, patterns: list[Pattern]) -> Evidence:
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
