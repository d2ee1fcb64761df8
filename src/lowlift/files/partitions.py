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
from functools import cached_property, partial
from itertools import chain, islice, pairwise
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from lowlift.arrays import Codes, Ints
from lowlift.errors import LowliftError
from lowlift.files import Data, Source, check_outputs, part_work
from lowlift.files.folders import find_parts, labels_of
from lowlift.files.forms import Form
from lowlift.files.identifiers import Withholding, choose_withheld, own_texts
from lowlift.files.outputs import PathName
from lowlift.files.permissions import EVERYONE, Readers
from lowlift.files.slices import PartOutline, PartsOutline, Slice, Span, sliced
from lowlift.files.typed.pandas_labels import require_unnamed
from lowlift.files.typed.parsing import texts_as_stored
from lowlift.table import Column, Edits
from lowlift.table.cluster import ClusterShards
from lowlift.table.coded import CodedTexts
from lowlift.table.dataset import Block, Dataset
from lowlift.table.draft import RESTORED, Draft, DraftColumn
from lowlift.table.encoding import sorted_codes
from lowlift.table.shards import LocalShards, Shards, itself
from lowlift.urls import is_url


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
        summaries = {
            at: one for at, one in enumerate(sources.map(part_work.summarise, withheld)) if one
        }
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
        blocks = sources.derive_each(part_work.block, layouts)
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
        return hashlib.sha256("".join(self._open().map(part_work.digest)).encode()).hexdigest()

    def edited(self, edits: Edits) -> Any:
        """Return the edited table: a Dask dataframe if it was one, or else a Polars dataframe."""
        by_part = self._by_part(edits)
        if self.path is None:
            return self._frame.map_partitions(
                part_work.EditPart(by_part), meta=self._frame._meta, enforce_metadata=False
            )
        frames = self._open().derive_each(part_work.edit, by_part).map(itself)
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
            if isinstance(edits, Draft):
                self._write_slices(edits, staged)
            else:
                by_part = self._by_part(edits).items()
                tasks = {at: (own, staged / self._part_name(at)) for at, own in by_part}
                self._open().derive_each(part_work.write, tasks).map(itself)
            for written in (staged, *staged.rglob("*")):
                readers.restrict(written)
            also()
            staged.rename(folder)
        finally:
            shutil.rmtree(hidden, ignore_errors=True)

    def require_undoable(self, draft: Draft, path: Path) -> None:
        if self.path is None:
            require_unnamed(self._frame._meta.index, path)

    def column_type(self, at: int) -> str | None:
        return self._column_types[at]

    def logged_types(self, rows: Ints, at: int) -> pl.Series | None:
        found = (
            _by_rows(self._sources, self._spans, part_work.logged_types, rows, at)
            if len(rows)
            else None
        )
        return found if found is not None and found.count() else None

    def retyped_rows(self, draft: Draft, column: DraftColumn) -> Ints:
        if not (column.cells or column.type):
            return draft.rows[:0]
        slices = self._slices(replace(draft, columns=(column,)))
        found = self._sources.derive_each(part_work.retyped_rows, slices).map(itself)
        return np.concatenate(
            [own + self._spans[at][0] for at, own in zip(slices, found, strict=True)]
        )

    def outline(self, draft: Draft) -> PartsOutline:
        spans = self._named_spans()
        outlines = self._sources.derive_each(part_work.outline, sliced(draft, spans)).map(itself)
        pairs = zip(spans.values(), outlines, strict=True)
        return PartsOutline(
            [PartOutline(one.name, one.stop - one.start, own) for one, own in pairs]
        )

    def finished(self, draft: Draft) -> Any:
        slices = self._slices(draft)
        if self.path is not None:
            frames = self._sources.derive_each(part_work.finished_parts, slices).map(itself)
            return pl.concat(chain.from_iterable(frames), how="vertical_relaxed")
        (meta,) = self._sources.derive_each(
            part_work.empty_frame, dict(islice(slices.items(), 1))
        ).map(itself)
        frame = self._frame.map_partitions(
            part_work.FinishPart(slices, meta), meta=meta, enforce_metadata=False
        )
        return frame.clear_divisions() if RESTORED in draft.rows else frame

    def _write_slices(self, draft: Draft, folder: Path) -> None:
        slices = self._slices(draft)
        for one in chain.from_iterable(slices.values()):
            self._require_labels(one)
        tasks = {at: (own, folder) for at, own in slices.items()}
        self._sources.derive_each(part_work.write_slices, tasks).map(itself)

    def _require_labels(self, part: Slice) -> None:
        """What the folders' names say of a part's rows must stay true."""
        for name, text in labels_of(Path(part.name)).items():
            column = next((one for one in part.columns if one.name == name), None)
            if not column or (column.cells and (column.cells.values != text).any()):
                raise LowliftError(
                    f"the names of the folders in {self.name} hold the column {name!r}, so no step "
                    "can change, rename or drop it; compute a new column from it"
                )

    def _slices(self, draft: Draft) -> dict[int, list[Slice]]:
        """The slices that have rows, with each column's type settled for all of them."""
        settled = replace(draft, columns=tuple(self._settled(draft, one) for one in draft.columns))
        slices = sliced(settled, self._named_spans()).items()
        return {at: own for at, own in slices if len(own[0].rows)}

    def _settled(self, draft: Draft, column: DraftColumn) -> DraftColumn:
        """Name the type that holds the column's values in every part, as an undo would."""
        if column.former_type:
            return column
        if column.origin is not None and not (column.cells or column.type):
            is_mixed = self._is_untyped[:, column.origin].any()
            return replace(
                column, former_type=self.column_type(column.origin) if is_mixed else None
            )
        values = CodedTexts.of(draft.cells_of(column).values.unique(maintain_order=True))
        alone = replace(column, cells=values, former_cell_types=None)
        task = {
            self._typed_part(column.origin or 0): Slice(
                "", np.full(len(values.codes), RESTORED), (alone,)
            )
        }
        (name,) = self._sources.derive_each(part_work.finished_type, task).map(itself)
        return replace(column, former_type=name)

    def _typed_part(self, column: int) -> int:
        return list(self._spans)[self._is_untyped[:, column].argmin()]

    @cached_property
    def _column_types(self) -> list[str]:
        parts = [self._typed_part(at) for at in range(len(self.header))]
        tasks = dict.fromkeys(parts, len(parts))
        found = dict(
            zip(
                tasks,
                self._sources.derive_each(part_work.column_types, tasks).map(itself),
                strict=True,
            )
        )
        return [found[part][at] for at, part in enumerate(parts)]

    def _part_name(self, at: int) -> str:
        return str(self._files[at].within) if self._files else f"part.{at}.parquet"

    def _named_spans(self) -> dict[int, Span]:
        return {at: Span(self._part_name(at), *span) for at, span in self._spans.items()}

    @cached_property
    def _sources(self) -> Shards[Source | None]:
        """The parts, read once more for all that a recipe and its log ask of them."""
        return self._open()

    def _open(self) -> Shards[Source | None]:
        if self._files:
            return _shards(self._files, self._client).derive(part_work.open_part)
        parts = self._frame.to_delayed()
        if self._client is None:
            return LocalShards([part_work.open_part(part.compute()) for part in parts])
        return ClusterShards(self._client, self._client.compute(parts)).derive(part_work.open_part)

    def _by_part(self, edits: Edits) -> dict[int, Edits]:
        by_part = {}
        for at, (start, stop) in self._spans.items():
            own = np.flatnonzero((edits.rows >= start) & (edits.rows < stop))
            by_part[at] = Edits(
                edits.rows[own] - start, edits.columns[own], [edits.texts[one] for one in own]
            )
        return by_part


def _shards(values: Sequence[Any], client: Any) -> Shards[Any]:
    if client is None:
        return LocalShards(values)
    return ClusterShards.of(client, values)


def _merge(summaries: list[part_work.Summary], column: int) -> tuple[pl.Series, Ints, list[Codes]]:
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


def _fetch(
    sources: Shards[Source | None], spans: dict[int, tuple[int, int]], name: str, rows: Ints
) -> pl.Series:
    """The texts of some rows in a column that was left on the workers."""
    return _by_rows(sources, spans, own_texts, rows, name)


def _by_rows(
    sources: Shards[Source | None],
    spans: dict[int, tuple[int, int]],
    ask: Callable[..., pl.Series],
    rows: Ints,
    column: str | int,
) -> pl.Series:
    """Ask each part about its own of some rows in a column, and put the answers in order."""
    places = {
        at: np.flatnonzero((rows >= start) & (rows < stop)) for at, (start, stop) in spans.items()
    }
    tasks = {at: (rows[own] - spans[at][0], column) for at, own in places.items()}
    texts = pl.concat(sources.derive_each(ask, tasks).map(itself))
    return texts.gather(np.argsort(np.concatenate(list(places.values()))))
