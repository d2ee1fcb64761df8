"""From candidates to findings: one for each cell, and which of them are accepted."""

import numpy as np
import polars as pl

from lowlift.detection.candidates import CELL, CELLS, Candidates, Pattern
from lowlift.detection.settings import Settings
from lowlift.table.dataset import Dataset

_MARKS = {"is_confident": pl.Boolean, "stage": pl.Int32}
_STRENGTH = (
    pl.when("is_confident")
    .then(2 + pl.col("stage") + pl.col("confidence"))
    .otherwise(pl.col("confidence") + pl.col("suggestion").is_not_null())
)


def strongest(found: Candidates) -> pl.DataFrame:
    """One candidate for each cell. A later stage saw the earlier changes, so it overrules them."""
    if found.cells.is_empty():
        return pl.DataFrame(schema={**CELLS, **_MARKS})
    ranked = found.cells.sort(-_STRENGTH, "suggestion", maintain_order=True)
    return ranked.unique(CELL, keep="first", maintain_order=True)


def merge_respellings(made: list[Candidates]) -> Candidates:
    """One finding for a cell respelled in several steps: the last, as sure as the least."""
    steps = Candidates.concatenate(made)
    if steps.cells.is_empty():
        return steps
    merged = steps.cells.with_columns(
        pl.min("confidence").over(CELL), pl.max("stage").over(CELL)
    ).unique(CELL, keep="last", maintain_order=True)
    return Candidates(steps.patterns, merged)


def decide(
    respellings: Candidates, others: Candidates, dataset: Dataset, settings: Settings
) -> Candidates:
    """The findings. A respelling gives way only to a confident change of meaning in its cell."""
    both = Candidates.concatenate([respellings, others])
    if both.cells.is_empty():
        return Candidates([], strongest(both).with_columns(accept=False).clear())
    is_later = pl.int_range(pl.len()) >= len(respellings.cells)
    ranked = both.cells.with_columns(pl.col("stage") + 10 * is_later.cast(pl.Int32))
    cells = strongest(Candidates(both.patterns, ranked)).with_columns(pl.col("stage") % 10)
    # A later step may have changed a cell back.
    rows, at = np.unique(cells["row"].to_numpy(), return_inverse=True)
    held = dataset.texts_of(dataset.take(rows)[at, cells["column"].to_numpy()])
    cells = cells.filter(cells["suggestion"].ne_missing(held))
    is_applied = pl.col("effect").is_in(settings.applied_effects).fill_null(False)
    return Candidates(both.patterns, cells.with_columns(accept=pl.col("is_confident") & is_applied))


def numbered(findings: Candidates) -> tuple[pl.DataFrame, dict[int, Pattern]]:
    """Sort the findings, and number the patterns by how many wrong cells each probably has."""
    cells, patterns = findings.cells, findings.patterns
    weight = cells.group_by("pattern").agg(
        pl.col("is_confident").sum().cast(int), (pl.col("confidence") * 1000).round().sum()
    )
    ranked = weight.sort(-pl.col("is_confident"), -pl.col("confidence"), "pattern")
    order = ranked["pattern"].to_numpy()
    numbers = np.zeros(len(patterns), np.int64)
    numbers[order] = np.arange(1, len(order) + 1)
    at = cells["pattern"].to_numpy()
    kinds = pl.Series([pattern.kind for pattern in patterns], dtype=pl.String)
    cells = cells.with_columns(kind=kinds.gather(at), pattern=numbers[at])
    by_number = {number: patterns[at] for number, at in enumerate(order, 1)}
    return cells.sort(-pl.col("confidence"), *CELL), by_number
