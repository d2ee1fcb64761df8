"""Writing texts into a dataset, also texts that it does not hold yet."""

from dataclasses import replace

import numpy as np
import polars as pl

from lowlift.arrays import Codes, Ints
from lowlift.table.dataset import Dataset
from lowlift.table.encoding import find_codes, in_order
from lowlift.table.pairs import pair_keys
from lowlift.table.places import places_by_column
from lowlift.table.table import Edits


def find_items(dataset: Dataset, columns: Ints, texts: pl.Series) -> Codes:
    """Return the item of `texts[i]` in column `columns[i]`, or -1 if the column lacks the text."""
    items = np.full(len(texts), -1, np.int32)
    for column, own in places_by_column(columns):
        codes = find_codes(dataset.values[column], texts.gather(own))
        items[own] = np.where(codes >= 0, codes + dataset.offsets[column], -1)
    return items


def distinct_changes(olds: Codes, news: pl.Series) -> tuple[Ints, Ints]:
    """Return where each distinct pair first stands, and each pair's index among those."""
    numbers: dict[str | None, int] = {}
    texts = np.array([numbers.setdefault(text, len(numbers)) for text in news.to_list()], np.int64)
    _, firsts, alike = np.unique(pair_keys(olds, texts), return_index=True, return_inverse=True)
    return firsts, alike


def widened(dataset: Dataset, columns: Ints, texts: pl.Series) -> Dataset:
    """Return a copy in which column `columns[i]` has the value `texts[i]`, at count 0 if new."""
    values, counts = list(dataset.values), list(dataset.counts)
    is_new = (find_items(dataset, columns, texts) < 0) & texts.is_not_null().to_numpy()
    for column in np.unique(columns[is_new]).tolist():
        new = texts.filter(is_new & (columns == column)).unique(maintain_order=True)
        values[column] = pl.concat([values[column], new])
        counts[column] = np.append(counts[column], np.zeros(len(new), np.int64))
    return replace(dataset, values=values, counts=counts)


def edited(dataset: Dataset, edits: Edits) -> Dataset:
    """Apply the edits, and return the dataset that reading the edited table would give.

    The one difference: a column in which no value repeats may list its values in another order.
    """
    texts = pl.Series(edits.texts, dtype=pl.String)
    wider = widened(dataset, edits.columns, texts)
    wider = wider.with_items(edits.rows, find_items(wider, edits.columns, texts))
    recodings = {}
    for column in np.unique(edits.columns).tolist():
        is_used = wider.counts[column] > 0
        values, codes = wider.values[column].filter(is_used), np.cumsum(is_used, dtype=np.int32) - 1
        if wider.counts[column].max() > 1:
            values, codes[is_used] = in_order(values)
        recodings[column] = codes.clip(0), values
    return wider.recoded(recodings, keep_others=True)
