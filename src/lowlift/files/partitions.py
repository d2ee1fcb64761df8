"""A table in parts: a folder of Parquet files, or a Dask dataframe.

Each part is read, coded and written where it lies. Only its distinct values and counts come here.
"""

import hashlib
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from lowlift.arrays import Codes, Ints
from lowlift.errors import LowliftError, NoRowsError
from lowlift.files import Data, Source, check_outputs, open_source
from lowlift.files.outputs import PathName
from lowlift.table import Column, Edits
from lowlift.table.dataset import Block, Dataset
from lowlift.table.encoding import sorted_codes
from lowlift.table.shards import LocalShards, Shards, itself


class _Summary(NamedTuple):
    header: list[str]
    names: list[str]
    values: list[pl.Series]
    counts: list[Ints]
    closed_columns: Sequence[int]


def is_partitioned(data: Data) -> bool:
    if isinstance(data, str | os.PathLike):
        return str(data) != "-" and Path(data).is_dir()
    return isinstance(data, getattr(sys.modules.get("dask.dataframe"), "DataFrame", ()))


def spread(dataset: Dataset, client: Any) -> Dataset:
    """Move a table that was read here to the workers."""
    (whole,) = dataset.blocks.map(itself)
    cuts = np.linspace(0, dataset.height, max(sum(client.nthreads().values()), 1) + 1).astype(int)
    blocks = [
        Block(start, [codes[start:stop] for codes in whole.codes])
        for start, stop in pairwise(np.unique(cuts).tolist())
    ]
    return replace(dataset, blocks=_shards(blocks, client))


class PartitionedSource(Source):
    """Rows are numbered from 0 through the parts in turn. There is a `dataset` but no `table`."""

    def __init__(self, data: Data, client: Any, options: dict[str, Any]) -> None:
        self.origin, self.notes, self._skipped = None, [], np.empty(0, np.int64)
        self._frame, self._client = data, client
        self.path = Path(data) if isinstance(data, str | os.PathLike) else None
        self.name = str(self.path or "the dataframe")
        if given := [name for name, value in options.items() if value not in (None, False)]:
            raise LowliftError(f"--{given[0].replace('_', '-')} does not apply to a table in parts")
        self._files = _parquet_files(self.path) if self.path else []
        sources = self._open()
        summaries = {at: one for at, one in enumerate(sources.map(_summarise)) if one}
        if not summaries:
            raise LowliftError(f"{self.name} has no rows")
        first, *others = summaries.values()
        if any(other.header != first.header for other in others):
            raise LowliftError(f"the parts of {self.name} do not all have the same columns")
        self.header = first.header
        self.closed_columns = sorted(
            {at for one in summaries.values() for at in one.closed_columns}
        )
        heights = [one.counts[0].sum() for one in summaries.values()]
        self._spans = dict(zip(summaries, pairwise(np.cumsum([0, *heights]).tolist()), strict=True))
        values, counts, codes = zip(
            *(_merge(list(summaries.values()), at) for at in range(len(first.names))), strict=True
        )
        layouts = {
            at: (start, own)
            for (at, (start, _)), *own in zip(self._spans.items(), *codes, strict=True)
        }
        self.dataset = Dataset(
            first.names, list(values), list(counts), sources.derive_each(_block, layouts)
        )

    @property
    def height(self) -> int:
        return self.dataset.height

    def digest(self) -> str:
        """The SHA-256 of the parts' digests."""
        return hashlib.sha256("".join(self._open().map(_digest)).encode()).hexdigest()

    def edited(self, edits: Edits) -> Any:
        """A Dask dataframe for a Dask dataframe; for a folder, a Polars one in this process."""
        by_part = self._by_part(edits)
        if self.path is None:
            return self._frame.map_partitions(
                _EditPart(by_part), meta=self._frame._meta, enforce_metadata=False
            )
        return pl.concat(
            self._open().derive_each(_edit, by_part).map(itself), how="vertical_relaxed"
        )

    def write(self, edits: Edits, path: PathName) -> None:
        """Write a new folder, with a Parquet file for each part that has rows."""
        folder = Path(path).resolve()
        check_outputs([], [path])
        if (
            folder.exists()
            or str(path) == "-"
            or folder.suffix.lower() in (".csv", ".tsv", ".gz", ".xlsx")
        ):
            raise LowliftError(
                f"a table in parts is written as a new folder of Parquet files, not {path}"
            )
        if self.path and folder.is_relative_to(self.path.resolve()):
            raise LowliftError(f"the output {path} lies in the input folder; choose another name")
        hidden = Path(tempfile.mkdtemp(prefix=".lowlift-", dir=folder.parent))
        try:
            (staged := hidden / "parts").mkdir()
            names = {
                at: self._files[at].name if self._files else f"part.{at}.parquet"
                for at in self._spans
            }
            tasks = {at: (own, staged / names[at]) for at, own in self._by_part(edits).items()}
            self._open().derive_each(_write, tasks).map(itself)
            staged.rename(folder)
        finally:
            shutil.rmtree(hidden, ignore_errors=True)

    def _open(self) -> Shards[Source | None]:
        if self._files:
            return _shards(self._files, self._client).derive(_open_part)
        parts = self._frame.to_delayed()
        if self._client is None:
            return LocalShards([_open_part(part.compute()) for part in parts])
        from lowlift.table.cluster import ClusterShards

        return ClusterShards(self._client, self._client.compute(parts)).derive(_open_part)

    def _by_part(self, edits: Edits) -> dict[int, Edits]:
        by_part = {}
        for at, (start, stop) in self._spans.items():
            own = np.flatnonzero((edits.rows >= start) & (edits.rows < stop))
            by_part[at] = Edits(
                edits.rows[own] - start, edits.columns[own], [edits.texts[one] for one in own]
            )
        return by_part


class _EditPart:
    def __init__(self, edits: dict[int, Edits]) -> None:
        self._edits = edits

    def __call__(self, frame: Any, partition_info: Any = None) -> Any:
        edits = self._edits.get(partition_info["number"])
        return open_source(frame).edited(edits) if edits and edits.texts else frame


def _shards(values: Sequence[Any], client: Any) -> Shards[Any]:
    if client is None:
        return LocalShards(values)
    from lowlift.table.cluster import ClusterShards

    return ClusterShards.of(client, values)


def _parquet_files(folder: Path) -> list[Path]:
    """In natural order, so that part.10 comes after part.9."""
    entries = [path for path in folder.resolve().iterdir() if not path.name.startswith((".", "_"))]
    files = [path for path in entries if path.suffix.lower() in (".parquet", ".parq", ".pq")]
    if any(path.is_dir() for path in entries) or not files:
        raise LowliftError(
            f"{folder} is a folder, and must hold Parquet files and no other folders"
        )
    return sorted(
        files, key=lambda path: re.sub(r"\d+", lambda digits: digits[0].zfill(20), path.name)
    )


def _merge(summaries: list[_Summary], column: int) -> tuple[pl.Series, Ints, list[Codes]]:
    """A column's values and counts in the whole table, and the new codes for each part's own."""
    own_values = [one.values[column] for one in summaries]
    merged = Column.from_text(pl.concat(own_values, rechunk=True))
    counts = np.bincount(
        merged.codes, np.concatenate([one.counts[column] for one in summaries])
    ).astype(np.int64)
    values, codes = merged.values, merged.codes
    if counts.max() > 1 and len(values) == len(codes):  # No two parts share a value.
        values, codes = sorted_codes(values)
        counts = counts[np.argsort(codes)]
    return values, counts, np.split(codes, np.cumsum(list(map(len, own_values)))[:-1])


def _open_part(part: Any) -> Source | None:
    try:
        return open_source(part)
    except NoRowsError:
        return None


def _summarise(source: Source | None) -> _Summary | None:
    if source is None:
        return None
    columns = source.table.columns
    return _Summary(
        source.header,
        source.table.names,
        [one.values for one in columns],
        [one.counts for one in columns],
        source.closed_columns,
    )


def _block(source: Source, layout: tuple[int, list[Codes]]) -> Block:
    start, new_codes = layout
    return Block(
        start,
        [new[column.codes] for new, column in zip(new_codes, source.table.columns, strict=True)],
    )


def _digest(source: Source | None) -> str:
    return source.digest() if source else ""


def _edit(source: Source, edits: Edits) -> Any:
    return source.edited(edits)


def _write(source: Source, task: tuple[Edits, Path]) -> None:
    source.write(*task)
