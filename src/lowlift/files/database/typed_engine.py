"""What DuckDB and PostgreSQL share: typed columns, which are read through Arrow."""

from abc import abstractmethod
from collections.abc import Iterator
from typing import Any

import polars as pl

from lowlift.errors import LowliftError
from lowlift.files.database.engine import Engine, Fetched, types_by_nulls
from lowlift.files.typed.editing import arrow_dtype
from lowlift.files.typed.parsing import texts_as_stored
from lowlift.files.typed.text import MIDNIGHT, series_text
from lowlift.sql_text import sql


class TypedEngine(Engine):
    """The database spells all but numbers itself, since it has values that Arrow lacks."""

    @abstractmethod
    def _arrow(self, query: str) -> Any: ...

    def fetch(self, relation: str, order: str) -> Iterator[Fetched]:
        fields = list(self._arrow(f"SELECT * FROM {relation} LIMIT 0").schema)
        if len({field.name for field in fields}) < len(fields):
            raise LowliftError("the query gives two columns the same name")
        dtypes = list(map(self._dtype, fields))
        cells = []
        for at, (field, dtype) in enumerate(zip(fields, dtypes, strict=True)):
            cell = sql(t"t.{field.name:name}")
            is_number = dtype.is_numeric() and dtype == arrow_dtype(field)
            cells.append(f"{cell if is_number else f'CAST({cell} AS TEXT)'} AS c{at}")
        frame = pl.DataFrame(self._arrow(f"SELECT {', '.join(cells)} FROM {relation}{order}"))
        for field, dtype, values in zip(fields, dtypes, frame, strict=True):
            types = types_by_nulls(values, "text") if dtype == pl.String else None
            yield Fetched(field.name, _usual_text(values, dtype), dtype, types)

    def _dtype(self, field: Any) -> pl.DataType:
        """Return a column's Polars type. An `Object` column takes only texts that it has."""
        dtype = None if b"ARROW:extension:name" in (field.metadata or {}) else arrow_dtype(field)
        plain = (pl.String, pl.Boolean, pl.Date, pl.Time, pl.Datetime)
        return dtype if dtype and (dtype.is_numeric() or dtype in plain) else pl.Object()

    def stored(self, texts: pl.Series, column: Fetched, declared_type: str) -> Fetched:
        stored = texts_as_stored(texts, column.dtype, texts.clear())
        types = types_by_nulls(stored, "text") if column.dtype == pl.String else None
        return column._replace(text=stored, types=types)


def parsed_moments(text: pl.Series, dtype: pl.DataType) -> pl.Series:
    """Parse times or timestamps. Those that Polars lacks, such as infinity, become null."""
    if not isinstance(dtype, pl.Datetime):
        return text.str.to_time("%H:%M:%S%.f", strict=False)
    notation = "%Y-%m-%d %H:%M:%S%.f" + "%#z" * bool(dtype.time_zone)
    return text.str.replace(r"^([^ ]+)$", f"${{1}}{MIDNIGHT}").str.to_datetime(
        notation, time_unit=dtype.time_unit, time_zone=dtype.time_zone, strict=False
    )


def _usual_text(values: pl.Series, dtype: pl.DataType) -> pl.Series:
    """Spell the values as they would be read from a file or a dataframe."""
    if dtype.is_float():
        return series_text(values).fill_null(values.cast(pl.String))  # NaN is not null here.
    if dtype not in (pl.Datetime, pl.Time):
        return values.cast(pl.String)
    has_fraction_or_zone = values.str.contains(r":\d\d[-+.]").arg_true()
    own = values.gather(has_fraction_or_zone)
    respelt = series_text(parsed_moments(own, dtype)).fill_null(own)
    return values.str.strip_suffix(MIDNIGHT).scatter(has_fraction_or_zone, respelt)
