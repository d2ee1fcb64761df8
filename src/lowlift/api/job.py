"""What every public function starts with: the opened table, and what the work may use."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, cast

import numpy as np
import polars as pl

from lowlift.arrays import Flags, Ints
from lowlift.errors import LowliftError
from lowlift.files import Data, Source, open_source
from lowlift.files.partitions import PartitionedSource, is_partitioned, spread
from lowlift.options import RunOptions
from lowlift.runtime.resources import Resources
from lowlift.table.dataset import Dataset
from lowlift.table.editing import find_items

LARGE_BLOCK_BYTES = 31 << 20


@dataclass(frozen=True)
class Job:
    source: Source
    dataset: Dataset
    resources: Resources

    @classmethod
    def open(cls, data: Data, options: RunOptions) -> "Job":
        reading = cast(dict[str, Any], dict(options))
        resources = Resources(
            *(reading.pop(name, None) for name in ("threads", "memory_limit", "progress"))
        )
        client = reading.pop("client", None)
        resources.report("Reading")
        # Once glibc has seen a large block freed, it reuses the memory of the many smaller ones
        # that follow. Until then it returns each to the system, which costs a tenth of a short job.
        np.empty(LARGE_BLOCK_BYTES, np.uint8)
        if is_partitioned(data):
            parts = PartitionedSource(data, client, reading)
            return cls(parts, parts.dataset, resources)
        source = open_source(data, threads=resources.threads, **reading)
        dataset = Dataset.from_table(source.table)
        return cls(source, dataset if client is None else spread(dataset, client), resources)

    def can_hold(self, columns: Ints, texts: pl.Series) -> Flags:
        """Whether each text could be written into the column beside it."""
        fits = texts.is_null().to_numpy() | ~np.isin(columns, self.source.closed_columns)
        fits[~fits] = find_items(self.dataset, columns[~fits], texts.filter(~fits)) >= 0
        if encoding := self.source.legacy_encoding:
            wide = texts.filter(texts.str.contains(r"[^\x00-\x7f]")).unique()
            lossy = [one for one in wide if one.encode(encoding, "replace").decode(encoding) != one]
            fits &= ~texts.is_in(lossy).fill_null(False).to_numpy()
        return fits

    def positions(self, row_numbers: Sequence[int] | Ints) -> Ints:
        """The places in the table of rows that the user named."""
        numbers = np.asarray(row_numbers, np.int64)
        positions = self.source.positions(numbers)
        if (positions < 0).any():
            raise LowliftError(f"{self.source.name} has no data in row {numbers[positions < 0][0]}")
        return positions
