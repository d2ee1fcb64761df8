"""Columns that only count the rows."""

import numpy as np
import polars as pl

from lowlift.table.coded import CodedTexts

COUNTED_SHARE = 0.9  # Rows may have been taken out since they were counted.


def is_counter(cells: CodedTexts) -> bool:
    """Whether the cells are whole numbers that rise from row to row, nearly always by one."""
    if len(cells.values) < max(len(cells.codes), 3):
        return False
    numbers = cells.values.cast(pl.Int64, strict=False)
    if numbers.has_nulls():
        return False
    rises = np.diff(numbers.to_numpy()[cells.codes])
    return bool(rises.min() > 0 and (rises == 1).mean() >= COUNTED_SHARE)
