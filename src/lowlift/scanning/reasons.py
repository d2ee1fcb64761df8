"""Each finding's reason, in words. Only the findings that are kept get one."""

import numpy as np
import polars as pl

from lowlift.findings.patterns import Pattern
from lowlift.phrases import shown
from lowlift.table.dataset import Dataset


def with_reasons(cells: pl.DataFrame, patterns: list[Pattern], dataset: Dataset) -> pl.DataFrame:
    """Fill in each `reason`, from the counts of the cell's group or else the pattern's text."""
    used, at = np.unique(cells["pattern"].to_numpy(), return_inverse=True)
    texts = pl.Series([patterns[one].text for one in used], dtype=pl.String).gather(at)
    reasons = cells["reason"].fill_null(texts)
    if len(counted := cells["backing"].is_not_null().arg_true()):
        reasons = reasons.scatter(counted, _group_reasons(cells[counted], patterns, dataset))
    return cells.with_columns(reason=reasons)


def _group_reasons(cells: pl.DataFrame, patterns: list[Pattern], dataset: Dataset) -> list[str]:
    cells = cells.with_row_index("at")
    reasons = [""] * len(cells)
    items = dataset.take(cells["row"].to_numpy())
    for (number,), own in cells.group_by("pattern"):
        *shared, column = patterns[number].columns
        keys = items[own["at"].to_numpy()[:, None], list(map(dataset.position, shared))]
        lines = own.select("at", "backing", "group_size", "suggestion").rows()
        for group, (at, backing, size, usual) in zip(dataset.named(keys), lines, strict=True):
            values = " and ".join(f"{shown(name)}={shown(value)}" for name, value in group.items())
            reasons[at] = (
                f"{backing:,} of the {size:,} rows with {values} "
                f"{'has' if backing == 1 else 'have'} {shown(column)}={shown(usual)}"
            )
    return reasons
