"""Parquet, Arrow and Feather files. Each is read a column at a time, and again for writing."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import feather, ipc, parquet

from lowlift.errors import LowliftError
from lowlift.files.forms import Form
from lowlift.files.origin import Origin
from lowlift.files.typed.arrow import ArrowSource
from lowlift.runtime.extras import first_line
from lowlift.table import Edits

# Spark's lz4 is Hadoop's, which Arrow reads but cannot write.
_CODECS = {"UNCOMPRESSED": "NONE", "LZ4_RAW": "LZ4", "UNKNOWN": "SNAPPY", "LZ4_HADOOP": "SNAPPY"}
_NANOSECOND_YEARS = 1678, 2261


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
            self._stored_types = _stored_types(file.schema)
            names = file.schema_arrow.names
            is_named_once = len(set(names)) == len(names)
            whole = None if is_named_once else file.read()
            columns = (
                file.read([name]).select([0]) if whole is None else whole.select([at])
                for at, name in enumerate(names)
            )
            uuids = {path for path, kind in self._stored_types.items() if kind == "UUID"}
            self._read_columns(origin, file.schema_arrow, columns, uuids)

    def _parquet_file(self, stream: IO[bytes]) -> Any:
        return parquet.ParquetFile(stream, coerce_int96_timestamp_unit=self._int96_unit)

    def _whole(self) -> Any:
        with self._open() as stream:
            return self._parquet_file(stream).read()

    def _write_as(self, form: Form, edits: Edits, stream: IO[bytes]) -> None:
        if form is not Form.PARQUET:
            return super()._write_as(form, edits, stream)
        with self._open() as old:
            codec = self._parquet_file(old).metadata.row_group(0).column(0).compression
        parquet.write_table(
            self._edited_arrow(edits),
            content := pa.BufferOutputStream(),
            compression=_CODECS.get(codec, codec),
            use_deprecated_int96_timestamps="INT96" in self._stored_types.values(),
        )
        written = content.getvalue()
        kinds = sorted(_stored_types(parquet.ParquetFile(pa.BufferReader(written)).schema).values())
        if kinds != sorted(self._stored_types.values()):
            raise LowliftError(
                f"PyArrow {pa.__version__} cannot write back the UUID or timestamp types of "
                f"{self.name}; upgrade it, or write .arrow or .csv"
            )
        stream.write(written)
        return None


def _stored_types(schema: Any) -> dict[str, str]:
    """Find the columns stored as INT96 or UUID, types that Arrow does not keep by itself."""
    kinds = {one.path: (one.physical_type, one.logical_type.type) for one in schema}
    return {path: kind for path, own in kinds.items() for kind in ("INT96", "UUID") if kind in own}


def _int96_unit(stream: IO[bytes], name: str) -> str:
    """Choose the unit, "us" or "ns", that reads a file's INT96 timestamps without loss.

    Spark's INT96 has both nanoseconds and any year, and an Arrow timestamp cannot have both.
    """
    file = parquet.ParquetFile(stream, coerce_int96_timestamp_unit="us")
    paths = [path for path, kind in _stored_types(file.schema).items() if kind == "INT96"]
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
