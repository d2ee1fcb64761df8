"""PyArrow tables, and anything else that gives an Arrow stream."""

import re
from collections.abc import Iterable, Iterator
from typing import IO, Any

import numpy as np
import polars as pl
import pyarrow as pa
from pyarrow import feather, parquet

from lowlift.files.forms import Form
from lowlift.files.origin import Origin
from lowlift.files.outlines import Outline, former_outline
from lowlift.files.typed import metadata
from lowlift.files.typed.annotations import Storage
from lowlift.files.typed.editing import arrow_dtype, arrow_rows, edit_arrow
from lowlift.files.typed.libraries import ArrowColumn
from lowlift.files.typed.sources import POLARS_FAILURES, FrameSource, as_columns
from lowlift.files.typed.spelling import spelled, unspelled
from lowlift.files.typed.text import series_text, values_text
from lowlift.table import Edits
from lowlift.table.draft import RESTORED, Draft, DraftColumn

_PANDAS_INDEX = re.compile(r"__index_level_\d+__")


class ArrowOutline(Outline, tag="arrow"):
    metadata: list[tuple[bytes, bytes]] | None  # if the columns have changed
    index: str | None  # pandas' unnamed index in the removed rows
    storage: list[Storage] | None = None  # of each column of a Parquet file


class ArrowSource(FrameSource):
    library = ArrowColumn

    def __init__(self, frame: Any, origin: Origin | None = None) -> None:
        self._frame = frame
        self._read_columns(
            origin, frame.schema, (frame.select([at]) for at in range(frame.num_columns))
        )

    def _read_columns(self, origin: Origin | None, schema: Any, columns: Iterable[Any]) -> None:
        """Set up the source from `columns`, each of which is an Arrow table of one column."""
        header = list(schema.names)
        # pandas stores an unnamed index as last columns, which are not part of the table.
        while header and _PANDAS_INDEX.fullmatch(header[-1]):
            header.pop()
        dtypes = list(map(self._dtype, schema))

        def texts() -> Iterator[pl.Series]:
            for at, column in zip(range(len(header)), columns, strict=False):
                if (text := _judged_text(column, dtypes[at])) is None:
                    dtypes[at], text = None, self._spelt(column)
                yield text

        name = origin.name if origin else "the dataframe"
        super().__init__(origin, header, as_columns(header, texts(), name))
        self.dtypes = [pl.Object() if dtype is None else dtype for dtype in dtypes[: len(header)]]
        unknown = [
            at for at in range(len(header)) if dtypes[at] is None and schema.types[at] != pa.uuid()
        ]
        self.unjudged_columns = sorted([*unknown, *self._opaque_columns()])

    def _dtype(self, field: Any) -> pl.DataType | None:
        return arrow_dtype(field)

    def _spelt(self, column: Any) -> pl.Series:
        """The text of a column that Polars cannot read."""
        return _plain_text(column.column(0))

    def _whole(self) -> Any:
        return self._frame

    def _edited_arrow(self, edits: Edits) -> Any:
        return edit_arrow(self._whole(), self.table, edits)

    def edited(self, edits: Edits) -> Any:
        return self._edited_arrow(edits)

    def _edited_polars(self, edits: Edits) -> pl.DataFrame:
        """A column of a type that Polars lacks is given as its text."""
        frame, texts = self._edited_arrow(edits), self.table.edited(edits)
        return pl.DataFrame(
            {
                column.name: column.text() if dtype == pl.Object else _as_series(frame.select([at]))
                for at, (column, dtype) in enumerate(zip(texts.columns, self.dtypes, strict=True))
            }
        )

    def typed_column(self, at: int) -> ArrowColumn:
        return ArrowColumn(self._whole().select([at]), is_opaque=self.dtypes[at] == pl.Object)

    def outline(self, draft: Draft) -> ArrowOutline:
        index, removed = self._index(), draft.removed_rows
        is_same = draft.has_same_columns and draft.names == draft.dataset.names
        is_same &= not any(one.cells or one.type for one in draft.columns)
        return ArrowOutline(
            None if is_same else list(self._metadata().items()),
            spelled(index.take(removed)) if index.num_columns and len(removed) else None,
        )

    def finished(self, draft: Draft) -> Any:
        return self._finished_arrow(draft)

    def _metadata(self) -> metadata.Metadata:
        return dict(self._whole().schema.metadata or {})

    def _index(self) -> Any:
        whole = self._whole().replace_schema_metadata()
        return whole.select(range(len(self.header), whole.num_columns))

    def _finished_arrow(self, draft: Draft) -> Any:
        columns = [self.finished_column(draft, one).values for one in draft.columns]
        names = self.header_of(draft)
        fields = [one.field(0).with_name(name) for one, name in zip(columns, names, strict=True)]
        index = self._finished_index(draft)
        schema = pa.schema([*fields, *index.schema])
        schema = schema.with_metadata(self._finished_metadata(draft, schema))
        return pa.Table.from_arrays([*(one[0] for one in columns), *index.columns], schema=schema)

    def _finished_index(self, draft: Draft) -> Any:
        index, former = self._index(), former_outline(draft, ArrowOutline)
        if index.num_columns and (count := np.count_nonzero(draft.rows == RESTORED)):
            restored = unspelled(former.index) if former and former.index else None
            if restored is None or len(restored) != count or restored.schema != index.schema:
                return index.select([])  # Rows with no labels would make it wrong.
            index = pa.concat_tables([index, restored])
        rows = draft.rows_among_restored(self.height)
        return pa.Table.from_arrays([arrow_rows(one, rows) for one in index], schema=index.schema)

    def _finished_metadata(self, draft: Draft, schema: Any) -> metadata.Metadata:
        if (former := former_outline(draft, ArrowOutline)) and former.metadata is not None:
            return dict(former.metadata)
        old = self._whole().schema
        if schema.equals(old):
            return self._metadata()
        names = {name: name for name in schema.names[len(draft.columns) :]}
        for column, field in zip(draft.columns, schema, strict=False):
            if column.origin is not None and self._keeps_type(column, field):
                names[old.names[column.origin]] = field.name
        return metadata.with_columns(self._metadata(), names)

    def _keeps_type(self, column: DraftColumn, field: Any) -> bool:
        return column.origin is not None and self._whole().field(column.origin).type == field.type

    def _write_as(self, form: Form, edits: Edits, stream: IO[bytes]) -> None:
        if form not in (Form.PARQUET, Form.ARROW):
            return super()._write_as(form, edits, stream)
        return self._write_arrow(form, self._edited_arrow(edits), stream)

    def _write_draft(self, form: Form, draft: Draft, stream: IO[bytes]) -> None:
        if form not in (Form.PARQUET, Form.ARROW):
            return super()._write_draft(form, draft, stream)
        return self._write_arrow(form, self._finished_arrow(draft), stream, draft)

    def _write_arrow(
        self, form: Form, frame: Any, stream: IO[bytes], draft: Draft | None = None
    ) -> None:
        content = pa.BufferOutputStream()
        if form is Form.PARQUET:
            parquet.write_table(frame, content)
        else:
            feather.write_feather(frame.unify_dictionaries(), content)
        stream.write(content.getvalue())


def _as_series(column: Any) -> pl.Series:
    return pl.DataFrame(
        column.rename_columns(["cell"]) if not column.field(0).metadata else column
    ).to_series()


def _judged_text(column: Any, dtype: pl.DataType | None) -> pl.Series | None:
    """Return a column's text by way of Polars, or None if Polars cannot read the column."""
    try:
        return None if dtype is None else series_text(_as_series(column))
    except (*POLARS_FAILURES, ValueError, OverflowError):
        return None


def _plain_text(values: Any) -> pl.Series:
    """Spell each value as Python prints it or, if Python has no such value, as Arrow does."""
    try:
        cells = values.to_pylist()
    except pa.ArrowException, ValueError, OverflowError:
        cells = [
            values[row : row + 1].to_string(skip_new_lines=True).strip("[]")
            for row in range(len(values))
        ]
    return values_text(cells)
