"""DuckDB."""

from pathlib import Path
from typing import Any

import pyarrow

from lowlift.files.database.definitions import (
    columns_in,
    columns_in_index,
    generated_columns,
    plain_columns,
)
from lowlift.files.database.engine import Layout, Referrer, TableName
from lowlift.files.database.typed_engine import TypedEngine
from lowlift.runtime.extras import import_extra
from lowlift.sql_text import sql


class Duckdb(TypedEngine):
    dialect = "duckdb"

    def __init__(self, path: Path) -> None:
        self.connection = import_extra("duckdb", "duckdb").connect(str(path), read_only=True)

    def _arrow(self, query: str) -> Any:
        return pyarrow.table(self.connection.sql(query))

    def quoted(self, table: TableName) -> str:
        """Name the database only where DuckDB insists, so that a script also fits a copy."""
        [(database,)] = self.rows("SELECT current_database()")
        is_ambiguous = database.lower() == table.schema.lower()
        return sql(t"{database:name}.") * is_ambiguous + super().quoted(table)

    def tables(self) -> list[TableName]:
        columns = "table_schema, table_name, table_schema = current_schema(), table_type = 'VIEW'"
        lines = self.rows(f"SELECT {columns} FROM information_schema.tables")
        return [TableName(*line) for line in lines]

    def layout(self, table: TableName) -> Layout:
        types = {name: type for name, type, *_ in self.rows(f"DESCRIBE {self.quoted(table)}")}
        columns = list(types)
        own = sql(t"schema_name = {table.schema} AND table_name = {table.name}")

        def constrained(kind: str) -> list[str]:
            lines = self.rows(
                sql(
                    t"""SELECT unnest(constraint_column_names) FROM duckdb_constraints()
                    WHERE {own:sql} AND constraint_type = {kind}"""
                )
            )
            return [name for name in columns if (name,) in lines]

        keys = constrained("PRIMARY KEY")
        unique = [*keys, *constrained("UNIQUE")]  # A foreign key can refer to no others.
        for (index,) in self.rows(f"SELECT sql FROM duckdb_indexes() WHERE is_unique AND {own}"):
            unique += columns_in_index(index, columns)
        definitions = self.rows(f"SELECT sql FROM duckdb_tables() WHERE {own}")
        definition, referrers = "".join(text for (text,) in definitions), self._referrers(table)
        # DuckDB alters no table that has an index or a referrer, and views do not follow it.
        views = self.rows("SELECT sql FROM duckdb_views() WHERE NOT internal")
        is_tied = bool(referrers or self.rows(f"SELECT 1 FROM duckdb_indexes() WHERE {own}"))
        is_tied |= any(columns_in(view, [table.name]) for (view,) in views)
        # Nor does it drop a column that comes before one with a key.
        linked = constrained("FOREIGN KEY")
        droppable = columns[max(map(columns.index, [*unique, *linked]), default=0) :]
        return Layout(
            keys,
            unique,
            linked,
            generated_columns(definition, columns),
            types,
            constrained("NOT NULL"),
            referrers,
            plain_columns(definition, types, ()).intersection(droppable),
            is_alterable=not is_tied,
        )

    def _referrers(self, table: TableName) -> list[Referrer]:
        lines = self.rows(
            sql(
                t"""SELECT table_name, constraint_column_names, referenced_column_names
                FROM duckdb_constraints() WHERE schema_name = {table.schema}
                AND lower(referenced_table) = lower({table.name})"""
            )
        )
        return [Referrer(self.quoted(table._replace(name=name)), *rest) for name, *rest in lines]
