"""What each part of a table is asked to do where it lies, which may be on a worker."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple, cast

import polars as pl

from lowlift.arrays import Codes, Ints
from lowlift.errors import NoRowsError
from lowlift.files import Source, open_source
from lowlift.files.folders import Part
from lowlift.files.identifiers import as_sent
from lowlift.files.labelled import LabelledSource
from lowlift.files.slices import Slice
from lowlift.files.typed.sources import FrameSource, TypedSource
from lowlift.table import Edits
from lowlift.table.codes import recode
from lowlift.table.dataset import Block
from lowlift.table.draft import Draft


class Summary(NamedTuple):
    """What one part sends back: its columns' names, distinct values, counts and types."""

    header: list[str]
    names: list[str]
    values: list[pl.Series]
    counts: list[Ints]
    dtypes: list[pl.DataType]
    unjudged_columns: Sequence[int]

    def is_blank(self, at: int) -> bool:
        return self.values[at].head(2).to_list() == [""]


class FinishPart:
    def __init__(self, slices: dict[int, list[Slice]], empty: Any) -> None:
        self._slices, self._empty = slices, empty

    def __call__(self, frame: Any, partition_info: Any = None) -> Any:
        if not (own := self._slices.get(partition_info["number"])):
            return self._empty
        return sys.modules["pandas"].concat(finished_parts(open_source(frame), own))


class EditPart:
    def __init__(self, edits: dict[int, Edits]) -> None:
        self._edits = edits

    def __call__(self, frame: Any, partition_info: Any = None) -> Any:
        edits = self._edits.get(partition_info["number"])
        return open_source(frame).edited(edits) if edits and edits.texts else frame


def open_part(part: Any) -> Source | None:
    try:
        return LabelledSource(part) if isinstance(part, Part) else open_source(part)
    except NoRowsError:
        return None


def summarise(source: Source | None, withheld: list[str]) -> Summary | None:
    if source is None:
        return None
    columns = [as_sent(one, withheld) for one in source.table.columns]
    return Summary(
        source.header,
        source.table.names,
        [one.values for one in columns],
        [one.counts for one in columns],
        cast(TypedSource, source).dtypes,
        source.unjudged_columns,
    )


def block(source: Source, layout: tuple[int, list[Codes], list[str]]) -> Block:
    start, new_codes, withheld = layout
    columns = (as_sent(one, withheld) for one in source.table.columns)
    return Block(
        start, [recode(one.codes, new) for new, one in zip(new_codes, columns, strict=True)]
    )


def digest(source: Source | None) -> str:
    return source.digest() if source else ""


def edit(source: Source, edits: Edits) -> Any:
    return source.edited(edits)


def write(source: Source, task: tuple[Edits | Draft, Path]) -> None:
    task[1].parent.mkdir(parents=True, exist_ok=True)
    source.write(*task)


def write_slices(source: Source, task: tuple[list[Slice], Path]) -> None:
    slices, folder = task
    for one in slices:
        write(source, (one.draft(source), folder / one.name))


def finished_parts(source: Source, slices: list[Slice]) -> list[Any]:
    return [source.finished(one.draft(source)) for one in slices]


def empty_frame(source: Source, slices: list[Slice]) -> Any:
    return finished_parts(source, slices[:1])[0].head(0).copy()


def finished_type(source: FrameSource, part: Slice) -> str:
    return source.finished_column(part.draft(source), part.columns[0]).type_name()


def column_types(source: FrameSource, width: int) -> list[str]:
    return [source.column_type(at) for at in range(width)]


def logged_types(source: Source, task: tuple[Ints, int]) -> pl.Series:
    found = source.logged_types(*task)
    return pl.Series(dtype=pl.String).clear(len(task[0])) if found is None else found


def retyped_rows(source: Source, slices: list[Slice]) -> Ints:
    (part,) = slices
    return source.retyped_rows(part.draft(source), part.columns[0])


def outline(source: Source, slices: list[Slice]) -> str | None:
    outline = source.outline(slices[0].draft(source))
    return outline.as_text() if outline else None
