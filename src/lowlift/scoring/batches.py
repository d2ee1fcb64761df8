"""Candidates in batches of whole rows, which stay in the shard that holds those rows."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import chain
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from lowlift.arrays import Codes, Ints
from lowlift.runtime.resources import Resources
from lowlift.table.dataset import Block, Dataset
from lowlift.table.shards import Shards

# The candidates in a batch, give or take a row. Each batch counts the contexts anew.
BATCH_SIZE = 40_000


class RowBatch(NamedTuple):
    """All the candidates of some rows, in their first order, and those rows."""

    cells: pl.DataFrame
    rows: Ints  # in ascending order
    items: Codes  # a line for each of the rows


@dataclass(frozen=True)
class Batches[Batch]:
    """Like `Shards`, but functions are called with each batch of a shard, on the job's threads."""

    shards: Shards[list[Batch]]
    resources: Resources

    def map[Result](self, function: Callable[..., Result], *args: Any) -> list[Result]:
        return list(chain.from_iterable(self.shards.map(_each, self.resources, function, args)))

    def derive[Result](self, function: Callable[..., Result], *args: Any) -> Batches[Result]:
        return Batches(self.shards.derive(_each, self.resources, function, args), self.resources)


def in_batches(cells: pl.DataFrame, dataset: Dataset, resources: Resources) -> Batches[RowBatch]:
    """Send each of the cells to the shard that holds its `row`."""
    starts = dataset.blocks.map(attrgetter("start"))
    parts = _parted(cells, np.array(starts[1:]))
    tasks = {at: (own, dataset.offsets, BATCH_SIZE) for at, own in parts.items()}
    return Batches(dataset.blocks.derive_each(_batches_of, tasks), resources)


def _parted(cells: pl.DataFrame, cuts: Ints) -> dict[int, pl.DataFrame]:
    """The cells by how many of the `cuts` their row has reached."""
    if not len(cuts):
        return {0: cells}
    parts = np.searchsorted(cuts, cells["row"].to_numpy(), side="right")
    found = cells.with_columns(part=parts).partition_by("part", as_dict=True, include_key=False)
    return {part: own for (part,), own in found.items()}


def _batches_of(block: Block, task: tuple[pl.DataFrame, Codes, int]) -> list[RowBatch]:
    cells, offsets, size = task
    batches = []
    for own in _parted(cells, np.sort(cells["row"].to_numpy())[size::size]).values():
        rows = np.unique(own["row"].to_numpy())
        codes = np.column_stack([column[rows - block.start] for column in block.codes])
        batches.append(RowBatch(own, rows, codes + offsets[:-1]))
    return batches


def _each[Result](
    batches: list[Any], resources: Resources, function: Callable[..., Result], args: tuple[Any, ...]
) -> list[Result]:
    return list(resources.map("Weighing rows", lambda batch: function(batch, *args), batches))
