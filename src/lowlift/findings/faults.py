"""What is wrong, in a reader's words and numbers. The terminal and the pages both use these."""

from typing import NamedTuple

import polars as pl

from lowlift.options import WORTH_A_LOOK
from lowlift.phrases import counted

MOST_FAULTS = 3  # in one column
IS_UNLIKELY = ~pl.col("accept") & (pl.col("confidence") < WORTH_A_LOOK)

_FAULTS = {
    "spaces": "stray spaces",
    "letter case": "mixed upper and lower case",
    "punctuation": "uneven punctuation",
    "spelling": "misspelt or garbled text",
    "format": "written in another format",
    "name": "several names for one thing",
    "group": "disagrees with related rows",
    "fill": "blank, but other rows tell",
    "combination": "unlikely beside another cell",
    "relation": "does not fit another column",
    "outlier": "far from the usual values",
    "junk": "unlike the other values",
    "misplaced": "in the wrong place",
    "reference": "not in the reference",
    "sentinel": "a stand-in for a blank",
    "text": "words among numbers or dates",
    "duplicate": "repeats an earlier row",
    "missing": "missing, but required",
    "taught": "follows from your fixes",
}


class Tally(NamedTuple):
    """Numbers of findings, which add up to all of them."""

    accepted: int
    to_check: int
    unlikely: int

    @classmethod
    def of(cls, findings: pl.DataFrame) -> Tally:
        accepted, unlikely = findings.select(pl.sum("accept"), other=IS_UNLIKELY.sum()).row(0)
        return cls(accepted, len(findings) - accepted - unlikely, unlikely)

    def describe_left(self) -> str:
        unlikely = f", and {counted(self.unlikely, 'unlikely one')}" * bool(self.unlikely)
        return counted(self.to_check, "finding") + unlikely


def fault_of_findings() -> pl.Expr:
    """An expression for each finding's `fault`, from its `kind`, `topic` and `effect`."""
    # To a reader, a group that supplies a blank or shows up a typo is no disagreement.
    by_effect = pl.col("effect").replace_strict(
        {"fill": "fill", "respell": "spelling"}, default=None
    )
    topic = pl.coalesce(
        pl.when(pl.col("kind").is_in(["group", "combination"])).then(by_effect), "topic"
    )
    return topic.replace_strict(_FAULTS, default="suspect values").alias("fault")


def main_faults(cells: pl.DataFrame) -> list[tuple[str, bool, int]]:
    """One column's faults, each with whether it is accepted and its number of rows."""

    def counts(cells: pl.DataFrame) -> pl.DataFrame:
        rows = cells.group_by("fault", "accept").agg(rows=pl.col("row").n_unique())
        return rows.sort(-pl.col("rows").cast(pl.Int64), "fault", "accept")

    if len(every := counts(cells)) <= MOST_FAULTS + 1:
        return every.rows()
    first = every.head(MOST_FAULTS)
    rest = cells.join(first, on=["fault", "accept"], how="anti")
    return first.rows() + counts(rest.with_columns(fault=pl.lit("other faults"))).rows()
