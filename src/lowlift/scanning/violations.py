"""Listing every row that breaks the rules, without saying the same thing twice."""

import polars as pl

from lowlift.findings.cells import CELL
from lowlift.options import WORTH_A_LOOK
from lowlift.scanning.stages import IS_RESPELLING, Findings
from lowlift.table.dataset import Dataset


def with_violations(findings: Findings, violations: Findings, dataset: Dataset) -> Findings:
    """Add each violation, unless a finding on one of its cells says more.

    A finding says more if it is surer, or if it has a suggestion that is worth a look. A violation
    takes the place of a finding on its own cell that says less.
    """
    if not violations:
        return findings
    columns = [list(map(dataset.position, one.columns)) for one in violations.patterns]
    involved = violations.cells.select(
        "row", "pattern", least="confidence", column=pl.Series(columns)[violations.cells["pattern"]]
    ).explode("column")
    doubts = findings.cells.filter(~IS_RESPELLING | ~pl.col("accept"))
    mends = pl.col("suggestion").is_not_null() & (pl.col("confidence") >= WORTH_A_LOOK)
    says_more = mends | pl.col("accept") | (pl.col("confidence") > pl.col("least"))
    explained = involved.join(doubts.drop("pattern"), on=CELL).filter(says_more)
    added = violations.cells.join(
        explained, on=["row", "pattern"], how="anti", maintain_order="left"
    ).unique(CELL, keep="first", maintain_order=True)
    is_displaced = pl.struct(CELL).is_in(added[CELL].to_struct().implode())
    kept = findings.filter(~is_displaced | pl.col("accept"))
    return Findings.concatenate([kept, violations.with_cells(added)])
