"""Parquet, Arrow and Feather files. Each is read a column at a time, and again for writing."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import feather, ipc, parquet

from lowlift.errors import LowliftError
from lowlift.files.forms import Form
from lowlift.files.origin import Origin
from lowlift.files.typed.annotations import read_footer, write_annotated
from lowlift.files.typed.arrow import ArrowSource
from lowlift.files.typed.text import interval_text, values_text
from lowlift.runtime.extras import first_line
from lowlift.table import Edits

# Spark's lz4 is Hadoop's, which Arrow reads but cannot write.
_CODECS = {"UNCOMPRESSED": "NONE", "LZ4_RAW": "LZ4", "UNKNOWN": "SNAPPY", "LZ4_HADOOP": "SNAPPY"}
_NANOSECOND_YEARS = 1678, 2261
_UNORDERED = ("Interval", "Geometry", "Geography")  # These must have no minimum or maximum.


class _ArrowFile(ArrowSource):
    _file: Origin

    def edited(self, edits: Edits) -> Any:
        return self._edited_polars(edits)

    @contextmanager
    def _open(self) -> Iterator[IO[bytes]]:
        """Open the file for seeking, and turn Arrow's errors into messages for the user.

        A compressed file is unpacked into memory, since these formats are read from their end.
        """
        try:
            with self._file.open() as stream:
                yield io.BytesIO(stream.read()) if self._file.compression else stream
        except (pa.ArrowException, OSError) as error:
            form = self.form.name.title()
            raise LowliftError(
                f"cannot read {self._file.name} as {form}: {first_line(error)}"
            ) from None


class FeatherSource(_ArrowFile):
    form = Form.ARROW

    def __init__(self, origin: Origin) -> None:
        self._file, self._is_stream = origin, origin.read(1) == b"\xff"
        with self._open() as stream:
            frame = (
                ipc.open_stream(stream).read_all()
                if self._is_stream
                else feather.read_table(stream)
            )
        super().__init__(frame, origin)

    def _write_as(self, form: Form, edits: Edits, stream: IO[bytes]) -> None:
        if form is Form.ARROW and self._is_stream:
            frame = self._edited_arrow(edits)
            with ipc.new_stream(content := pa.BufferOutputStream(), frame.schema) as writer:
                writer.write_table(frame)
            stream.write(content.getvalue())
        else:
            super()._write_as(form, edits, stream)


class ParquetSource(_ArrowFile):
    form = Form.PARQUET

    def __init__(self, origin: Origin) -> None:
        self._file = origin
        with self._open() as stream:
            self._int96_unit = _int96_unit(stream, origin.name)
            file = self._parquet_file(stream)
            names = file.schema_arrow.names
            is_named_once = len(set(names)) == len(names)
            whole = None if is_named_once else file.read()
            columns = (
                file.read([name]).select([0]) if whole is None else whole.select([at])
                for at, name in enumerate(names)
            )
            self._intervals = {one.path for one in file.schema if _kind(one) == "Interval"}
            self._read_columns(origin, file.schema_arrow, columns)

    def _dtype(self, field: Any) -> pl.DataType | None:
        return None if field.name in self._intervals else super()._dtype(field)

    def _spelt(self, column: Any) -> pl.Series:
        if column.column_names[0] in self._intervals:
            return values_text([one and interval_text(one) for one in column[0].to_pylist()])
        return super()._spelt(column)

    def _parquet_file(self, stream: IO[bytes]) -> Any:
        return parquet.ParquetFile(stream, coerce_int96_timestamp_unit=self._int96_unit)

    def _whole(self) -> Any:
        with self._open() as stream:
            return self._parquet_file(stream).read()

    def _write_as(self, form: Form, edits: Edits, stream: IO[bytes]) -> None:
        if form is not Form.PARQUET:
            return super()._write_as(form, edits, stream)
        with self._open() as old:
            metadata, footer = self._parquet_file(old).metadata, read_footer(old)
        written = _written_like(self._edited_arrow(edits), metadata)
        new = parquet.read_metadata(pa.BufferReader(written))
        if len(_int96_paths(new.schema)) != len(_int96_paths(metadata.schema)):
            raise LowliftError(
                f"{self.name} has INT96 timestamps and nested ones of another type, which cannot "
                "be written to one Parquet file; write .arrow"
            )
        write_annotated(written, footer, stream)
        return None


def _kind(column: Any) -> str:
    """A column's logical type, without parameters. Its `type` would call an interval unknown."""
    return str(column.logical_type).partition("(")[0]


def _written_like(frame: Any, metadata: Any) -> bytes:
    """Write a table with the physical types, codec and metadata of the file that it came from."""
    stored = list(metadata.schema)
    codec = metadata.row_group(0).column(0).compression
    # Arrow makes all timestamps INT96 or none, so the others go as the integers that they are.
    moments = {one.path for one in stored if _kind(one) == "Timestamp"}
    for at, name in enumerate(frame.column_names):
        if name in moments and pa.types.is_timestamp(frame.field(at).type):
            frame = frame.set_column(
                at, frame.field(at).with_type(pa.int64()), frame.column(at).cast(pa.int64())
            )
    unordered = {one.path for one in stored if _kind(one) in _UNORDERED}
    with parquet.ParquetWriter(
        content := pa.BufferOutputStream(),
        frame.schema,
        compression=_CODECS.get(codec, codec),
        use_deprecated_int96_timestamps=bool(_int96_paths(stored)),
        store_decimal_as_integer=any(
            _kind(one) == "Decimal" and one.physical_type.startswith("INT") for one in stored
        ),
        write_statistics=not unordered or [one.path for one in stored if one.path not in unordered],
        store_schema=False,
    ) as writer:
        writer.write_table(frame)
        writer.add_key_value_metadata(metadata.metadata or {})
    return content.getvalue().to_pybytes()


def _int96_paths(schema: Any) -> list[str]:
    return [one.path for one in schema if one.physical_type == "INT96"]


def _int96_unit(stream: IO[bytes], name: str) -> str:
    """Choose the unit, "us" or "ns", that reads a file's INT96 timestamps without loss.

    Spark's INT96 has both nanoseconds and any year, and an Arrow timestamp cannot have both.
    """
    file = parquet.ParquetFile(stream, coerce_int96_timestamp_unit="us")
    paths = _int96_paths(file.schema)
    if not paths or any(path not in file.schema_arrow.names for path in paths):
        return "us"
    exact = parquet.ParquetFile(stream).read(paths)
    has_far_years = has_nanoseconds = False
    for moments, nanoseconds in zip(file.read(paths).columns, exact.columns, strict=True):
        years = pc.year(moments)
        is_near = pc.and_(
            pc.greater_equal(years, _NANOSECOND_YEARS[0]),
            pc.less_equal(years, _NANOSECOND_YEARS[1]),
        )
        has_far_years |= pc.all(is_near).as_py() is False
        has_nanoseconds |= bool(pc.max(pc.nanosecond(nanoseconds.filter(is_near))).as_py())
    if has_far_years and has_nanoseconds:
        raise LowliftError(f"{name} has INT96 timestamps with both nanoseconds and far years")
    return "ns" if has_nanoseconds else "us"
