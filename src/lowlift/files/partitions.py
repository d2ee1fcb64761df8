"""A table in parts: a folder of Parquet files, or a Dask dataframe.

Each part is read, coded and written where it lies, which may be on a worker. Only its distinct
values and their counts come to this process.
"""

import hashlib
import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import IO, Any, NamedTuple, cast

import numpy as np
import polars as pl

from lowlift.arrays import Codes, Ints
from lowlift.errors import LowliftError, NoRowsError
from lowlift.files import Data, Source, check_outputs, open_source
from lowlift.files.folders import Part, find_parts
from lowlift.files.forms import Form
from lowlift.files.identifiers import Withholding, as_sent, choose_withheld, own_texts
from lowlift.files.outputs import PathName
from lowlift.files.permissions import EVERYONE, Readers
from lowlift.files.typed.parsing import texts_as_stored
from lowlift.files.typed.sources import TypedSource
from lowlift.table import Column, Edits
from lowlift.table.cluster import ClusterShards
from lowlift.table.codes import recode
from lowlift.table.dataset import Block, Dataset
from lowlift.table.draft import Draft
from lowlift.table.encoding import sorted_codes
from lowlift.table.shards import LocalShards, Shards, itself
from lowlift.urls import is_url


class _Summary(NamedTuple):
    """What one part sends back: its columns' names, distinct values, counts and types."""

    header: list[str]
    names: list[str]
    values: list[pl.Series]
    counts: list[Ints]
    dtypes: list[pl.DataType]
    unjudged_columns: Sequence[int]

    def is_blank(self, at: int) -> bool:
        return self.values[at].head(2).to_list() == [""]


def is_partitioned(data: Data) -> bool:
    if isinstance(data, str | os.PathLike):
        return str(data) != "-" and not is_url(data) and Path(data).is_dir()
    return isinstance(data, getattr(sys.modules.get("dask.dataframe"), "DataFrame", ()))


def spread(dataset: Dataset, client: Any) -> Dataset:
    """Split a dataset that was read in this process into shards on the cluster's workers."""
    (whole,) = dataset.blocks.map(itself)
    cuts = np.linspace(0, dataset.height, max(sum(client.nthreads().values()), 1) + 1).astype(int)
    blocks = [
        Block(start, [codes[start:stop] for codes in whole.codes])
        for start, stop in pairwise(np.unique(cuts).tolist())
    ]
    return replace(dataset, blocks=_shards(blocks, client))


class PartitionedSource(Source):
    """A table in parts, with its rows numbered from 0 through the parts in turn.

    Unlike other sources, it has a `dataset` and no `table`.
    """

    form = Form.PARQUET

    def __init__(
        self, data: Data, client: Any, options: dict[str, Any], withholding: Withholding | None
    ) -> None:
        self.origin, self.notes, self._skipped = None, [], np.empty(0, np.int64)
        self._frame, self._client = data, client
        self.path = Path(data) if isinstance(data, str | os.PathLike) else None
        self.name = str(self.path or "the dataframe")
        if given := [name for name, value in options.items() if value not in (None, False)]:
            raise LowliftError(f"`{given[0]}` does not apply to a table in parts")
        self._files = find_parts(self.path) if self.path else []
        sources = self._open()
        withheld: list[str] = []
        if withholding and isinstance(sources, ClusterShards):
            withheld, self.notes = choose_withheld(sources, withholding)
        summaries = {at: one for at, one in enumerate(sources.map(_summarise, withheld)) if one}
        if not summaries:
            raise LowliftError(f"{self.name} has no rows")
        first, *others = summaries.values()
        if any(other.header != first.header for other in others):
            raise LowliftError(f"the parts of {self.name} do not all have the same columns")
        self.header = first.header
        # A writer gives a column with no values any type, so the parts with values decide.
        self.dtypes = [
            next((one for one in summaries.values() if not one.is_blank(at)), first).dtypes[at]
            for at in range(len(self.header))
        ]
        self._is_untyped = np.array(
            [
                [one.is_blank(at) and one.dtypes[at] != own for at, own in enumerate(self.dtypes)]
                for one in summaries.values()
            ]
        )
        self.unjudged_columns = sorted(
            {at for one in summaries.values() for at in one.unjudged_columns}
        )
        heights = [one.counts[0].sum() for one in summaries.values()]
        self._spans = dict(zip(summaries, pairwise(np.cumsum([0, *heights]).tolist()), strict=True))
        values, counts, codes = zip(
            *(_merge(list(summaries.values()), at) for at in range(len(first.names))), strict=True
        )
        layouts = {
            at: (start, own, withheld)
            for (at, (start, _)), *own in zip(self._spans.items(), *codes, strict=True)
        }
        blocks = sources.derive_each(_block, layouts)
        fetchers = {name: partial(_fetch, sources, self._spans, name) for name in withheld}
        self.dataset = Dataset(first.names, list(values), list(counts), blocks, fetchers)

    @property
    def height(self) -> int:
        return self.dataset.height

    def as_stored(self, at: int, texts: pl.Series) -> pl.Series:
        return texts_as_stored(texts, self.dtypes[at], self.dataset.values[at])

    def locks(self, rows: Ints, columns: Ints) -> pl.Series:
        labels = self._files[0].labels if self._files else {}
        reasons = ["the folder's name holds it" if name in labels else None for name in self.header]
        parts = np.searchsorted([stop for _, stop in self._spans.values()], rows, side="right")
        return pl.Series([*reasons, "its part gives the empty column another type"]).gather(
            np.where(self._is_untyped[parts, columns], len(reasons), columns)
        )

    def digest(self) -> str:
        """The SHA-256 of the parts' digests."""
        return hashlib.sha256("".join(self._open().map(_digest)).encode()).hexdigest()

    def edited(self, edits: Edits) -> Any:
        """Return the edited table: a Dask dataframe if it was one, or else a Polars dataframe."""
        by_part = self._by_part(edits)
        if self.path is None:
            return self._frame.map_partitions(
                _EditPart(by_part), meta=self._frame._meta, enforce_metadata=False
            )
        frames = self._open().derive_each(_edit, by_part).map(itself)
        typed = (
            frame.drop(pl.selectors.by_index(np.flatnonzero(flags).tolist()))
            for frame, flags in zip(frames, self._is_untyped, strict=True)
        )
        joined = pl.concat(typed, how="diagonal_relaxed")
        return pl.DataFrame({name: joined[name] for name in self.dataset.names})

    def write(
        self,
        edits: Edits | Draft,
        path: PathName,
        also: Callable[[], None] = lambda: None,
        readers: Readers = EVERYONE,
    ) -> None:
        """Write a new folder, with a Parquet file for each part that has rows."""
        if isinstance(edits, Draft):
            raise LowliftError("a table in parts cannot take a recipe's steps")
        folder = Path(path).resolve()
        check_outputs([], [path])
        if folder.exists() or str(path) == "-" or self.form_for(folder) is not Form.PARQUET:
            raise LowliftError(
                f"a table in parts is written as a new folder of Parquet files, not {path}"
            )
        if self.path and folder.is_relative_to(self.path.resolve()):
            raise LowliftError(f"the output {path} lies in the input folder; choose another name")
        hidden = Path(tempfile.mkdtemp(prefix=".lowlift-", dir=folder.parent))
        try:
            (staged := hidden / "parts").mkdir()
            names = {
                at: self._files[at].within if self._files else f"part.{at}.parquet"
                for at in self._spans
            }
            tasks = {at: (own, staged / names[at]) for at, own in self._by_part(edits).items()}
            for _, file in tasks.values():
                file.parent.mkdir(parents=True, exist_ok=True)
            self._open().derive_each(_write, tasks).map(itself)
            for written in (staged, *staged.rglob("*")):
                readers.restrict(written)
            also()
            staged.rename(folder)
        finally:
            shutil.rmtree(hidden, ignore_errors=True)

    def _open(self) -> Shards[Source | None]:
        if self._files:
            return _shards(self._files, self._client).derive(_open_part)
        parts = self._frame.to_delayed()
        if self._client is None:
            return LocalShards([_open_part(part.compute()) for part in parts])
        return ClusterShards(self._client, self._client.compute(parts)).derive(_open_part)

    def _by_part(self, edits: Edits) -> dict[int, Edits]:
        by_part = {}
        for at, (start, stop) in self._spans.items():
            own = np.flatnonzero((edits.rows >= start) & (edits.rows < stop))
            by_part[at] = Edits(
                edits.rows[own] - start, edits.columns[own], [edits.texts[one] for one in own]
            )
        return by_part


class _LabelledSource(TypedSource):
    """A Parquet file, with an extra last column for each NAME=VALUE folder that it lies in."""

    def __init__(self, part: Part) -> None:
        self._file = cast(TypedSource, open_source(part.path))
        self._labels = {
            name: text for name, text in part.labels.items() if name not in self._file.header
        }
        codes = np.zeros(self._file.height, np.int32)
        labels = [Column(name, pl.Series([text]), codes) for name, text in self._labels.items()]
        header = [*self._file.header, *self._labels]
        super().__init__(self._file.origin, header, [*self._file.table.columns, *labels])
        self.form = self._file.form
        self.dtypes = [*self._file.dtypes, *(pl.String() for _ in labels)]
        self.unjudged_columns = self._file.unjudged_columns

    def edited(self, edits: Edits) -> Any:
        labels = {name: pl.lit(text or None, pl.String) for name, text in self._labels.items()}
        return self._file.edited(edits).with_columns(**labels)

    def _write_as(self, form: Form, edits: Edits, stream: IO[bytes]) -> None:
        self._file._write_as(form, edits, stream)


class _EditPart:
    def __init__(self, edits: dict[int, Edits]) -> None:
        self._edits = edits

    def __call__(self, frame: Any, partition_info: Any = None) -> Any:
        edits = self._edits.get(partition_info["number"])
        return open_source(frame).edited(edits) if edits and edits.texts else frame


def _shards(values: Sequence[Any], client: Any) -> Shards[Any]:
    if client is None:
        return LocalShards(values)
    return ClusterShards.of(client, values)


def _merge(summaries: list[_Summary], column: int) -> tuple[pl.Series, Ints, list[Codes]]:
    """Merge a column's values over the parts.

    Return the whole table's values and counts, and for each part a map from its codes to the new.
    """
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
        return _LabelledSource(part) if isinstance(part, Part) else open_source(part)
    except NoRowsError:
        return None


def _summarise(source: Source | None, withheld: list[str]) -> _Summary | None:
    if source is None:
        return None
    columns = [as_sent(one, withheld) for one in source.table.columns]
    return _Summary(
        source.header,
        source.table.names,
        [one.values for one in columns],
        [one.counts for one in columns],
        cast(TypedSource, source).dtypes,
        source.unjudged_columns,
    )


def _block(source: Source, layout: tuple[int, list[Codes], list[str]]) -> Block:
    start, new_codes, withheld = layout
    columns = (as_sent(one, withheld) for one in source.table.columns)
    return Block(
        start, [recode(one.codes, new) for new, one in zip(new_codes, columns, strict=True)]
    )


def _fetch(
    sources: Shards[Source | None], spans: dict[int, tuple[int, int]], name: str, rows: Ints
) -> pl.Series:
    """The texts of some rows in a column that was left on the workers."""
    places = {
        at: np.flatnonzero((rows >= start) & (rows < stop)) for at, (start, stop) in spans.items()
    }
    tasks = {at: (rows[own] - spans[at][0], name) for at, own in places.items()}
    texts = pl.concat(sources.derive_each(own_texts, tasks).map(itself))
    return texts.gather(np.argsort(np.concatenate(list(places.values()))))


def _digest(source: Source | None) -> str:
    return source.digest() if source else ""


def _edit(source: Source, edits: Edits) -> Any:
    return source.edited(edits)


def _write(source: Source, task: tuple[Edits, Path]) -> None:
    source.write(*task)
