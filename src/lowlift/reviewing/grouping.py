"""How both pages group findings. A *card* has one cause, and each *line* on it is one decision."""

import polars as pl

from lowlift.findings.cells import IS_CELL
from lowlift.findings.faults import IS_UNLIKELY

OPEN, ACCEPTED, UNLIKELY = range(3)
_RANK = pl.when("accept").then(ACCEPTED).when(IS_UNLIKELY).then(UNLIKELY).otherwise(OPEN)


def with_cards_and_lines(findings: pl.DataFrame) -> pl.DataFrame:
    """Add each finding's `card`, `line` and `error`: the lowest `id` among those that share it.

    The cells of one `error` change together. A line has the errors that make the same change.
    Unlikely findings have cards of their own, so that they are never accepted along with others.
    """
    first = pl.col("id").min()
    is_linked = pl.col("linked").is_not_null()
    error = pl.when(is_linked).then(first.over("row", "pattern")).otherwise("id")
    # The safe fixes have hundreds of patterns, and need no more than a glance.
    cause = pl.when("accept").then(pl.col("fault").rank("dense")).otherwise("pattern")
    findings = findings.with_columns(error=error).with_columns(rank=_RANK.min().over("error"))
    findings = findings.with_columns(
        card=first.over("rank", cause, pl.when("accept").then(pl.min("column").over("error")))
    )
    same_change = first.over("card", "column", "value", "suggestion")
    return findings.with_columns(
        line=pl.when(is_linked | ~IS_CELL).then("error").otherwise(same_change)
    )


def in_order(findings: pl.DataFrame) -> pl.DataFrame:
    """Open cards come first, then the accepted, then the unlikely. In each, long lines lead."""
    first_pattern, size = pl.min("pattern").over("card"), pl.len().over("line").cast(pl.Int64)
    return findings.sort("rank", first_pattern, "card", -size, "line", "id")
