"""The base class of tables whose columns have types, and the sources for Polars and pandas."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import IO, Any

import numpy as np
import polars as pl

from lowlift.arrays import Ints
from lowlift.errors import LowliftError
from lowlift.files import export
from lowlift.files.forms import Form
from lowlift.files.header import check_width
from lowlift.files.source import Source
from lowlift.files.typed import pandas_labels
from lowlift.files.typed.editing import edit_pandas, edit_polars, pandas_dtype
from lowlift.files.typed.finishing import Held, are_unusual, finished_column, logged_types
from lowlift.files.typed.libraries import PandasColumn, PolarsColumn, TypedColumn
from lowlift.files.typed.parsing import texts_as_stored
from lowlift.files.typed.text import pandas_as_polars, pandas_text, series_text
from lowlift.runtime.extras import first_line
from lowlift.table import Column, Edits
from lowlift.table.draft import Draft, DraftColumn

POLARS_FAILURES = (pl.exceptions.PolarsError, pl.exceptions.PanicException)
_NO_TEXT = r"\\x[0-9a-f]{2}"  # A control code, or a byte that is no UTF-8, is spelt as \xff.


def as_columns(
    header: list[str], texts: Iterable[pl.Series], name: str = "the dataframe"
) -> list[Column]:
    """Encode the texts as columns, one at a time, so that only one is ever held as full text."""
    check_width(len(header), name)
    columns = []
    try:
        for text in texts:
            columns.append(Column.from_text(text))
    except (*POLARS_FAILURES, UnicodeEncodeError) as error:
        place = f"column {header[len(columns)]!r} of {name}"
        raise LowliftError(f"cannot read {place} as text: {first_line(error)}") from None
    return columns


class TypedSource(Source):
    dtypes: list[pl.DataType]

    def _opaque_columns(self) -> list[int]:
        """Find the columns of lists, structs or non-text bytes, which respelling would ruin."""
        return [
            at
            for at, (dtype, column) in enumerate(zip(self.dtypes, self.table.columns, strict=True))
            if dtype.is_nested()
            or (dtype == pl.Binary and column.values.str.contains(_NO_TEXT).any())
        ]

    def as_stored(self, at: int, texts: pl.Series) -> pl.Series:
        return texts_as_stored(texts, self.dtypes[at], self.table.columns[at].values)


class FrameSource(TypedSource):
    """A table whose typed columns are at hand, in the classes of some `library`."""

    library: type[TypedColumn]

    def typed_column(self, at: int) -> TypedColumn:
        raise NotImplementedError

    def column_type(self, at: int) -> str:
        return self.typed_column(at).type_name()

    def logged_types(self, rows: Ints, at: int) -> pl.Series | None:
        return logged_types(self._held(at), rows) if len(rows) else None

    def retyped_rows(self, draft: Draft, column: DraftColumn) -> Ints:
        if column.origin is None or not (column.cells or column.type or column.former_type):
            return draft.rows[:0]
        held = self._held(column.origin)
        is_lost = are_unusual(held, draft.rows)
        if is_lost.any() and held.typed.is_alike(self.finished_column(draft, column)):
            is_lost &= self.changed_rows(draft, column)
        return draft.rows[is_lost]

    def finished_column(self, draft: Draft, column: DraftColumn) -> TypedColumn:
        held = None if column.origin is None else self._held(column.origin)
        return finished_column(self.library, draft, column, held, self.changed_rows(draft, column))

    def _finished_polars(self, draft: Draft) -> pl.DataFrame:
        """A column of a type that Polars lacks is given as its text."""
        columns = {}
        for name, column in zip(self.names_read_back(draft), draft.columns, strict=True):
            typed = self.finished_column(draft, column).as_polars()
            columns[name] = export.typed(draft.cells_of(column), None) if typed is None else typed
        return pl.DataFrame(columns)

    def _held(self, at: int) -> Held:
        return Held(self.typed_column(at), self.table.columns[at])


class PolarsSource(FrameSource):
    library = PolarsColumn

    def __init__(self, frame: pl.DataFrame | pl.LazyFrame) -> None:
        self._lazy = isinstance(frame, pl.LazyFrame)
        self._frame = frame.collect() if isinstance(frame, pl.LazyFrame) else frame.clone()
        header = self._frame.columns
        super().__init__(None, header, as_columns(header, map(series_text, self._frame)))
        self.dtypes = self._frame.dtypes
        self.unjudged_columns = self._opaque_columns()

    def edited(self, edits: Edits) -> Any:
        frame = self._edited_polars(edits)
        return frame.lazy() if self._lazy else frame

    def _edited_polars(self, edits: Edits) -> pl.DataFrame:
        return edit_polars(self._frame, self.table, edits)

    def typed_column(self, at: int) -> PolarsColumn:
        return PolarsColumn(self._frame.to_series(at))

    def finished(self, draft: Draft) -> Any:
        frame, header = self._finished_polars(draft), self.header_of(draft)
        if len(set(header)) == len(header):  # A blank name stays so.
            frame.columns = header
        return frame.lazy() if self._lazy else frame


class PandasSource(FrameSource):
    library = PandasColumn

    def __init__(self, frame: Any) -> None:
        self._frame = frame.copy(deep=False)
        labels = (label if isinstance(label, tuple) else (label,) for label in frame.columns)
        header = [" ".join(map(str, label)) for label in labels]
        texts = (pandas_text(series) for _, series in frame.items())
        super().__init__(None, header, as_columns(header, texts))
        self.dtypes = [pandas_dtype(series) for _, series in frame.items()]
        self.unjudged_columns = self._opaque_columns()

    def cell_types(self, rows: Ints, columns: Ints) -> pl.Series | None:
        """In a column of objects, the name of each value's class."""
        is_object = (self._frame.dtypes == np.dtype(object)).to_numpy()
        if not is_object[columns].any():
            return None
        cells = zip(rows.tolist(), columns.tolist(), strict=True)
        names = [
            type(self._frame.iat[row, at]).__name__ if is_object[at] else None for row, at in cells
        ]
        return None if set(names) <= {"str", None} else pl.Series(names, dtype=pl.String)

    def edited(self, edits: Edits) -> Any:
        return edit_pandas(self._frame, self.table, edits)

    def typed_column(self, at: int) -> PandasColumn:
        return PandasColumn(self._frame.iloc[:, at])

    def outline(self, draft: Draft) -> pandas_labels.FrameOutline:
        return pandas_labels.outline_of(self._frame, draft)

    def require_undoable(self, draft: Draft, path: Path) -> None:
        super().require_undoable(draft, path)
        pandas_labels.require_unnamed(self._frame.index, path)

    def finished(self, draft: Draft) -> Any:
        columns = (self.finished_column(draft, one).values for one in draft.columns)
        frame = sys.modules["pandas"].concat(
            [one.reset_index(drop=True) for one in columns], axis=1
        )
        frame.index = pandas_labels.finished_index(self._frame.index, draft)
        frame.columns = pandas_labels.finished_labels(
            self._frame.columns, draft, self.header_of(draft), self.header
        )
        frame.attrs = self._frame.attrs
        return frame

    def _edited_polars(self, edits: Edits) -> pl.DataFrame:
        columns = {}
        for name, (_, series) in zip(self.table.names, self.edited(edits).items(), strict=True):
            typed = pandas_as_polars(series)
            columns[name] = pandas_text(series) if typed is None else typed
        return pl.DataFrame(columns)

    def _write_as(self, form: Form, edits: Edits, stream: IO[bytes]) -> None:
        if not self._named_levels:
            return super()._write_as(form, edits, stream)
        return self._write_with_index(form, self.edited(edits), stream)

    def _write_draft(self, form: Form, draft: Draft, stream: IO[bytes]) -> None:
        if not self._named_levels:
            return super()._write_draft(form, draft, stream)
        return self._write_with_index(form, self.finished(draft), stream)

    @property
    def _named_levels(self) -> list[int]:
        return [at for at, name in enumerate(self._frame.index.names) if name is not None]

    def _write_with_index(self, form: Form, frame: Any, stream: IO[bytes]) -> None:
        """Named index levels are data, and become the first columns."""
        frame = frame.reset_index(self._named_levels, allow_duplicates=True).reset_index(drop=True)
        PandasSource(frame)._write_as(form, Edits(np.arange(0), np.arange(0), []), stream)


def as_pandas(frame: pl.DataFrame) -> Any:
    """Convert a frame to pandas, keeping integer columns as integers even if they have nulls."""
    gapped = [one.name for one in frame if one.dtype.is_integer() and one.has_nulls()]
    return frame.to_pandas().astype(dict.fromkeys(gapped, "Int64"))
