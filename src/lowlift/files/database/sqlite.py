"""SQLite, in which each cell has a type of its own."""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import polars as pl

from lowlift.files.database.definitions import (
    columns_in,
    columns_in_index,
    generated_columns,
    plain_columns,
)
from lowlift.files.database.engine import (
    CELL_TYPES,
    Engine,
    Fetched,
    Layout,
    Referrer,
    TableName,
    types_by_nulls,
)
from lowlift.files.database.script import value_sql
from lowlift.files.typed.text import series_text, values_text
from lowlift.sql_text import sql

_BATCH_CELLS = 100_000  # Few enough to stay in the processor's cache.
_TYPES = {str: "text", int: "number", float: "real", bytes: "bytes", type(None): "null"}


class Sqlite(Engine):
    dialect = "sqlite"

    def __init__(self, path: Path) -> None:
        self.connection = sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)

    def tables(self) -> list[TableName]:
        kinds = "type IN ('table', 'view') AND name NOT LIKE 'sqlite!_%' ESCAPE '!'"
        lines = self.rows(f"SELECT name, type FROM sqlite_master WHERE {kinds}")
        return [TableName("main", name, True, kind == "view") for name, kind in lines]

    def layout(self, table: TableName) -> Layout:
        name = table.name
        types = dict(self.rows(sql(t"SELECT name, type FROM pragma_table_xinfo({name})")))
        keys = self._texts(sql(t"SELECT name FROM pragma_table_info({name}) WHERE pk ORDER BY pk"))
        indexes = sql(t'SELECT name FROM pragma_index_list({name}) WHERE "unique"')
        unique = self._texts(f"SELECT c.name FROM ({indexes}) AS i, pragma_index_info(i.name) AS c")
        for index in self._texts(f"SELECT sql FROM sqlite_master WHERE name IN ({indexes})"):
            unique += columns_in_index(index, types)
        links = sql(
            t"""SELECT name FROM pragma_table_xinfo({name}) WHERE name COLLATE NOCASE IN (
            SELECT "from" FROM pragma_foreign_key_list({name}) UNION
            SELECT "to" FROM sqlite_master AS m, pragma_foreign_key_list(m.name)
            WHERE "table" = {name} COLLATE NOCASE)"""
        )
        own = sql(t"SELECT sql FROM sqlite_master WHERE type = 'table' AND name = {name}")
        definition = "".join(self._texts(own))
        others = self._texts("SELECT sql FROM sqlite_master WHERE type <> 'table'")
        return Layout(
            keys,
            unique,
            self._texts(links),
            generated_columns(definition, types),
            types,
            self._texts(sql(t'SELECT name FROM pragma_table_xinfo({name}) WHERE "notnull"')),
            self._referrers(name, keys),
            plain_columns(definition, types, (one for one in others if columns_in(one, [name]))),
        )

    def _referrers(self, name: str, keys: list[str]) -> list[Referrer]:
        """A foreign key that names no columns of its parent means the primary key."""
        lines = self.rows(
            sql(
                t"""SELECT m.name, json_group_array("from"), json_group_array("to")
                FROM sqlite_master AS m, pragma_foreign_key_list(m.name)
                WHERE "table" = {name} COLLATE NOCASE GROUP BY m.name, id"""
            )
        )
        return [
            Referrer(
                sql(t"main.{child:name}"),
                json.loads(own),
                named if all(named := json.loads(targets)) else keys,
            )
            for child, own, targets in lines
        ]

    def _texts(self, query: str) -> list[str]:
        return [text for (text,) in self.rows(query) if text is not None]

    def fetch(self, relation: str, order: str) -> Iterator[Fetched]:
        cursor = self.connection.execute(f"SELECT * FROM {relation}{order}")
        pieces: list[list[tuple[pl.Series, pl.Series]]] = [[] for _ in cursor.description]
        while rows := cursor.fetchmany(_BATCH_CELLS // len(pieces) + 1):
            for own, values in zip(pieces, zip(*rows, strict=True), strict=True):
                own.append(_cells(values))
        for (name, *_), own in zip(cursor.description, pieces, strict=True):
            texts, types = (
                pl.concat(one, rechunk=True) for one in zip(*own or [_cells(())], strict=True)
            )
            dtype = pl.Object() if (types == "bytes").any() else pl.String()
            yield Fetched(name, texts, dtype, types)

    def stored(self, texts: pl.Series, column: Fetched, declared_type: str) -> Fetched:
        """Let SQLite itself convert the texts, in a scratch column of the same type."""
        if column.dtype == pl.Object:
            return column._replace(text=texts.clear(len(texts)), types=None)
        assert column.types is not None
        known = column.types.filter(column.types != "null")
        usual = str(known.mode().cast(pl.String).min()) if len(known) else "text"
        affinity = "BLOB" if declared_type.upper() in ("", "ANY") else declared_type
        with closing(sqlite3.connect(":memory:")) as scratch:
            scratch.execute(sql(t"CREATE TABLE cells (cell {affinity:name})"))
            for text in texts:
                scratch.execute(f"INSERT INTO cells VALUES ({value_sql(text, usual, 'sqlite')})")
            text, types = _cells([cell for (cell,) in scratch.execute("SELECT cell FROM cells")])
        return column._replace(text=text, types=types)


def _cells(values: Sequence[Any]) -> tuple[pl.Series, pl.Series]:
    """Return each value's text and type."""
    kinds: set[Any] = set(map(type, values)) - {type(None)}
    if len(kinds) == 1 and bytes not in kinds:
        typed = pl.Series(values, dtype=(kind := kinds.pop()))
        return series_text(typed), types_by_nulls(typed, _TYPES[kind])
    types = pl.Series([_TYPES[type(one)] for one in values], dtype=CELL_TYPES)
    # Python spells some floats in another way than Polars does.
    reals = pl.Series([one if type(one) is float else None for one in values], dtype=pl.Float64)
    return series_text(reals).fill_null(values_text(list(values))), types
