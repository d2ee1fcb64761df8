"""Turning a series of text into its distinct values and a code for each cell."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from lowlift.arrays import Codes, Flags
from lowlift.table.codes import recode

FEW_TEXTS = 2500
"""Up to this many texts, plain Python finishes before Polars has even planned a query."""


def sorted_codes(text: pl.Series) -> tuple[pl.Series, Codes]:
    """Return the sorted distinct texts, and for each cell the index of its text among them."""
    if len(text) <= FEW_TEXTS:
        values, codes = sorted_few(text.to_list())
        return values.alias(text.name), codes
    unsorted = unsorted_codes(text).to_numpy()
    values = text.gather(example_rows(unsorted, int(unsorted.max()) + 1))
    values, ranks = in_order(values)
    return values, recode(unsorted, ranks)


def in_order(values: pl.Series) -> tuple[pl.Series, Codes]:
    """Sort distinct texts, and return each one's new place too."""
    order = values.arg_sort()
    ranks = np.empty(len(values), np.int32)
    ranks[order.to_numpy()] = np.arange(len(values), dtype=np.int32)
    return values.gather(order), ranks


def unsorted_codes(text: pl.Series) -> pl.Series:
    """Number the distinct texts from 0, in order of first appearance, by private categories."""
    return text.cast(pl.Categorical(pl.Categories.random())).to_physical()


def sorted_few(cells: list[str]) -> tuple[pl.Series, Codes]:
    """Do what `sorted_codes` does in plain Python, which is faster for a short list."""
    codes = {value: code for code, value in enumerate(sorted(set(cells)))}
    return pl.Series("", list(codes), pl.String), np.array([codes[one] for one in cells], np.int32)


def find_codes(values: pl.Series, texts: pl.Series) -> Codes:
    """Return the index of each text in the distinct `values`, or -1 if it is not there."""
    if len(values) <= FEW_TEXTS:
        codes = dict(zip(values.to_list(), range(len(values)), strict=True))
    else:
        held = values.is_in(texts.implode()).arg_true()
        codes = dict(zip(values.gather(held).to_list(), held.to_list(), strict=True))
    return np.array([codes.get(text, -1) for text in texts.to_list()], np.int32)


def example_rows(codes: NDArray[np.integer], count: int) -> NDArray[np.uint32]:
    """For each code, a row that has it."""
    rows = np.zeros(count, np.uint32)
    rows[codes] = np.arange(len(codes), dtype=np.uint32)
    return rows


def is_all_distinct(text: pl.Series) -> bool:
    """Whether no text repeats. A hash collision, which is very unlikely, counts as a repeat."""
    head = text.head(FEW_TEXTS).to_list()
    if len(set(head)) < len(head):
        return False
    # Sorted hashes take a fraction of the memory of a set of the texts.
    return not len(repeats_among(text.hash().to_numpy()))


def repeats_among(hashes: NDArray[np.integer]) -> NDArray[np.integer]:
    """Each hash that has occurred before. To sort them is far quicker than to count them."""
    ordered = np.sort(hashes)
    return ordered[1:][ordered[1:] == ordered[:-1]]


def are_repeated(hashes: NDArray[np.integer]) -> Flags:
    if not len(repeats := repeats_among(hashes)):
        return np.zeros(len(hashes), np.bool_)
    return pl.Series(hashes).is_in(pl.Series(repeats).implode()).to_numpy(writable=True)
