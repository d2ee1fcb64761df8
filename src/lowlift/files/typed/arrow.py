"""PyArrow tables, and anything else that gives an Arrow stream."""

import re
from collections.abc import Iterable, Iterator
from typing import IO, Any

import polars as pl
import pyarrow as pa
from pyarrow import feather, parquet

from lowlift.files.forms import Form
from lowlift.files.origin import Origin
from lowlift.files.typed.editing import arrow_dtype, edit_arrow
from lowlift.files.typed.sources import POLARS_FAILURES, TypedSource, as_columns
from lowlift.files.typed.text import series_text, values_text
from lowlift.table import Edits

_PANDAS_INDEX = re.compile(r"__index_level_\d+__")


class ArrowSource(TypedSource):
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

    def _write_as(self, form: Form, edits: Edits, stream: IO[bytes]) -> None:
        if form not in (Form.PARQUET, Form.ARROW):
            return super()._write_as(form, edits, stream)
        frame, content = self._edited_arrow(edits), pa.BufferOutputStream()
        if form is Form.PARQUET:
            parquet.write_table(frame, content)
        else:
            feather.write_feather(frame.unify_dictionaries(), content)
        stream.write(content.getvalue())
        return None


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
