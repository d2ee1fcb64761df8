"""Columns that draw on one stock of names, such as the home and the away team."""

from itertools import chain

import numpy as np
import polars as pl

from lowlift.domains.column import ProfiledColumn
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
    within = set(_columns_within_others(columns))
    for one, other in sorted(within):
        if (other, one) in within and pools[one] is not pools[other]:
            pool = sorted({*pools[one], *pools[other]})
            for at in pool:
                pools[at] = pool
    return pools


def _columns_within_others(columns: dict[int, ProfiledColumn]) -> list[tuple[int, int]]:
    """Each pair of a column and another that holds most of its cells. A join tries no others."""
    samples = [column.sample[:: len(column.sample) // 50 + 1] for column in columns.values()]
    positions, sizes = np.array(list(columns)), list(map(len, samples))
    sampled = pl.DataFrame(
        {
            "text": pl.Series(list(chain.from_iterable(samples)), dtype=pl.String),
            "one": positions.repeat(sizes),
            "size": np.repeat(sizes, sizes),
        }
    )
    texts = pl.concat([column.texts for column in columns.values()], rechunk=False)
    places = texts.is_in(sampled["text"].implode()).arg_true()
    ends = np.cumsum([len(column.texts) for column in columns.values()])
    owners = positions[np.searchsorted(ends, places.to_numpy(), side="right")]
    held = pl.DataFrame({"text": texts.gather(places), "other": owners}).unique()
    shared = sampled.lazy().join(held.lazy(), on="text").group_by("one", "other", "size").len()
    within = shared.filter(pl.col("len") > SHARED_CELLS * pl.col("size"))
    return within.select("one", "other").collect().rows()
