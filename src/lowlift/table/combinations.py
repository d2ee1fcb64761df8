"""The combinations of values that occur in some columns, and the rows that hold them."""

from collections.abc import Mapping

import numpy as np
import polars as pl

from lowlift.arrays import Ints
from lowlift.table.dataset import Block, Dataset

type Columns = Mapping[str, int]
"""Positions of columns, by the name that their codes get in a frame."""


def count_combinations(dataset: Dataset, columns: Columns) -> pl.DataFrame:
    """Each combination of codes that occurs, with its number of `rows`."""
    parts = dataset.blocks.map(_count, dict(columns))
    return pl.concat(parts).group_by(*columns).agg(pl.sum("rows").cast(pl.Int64))


def rows_holding(dataset: Dataset, columns: Columns, combinations: pl.DataFrame) -> Ints:
    if combinations.is_empty():
        return np.empty(0, np.int64)
    return np.concatenate(dataset.blocks.map(_rows, dict(columns), combinations[[*columns]]))


def _codes(block: Block, columns: Columns) -> pl.DataFrame:
    return pl.DataFrame({name: block.codes[at] for name, at in columns.items()})


def _count(block: Block, columns: Columns) -> pl.DataFrame:
    return _codes(block, columns).group_by(*columns).len("rows")


def _rows(block: Block, columns: Columns, combinations: pl.DataFrame) -> Ints:
    rows = _codes(block, columns).with_row_index("row")
    found = rows.join(combinations, on=[*columns], how="semi")["row"]
    return np.sort(found.to_numpy()).astype(np.int64) + block.start
