"""The last check: no change may break a constraint, or leave its row with a forbidden itemset."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from lowlift.arrays import Ints
from lowlift.detectors.candidates import Candidates
from lowlift.domains.profiles import Combination
from lowlift.domains.view import View
from lowlift.evidence.combinations.mined import Combinations, cells_in
from lowlift.evidence.profiled import ProfiledTable
from lowlift.findings.cells import CELL, as_edits
from lowlift.findings.patterns import patterns_of
from lowlift.mining import Query, Search, stack_padded
from lowlift.mining.rarities import has_subset_among, is_beyond_chance
from lowlift.phrases import name_items
from lowlift.scanning import confidence
from lowlift.scanning.analysis import Analysis
from lowlift.scanning.choosing import all_or_none, choose, described
from lowlift.scanning.guidance import Guidance
from lowlift.scanning.impossible import breaking_changes, impossible_changes
from lowlift.scanning.stages import IS_TAUGHT, Findings
from lowlift.scoring.verdicts import Verdict
from lowlift.table.editing import edited

# The changes to check. A respelling by rule is exempt, since the row already had that combination.
_IS_INFERRED = ~IS_TAUGHT & (pl.col("verdict").is_null() | (pl.col("effect") != "respell"))


def refuse_unsafe(findings: Findings, analysis: Analysis, guidance: Guidance) -> Findings:
    """Withdraw the changes that make their row break a constraint, or leave it a forbidden itemset.

    The remaining changes may make itemsets in other rows forbidden. Those *exposed* itemsets are
    added as findings of low confidence.
    """
    cells = findings.cells
    original, table = analysis.original.dataset, analysis.respelled
    changes = cells.filter(pl.col("is_confident") & (pl.col("effect") != "respell") & ~IS_TAUGHT)
    cells = _within_rules(_refuse(cells, impossible_changes(table, changes)), analysis, guidance)
    legitimate = [*table.settings.knowledge.legitimate, *guidance.legitimate]
    exposed = Candidates.none()
    while len(inferred := cells.filter("accept", _IS_INFERRED)):
        lists_exposed = "combination" in table.settings.evidence and _changes_meaning(cells)
        rows = inferred.filter(pl.col("column").is_in(table.view.columns))["row"].to_numpy()
        if not (lists_exposed or len(rows)) or (mined := analysis.combinations) is None:
            break
        cleaned = View.of(edited(original, as_edits(cells.filter("accept"))), table.profiles)
        unsafe, exposed = _mine_again(
            cleaned, table, mined, legitimate, inferred, None if lists_exposed else rows
        )
        if unsafe.is_empty():
            break
        cells = _within_rules(_refuse(cells, unsafe), analysis, guidance)
        exposed = Candidates.none()
    if not exposed:
        return findings.with_cells(cells)
    unlisted = described(analysis.judge.by_verdict(exposed.without(cells), table), original)
    return Findings.concatenate([findings.with_cells(cells), choose(unlisted, table.settings)])


def _within_rules(cells: pl.DataFrame, analysis: Analysis, guidance: Guidance) -> pl.DataFrame:
    """Withdraw the inferred changes that make their row break a constraint of the rules.

    What a person has stated holds for plain respellings too.
    """
    original, known = analysis.original, analysis.settings.knowledge
    constraints = known.constraints_on(set(original.dataset.names) - set(original.settings.ignore))
    constraints = [one for one in constraints if not one.is_waived(guidance.legitimate)]
    if not constraints:
        return cells
    stated = [one for one in known.stated if one in constraints]
    rejections = [*known.rejections, *guidance.rejections]
    for kept, is_tested in ((stated, ~IS_TAUGHT), (constraints, _IS_INFERRED)):
        if not kept:
            continue
        certain = edited(original.dataset, as_edits(cells.filter("accept", ~is_tested)))
        table = known.checked(certain, original.resources)
        # A change may be safe only together with another, which is withdrawn or `fix` leaves out.
        for is_made in ("is_confident", "accept"):
            while len(
                unsafe := breaking_changes(
                    kept, table, cells.filter(is_made, is_tested), rejections
                )
            ):
                cells = _refuse(cells, unsafe)
    return cells


def _changes_meaning(cells: pl.DataFrame) -> bool:
    return (cells["accept"] & (cells["effect"] != "respell")).any()


def _mine_again(
    cleaned: View,
    table: ProfiledTable,
    mined: Combinations,
    legitimate: Sequence[Combination],
    changes: pl.DataFrame,
    only_rows: Ints | None,
) -> tuple[pl.DataFrame, Candidates]:
    """Mine the cleaned table. Return the changes in forbidden itemsets, and findings for new ones.

    With `only_rows`, the search is limited to those rows' values, and there are no findings.
    """
    dataset, knowledge = cleaned.dataset, table.settings.knowledge
    items = None if only_rows is None else np.unique(dataset.take(only_rows))
    search = Search(dataset, Query(mined.tau, mined.max_size, items=items), table.resources)
    forbidden = search.run()
    forbidden = forbidden[~has_subset_among(forbidden.items, cleaned.itemsets_of(legitimate)[0])]
    itemsets = stack_padded([forbidden.items, cleaned.itemsets_of(knowledge.impossible)[0]])
    cells = cells_in(cleaned, itemsets)
    blocked = cells.join(changes, on=CELL, how="semi", maintain_order="left")
    blocked = blocked.unique(CELL, keep="first", maintain_order=True)
    named = dataset.named(itemsets[blocked["itemset"].to_numpy()])
    faults = pl.Series([f"leave the forbidden {name_items(one)}" for one in named], dtype=pl.String)
    blocked = blocked.select(*CELL, fault=faults)
    if only_rows is not None:
        return blocked, Candidates.none()

    old = mined.rarities[mined.rarities.lift(dataset.height) <= float(mined.tau)]
    known, _ = cleaned.itemsets_of(table.view.dataset.named(old.items))
    new = np.flatnonzero(
        is_beyond_chance(forbidden, search) & ~has_subset_among(forbidden.items, known)
    )
    firsts = cells.filter(pl.col("itemset").is_in(new)).unique(
        "row", keep="first", maintain_order=True
    )
    patterns = patterns_of(dataset, forbidden[new])
    at = np.searchsorted(new, firsts["itemset"])
    reasons = [f"after the changes, {patterns[one].text}" for one in at]
    exposed = Candidates.of(
        patterns,
        row=firsts["row"],
        column=firsts["column"],
        pattern=at,
        reason=reasons,
        verdict=Verdict.EXPOSED,
    )
    return blocked, exposed


def _refuse(cells: pl.DataFrame, unsafe: pl.DataFrame) -> pl.DataFrame:
    """Withdraw the `unsafe` changes, cap their confidence, and add the fault to their reason."""
    if unsafe.is_empty():
        return cells
    is_safe = pl.col("fault").is_null()
    refusal = pl.format("{}; but the change would {}", "reason", "fault")
    cells = cells.join(
        unsafe.unique(CELL, keep="first"), on=CELL, how="left", maintain_order="left"
    )
    cells = confidence.after_refusal(cells, ~is_safe).with_columns(
        pl.col("accept", "is_confident") & is_safe, reason=pl.coalesce(refusal, "reason")
    )
    return all_or_none(cells.drop("fault"))
