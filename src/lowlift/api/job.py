"""What every public function starts with: the opened table, and what the work may use."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, cast

import numpy as np
import polars as pl

from lowlift.arrays import Ints
from lowlift.domains.keys import holds_plain_identifiers
from lowlift.errors import LowliftError
from lowlift.files import Data, Source, check_outputs, open_source
from lowlift.files.identifiers import Withholding
from lowlift.files.outputs import PathName
from lowlift.files.partitions import PartitionedSource, is_partitioned, spread
from lowlift.files.permissions import Readers
from lowlift.files.typed.sources import PandasSource, as_pandas
from lowlift.options import Frame, RunOptions
from lowlift.runtime.resources import Resources
from lowlift.table import Written
from lowlift.table.dataset import Dataset
from lowlift.table.places import places_by_column

LARGE_BLOCK_BYTES = 31 << 20
PLAIN_IDENTIFIERS = Withholding(holds_plain_identifiers)
_UNFIT = "the table's type or encoding cannot hold the new text"


@dataclass(frozen=True)
class Job:
    source: Source
    dataset: Dataset
    resources: Resources
    inputs: tuple[object, ...]  # all that is read, which no output may overwrite
    readers: Readers  # who may read the inputs, and so the outputs

    @classmethod
    def open(
        cls,
        data: Data,
        options: RunOptions,
        key: str | None = None,
        withholding: Withholding | None = PLAIN_IDENTIFIERS,
        also_read: Sequence[object] = (),
    ) -> Job:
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
            parts = PartitionedSource(data, client, reading, withholding)
            source, dataset = cast(Source, parts), parts.dataset
        else:
            source = open_source(data, threads=resources.threads, key=key, **reading)
            dataset = Dataset.from_table(source.table)
            dataset = dataset if client is None else spread(dataset, client)
        inputs = (source.origin.location if source.origin else source.path, *also_read)
        return cls(source, dataset, resources, inputs, Readers.of(inputs))

    def check_outputs(self, *paths: PathName | None) -> None:
        check_outputs(self.inputs, paths)

    def as_written(self, rows: Ints, columns: Ints, texts: pl.Series) -> Written:
        """What would become of each text in its cell."""
        stored = texts.clone()
        for at, own in places_by_column(columns):
            stored.scatter(own, self.source.as_stored(at, texts.gather(own)))
        is_unfit = stored.is_null() & texts.is_not_null()
        obstacles = pl.Series([None, _UNFIT]).gather(is_unfit.cast(pl.UInt8))
        return Written(
            stored.fill_null(texts), self.source.locks(rows, columns).fill_null(obstacles)
        )

    def handed_out(self, frame: pl.DataFrame) -> Frame:
        """A result's table, in pandas if the caller's was."""
        return as_pandas(frame) if isinstance(self.source, PandasSource) else frame

    def positions(self, row_numbers: Sequence[int] | Ints) -> Ints:
        """The places in the table of rows that the user named."""
        numbers = np.asarray(row_numbers, np.int64)
        positions = self.source.positions(numbers)
        if (positions < 0).any():
            raise LowliftError(f"{self.source.name} has no data in row {numbers[positions < 0][0]}")
        return positions
