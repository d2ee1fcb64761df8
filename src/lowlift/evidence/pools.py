"""Columns that draw on one stock of names, such as the home and the away team."""

from itertools import combinations

import numpy as np
import polars as pl

from lowlift.evidence.profiled import ProfiledTable

FEWEST_NAMES = 10
SHARED_CELLS = 0.5


def find_pools(table: ProfiledTable) -> list[list[int]]:
    """Return each column's *pool*: itself, and the columns with which it shares most names."""
    pools = [[at] for at in range(len(table.columns))]
    columns = {
        at: column
        for at, column in enumerate(table.columns)
        if column.is_text and np.count_nonzero(column.known_counts) >= FEWEST_NAMES
    }
    if len(columns) < 2:
        return pools
    samples = {at: column.sample[:: len(column.sample) // 50 + 1] for at, column in columns.items()}
    sampled = [text for sample in samples.values() for text in sample]
    held = {at: column.held_among(sampled) for at, column in columns.items()}

    def is_within(one: int, other: int) -> bool:
        return sum(map(held[other].__contains__, samples[one])) > SHARED_CELLS * len(samples[one])

    for one, other in combinations(columns, 2):
        if is_within(one, other) and is_within(other, one):
            pool = sorted({*pools[one], *pools[other]})
            for at in pool:
                pools[at] = pool
    return pools


def pooled_counts(table: ProfiledTable, pool: list[int]) -> pl.DataFrame:
    """Each `text` of the pool's columns, and the number of `rows` that hold it in any of them."""
    columns = (table.columns[at] for at in pool)
    counts = pl.concat(
        pl.DataFrame({"text": column.texts, "rows": column.known_counts}) for column in columns
    )
    return counts.group_by("text").agg(pl.col("rows").sum())
