"""Keeping every detector from suggesting a placeholder as a cell's right value."""

import numpy as np
import polars as pl

from lowlift.detectors.candidates import Candidates
from lowlift.evidence.profiled import ProfiledTable
from lowlift.findings.cells import IS_CELL
from lowlift.steps.effects import effect_of


def without_placeholders(found: Candidates, table: ProfiledTable) -> Candidates:
    """Drop the candidates that would replace or fill a cell with a placeholder.

    A placeholder may still be respelled, as Unkown is, or be moved back to its own column.
    """
    if not found or not any(column.is_placeholder.any() for column in table.columns):
        return found
    cells = found.cells.with_row_index("at").filter(IS_CELL, pl.col("linked").is_null())
    is_kept = np.ones(len(found), np.bool_)
    for at in cells["column"].unique():
        column = table.columns[at]
        if not column.is_placeholder.any():
            continue
        placeholders = column.values.filter(column.is_placeholder).implode()
        own = cells.filter(pl.col("suggestion").is_in(placeholders), column=at)
        if own.is_empty():
            continue
        changes = list(
            zip(
                table.dataset.column_text(own["row"].to_numpy(), at), own["suggestion"], strict=True
            )
        )
        effects = {change: effect_of(column, *change) for change in set(changes)}
        is_kept[own["at"].to_numpy()] = [effects[change] == "respell" for change in changes]
    return found if is_kept.all() else found.with_cells(found.cells.filter(is_kept))
