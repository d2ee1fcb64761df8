"""From candidates to findings: one for each cell, and which of them are accepted."""

import numpy as np
import polars as pl

from lowlift.detection.candidates import CELL, CELLS, Candidates, Pattern
from lowlift.detection.settings import Settings
from lowlift.table.dataset import Dataset

_DECIDED = {"confidence": pl.Float64(), "is_confident": pl.Boolean(), "accept": pl.Boolean()}
_STRENGTH = (
    pl.col("confidence") + pl.col("is_confident") + 0.25 * pl.col("suggestion").is_not_null()
)


def strongest(found: Candidates) -> pl.DataFrame:
    """One candidate for each cell. A suggestion beats a mere doubt that is a little surer."""
    ranked = found.cells.sort(-_STRENGTH, "suggestion", maintain_order=True)
    return ranked.unique(CELL, keep="first", maintain_order=True)


def merge_respellings(made: list[Candidates]) -> Candidates:
    """One finding for a cell respelled in several steps: the last, as sure as the least."""
    steps = Candidates.concatenate(made)
    if not steps:
        return steps
    verdict = pl.when(pl.col("verdict").is_not_null().all().over(CELL)).then("verdict")
    merged = steps.cells.with_columns(pl.min("confidence").over(CELL), verdict)
    return steps.with_cells(merged.unique(CELL, keep="last", maintain_order=True))


def decide(
    respellings: Candidates, others: Candidates, dataset: Dataset, settings: Settings
) -> Candidates:
    """The findings. A respelling gives way only to a confident change of meaning in its cell."""
    others = others.with_cells(strongest(others)) if others else others
    both = Candidates.concatenate([respellings, others])
    if not both:
        return Candidates([], pl.DataFrame(schema={**CELLS, **_DECIDED}))
    cells = both.cells.sort("is_confident", maintain_order=True).unique(
        CELL, keep="last", maintain_order=True
    )
    # A later step may have changed a cell back.
    rows, at = np.unique(cells["row"].to_numpy(), return_inverse=True)
    held = dataset.texts_of(dataset.take(rows)[at, cells["column"].to_numpy()])
    cells = cells.filter(cells["suggestion"].ne_missing(held))
    is_applied = pl.col("effect").is_in(settings.applied_effects).fill_null(False)
    return both.with_cells(cells.with_columns(accept=pl.col("is_confident") & is_applied))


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
