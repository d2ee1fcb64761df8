"""The last check: no change may leave its cell in a forbidden itemset."""

import numpy as np
import polars as pl

from lowlift.arrays import Codes, Flags
from lowlift.columns.view import View
from lowlift.detection.candidates import CELL, Candidates, Pattern, as_edits
from lowlift.detection.combinations.detector import Combinations, patterns_of
from lowlift.detection.combinations.rarities import has_subset_among, is_beyond_chance
from lowlift.detection.detectors import Stage
from lowlift.detection.profiled import ProfiledTable
from lowlift.mining import Itemsets, Query, Search, find_holders, stack_padded
from lowlift.phrases import name_items
from lowlift.table.dataset import Dataset
from lowlift.table.editing import edited

EXPOSED_CONFIDENCE = 0.2
REFUSED_CONFIDENCE = 0.5
# Tidying how a value is written cannot create a combination; it was there before.
_IS_INFERRED = pl.col("accept") & (
    (pl.col("stage") != Stage.WRITING.value) | (pl.col("effect") != "respell")
)


def refuse_unsafe(
    findings: Candidates, original: Dataset, mined: ProfiledTable, found: Combinations
) -> Candidates:
    """Take back each inferred change that is part of a forbidden itemset of the cleaned table.

    Also lists the itemsets that the remaining changes expose in other rows.
    """
    cells, knowledge = findings.cells, mined.settings.knowledge
    while len(inferred := cells.filter(_IS_INFERRED)):
        cleaned = View.of(edited(original, as_edits(cells.filter("accept"))), mined.profiles)
        search = Search(cleaned.dataset, Query(found.tau, found.max_size), mined.resources)
        forbidden = search.run()
        legitimate = cleaned.itemsets_of(knowledge.legitimate)[0]
        forbidden = forbidden[~has_subset_among(forbidden.items, legitimate)]
        itemsets = stack_padded([forbidden.items, cleaned.itemsets_of(knowledge.impossible)[0]])
        involved = _cells_in(cleaned, itemsets)
        unsafe = involved.join(inferred, on=CELL, how="semi", maintain_order="left")
        if unsafe.is_empty():
            if (
                "combination" not in mined.settings.evidence
                or (inferred["effect"] == "respell").all()
            ):
                break
            is_new = is_beyond_chance(forbidden, search) & ~_was_known(
                forbidden, cleaned, mined, found
            )
            exposed = involved.filter(pl.col("itemset").is_in(np.flatnonzero(is_new)))
            listed = _exposed(exposed, patterns_of(cleaned.dataset, forbidden))
            both = Candidates.concatenate([Candidates(findings.patterns, cells), listed])
            cells = both.cells.with_columns(pl.col("accept", "is_confident").fill_null(False))
            return Candidates(both.patterns, cells.unique(CELL, keep="first", maintain_order=True))
        unsafe = unsafe.unique(CELL, keep="first")
        names = pl.Series(list(map(name_items, cleaned.dataset.named(itemsets))))
        cells = _refuse(cells, unsafe.select(*CELL, blocker=names.gather(unsafe["itemset"])))
    return Candidates(findings.patterns, cells)


def _was_known(
    forbidden: Itemsets, cleaned: View, mined: ProfiledTable, found: Combinations
) -> Flags:
    low = found.rarities[found.rarities.lift(mined.dataset.height) <= float(found.tau)]
    return has_subset_among(
        forbidden.items, cleaned.itemsets_of(mined.view.dataset.named(low.items))[0]
    )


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
            pl.col("accept", "is_confident") & is_safe,
            confidence=pl.when(is_safe)
            .then(confidence)
            .otherwise(confidence.clip(0, REFUSED_CONFIDENCE)),
            reason=pl.coalesce(refusal, "reason"),
        )
        .drop("blocker")
    )


def _exposed(involved: pl.DataFrame, patterns: list[Pattern]) -> Candidates:
    firsts = involved.unique("row", keep="first", maintain_order=True)
    return Candidates.of(
        patterns,
        row=firsts["row"],
        column=firsts["column"],
        confidence=EXPOSED_CONFIDENCE,
        pattern=firsts["itemset"],
        reason=[f"after the changes, {patterns[at].text}" for at in firsts["itemset"]],
    )
