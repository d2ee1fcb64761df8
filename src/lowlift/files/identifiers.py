"""Leaving a long column of identifiers on a cluster's workers.

Its values are as many as the rows, so they would fill the caller's memory. If none of them repeats
or is oddly written, there is nothing to find in them. The caller then holds one stand-in value for
the whole column, and fetches the texts of only the rows that it reports.
"""

from collections.abc import Callable, Collection
from typing import NamedTuple

import numpy as np
import polars as pl

from lowlift.arrays import Ints
from lowlift.files.source import Source
from lowlift.phrases import shown
from lowlift.table import Column
from lowlift.table.cluster import ClusterShards

MOST_SENT = 100_000  # rows; the identifiers of a shorter table all go to the caller
NEARLY_UNIQUE = 0.9
STAND_IN = "(on the workers)"


class Withholding(NamedTuple):
    """The policy on which nearly unique columns may stay on the workers.

    `is_plain` tests that a column has no oddly written value. Columns that are `needed` never stay,
    and those that are `ignored` may stay even with odd or repeated values.
    """

    is_plain: Callable[[Column], bool]
    needed: Collection[str] = ()
    ignored: Collection[str] = ()


def choose_withheld(sources: ClusterShards, policy: Withholding) -> tuple[list[str], list[str]]:
    """The names of the columns to leave on the workers, and notes on them."""
    parts = [one for one in sources.map(_distinct_counts) if one]
    height = sum(rows for rows, _ in parts)
    if height <= MOST_SENT or any(counts.keys() != parts[0][1].keys() for _, counts in parts):
        return [], []
    withheld, notes = [], []
    for name in parts[0][1]:
        distinct = sum(counts[name] for _, counts in parts)
        if name in policy.needed or distinct < NEARLY_UNIQUE * height:
            continue
        if name in policy.ignored or (distinct == height and _is_sound(sources, name, policy)):
            withheld.append(name)
        else:
            notes.append(f"all values of {shown(name)} were sent here to be judged (`ignore`)")
    return withheld, notes


def _is_sound(sources: ClusterShards, name: str, policy: Withholding) -> bool:
    """Whether a column is plain in every part, and has no value twice in the whole table."""
    if not all(sources.map(_is_plain, name, policy.is_plain)):
        return False
    return all(sources.shuffled(_values_by_hash, name).map(_are_distinct))


def _distinct_counts(source: Source | None) -> tuple[int, dict[str, int]] | None:
    if source is None:
        return None
    return source.height, {one.name: len(one.values) for one in source.table.columns}


def _column(source: Source, name: str) -> Column:
    return source.table.columns[source.table.names.index(name)]


def _is_plain(source: Source | None, name: str, is_plain: Callable[[Column], bool]) -> bool:
    return source is None or is_plain(_column(source, name))


def _values_by_hash(source: Source | None, buckets: int, name: str) -> list[pl.Series]:
    """Split a part's values into buckets by hash, so that equal values of all parts meet."""
    values = pl.Series(dtype=pl.String) if source is None else _column(source, name).values
    bucket_of = values.hash() % buckets
    return [values.filter(bucket_of == bucket) for bucket in range(buckets)]


def _are_distinct(pieces: list[pl.Series]) -> bool:
    values = pl.concat(pieces)
    return values.n_unique() == len(values)


def as_sent(column: Column, withheld: Collection[str]) -> Column:
    """Return the column as the caller gets it: if it is withheld, with only the stand-in value."""
    if column.name not in withheld:
        return column
    return Column(column.name, pl.Series([STAND_IN]), np.zeros(len(column.codes), np.int32))


def own_texts(source: Source, task: tuple[Ints, str]) -> pl.Series:
    """The texts that some rows of one part have in one column."""
    rows, name = task
    return _column(source, name).text(rows)
