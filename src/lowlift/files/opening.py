"""Opening whatever table the user gave, with the reader for its kind."""

import os
import sys
from collections.abc import Set
from pathlib import Path
from typing import Any, Unpack

import polars as pl
lazy import pyarrow

from lowlift.errors import LowliftError
from lowlift.files.forms import Form, form_of
from lowlift.files.origin import Origin
from lowlift.files.source import Source
from lowlift.files.typed.sources import PandasSource, PolarsSource
from lowlift.options import ReadOptions
from lowlift.urls import is_url
lazy from lowlift.files.database.source import DatabaseSource
lazy from lowlift.files.delimited.source import DelimitedSource
lazy from lowlift.files.json_lines import JsonLinesSource
lazy from lowlift.files.typed.arrow import ArrowSource
lazy from lowlift.files.typed.files import FeatherSource, ParquetSource
lazy from lowlift.files.workbook.source import WorkbookSource

# A path, a database's URL, or a table. Naming pandas' or Arrow's would mean importing them.
type Data = Any

_OPTIONS = ReadOptions.__optional_keys__
_OF_DATABASES = {"table", "query"}


def open_source(
    data: Data,
    *,
    threads: int | None = None,
    key: str | None = None,
    **options: Unpack[ReadOptions],
) -> Source:
    """Read a file, standard input ("-"), a database or a dataframe.

    A text file is read on two threads at most. A database table with no primary key needs `key` for
    its script of updates.
    """
    if unknown := options.keys() - _OPTIONS:
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    if options.get("no_header") and options.get("header_row") is not None:
        raise LowliftError("give `header_row` or `no_header`, not both")
    if is_url(data):
        _refuse_options(options, _OPTIONS - _OF_DATABASES, "a database")
        return DatabaseSource(data, options.get("table"), options.get("query"), key, threads)
    if isinstance(data, str | os.PathLike):
        return _open_file(Origin(Path(data)), options, threads)
    _refuse_options(options, _OPTIONS, "a dataframe")
    if isinstance(data, pl.DataFrame | pl.LazyFrame):
        return PolarsSource(data)
    if _is_instance(data, "pandas", "DataFrame"):
        return PandasSource(data)
    if hasattr(data, "__arrow_c_stream__") and not hasattr(data, "dtype"):
        return ArrowSource(data if isinstance(data, pyarrow.Table) else pyarrow.table(data))
    kind = type(data).__name__
    raise TypeError(f"data must be a path, a URL, a dataframe or an Arrow stream, not {kind}")


def _open_file(origin: Origin, options: ReadOptions, threads: int | None) -> Source:
    form = form_of(origin)
    if form is Form.XLSX:
        _refuse_options(options, {"encoding", "delimiter", *_OF_DATABASES}, "a workbook")
        return WorkbookSource(origin, options)
    if form is Form.CSV:
        _refuse_options(options, {"sheet", *_OF_DATABASES}, "a text file")
        return DelimitedSource(origin, options, threads)
    if form is Form.JSON_LINES:
        _refuse_options(options, _OPTIONS, "JSON Lines")
        return JsonLinesSource(origin)

    _refuse_options(options, _OPTIONS, "a Parquet or Arrow file")
    return ParquetSource(origin) if form is Form.PARQUET else FeatherSource(origin)


def _refuse_options(options: ReadOptions, names: Set[str], kind: str) -> None:
    for name, value in options.items():
        if name in names and value is not None and value is not False:
            raise LowliftError(f"`{name}` does not apply to {kind}")


def _is_instance(data: object, module: str, name: str) -> bool:
    """Test for a library's class without importing it: whoever holds an instance already has."""
    return isinstance(data, getattr(sys.modules.get(module), name, ()))
