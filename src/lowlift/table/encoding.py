"""Turning a series of text into its distinct values and a code for each cell."""

import numpy as np
import polars as pl

from lowlift.arrays import Codes

_SAMPLE = 1000


def encode(text: pl.Series) -> tuple[pl.Series, Codes]:
    """The values are sorted, unless none repeats: sorting an ID column would be wasted."""
    if _surely_distinct(text.head(_SAMPLE)) and _surely_distinct(text):
        return text, np.arange(len(text), dtype=np.int32)
    values = text.unique().sort()
    return values, text.cast(pl.Enum(values)).to_physical().to_numpy().astype(np.int32)


def sort_distinct(values: pl.Series) -> tuple[pl.Series, Codes]:
    order = values.arg_sort()
    codes = np.empty(len(values), np.int32)
    codes[order.to_numpy()] = np.arange(len(values), dtype=np.int32)
    return values.gather(order), codes


def _surely_distinct(text: pl.Series) -> bool:
    hashes = np.sort(text.hash().to_numpy())
    return not (hashes[1:] == hashes[:-1]).any()
