"""The columns that number the rows, judged by a table's first rows."""

import re

import numpy as np
import polars as pl

from lowlift.domains.counters import is_counter
from lowlift.domains.headings import heading_words
from lowlift.evidence.profiled import ProfiledTable
from lowlift.table.coded import CodedTexts

GLANCED_ROWS = 2000
# What programs and people call a row's number. Other tables may refer to an `id`, or a `rank`.
_HEADING = re.compile(
    r"(?:unnamed|column|level|field|x)? ?\d*(?: \d+)?|index|idx"
    r"|row(?: ?(?:names?|num|number|no|index))?|(?:s|sl|sr|serial) ?no|no|nr"
)


def find_counters(table: ProfiledTable) -> list[str]:
    """The columns that rise by one from row to row, and any index that has since got gaps."""
    dataset = table.dataset
    rows = np.arange(min(dataset.height, GLANCED_ROWS))
    counters = []
    for at, (name, column) in enumerate(zip(dataset.names, table.columns, strict=True)):
        if name not in dataset.withheld and column.known_counts.max() != 1:
            continue
        texts = dataset.column_text(rows, at).str.strip_chars()
        numbers = texts.filter(texts != "").str.strip_suffix(".0").cast(pl.Int64, strict=False)
        if numbers.has_nulls() or 2 * len(numbers) < len(rows):
            continue
        is_index = heads_row_numbers(name) and numbers.is_sorted() and numbers[0] in (0, 1)
        if is_index or (is_counter(CodedTexts.of(texts)) and not column.holds_years):
            counters.append(name)
    return counters


def heads_row_numbers(name: str) -> bool:
    return bool(_HEADING.fullmatch(heading_words(name)))
