"""Small contingency tables that show why a combination is odd: rows seen against rows expected."""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from lowlift.arrays import Codes
from lowlift.domains.view import View
from lowlift.findings.patterns import Pattern
from lowlift.mining import count_itemsets, stack_padded
from lowlift.phrases import name_items, shown
from lowlift.reviewing.report.subject import Subject
from lowlift.table.dataset import Dataset

MOST_ROWS, MOST_COLUMNS = 4, 3
MOST_PICTURES = 250


class Cell(NamedTuple):
    """The rows seen and expected for one combination. `is_odd` marks the one that was reported."""

    seen: int
    expected: float
    is_odd: bool


class CrossTable(NamedTuple):
    """Each axis has a title and labels. `cells` are by row."""

    row_title: str
    rows: list[str]
    column_title: str
    columns: list[str]
    cells: list[list[Cell]]


def cross_tables(subject: Subject) -> dict[int, CrossTable]:
    """Return a table for each of the first `MOST_PICTURES` combinations, by pattern number."""
    patterns = subject.detection.patterns.items()
    pictured = [
        (number, one)
        for number, one in patterns
        if one.kind == "combination" and len(one.items) > 1
    ]
    # A combination that only the accepted changes expose is counted in the changed table.
    return {
        number: table
        for number, pattern in pictured[:MOST_PICTURES]
        if (
            table := _combination(subject.detection.analysis.view, pattern)
            or _combination(subject.after, pattern)
        )
    }


def _labels(dataset: Dataset, items: Codes) -> tuple[str, list[str]]:
    name = dataset.names[dataset.columns_of(items)[0]]
    return shown(name), [shown(text) for text in dataset.texts_of(items)]


def _combination(view: View, pattern: Pattern) -> CrossTable | None:
    """Build a combination's table, or None if its support in this view is not the one reported.

    The two axes are the parts of the split that expects fewest rows, each with one value varied.
    """
    dataset, (itemsets, _) = view.dataset, view.itemsets_of([pattern.items])
    if not len(itemsets) or count_itemsets(dataset, itemsets)[0] != pattern.seen:
        return None
    (items,) = itemsets
    parts = [np.array(part) for size in (1, 2) for part in combinations(items, size)]
    splits = [(np.setdiff1d(items, part), part) for part in parts if 2 * len(part) <= len(items)]
    supports = count_itemsets(dataset, stack_padded([part[None] for one in splits for part in one]))
    split = splits[supports.reshape(-1, 2).prod(axis=1).argmin()]
    down, across = sorted(split, key=lambda part: -len(_variants(dataset, part, MOST_ROWS)))
    rows, columns = _variants(dataset, down, MOST_ROWS), _variants(dataset, across, MOST_COLUMNS)
    both = np.array([[*row, *column] for row in rows for column in columns], np.int32)
    counts = count_itemsets(dataset, stack_padded([rows, columns, both]))
    row_sums, column_sums, seen = np.split(counts, [len(rows), len(rows) + len(columns)])
    expected = np.outer(row_sums, column_sums).ravel() / dataset.height
    flat = list(map(Cell, seen.tolist(), expected.tolist(), np.arange(len(seen)) == 0, strict=True))
    cells = [flat[start : start + len(columns)] for start in range(0, len(flat), len(columns))]
    return CrossTable(*_axis(dataset, rows), *_axis(dataset, columns), cells)


def _variants(dataset: Dataset, part: Codes, most: int) -> Codes:
    """Return the part, and copies whose last item is one of that column's commonest others."""
    column = int(dataset.columns_of(part)[-1])
    common = np.argsort(-dataset.counts[column], kind="stable")[:most] + dataset.offsets[column]
    lasts = [part[-1], *common[(common != part[-1]) & (dataset.supports[common] > 0)]][:most]
    return np.array([[*part[:-1], last] for last in lasts], np.int32)


def _axis(dataset: Dataset, variants: Codes) -> tuple[str, list[str]]:
    title, labels = _labels(dataset, variants[:, -1])
    if variants.shape[1] > 1:
        title += f", where {name_items(dataset.named(variants[:1, :-1])[0])}"
    return title, labels
