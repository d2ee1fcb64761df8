"""Reading a table, or a query's result, as text from each kind of database."""

import re
import sqlite3
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, ClassVar, NamedTuple
from urllib.parse import unquote

import polars as pl
import pyarrow

from lowlift.errors import LowliftError
from lowlift.files.typed.editing import arrow_dtype
from lowlift.files.typed.text import MIDNIGHT, series_text, values_text
from lowlift.runtime.extras import first_line, import_extra
from lowlift.sql_text import identifier, literal
from lowlift.urls import file_of, name_of, without_password

_BATCH_CELLS = 100_000  # Few enough to stay in the processor's cache.
_CELL_TYPES = pl.Enum(["text", "number", "real", "bytes", "null"])
_POSTGRESQL_TEXTS = {b"text", b"varchar", b"bpchar", b"name", b"citext"}
_SQLITE_TYPES = {str: "text", int: "number", float: "real", bytes: "bytes", type(None): "null"}


class Fetched(NamedTuple):
    """One column as text, with its type. `types` names each cell's type, where that can differ."""

    name: str
    text: pl.Series
    dtype: pl.DataType
    types: pl.Series | None


class Layout(NamedTuple):
    """The columns of a table that its schema treats specially, by name."""

    primary_key: list[str]
    generated: list[str]
    unique: list[str]  # the columns of unique constraints, to which other tables may refer


class Engine(ABC):
    """An open, read-only connection."""

    dialect: ClassVar[str]
    connection: Any

    def rows(self, query: str) -> list[Any]:
        with closing(self.connection.cursor()) as cursor:
            cursor.execute(query)
            return list(cursor.fetchall())

    @abstractmethod
    def table_names(self) -> list[str]: ...

    @abstractmethod
    def layout(self, table: str) -> Layout:
        """Look up a table's special columns. `table` is its name as quoted for SQL."""

    @abstractmethod
    def fetch(self, relation: str, order: str) -> Iterator[Fetched]: ...


class Sqlite(Engine):
    dialect = "sqlite"

    def __init__(self, path: Path) -> None:
        self.connection = sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)

    def table_names(self) -> list[str]:
        kinds = "type IN ('table', 'view') AND name NOT LIKE 'sqlite!_%' ESCAPE '!'"
        return [name for (name,) in self.rows(f"SELECT name FROM sqlite_master WHERE {kinds}")]

    def layout(self, table: str) -> Layout:
        name = table.removeprefix(identifier("main") + ".")
        lines = self.rows(f"PRAGMA table_xinfo({name})")
        keys = sorted((place, column) for _, column, *_, place, _ in lines if place)
        indexes = [line[1] for line in self.rows(f"PRAGMA index_list({name})") if line[2]]
        unique = [
            line[2]
            for one in indexes
            for line in self.rows(f"PRAGMA index_info({identifier(one)})")
        ]
        return Layout([column for _, column in keys], [one[1] for one in lines if one[-1]], unique)

    def fetch(self, relation: str, order: str) -> Iterator[Fetched]:
        cursor = self.connection.execute(f"SELECT * FROM {relation}{order}")
        pieces: list[list[tuple[pl.Series, pl.Series]]] = [[] for _ in cursor.description]
        while rows := cursor.fetchmany(_BATCH_CELLS // len(pieces) + 1):
            for own, values in zip(pieces, zip(*rows, strict=True), strict=True):
                own.append(_sqlite_cells(values))
        for (name, *_), own in zip(cursor.description, pieces, strict=True):
            texts, types = (
                pl.concat(one, rechunk=True)
                for one in zip(*own or [_sqlite_cells(())], strict=True)
            )
            dtype = pl.Object() if (types == "bytes").any() else pl.String()
            yield Fetched(name, texts, dtype, types)


def _sqlite_cells(values: tuple[Any, ...]) -> tuple[pl.Series, pl.Series]:
    """Return each value's text and type, since an SQLite column can mix types."""
    kinds: set[Any] = set(map(type, values)) - {type(None)}
    if len(kinds) == 1 and bytes not in kinds:
        typed = pl.Series(values, dtype=(kind := kinds.pop()))
        return series_text(typed), _types_by_nulls(typed, _SQLITE_TYPES[kind])
    types = pl.Series([_SQLITE_TYPES[type(one)] for one in values], dtype=_CELL_TYPES)
    return values_text(list(values)), types


class _TypedEngine(Engine):
    """A database with typed columns. It spells the values itself, so it can read them back."""

    @abstractmethod
    def _arrow(self, query: str) -> Any: ...

    def table_names(self) -> list[str]:
        own = "table_schema = current_schema() OR table_schema = ANY(current_schemas(false))"
        return [
            name
            for (name,) in self.rows(
                f"SELECT table_name FROM information_schema.tables WHERE {own}"
            )
        ]

    def fetch(self, relation: str, order: str) -> Iterator[Fetched]:
        fields = list(self._arrow(f"SELECT * FROM {relation} LIMIT 0").schema)
        if len({field.name for field in fields}) < len(fields):
            raise LowliftError("the query gives two columns the same name")
        dtypes = list(map(self._dtype, fields))
        cells = []
        for at, (field, dtype) in enumerate(zip(fields, dtypes, strict=True)):
            cell = f"t.{identifier(field.name)}"
            cells.append(f"{cell if dtype.is_integer() else f'CAST({cell} AS TEXT)'} AS c{at}")
        frame = pl.DataFrame(self._arrow(f"SELECT {', '.join(cells)} FROM {relation}{order}"))
        for field, dtype, values in zip(fields, dtypes, frame, strict=True):
            types = _types_by_nulls(values, "text") if dtype == pl.String else None
            yield Fetched(field.name, _as_usual(values.cast(pl.String), dtype), dtype, types)

    def _dtype(self, field: Any) -> pl.DataType:
        """Return a column's Polars type. An `Object` column takes only texts that it has."""
        notes = field.metadata or {}
        name = notes.get(b"POSTGRESQL:type") or notes.get(b"ADBC:postgresql:typname")
        if name == b"numeric":
            return pl.Decimal(38, 0)
        dtype = None if b"ARROW:extension:name" in notes else arrow_dtype(field)
        if dtype is None or name == b"money":  # The driver gives money as a number of cents.
            return pl.Object()
        if dtype == pl.String:
            return dtype if name is None or name in _POSTGRESQL_TEXTS else pl.Object()
        is_plain = dtype.is_numeric() or dtype in (pl.Boolean, pl.Date, pl.Time, pl.Datetime)
        return dtype if is_plain else pl.Object()


def _types_by_nulls(values: pl.Series, kind: str) -> pl.Series:
    return pl.Series([kind, "null"], dtype=_CELL_TYPES).gather(values.is_null().cast(pl.UInt32))


def _as_usual(text: pl.Series, dtype: pl.DataType) -> pl.Series:
    """Respell the database's text for a value as it would be read from a file or a dataframe."""
    if dtype.is_float():
        return text.str.strip_suffix(".0")
    if dtype == pl.Datetime:
        return text.str.strip_suffix(MIDNIGHT).str.replace(r"(:.*[-+]\d\d)$", "${1}:00")
    return text


class Duckdb(_TypedEngine):
    dialect = "duckdb"

    def __init__(self, path: Path) -> None:
        self.connection = import_extra("duckdb", "duckdb").connect(str(path), read_only=True)

    def _arrow(self, query: str) -> Any:
        return pyarrow.table(self.connection.sql(query))

    def layout(self, table: str) -> Layout:
        lines = self.rows(f"DESCRIBE {table}")
        # Only a table's definition tells which columns are generated.
        tables = self.rows("SELECT table_name, sql FROM duckdb_tables()")
        definition = "".join(sql for name, sql in tables if table.endswith(identifier(name)))
        generated = [
            name
            for name, kind, *_ in lines
            if re.search(rf'[ ("]{re.escape(name)}"? {re.escape(kind)} GENERATED', definition)
        ]
        keys, unique = ([one[0] for one in lines if one[3] == key] for key in ("PRI", "UNI"))
        return Layout(keys, generated, unique)


class Postgresql(_TypedEngine):
    dialect = "postgresql"

    def __init__(self, url: str) -> None:
        self.connection = import_extra("adbc_driver_postgresql.dbapi", "postgresql").connect(url)
        with self.connection.cursor() as cursor:
            for setting in ("TRANSACTION READ ONLY", "DateStyle = ISO", "extra_float_digits = 1"):
                cursor.execute(f"SET {setting}")

    def _arrow(self, query: str) -> Any:
        with self.connection.cursor() as cursor:
            cursor.execute(query)
            return cursor.fetch_arrow_table()

    def layout(self, table: str) -> Layout:
        # An index may include further columns, which come after those of its key.
        indexed = (
            "EXISTS (SELECT FROM pg_index WHERE {} AND indrelid = attrelid "
            "AND attnum = ANY((CAST(indkey AS int2[]))[0:indnkeyatts - 1]))"
        )
        tests = indexed.format("indisprimary"), "attgenerated <> ''", indexed.format("indisunique")
        lines = self.rows(
            f"SELECT attname, {', '.join(tests)} FROM pg_attribute WHERE attnum > 0 "
            f"AND NOT attisdropped AND attrelid = CAST({literal(table)} AS regclass) "
            "ORDER BY attnum"
        )
        return Layout(*([line[0] for line in lines if line[at]] for at in (1, 2, 3)))

    def table_names(self) -> list[str]:
        views = "SELECT matviewname FROM pg_matviews WHERE schemaname = ANY(current_schemas(false))"
        return [*super().table_names(), *(name for (name,) in self.rows(views))]


@contextmanager
def connected(url: str) -> Iterator[Engine]:
    """Yield an engine for a URL. A driver's error becomes a one-line message with no password."""
    name, scheme = name_of(url), re.split(r"[+:]", url)[0].lower()
    path = file_of(url)
    if scheme not in ("postgresql", "postgres") and path is None:
        kinds = "sqlite:///FILE, duckdb:///FILE or postgresql://USER@HOST/NAME"
        raise LowliftError(f"cannot read {name}: a URL must be {kinds}")
    if path and not path.is_file():
        raise LowliftError(f"cannot read {name}: there is no file {path}")
    try:
        engine: Engine
        if path:
            engine = Sqlite(path) if scheme == "sqlite" else Duckdb(path)
        else:
            engine = Postgresql(f"postgresql://{url.partition('://')[2]}")
        with closing(engine.connection):
            yield engine
    except LowliftError, MemoryError:
        raise
    except Exception as error:  # Each driver has errors of its own, and Arrow's on top.
        cause = without_password(first_line(error))
        raise LowliftError(f"cannot read {name}: {_without_parts(cause, url)}") from None


def _without_parts(message: str, url: str) -> str:
    """Mask each piece of the URL's password in a message.

    A driver that misparses a password takes its pieces for a host or a port, and names them.
    """
    found = re.search(r"://[^:/@]*:(.*)@", url)
    pieces = re.split(r"[@/:?&=,\[\]]", found[1]) if found else []
    pieces += re.split(r"[\s&=]", "".join(re.findall(r"(?is)password=(.*)", url)))
    for piece in sorted({*pieces, *map(unquote, pieces)} - {""}, key=len, reverse=True):
        message = re.sub(rf"(?<![A-Za-z]){re.escape(piece)}(?![A-Za-z])", "***", message)
    return message
