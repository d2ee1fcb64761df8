"""The text of typed values, the same whichever library or format holds them."""

import re
import struct
import sys
from datetime import datetime
from typing import Any
from uuid import UUID

import numpy as np
import polars as pl
lazy import pyarrow

MIDNIGHT = " 00:00:00"
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f]")


def series_text(series: pl.Series) -> pl.Series:
    series, dtype = series.alias(""), series.dtype  # Polars may take a name for a pattern.
    if isinstance(dtype, pl.BaseExtension):
        storage = series.ext.storage()
        is_uuid = dtype.ext_name() == "arrow.uuid"
        return (
            values_text([one and UUID(bytes=one) for one in storage])
            if is_uuid
            else series_text(storage)
        )
    if dtype.is_float():
        # A whole number reads the same from a sheet, which has only floats, as from an integer.
        return series.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    if isinstance(dtype, pl.Datetime):
        return _datetime_text(series, dtype)
    if dtype == pl.Time:
        return series.dt.to_string("%H:%M:%S%.f")
    if dtype == pl.Duration:
        return series.dt.to_string("polars")
    if dtype.is_nested() or dtype in (pl.Object, pl.Binary):
        return values_text(series.to_list())
    return series.cast(pl.String)


def _datetime_text(series: pl.Series, dtype: pl.Datetime) -> pl.Series:
    if dtype.time_zone:
        return series.dt.to_string("%Y-%m-%d %H:%M:%S%.f%:z")
    return series.dt.to_string("%Y-%m-%d %H:%M:%S%.f").str.strip_suffix(MIDNIGHT)


def with_midnight(texts: pl.Series) -> pl.Series:
    return texts.str.replace(r"^[^ ]+$", f"${{0}}{MIDNIGHT}")


def without_midnight(texts: pl.Series) -> pl.Series:
    return texts.str.replace(rf"^(\d{{4}}-\d\d-\d\d){MIDNIGHT}$", "$1")


def value_text(value: object) -> str:
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    if isinstance(value, bool | np.bool_):
        return str(value).lower()
    if isinstance(value, float | np.floating):
        return "" if np.isnan(value) else str(value).removesuffix(".0")
    if isinstance(value, bytes):
        text = value.decode(errors="backslashreplace")
        return _CONTROL.sub(lambda control: f"\\x{ord(control[0]):02x}", text)
    if isinstance(value, datetime):
        return str(value).removesuffix(MIDNIGHT)
    return str(value.tolist() if isinstance(value, np.ndarray) else value)


def interval_text(stored: bytes) -> str:
    """Spell one of Parquet's intervals as ISO 8601 does."""
    months, days, milliseconds = struct.unpack("<3I", stored)
    return f"P{months}M{days}DT{value_text(milliseconds / 1000)}S"


def values_text(values: list[Any]) -> pl.Series:
    return pl.Series([value_text(value) for value in values], dtype=pl.String)


def pandas_text(series: Any) -> pl.Series:
    pandas = sys.modules["pandas"]
    if isinstance(series.dtype, pandas.CategoricalDtype):
        return _by_category(pandas_text(series.cat.categories.to_series()), series)
    if (typed := pandas_as_polars(series)) is not None:
        return series_text(typed)
    return values_text(series.astype(object).where(series.notna(), None).tolist())


def _by_category(categories: pl.Series, series: Any) -> pl.Series:
    """Look up each cell's category. The code -1, for a missing value, picks an added null."""
    return pl.concat([categories, categories.clear(1)]).gather(series.cat.codes.to_numpy(np.int64))


def pandas_as_polars(series: Any) -> pl.Series | None:
    """Convert a pandas series, or return None if no Polars type fits, as for mixed objects."""
    pandas = sys.modules["pandas"]
    if isinstance(series.dtype, pandas.CategoricalDtype):
        categories = pandas_as_polars(series.cat.categories.to_series())
        return None if categories is None else _by_category(categories, series)
    kind = pandas.api.types.infer_dtype(series)
    if (
        kind.startswith("mixed")
        or "uuid" in str(series.dtype)
        or kind in ("period", "interval", "complex", "unknown-array")
    ):
        return None
    if pandas.api.types.is_object_dtype(series) and kind in ("datetime", "time"):
        return None  # Each value may have its own time zone.
    try:
        return pl.Series(pyarrow.array(series, from_pandas=True))
    except pyarrow.ArrowException, TypeError, OverflowError, pl.exceptions.PolarsError:
        return None
