"""The order of the patterns: by how sure they are, and then by how much they matter."""

import numpy as np
import polars as pl

from lowlift.findings.cells import CELL
from lowlift.findings.patterns import Pattern
from lowlift.findings.topics import RESPELLING_TOPICS, topic_of_change
from lowlift.options import WORTH_A_LOOK
from lowlift.scanning.stages import Findings

# These are in units of confidence, so a pattern never passes one that is far surer.
MOST_FOR_REACH, MOST_FOR_HARM = 0.1, 0.04
PER_REPEAT, MOST_FOR_REPEATS = 0.1, 0.3
FREE_REPEATS = 2  # patterns of one column, or of one kind, that lose nothing for being alike
MOST_ALIKE = 4  # patterns of one kind in one column that are ranked ahead of the rest


def numbered(findings: Findings, height: int) -> tuple[pl.DataFrame, dict[int, Pattern]]:
    """Sort the findings by confidence, and number the patterns from 1.

    Patterns that need review come first, then the accepted, then the unlikely. Within each part,
    one moves up for what it does to the table, and down for each of its like that came before.
    """
    cells, patterns = findings.cells, findings.patterns
    parts = (pl.col("highest") < WORTH_A_LOOK).alias("is_unlikely"), "is_accepted"
    weights = _weights(findings, height).with_columns(*parts)
    ranked = weights.sort(-pl.col("weight"), "pattern")
    repeats = sum(
        (pl.int_range(1, pl.len() + 1).over(*parts, alike) - FREE_REPEATS).clip(0)
        for alike in ("column", "kind")
    )
    crowding = pl.min_horizontal(PER_REPEAT * repeats, MOST_FOR_REPEATS)
    is_surplus = pl.int_range(pl.len()).over(*parts, "column", "kind") >= MOST_ALIKE
    ranked = ranked.sort(*parts, is_surplus, crowding - pl.col("weight"), maintain_order=True)
    order = ranked["pattern"].to_numpy()
    numbers = np.zeros(len(patterns), np.int64)
    numbers[order] = np.arange(1, len(order) + 1)
    cells = cells.with_columns(pattern=numbers[cells["pattern"].to_numpy()])
    by_number = {number: patterns[at] for number, at in enumerate(order, 1)}
    return cells.sort(-pl.col("confidence"), *CELL, "pattern"), by_number


def _weights(findings: Findings, height: int) -> pl.DataFrame:
    """Each pattern's `highest` confidence, and its `weight`: that, with how much it matters."""
    # Whole numbers add up to the same in any order of the rows.
    thousandths = (pl.col("confidence") * 1000).round()
    weights = (
        findings.cells.with_columns(harm=_harm())
        .group_by("pattern", "kind")
        .agg(
            is_accepted=pl.col("accept").all(),
            highest=pl.col("confidence").filter(~pl.col("accept")).max().fill_null(1),
            errors=thousandths.sum() / 1000,
            harm=pl.max("harm"),
            column=pl.min("column"),
        )
    )
    # A rare combination goes against all the rows that were expected to have it.
    expected = pl.Series([one.expected or 0.0 for one in findings.patterns], dtype=pl.Float64)
    rows = pl.max_horizontal("errors", pl.lit(expected.gather(weights["pattern"])))
    reach = (rows.log1p() / np.log1p(height)).clip(0, 1)
    weight = pl.col("highest") + MOST_FOR_REACH * reach + MOST_FOR_HARM * pl.col("harm")
    return weights.with_columns(weight=weight)


def _harm() -> pl.Expr:
    """What an error does to its column, from 0 to 1.

    A wrong value spoils sums and conclusions. Another name or spelling only splits a count, and a
    reader sees through spaces, case and punctuation.
    """
    is_wording = pl.col("kind").is_in(["name", "spelling"])
    topic = pl.coalesce(topic_of_change(pl.col("kind") == "name"), "topic")
    is_slight = topic.is_in(RESPELLING_TOPICS)
    return pl.when(is_slight).then(0.0).when(is_wording).then(0.5).otherwise(1.0)
