"""Cutting a draft into the slices that the parts of a table write."""

from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lowlift.arrays import Ints
from lowlift.files.outlines import Outline, former_outline
from lowlift.files.source import Source
from lowlift.table.dataset import Dataset
from lowlift.table.draft import RESTORED, Draft, DraftColumn


class PartOutline(NamedTuple):
    name: str  # its path within a folder
    height: int
    outline: str | None


class PartsOutline(Outline, tag="parts"):
    parts: list[PartOutline]


class Span(NamedTuple):
    """A part's name, and the positions of its rows in the whole table."""

    name: str
    start: int
    stop: int


class Slice(NamedTuple):
    """The rows of a draft that go to the part of some `name`, counted within the part they were."""

    name: str
    rows: Ints
    columns: tuple[DraftColumn, ...]
    outline: str | None = None

    def draft(self, source: Source) -> Draft:
        dataset = Dataset.from_table(source.table)
        return Draft(dataset, self.rows, self.columns, former_outline=self.outline)


def sliced(draft: Draft, spans: dict[int, Span]) -> dict[int, list[Slice]]:
    """Give each part its slice, perhaps empty. In an undo it may also bring back other parts."""
    indexes, parts = list(spans), list(spans.values())
    # A restored row goes with the row above it.
    reached = np.maximum.accumulate(draft.rows)
    owners = np.searchsorted([one.stop for one in parts], reached, side="right")
    cuts = np.searchsorted(owners, np.arange(len(parts) + 1)).tolist()
    pieces = [(at, parts[at].name, *cut, None) for at, cut in enumerate(pairwise(cuts))]
    slices: dict[int, list[Slice]] = {}
    for at, name, start, stop, outline in _former_pieces(draft, owners) or pieces:
        rows = draft.rows[start:stop]
        local = np.where(rows == RESTORED, RESTORED, rows - parts[at].start)
        columns = tuple(_cut(one, start, stop) for one in draft.columns)
        slices.setdefault(indexes[at], []).append(Slice(name, local, columns, outline))
    return slices


def _former_pieces(draft: Draft, owners: Ints) -> list[tuple[int, str, int, int, str | None]]:
    """The parts as they were before the recipe, unless the table has since been cut otherwise."""
    former = former_outline(draft, PartsOutline)
    if not former or sum(one.height for one in former.parts) != draft.height:
        return []
    pieces, start = [], 0
    for name, height, outline in former.parts:
        own = slice(start, start + height)
        holders = np.unique(owners[own][draft.rows[own] != RESTORED])
        if height < 1 or len(holders) > 1 or Path(name).anchor or ".." in Path(name).parts:
            return []
        pieces.append((int(owners[own][-1]), name, own.start, own.stop, outline))
        start = own.stop
    return pieces


def _cut(column: DraftColumn, start: int, stop: int) -> DraftColumn:
    kinds = column.former_cell_types
    return replace(
        column,
        cells=column.cells and column.cells.take(np.arange(start, stop)),
        former_cell_types=None if kinds is None else kinds[start:stop],
    )
