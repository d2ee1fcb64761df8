"""The log of a recipe: all that the finished table has lost of the input.

Its lines have the kind `step`, and one of these scopes:

- `step`: a step, with what it did;
- `cell`: a cell that steps have changed, from the input's text to the finished one;
- `removed`: a cell of a removed row or column;
- `column`: a column that was added, removed or renamed, or that has a type;
- `table`: a hash of one finished column, which shows that the rows are still in their order. Its
  `type` is the input's outline, and its `value` the finished names if the file cannot hold them.
"""

import hashlib
import json
from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl

from lowlift.arrays import Ints
from lowlift.files import Source
from lowlift.files.export import are_respelt
from lowlift.files.typed.text import without_midnight
from lowlift.findings.schema import SCHEMA
from lowlift.findings.steps import STEP, done_lines
from lowlift.steps.recipe import NO_STEP, Finished, StepIndexes
from lowlift.table.coded import CodedTexts
from lowlift.table.draft import Draft, DraftColumn, whole_column

LOG_SCHEMA = pl.Schema([*SCHEMA.items(), ("type", pl.String())])


def recipe_log(finished: Finished, source: Source, first_pattern: int) -> Iterator[pl.DataFrame]:
    """Yield the log in parts. Each line's `pattern` is that of its step."""
    log = _Log(finished, source, first_pattern)
    yield done_lines(finished.done, first_pattern).with_columns(type=pl.lit(None, pl.String))
    yield from log.columns()
    yield log.seal()
    for at in range(len(finished.draft.dataset.names)):
        yield from log.cells(at)


def has_keys(source: Source) -> bool:
    """Whether the table is in a database, and all of its key was read."""
    return bool(source.key_columns) and set(source.key_columns) <= set(source.header)


def order_hash(cells: CodedTexts) -> str:
    """A hash of a column that is the same in any file format, in which 1.50 may become 1.5."""
    numbers = cells.values.cast(pl.Float64, strict=False)
    hashes = hashlib.sha256(numbers.fill_null(np.nan).to_numpy()[cells.codes].tobytes())
    texts = without_midnight(cells.values).set(numbers.is_not_null(), "").gather(cells.codes)
    hashes.update(texts.str.join("\x1f").cast(pl.Binary).item())
    return "t" + hashes.hexdigest()[:16]


class _Log:
    def __init__(self, finished: Finished, source: Source, first_pattern: int) -> None:
        self._finished, self._source, self._first_pattern = finished, source, first_pattern
        self._draft = finished.draft
        self._kept = {one.origin: one for one in self._draft.columns if one.origin is not None}
        self._removed_rows = np.flatnonzero(finished.removers != NO_STEP)

    def columns(self) -> Iterator[pl.DataFrame]:
        names = self._draft.dataset.names
        for at, name in enumerate(names):
            kept, type = self._kept.get(at), self._source.column_type(at)
            new_name = kept.name if kept else None
            if new_name != name or type:
                step = self._finished.column_changers.get(at)
                yield _lines(
                    "column",
                    column=name,
                    value=self._source.header[at],
                    suggestion=new_name,
                    reason="the column is " + _fate(name, new_name),
                    pattern=None if step is None else self._first_pattern + step,
                    position=at,
                    type=type,
                )
        for added in (one for one in self._draft.columns if one.origin is None):
            yield _lines("column", column=added.name, value="", reason="the column is added")

    def seal(self) -> pl.DataFrame:
        witness, names = _most_telling(self._draft, self._source), self._draft.names
        outline = self._source.outline(self._draft)
        return _lines(
            "table",
            column=witness.name,
            value="" if self._source.names_read_back(self._draft) == names else json.dumps(names),
            type=outline and outline.as_text(),
            reason="for an undo, the rows must stay in their order",
            fingerprint=order_hash(self._draft.cells_of(witness)),
        )

    def cells(self, at: int) -> Iterator[pl.DataFrame]:
        finished, draft, kept = self._finished, self._draft, self._kept.get(at)
        changers = self._changers(kept) if kept else None
        if kept and not len(self._removed_rows) and changers is None:
            return
        olds = whole_column(draft.dataset, at)
        if not kept:
            steps = np.full(draft.dataset.height, finished.column_changers[at], np.int32)
            yield self._cell_lines("removed", at, np.arange(len(steps)), steps, olds)
            return
        if changers is not None:
            places = np.flatnonzero(changers[draft.rows] != NO_STEP)
            new = draft.cells_of(kept).text(places)
            yield self._cell_lines("cell", at, draft.rows[places], changers, olds, new)
        yield self._cell_lines("removed", at, self._removed_rows, finished.removers, olds)

    def _changers(self, column: DraftColumn) -> StepIndexes | None:
        """The step that changed each cell's text, or else the last that may have retyped it."""
        assert column.origin is not None
        changers = self._finished.cell_changers.get(column.origin)
        rows = self._source.retyped_rows(self._draft, column)
        if column.type:
            cells = self._draft.cells_of(column)
            respelt = cells.rows_where(are_respelt(cells, column.type))
            rows = np.concatenate([rows, self._draft.rows[respelt]])
        if not len(rows):
            return changers
        if changers is None:
            changers = np.full(self._draft.dataset.height, NO_STEP, np.int32)
        retypers = changers.copy()
        retypers[rows] = self._finished.column_changers.get(column.origin, changers.max(initial=0))
        return np.where(changers == NO_STEP, retypers, changers)

    def _cell_lines(
        self,
        scope: str,
        at: int,
        rows: Ints,
        steps: StepIndexes,
        olds: CodedTexts,
        news: pl.Series | None = None,
    ) -> pl.DataFrame:
        return _lines(
            scope,
            row=self._source.row_numbers(rows),
            key=self._source.row_keys(rows) if has_keys(self._source) else None,
            column=self._draft.dataset.names[at],
            value=olds.text(rows),
            suggestion=news,
            pattern=steps[rows] + self._first_pattern,
            position=rows,
            type=self._source.logged_types(rows, at),
        )


def _lines(scope: str, **fields: Any) -> pl.DataFrame:
    """Lines of the log. A field is a single value, or has one for each line."""
    given = {"kind": STEP, "scope": scope, "accept": True, **fields}
    return pl.select(
        pl.lit(given.get(name)).cast(dtype).alias(name) for name, dtype in LOG_SCHEMA.items()
    )


def _fate(name: str, new_name: str | None) -> str:
    return "removed" if new_name is None else "kept" if new_name == name else "renamed"


def _most_telling(draft: Draft, source: Source) -> DraftColumn:
    """The column with the most values, since the rows can hardly move without changing it.

    Formulas are worked out again when the table is written, and so tell nothing.
    """
    derived = draft.rows[source.are_derived(draft.rows)]

    def values(column: DraftColumn) -> int:
        if column.origin is None:
            return 0
        if len(derived) and source.locks(derived, np.full(len(derived), column.origin)).count():
            return -1
        if draft.dataset.names[column.origin] in draft.dataset.withheld:
            return draft.dataset.height
        return len(draft.dataset.values[column.origin])

    return max(draft.columns, key=values)
