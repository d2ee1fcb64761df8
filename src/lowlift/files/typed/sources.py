"""Polars, pandas and PyArrow tables, and Parquet files."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from typing import IO, Any

import polars as pl

from lowlift.errors import LowliftError
from lowlift.files.export import Form, write_parquet
from lowlift.files.header import check_width
from lowlift.files.origin import Origin
from lowlift.files.source import Source
from lowlift.files.typed.editing import (
    closed_columns,
    edit_arrow,
    edit_pandas,
    edit_polars,
    pandas_dtype,
)
from lowlift.files.typed.text import pandas_as_polars, pandas_text, series_text
from lowlift.runtime.extras import first_line, import_extra
from lowlift.table import Column, Edits

_POLARS_FAILURES = (pl.exceptions.PolarsError, pl.exceptions.PanicException)
_PANDAS_INDEX = re.compile(r"__index_level_\d+__")


def _columns(
    header: list[str], texts: Iterable[pl.Series], name: str = "the dataframe"
) -> list[Column]:
    """Takes the texts lazily, so that only one column is ever spelled out."""
    check_width(len(header), name)
    columns = []
    try:
        for text in texts:
            columns.append(Column.from_text(text))
    except (*_POLARS_FAILURES, UnicodeEncodeError) as error:
        place = f"column {header[len(columns)]!r} of {name}"
        raise LowliftError(f"cannot read {place} as text: {first_line(error)}") from None
    return columns


def _without_index(names: list[str]) -> list[str]:
    """pandas stores an unnamed index as last columns, which are not part of the table."""
    while names and _PANDAS_INDEX.fullmatch(names[-1]):
        names = names[:-1]
    return names


class PolarsSource(Source):
    def __init__(self, frame: pl.DataFrame | pl.LazyFrame) -> None:
        self._lazy = isinstance(frame, pl.LazyFrame)
        self._frame = frame.collect() if isinstance(frame, pl.LazyFrame) else frame.clone()
        header = self._frame.columns
        super().__init__(None, header, _columns(header, map(series_text, self._frame)))
        self.closed_columns = closed_columns(self._frame.dtypes)

    def edited(self, edits: Edits) -> Any:
        frame = self._edited_polars(edits)
        return frame.lazy() if self._lazy else frame

    def _edited_polars(self, edits: Edits) -> pl.DataFrame:
        return edit_polars(self._frame, self.table, edits)


class ArrowSource(Source):
    def __init__(self, frame: Any) -> None:
        self._frame, header = frame, _without_index(frame.column_names)
        texts = (series_text(pl.Series(values)) for values in frame.columns[: len(header)])
        super().__init__(None, header, _columns(header, texts))
        self.closed_columns = closed_columns(
            pl.Series(values[:0]).dtype for values in frame.columns
        )

    def edited(self, edits: Edits) -> Any:
        return edit_arrow(self._frame, self.table, edits)

    def _edited_polars(self, edits: Edits) -> pl.DataFrame:
        columns = zip(self.table.names, self.edited(edits).columns, strict=False)
        return pl.DataFrame({name: pl.Series(values) for name, values in columns})

    def _write_as(self, form: Form, edits: Edits, stream: IO[bytes]) -> None:
        if form is Form.PARQUET:
            import_extra("pyarrow.parquet", "pandas").write_table(self.edited(edits), stream)
        else:
            super()._write_as(form, edits, stream)


class PandasSource(Source):
    def __init__(self, frame: Any) -> None:
        self._frame = frame.copy(deep=False)
        labels = (label if isinstance(label, tuple) else (label,) for label in frame.columns)
        header = [" ".join(map(str, label)) for label in labels]
        texts = (pandas_text(series) for _, series in frame.items())
        super().__init__(None, header, _columns(header, texts))
        self.closed_columns = closed_columns(pandas_dtype(series) for _, series in frame.items())

    def edited(self, edits: Edits) -> Any:
        return edit_pandas(self._frame, self.table, edits)

    def _edited_polars(self, edits: Edits) -> pl.DataFrame:
        columns = {}
        for name, (_, series) in zip(self.table.names, self.edited(edits).items(), strict=True):
            typed = pandas_as_polars(series)
            columns[name] = pandas_text(series) if typed is None else typed
        return pl.DataFrame(columns)


class ParquetSource(Source):
    form = Form.PARQUET

    def __init__(self, origin: Origin) -> None:
        self._file = origin
        with self._open() as stream:
            schema = pl.read_parquet_schema(stream)
        header = _without_index(list(schema))
        # Only Polars writes enums, and only it knows which values they allow.
        self._has_enums = any(dtype == pl.Enum for dtype in schema.values())
        texts = (series_text(self._read([position]).to_series()) for position in range(len(header)))
        super().__init__(origin, header, _columns(header, texts, origin.name))
        self.closed_columns = closed_columns(schema.values())

    @contextmanager
    def _open(self) -> Iterator[IO[bytes]]:
        try:
            with self._file.open() as stream:
                yield stream
        except (*_POLARS_FAILURES, OSError) as error:
            raise LowliftError(
                f"cannot read {self._file.name} as Parquet: {first_line(error)}"
            ) from None

    def _read(self, columns: list[int]) -> pl.DataFrame:
        with self._open() as stream:
            return pl.read_parquet(stream, columns=columns)

    def _edited_polars(self, edits: Edits) -> pl.DataFrame:
        return edit_polars(self._read(list(range(len(self.header)))), self.table, edits)

    def _write_as(self, form: Form, edits: Edits, stream: IO[bytes]) -> None:
        if form is not Form.PARQUET:
            super()._write_as(form, edits, stream)
        elif find_spec("pyarrow") and not self._has_enums:
            self._rewrite_with_arrow(edits, stream)
        else:
            self._rewrite_with_polars(edits, stream)

    def _rewrite_with_arrow(self, edits: Edits, output: IO[bytes]) -> None:
        parquet = import_extra("pyarrow.parquet", "pandas")
        with self._open() as stream:
            file = parquet.ParquetFile(stream)
            frame, codec = file.read(), file.metadata.row_group(0).column(0).compression
        codec = {"UNCOMPRESSED": "NONE", "LZ4_RAW": "LZ4"}.get(codec, codec)
        parquet.write_table(edit_arrow(frame, self.table, edits), output, compression=codec)

    def _rewrite_with_polars(self, edits: Edits, output: IO[bytes]) -> None:
        with self._open() as stream:
            metadata = pl.read_parquet_metadata(stream)
        metadata.pop("ARROW:schema", None)  # It could name other units than those Polars writes.
        with self._open() as stream:
            frame = pl.read_parquet(stream)
        write_parquet(edit_polars(frame, self.table, edits), output, metadata)
