"""Rows that are not data: a repeated header, or a total."""

import numpy as np

from lowlift.arrays import Codes, Ints
from lowlift.detectors.candidates import Candidates
from lowlift.evidence.profiled import ProfiledTable
from lowlift.scoring.verdicts import Verdict

_TOTAL = r"(?i)^\W*((grand |sub ?-?)?totals?|sum|summe|gesamt|totaal|totale)\W*$"
FEWEST_ROWS = 8
MOST_TOTALS = 0.05  # A label such as "Total" in a larger share of the rows is a category.


def find_stray_rows(table: ProfiledTable) -> Candidates:
    """Find repeated headers and totals."""
    if table.dataset.height < FEWEST_ROWS:
        return Candidates.none()
    sure, likely = _totals(table)
    return Candidates.concatenate(
        [
            Candidates.of_rows(
                _headers(table), "misplaced", "the row repeats the header", Verdict.PLAIN
            ),
            Candidates.of_rows(
                sure, "misplaced", "the row holds the total of the others", Verdict.PLAIN
            ),
            Candidates.of_rows(likely, "misplaced", "the row seems to be a total", Verdict.LIKELY),
        ]
    )


def _headers(table: ProfiledTable) -> Ints:
    dataset = table.dataset
    items = [
        code + dataset.offsets[at]
        for at, column in enumerate(table.columns)
        for code in column.texts.is_in([column.profile.name]).arg_true()
        if column.counts[code] < dataset.height / 4
    ]
    rows, hits = np.unique(dataset.rows_with(np.array(items, np.int32))[0], return_counts=True)
    return rows[hits >= max(len(table.columns) / 2, 2)]


def _totals(table: ProfiledTable) -> tuple[Ints, Ints]:
    """Return the rows that are surely totals, and those that probably are.

    A sure one holds a column's sum, and also a second sum, a label such as "Total", or unusual
    blanks. A probable one has only the label and the blanks.
    """
    dataset = table.dataset
    summing, sums = np.unique(dataset.rows_with(_sums(table))[0], return_counts=True)
    labelled = np.unique(dataset.rows_with(_labels(table))[0])
    rows = np.union1d(summing, labelled)
    is_usually_filled = [column.known_rows > 0.9 * dataset.height for column in table.columns]
    has_blanks = (table.missing[dataset.take(rows)] & is_usually_filled).any(axis=1)
    has_label = np.isin(rows, labelled)
    is_sure = np.isin(rows, summing[sums > 1]) | (np.isin(rows, summing) & (has_label | has_blanks))
    return rows[is_sure], rows[~is_sure & has_label & has_blanks]


def _sums(table: ProfiledTable) -> Codes:
    """The items that equal the sum of the rest of their column."""
    items = []
    for at in table.quantity_columns:
        column = table.columns[at]
        numbers = np.nan_to_num(column.parsed)
        code = int(abs(numbers).argmax())
        rest = (numbers * column.counts).sum() - numbers[code]
        is_varied = np.count_nonzero(numbers) > 3 and column.counts[code] == 1
        if is_varied and abs(rest - numbers[code]) <= 1e-3 * abs(rest):
            items.append(code + table.dataset.offsets[at])
    return np.array(items, np.int32)


def _labels(table: ProfiledTable) -> Codes:
    most = max(MOST_TOTALS * table.dataset.height, 1)
    items = [
        code + table.dataset.offsets[at]
        for at, column in enumerate(table.columns[:3])
        for code in column.values.str.contains(_TOTAL).arg_true()
        if column.counts[code] <= most
    ]
    return np.array(items, np.int32)
