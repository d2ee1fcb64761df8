"""Parsing new texts into a column's type, where that loses nothing."""

import re
from collections.abc import Sequence
from contextlib import suppress
from decimal import Decimal

import polars as pl

from lowlift.files.typed.text import series_text, with_midnight, without_midnight

NUMBER_TYPES = (pl.Int64(), pl.Float64())
_YEAR_FIRST = re.compile(r"\d{4}-\d\d-\d\d")  # Other orders are ambiguous, as in 01/02/2024.
_LAST_ZEROS = r"^(-?\d+)(?:(\.\d*[1-9])0*|\.0+)$"
_OFFSET = re.compile(r":.*[-+Z]")


def texts_as_stored(texts: pl.Series, dtype: pl.DataType, held: pl.Series) -> pl.Series:
    """Return each text as a column of this type would read it back, or null if it cannot hold it.

    Texts among `held`, the column's present values, are returned as they are.
    """
    if dtype in (pl.String, pl.Categorical):
        return texts
    new = texts.filter(~texts.is_in(held.implode()) & (texts != "")).unique()
    values = (parse_value(text, dtype) for text in new)
    stored = [
        None if one.has_nulls() or dtype == pl.Binary else series_text(one)[0] for one in values
    ]
    return texts.replace(new, pl.Series(stored, dtype=pl.String)) if len(new) else texts


def are_same_values(texts: pl.Series, others: pl.Series) -> pl.Series:
    """Flag the pairs that spell one number or one moment."""
    is_same = pl.repeat(False, len(texts), eager=True)
    for parse in (
        lambda own: own.cast(pl.Float64, strict=False),
        lambda own: with_midnight(own).str.to_datetime("%Y-%m-%d %H:%M:%S%.f", strict=False),
    ):
        is_same |= (parse(texts) == parse(others)).fill_null(False)
    return is_same


def parse_value(text: str, dtype: pl.DataType) -> pl.Series:
    """Parse a text into a series of one value: null, unless the type holds it without loss."""
    value = None
    if text and not dtype.is_nested() and dtype != pl.Object:
        with suppress(pl.exceptions.PolarsError, ArithmeticError):
            value = _convert(text, dtype)
    return pl.Series([None], dtype=dtype) if value is None else value


def _convert(text: str, dtype: pl.DataType) -> pl.Series | None:
    series = pl.Series([text])
    if dtype == pl.Boolean:
        return series.str.to_lowercase().replace_strict({"true": True, "false": False})
    if dtype == pl.Date:
        return series.str.to_date("%Y-%m-%d") if _YEAR_FIRST.match(text) else None
    if isinstance(dtype, pl.Datetime):
        if not _YEAR_FIRST.match(text) or (_OFFSET.search(text) and not dtype.time_zone):
            return None
        return series.str.to_datetime(time_unit=dtype.time_unit, time_zone=dtype.time_zone)
    if dtype == pl.Time:
        return series.str.to_time()
    if isinstance(dtype, pl.Duration):
        return _duration(text, dtype)
    value = series.cast(dtype)
    return None if dtype.is_decimal() and value[0] != Decimal(text) else value


def _duration(text: str, dtype: pl.Duration) -> pl.Series | None:
    """Read Polars' spelling, such as -1d -2h."""
    if not re.fullmatch(r"(-?\d+(d|h|m|s|ms|µs|us|ns) ?)+", text):
        return None
    offset = re.sub(r" -?", "", text).replace("µ", "u")
    start = pl.Series([0], dtype=pl.Datetime(dtype.time_unit))
    return start.dt.offset_by(offset) - start


def parse_exactly(texts: pl.Series, dtype: pl.DataType) -> pl.Series | None:
    """Parse all texts, if each reads back the same but for the zeros that end a fraction."""
    texts = texts.alias("").set(texts == "", None)
    if not texts.count():
        return pl.Series(dtype=dtype).clear(len(texts))
    if dtype in (pl.String, pl.Categorical):
        return texts.cast(dtype)
    with suppress(pl.exceptions.PolarsError):
        if (typed := _parse_all(texts, dtype)) is not None:
            read = series_text(typed)
            if dtype.is_numeric() and not read.equals(texts):
                read, texts = (one.str.replace(_LAST_ZEROS, "$1$2") for one in (read, texts))
            is_same = read.eq_missing(without_midnight(texts) if dtype.is_temporal() else texts)
            return typed if is_same.all() else None
    return None


def _parse_all(texts: pl.Series, dtype: pl.DataType) -> pl.Series | None:
    if dtype.is_integer():
        return texts.str.replace(r"\.0+$", "").cast(dtype)
    if dtype == pl.Binary and texts.str.contains(r"\x", literal=True).any():
        return None  # It may spell a byte.
    if dtype in (pl.Enum, pl.Binary) or dtype.is_decimal():
        return texts.cast(dtype)
    if dtype == pl.Time:
        return texts.str.to_time("%H:%M:%S%.f")
    if dtype == pl.Duration:
        return pl.concat([parse_value(text or "", dtype) for text in texts])
    return _cast(texts, dtype)


def widened(texts: pl.Series, dtype: pl.DataType) -> pl.Series:
    """The texts in the narrowest type that holds them and is akin to `dtype`, or else as text."""
    wider: list[pl.DataType] = []
    if isinstance(dtype, pl.Decimal):
        places = (
            texts.str.extract(r"\.(\d+)").str.len_bytes().fill_null(0).to_numpy().max(initial=0)
        )
        wider = [pl.Decimal(38, min(max(dtype.scale, int(places)), 38))]
    elif dtype.is_numeric():
        wider = list(NUMBER_TYPES[dtype.is_float() :])
    elif dtype in (pl.Date, pl.Datetime):
        zone = getattr(dtype, "time_zone", None)
        wider = [dtype, pl.Datetime("us", zone), pl.Datetime("ns", zone)]
    elif dtype in (pl.Boolean, pl.Time, pl.Duration):
        wider = [dtype]
    parsed = (parse_exactly(texts, one) for one in [*wider, pl.String()])
    return next(one for one in parsed if one is not None)


def typed_if_exact(text: pl.Series, dtypes: Sequence[pl.DataType]) -> pl.Series:
    """The column in the first of the types that gives back each cell's text, or else as text."""
    for dtype in dtypes:
        with suppress(pl.exceptions.PolarsError):
            typed = _cast(text.alias(""), dtype)  # Polars may take a name for a pattern.
            if typed is not None and series_text(typed).eq_missing(text).all():
                return typed.alias(text.name)
    return text


def _cast(text: pl.Series, dtype: pl.DataType) -> pl.Series | None:
    if dtype == pl.Boolean:
        return text == "true"
    if isinstance(dtype, pl.Datetime):
        return with_midnight(text).str.to_datetime(
            time_unit=dtype.time_unit, time_zone=dtype.time_zone
        )
    if dtype.is_decimal():
        return text.str.to_decimal(inference_length=len(text))
    if dtype == pl.Date:
        return text.str.to_date("%Y-%m-%d")
    return text.cast(dtype) if dtype.is_numeric() else None
