"""The base class of tables whose columns have types, and the sources for Polars and pandas."""

from collections.abc import Iterable
from typing import IO, Any

import numpy as np
import polars as pl

from lowlift.arrays import Ints
from lowlift.errors import LowliftError
from lowlift.files.forms import Form
from lowlift.files.header import check_width
from lowlift.files.source import Source
from lowlift.files.typed.editing import edit_pandas, edit_polars, pandas_dtype
from lowlift.files.typed.parsing import texts_as_stored
from lowlift.files.typed.text import pandas_as_polars, pandas_text, series_text
from lowlift.runtime.extras import first_line
from lowlift.table import Column, Edits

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


class PolarsSource(TypedSource):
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


class PandasSource(TypedSource):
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

    def _edited_polars(self, edits: Edits) -> pl.DataFrame:
        columns = {}
        for name, (_, series) in zip(self.table.names, self.edited(edits).items(), strict=True):
            typed = pandas_as_polars(series)
            columns[name] = pandas_text(series) if typed is None else typed
        return pl.DataFrame(columns)

    def _write_as(self, form: Form, edits: Edits, stream: IO[bytes]) -> None:
        """Write the edited frame. Named index levels are data, and become the first columns."""
        named = [at for at, name in enumerate(self._frame.index.names) if name is not None]
        if not named:
            return super()._write_as(form, edits, stream)
        frame = self.edited(edits).reset_index(named, allow_duplicates=True).reset_index(drop=True)
        return PandasSource(frame)._write_as(form, Edits(np.arange(0), np.arange(0), []), stream)


def as_pandas(frame: pl.DataFrame) -> Any:
    """Convert a frame to pandas, keeping integer columns as integers even if they have nulls."""
    gapped = [one.name for one in frame if one.dtype.is_integer() and one.has_nulls()]
    return frame.to_pandas().astype(dict.fromkeys(gapped, "Int64"))
