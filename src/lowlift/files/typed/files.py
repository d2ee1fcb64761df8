"""Parquet, Arrow and Feather files. Each is read a column at a time, and again for writing."""

import io
from base64 import b64decode, b64encode
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from typing import IO, Any

import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import feather, ipc, parquet

from lowlift.errors import LowliftError
from lowlift.files.forms import Form
from lowlift.files.origin import Origin
from lowlift.files.outlines import former_outline
from lowlift.files.typed.annotations import Storage, read_annotations, read_footer, write_annotated
from lowlift.files.typed.arrow import ArrowOutline, ArrowSource
from lowlift.files.typed.libraries import ArrowColumn
from lowlift.files.typed.metadata import Metadata
from lowlift.files.typed.text import interval_text, values_text
from lowlift.runtime.extras import first_line
from lowlift.table import Edits
from lowlift.table.draft import Draft

# Spark's lz4 is Hadoop's, which Arrow reads but cannot write.
_CODECS = {"UNCOMPRESSED": "NONE", "LZ4_RAW": "LZ4", "UNKNOWN": "SNAPPY", "LZ4_HADOOP": "SNAPPY"}
_ARROW_SCHEMA = b"ARROW:schema"
_NANOSECOND_YEARS = 1678, 2261
_UNORDERED = ("Interval", "Geometry", "Geography")  # These must have no minimum or maximum.


class _ArrowFile(ArrowSource):
    _file: Origin

    def edited(self, edits: Edits) -> Any:
        return self._edited_polars(edits)

    def finished(self, draft: Draft) -> Any:
        return self._finished_polars(draft)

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

    def _write_arrow(
        self, form: Form, frame: Any, stream: IO[bytes], draft: Draft | None = None
    ) -> None:
        if form is Form.ARROW and self._is_stream:
            with ipc.new_stream(content := pa.BufferOutputStream(), frame.schema) as writer:
                writer.write_table(frame)
            stream.write(content.getvalue())
        else:
            super()._write_arrow(form, frame, stream)


class ParquetSource(_ArrowFile):
    form = Form.PARQUET

    def __init__(self, origin: Origin) -> None:
        self._file, self._frame = origin, None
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
        if self._frame is not None:
            return self._frame
        with self._open() as stream:
            return self._parquet_file(stream).read()

    def typed_column(self, at: int) -> ArrowColumn:
        self._frame = self._whole()  # A recipe and its log ask for each column several times.
        return super().typed_column(at)

    def outline(self, draft: Draft) -> ArrowOutline:
        outline = super().outline(draft)
        if outline.metadata is not None:
            outline.storage = self._storage()
        return outline

    def _metadata(self) -> Metadata:
        """The file's own, of which Arrow's schema shows only some."""
        with self._open() as stream:
            return dict(self._parquet_file(stream).metadata.metadata or {})

    def _storage(self) -> list[Storage]:
        with self._open() as stream:
            return _storage_of(stream)

    def _finished_storage(self, frame: Any, draft: Draft) -> list[Storage | None]:
        """For each column, how it was stored if it is of its old type."""
        own, former = self._storage(), former_outline(draft, ArrowOutline)
        storage: list[Storage | None] = []
        for at, (column, field) in enumerate(zip(draft.columns, frame.schema, strict=False)):
            empty = ArrowColumn.empty(column.former_type or "")
            if former and former.storage and empty and empty.values[0].type == field.type:
                storage.append(former.storage[at])
            elif column.origin is not None and self._keeps_type(column, field):
                storage.append(own[column.origin])
            else:
                storage.append(_usual_storage(field) if pa.types.is_timestamp(field.type) else None)
        return [*storage, *own[len(self.header) :]][: frame.num_columns]

    def _write_arrow(
        self, form: Form, frame: Any, stream: IO[bytes], draft: Draft | None = None
    ) -> None:
        if form is not Form.PARQUET:
            metadata = dict(frame.schema.metadata or {})
            metadata.pop(_ARROW_SCHEMA, None)
            return super()._write_arrow(form, frame.replace_schema_metadata(metadata), stream)
        with self._open() as old:
            file = self._parquet_file(old).metadata
        storage: list[Storage | None] = list(self._storage())
        metadata = file.metadata or {}
        if draft:
            storage, metadata = self._finished_storage(frame, draft), _with_schema(frame.schema)
        written = _written_like(frame, storage, file.row_group(0).column(0).compression, metadata)
        new = parquet.read_metadata(pa.BufferReader(written))
        kinds = [kind for one in storage if one for kind in one.kinds]
        if len(_int96_paths(new.schema)) != sum(stored == "INT96" for _, stored in kinds):
            raise LowliftError(
                f"{self.name} has INT96 timestamps and nested ones of another type, which cannot "
                "be written to one Parquet file; write .arrow"
            )
        write_annotated(written, storage, stream)
        return None


def _kind(column: Any) -> str:
    """A column's logical type, without parameters. Its `type` would call an interval unknown."""
    return str(column.logical_type).partition("(")[0]


def _storage_of(stream: IO[bytes]) -> list[Storage]:
    leaves, storage = iter(parquet.ParquetFile(stream).schema), []
    for annotations in read_annotations(read_footer(stream)):
        own = islice(leaves, sum(not one.stored_as[2] for one in annotations))
        storage.append(Storage(annotations, [(_kind(one), one.physical_type) for one in own]))
    return storage


def _usual_storage(field: Any) -> Storage:
    parquet.write_table(pa.schema([field]).empty_table(), content := io.BytesIO())
    return _storage_of(content)[0]


def _with_schema(schema: Any) -> Metadata:
    """A schema's metadata, in which the copy of an older schema is brought up to date."""
    metadata = dict(schema.metadata or {})
    if stored := metadata.pop(_ARROW_SCHEMA, None):
        older = {one.name: one.type for one in ipc.read_schema(pa.py_buffer(b64decode(stored)))}
        # An INT96 timestamp is read with no time zone, which only that copy tells.
        fields = (
            one.with_type(older[one.name])
            if pa.types.is_timestamp(one.type)
            and getattr(older.get(one.name), "tz", None)
            and not one.type.tz
            else one
            for one in schema
        )
        metadata[_ARROW_SCHEMA] = b64encode(pa.schema(fields, metadata).serialize())
    return metadata


def _written_like(
    frame: Any, storage: list[Storage | None], codec: str, metadata: Metadata
) -> bytes:
    """Write a table with the physical types, codec and metadata of the file that it came from."""
    kinds = [kind for one in storage if one for kind in one.kinds]
    # Arrow makes all timestamps INT96 or none, so the others go as the integers that they are.
    for at, (field, own) in enumerate(zip(frame.schema, storage, strict=True)):
        if own and own.kinds[0][0] == "Timestamp" and pa.types.is_timestamp(field.type):
            frame = frame.set_column(at, field.with_type(pa.int64()), frame[at].cast(pa.int64()))
    ordered = [
        name
        for name, own in zip(frame.column_names, storage, strict=True)
        if not own or not any(kind in _UNORDERED for kind, _ in own.kinds)
    ]
    with parquet.ParquetWriter(
        content := pa.BufferOutputStream(),
        frame.schema,
        compression=_CODECS.get(codec, codec),
        use_deprecated_int96_timestamps=any(stored == "INT96" for _, stored in kinds),
        store_decimal_as_integer=any(
            kind == "Decimal" and stored.startswith("INT") for kind, stored in kinds
        ),
        write_statistics=len(ordered) == len(storage) or ordered,
        store_schema=False,
    ) as writer:
        writer.write_table(frame)
        writer.add_key_value_metadata(metadata)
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
