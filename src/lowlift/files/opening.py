"""Telling what kind of table the user gave."""

import os
import sys
from collections.abc import Set
from pathlib import Path
from typing import Any, TypeAlias, Unpack

import polars as pl

from lowlift.errors import LowliftError
from lowlift.files.origin import Origin
from lowlift.files.source import Source
from lowlift.files.typed.sources import ArrowSource, PandasSource, ParquetSource, PolarsSource
from lowlift.options import ReadOptions

# A path, or a Polars, pandas or PyArrow table. Naming the last two would mean importing them.
Data: TypeAlias = Any

_PARQUET_MAGIC = b"PAR1\x15"
_WORKBOOK_MAGIC = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def open_source(
    data: Data, *, threads: int | None = None, **options: Unpack[ReadOptions]
) -> Source:
    """Read a file, standard input ("-") or a dataframe. Text takes two threads at most."""
    if unknown := options.keys() - ReadOptions.__optional_keys__:
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    if options.get("no_header") and options.get("header_row") is not None:
        raise LowliftError("give --header-row or --no-header, not both")
    if isinstance(data, str | os.PathLike):
        return _open_file(Origin(Path(data)), options, threads)
    _refuse_options(options, ReadOptions.__optional_keys__, "a dataframe")
    if isinstance(data, pl.DataFrame | pl.LazyFrame):
        return PolarsSource(data)
    if _is_instance(data, "pandas", "DataFrame"):
        return PandasSource(data)
    if _is_instance(data, "pyarrow", "Table"):
        return ArrowSource(data)
    kind = type(data).__name__
    raise TypeError(f"data must be a path or a Polars, pandas or PyArrow table, not {kind}")


def _open_file(origin: Origin, options: ReadOptions, threads: int | None) -> Source:
    """Go by content, since extensions lie. The readers are imported late: one loads Numba."""
    magic = origin.read(8)
    if magic.startswith(_PARQUET_MAGIC):
        _refuse_options(options, ReadOptions.__optional_keys__, "a Parquet file")
        return ParquetSource(origin)
    if magic.startswith(_WORKBOOK_MAGIC):
        from lowlift.files.workbook.source import WorkbookSource

        _refuse_options(options, {"encoding", "delimiter"}, "a workbook")
        return WorkbookSource(origin, options)
    from lowlift.files.delimited.source import DelimitedSource

    _refuse_options(options, {"sheet"}, "a text file")
    return DelimitedSource(origin, options, threads)


def _refuse_options(options: ReadOptions, names: Set[str], kind: str) -> None:
    for name, value in options.items():
        if name in names and value is not None and value is not False:
            raise LowliftError(f"--{name.replace('_', '-')} does not apply to {kind}")


def _is_instance(data: object, module: str, name: str) -> bool:
    """Whoever holds such an object has imported its library already."""
    return isinstance(data, getattr(sys.modules.get(module), name, ()))
