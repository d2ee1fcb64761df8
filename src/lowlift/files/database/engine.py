"""What Lowlift asks of each kind of database."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import closing
from typing import Any, ClassVar, NamedTuple

import polars as pl

from lowlift.sql_text import sql

CELL_TYPES = pl.Enum(["text", "number", "real", "bytes", "null"])


class Fetched(NamedTuple):
    """One column as text, with its type. `types` names each cell's type, where that can differ."""

    name: str
    text: pl.Series
    dtype: pl.DataType
    types: pl.Series | None


class TableName(NamedTuple):
    """A table or view. It `is_visible` if its name alone finds it."""

    schema: str
    name: str
    is_visible: bool
    is_view: bool


class Referrer(NamedTuple):
    """A foreign key that points at the table. Its own `table` is quoted for SQL."""

    table: str
    columns: Sequence[str]
    targets: Sequence[str]


class Layout(NamedTuple):
    """What a table's schema says of its columns, by name."""

    primary_key: Sequence[str] = ()
    unique: Collection[str] = ()  # those that a unique index or constraint reads
    linked: Collection[str] = ()  # those on either side of a foreign key
    generated: Mapping[str, Collection[str]] = frozendict()  # each with the columns that it reads
    declared_types: Mapping[str, str] = frozendict()
    required: Collection[str] = ()  # NOT NULL
    referrers: Sequence[Referrer] = ()
    plain: Collection[str] = ()  # those with only a name and a type, on which nothing depends
    is_alterable: bool = True  # whether all that names its columns would follow ALTER TABLE

    def locks(self) -> dict[str, str]:
        """Why each of the columns that must not change must not."""
        locks = dict.fromkeys(self.unique, "the column is unique, and rows may refer to it")
        locks |= dict.fromkeys(self.linked, "the column is part of a foreign key")
        pending = list(locks)
        while pending:
            inputs = set(self.generated.get(pending.pop(), ())) - locks.keys()
            locks |= dict.fromkeys(inputs, "a key is worked out from the column")
            pending += inputs
        return locks | dict.fromkeys(self.generated, "the database works this column out")


class Engine(ABC):
    """A read-only connection."""

    dialect: ClassVar[str]
    connection: Any

    def rows(self, query: str) -> list[Any]:
        with closing(self.connection.cursor()) as cursor:
            cursor.execute(query)
            return list(cursor.fetchall())

    def quoted(self, table: TableName) -> str:
        return sql(t"{table.schema:name}.{table.name:name}")

    @abstractmethod
    def tables(self) -> list[TableName]: ...

    @abstractmethod
    def layout(self, table: TableName) -> Layout: ...

    @abstractmethod
    def fetch(self, relation: str, order: str) -> Iterator[Fetched]: ...

    @abstractmethod
    def stored(self, texts: pl.Series, column: Fetched, declared_type: str) -> Fetched:
        """Return new texts as the column would give them back, with null where it cannot.

        This needs no connection.
        """


def types_by_nulls(values: pl.Series, kind: str) -> pl.Series:
    return pl.Series([kind, "null"], dtype=CELL_TYPES).gather(values.is_null().cast(pl.UInt32))
