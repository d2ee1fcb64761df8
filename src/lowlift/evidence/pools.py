"""Columns that draw on one stock of names, such as the home and the away team."""

from itertools import combinations

import numpy as np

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
