"""Rows that are not data: a repeated header, or a total."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lowlift.arrays import Codes, Flags, Ints
from lowlift.domains.column import ProfiledColumn
from lowlift.table.dataset import Dataset
from lowlift.text.searching import contains

_TOTAL = r"(?i)^\W*((grand |sub ?-?)?totals?|sum|summe|gesamt|totaal|totale)\W*$"
MOST_TOTALS = 0.05  # A label such as "Total" in a larger share of the rows is a category.


type Columns = Sequence[ProfiledColumn]


class Strays(NamedTuple):
    headers: Ints
    totals: Ints
    likely_totals: Ints
    bare_totals: Ints  # those of the likely ones that have no text but their label


def find_strays(dataset: Dataset, columns: Columns, header: Sequence[str]) -> Strays:
    sure, likely = _totals(dataset, columns)
    is_text = [not column.profile.is_quantity for column in columns]
    texts = (~_missing(columns)[dataset.take(likely)] & is_text).sum(axis=1)
    return Strays(_headers(dataset, columns, header), sure, likely, likely[texts <= 1])


def _missing(columns: Columns) -> Flags:
    return np.concatenate([column.is_missing for column in columns])


def _headers(dataset: Dataset, columns: Columns, header: Sequence[str]) -> Ints:
    items = [
        code + dataset.offsets[at]
        for at, column in enumerate(columns)
        for code in np.flatnonzero((column.texts == header[at]).to_numpy())
        if column.counts[code] < dataset.height / 4
    ]
    rows, hits = np.unique(dataset.rows_with(np.array(items, np.int32))[0], return_counts=True)
    return rows[hits >= max(len(columns) / 2, 2)]


def _totals(dataset: Dataset, columns: Columns) -> tuple[Ints, Ints]:
    """Return the rows that are surely totals, and those that probably are.

    A sure one holds a column's sum, and also a second sum, a label such as "Total", or unusual
    blanks. A probable one has only the label and the blanks.
    """
    summing, sums = np.unique(dataset.rows_with(_sums(dataset, columns))[0], return_counts=True)
    labelled = np.unique(dataset.rows_with(_labels(dataset, columns))[0])
    rows = np.union1d(summing, labelled)
    is_usually_filled = [column.known_rows > 0.9 * dataset.height for column in columns]
    has_blanks = (_missing(columns)[dataset.take(rows)] & is_usually_filled).any(axis=1)
    has_label = np.isin(rows, labelled)
    is_sure = np.isin(rows, summing[sums > 1]) | (np.isin(rows, summing) & (has_label | has_blanks))
    return rows[is_sure], rows[~is_sure & has_label & has_blanks]


def _sums(dataset: Dataset, columns: Columns) -> Codes:
    """The items that equal the sum of the rest of their column."""
    items = []
    for at, column in enumerate(columns):
        if not column.profile.is_quantity:
            continue
        numbers = np.nan_to_num(column.parsed)
        code = int(abs(numbers).argmax())
        rest = (numbers * column.counts).sum() - numbers[code]
        is_varied = np.count_nonzero(numbers) > 3 and column.counts[code] == 1
        if is_varied and abs(rest - numbers[code]) <= 1e-3 * abs(rest):
            items.append(code + dataset.offsets[at])
    return np.array(items, np.int32)


def _labels(dataset: Dataset, columns: Columns) -> Codes:
    most = max(MOST_TOTALS * dataset.height, 1)
    items = [
        code + dataset.offsets[at]
        for at, column in enumerate(columns[:3])
        for code in np.flatnonzero(contains(column.values, _TOTAL).to_numpy())
        if column.counts[code] <= most
    ]
    return np.array(items, np.int32)
