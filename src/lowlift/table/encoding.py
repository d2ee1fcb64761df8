"""Turning a series of text into its distinct values and a code for each cell."""

import numpy as np
import polars as pl

from lowlift.arrays import Codes

FEW_TEXTS = 1000
"""Up to this many, Python is done before Polars has planned a query."""


def sorted_codes(text: pl.Series) -> tuple[pl.Series, Codes]:
    if len(text) <= FEW_TEXTS:
        cells = text.to_list()
        codes = {value: code for code, value in enumerate(sorted(set(cells)))}
        values = pl.Series(text.name, list(codes), pl.String)
        return values, np.array([codes[cell] for cell in cells], np.int32)
    values = text.unique().sort()
    return values, text.cast(pl.Enum(values)).to_physical().to_numpy().astype(np.int32)


def is_all_distinct(text: pl.Series) -> bool:
    head = text.head(FEW_TEXTS).to_list()
    if len(set(head)) < len(head):
        return False
    # Sorted hashes take a fraction of the memory of a set of the texts.
    hashes = np.sort(text.hash().to_numpy())
    return not (hashes[1:] == hashes[:-1]).any()
