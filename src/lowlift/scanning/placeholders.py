"""Keeping every detector from suggesting a placeholder as a cell's right value."""

import numpy as np
import polars as pl

from lowlift.detectors.candidates import Candidates
from lowlift.evidence.profiled import ProfiledTable
from lowlift.findings.cells import CELL, WHOLE_ROW
from lowlift.steps.effects import effect_of


def without_placeholders(found: Candidates, table: ProfiledTable) -> Candidates:
    """Drop the candidates that would replace or fill a cell with a placeholder.

    A placeholder may still be respelled, as Unkown is, or be moved back to its own column.
    """
    if not found:
        return found
    proposed = set(np.unique(found.cells["column"].to_numpy()).tolist()) - {WHOLE_ROW}
    columns = [at for at in proposed if table.columns[at].is_placeholder.any()]
    if not columns:
        return found
    cells = found.cells[*CELL, "suggestion", "linked"].with_row_index("at")
    is_kept = np.ones(len(found), np.bool_)
    for at in columns:
        column = table.columns[at]
        placeholders = column.values.filter(column.is_placeholder).implode()
        own = cells.filter(
            pl.col("suggestion").is_in(placeholders), pl.col("linked").is_null(), column=at
        )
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
