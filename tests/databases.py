"""Databases to test on. PostgreSQL takes part if LOWLIFT_TEST_POSTGRESQL has a server's URL."""

import atexit
import os
import sqlite3
import subprocess
import tempfile
import uuid
from contextlib import closing, contextmanager, suppress
from functools import cache
from pathlib import Path

import duckdb
import polars as pl
from adbc_driver_postgresql import dbapi

import lowlift

POSTGRESQL = os.environ.get("LOWLIFT_TEST_POSTGRESQL")
TABLE = 'the "table"'


def quoted(name):
    return '"' + name.replace('"', '""') + '"'


class Sqlite:
    scheme = "sqlite"

    def __init__(self):
        self.folder = tempfile.TemporaryDirectory()
        self.path = Path(self.folder.name, "shop.db")
        self.url = f"{self.scheme}:///{self.path}"

    def connect(self):
        return closing(sqlite3.connect(self.path, isolation_level=None))

    def rows(self, query):
        with self.connect() as connection:
            return connection.execute(query).fetchall()

    def run(self, script):
        """Run a script as a shell does, which goes on after an error."""
        with self.connect() as connection:
            for statement in script.split(";\n"):
                with suppress(sqlite3.Error, duckdb.Error):
                    connection.execute(statement)

    def load(self, name, table):
        with self.connect() as connection:
            connection.execute("BEGIN")
            connection.execute(
                f"CREATE TABLE {quoted(name)} ({', '.join(map(quoted, table.columns))})"
            )
            rows = table.with_columns(pl.col(pl.Date, pl.Datetime).cast(pl.String)).rows()
            connection.executemany(
                f"INSERT INTO {quoted(name)} VALUES ({', '.join('?' * table.width)})", rows
            )
            connection.execute("COMMIT")

    @contextmanager
    def holding(self, name, table):
        self.load(name, table)
        try:
            yield
        finally:
            self.run(f"DROP TABLE {quoted(name)};\n")


class Duckdb(Sqlite):
    scheme = "duckdb"

    def connect(self):
        return duckdb.connect(str(self.path), config={"threads": 1})

    def load(self, name, table):
        with self.connect() as connection:
            connection.register("given", table.to_arrow())
            connection.execute(f"CREATE TABLE {quoted(name)} AS SELECT * FROM given")


class DuckdbInMemory(Duckdb):
    def __init__(self):
        self.connect = duckdb.connect(config={"threads": 1}).cursor


@cache
def _kept_connection(url):
    """Connecting takes far longer than a test's queries do."""
    connection = dbapi.connect(url, autocommit=True)
    atexit.register(connection.close)
    return connection


class Postgresql(Sqlite):
    """Each has a schema of its own, so that tests can run side by side."""

    scheme = "postgresql"

    def __init__(self):
        self.schema = f"test_{uuid.uuid4().hex}"
        self.url = f"{POSTGRESQL}?options=-csearch_path%3D{self.schema}"
        with self._cursor() as cursor:
            cursor.execute(f"CREATE SCHEMA {self.schema}")

    def _cursor(self):
        """In a session that all share whose URLs differ only in the schema."""
        cursor = _kept_connection(self.url.replace(self.schema, "public")).cursor()
        if self.schema in self.url:
            cursor.execute(f"SET search_path = {self.schema}")
        return cursor

    def rows(self, query):
        with self._cursor() as cursor:
            cursor.execute(query.strip().rstrip(";"))
            return cursor.fetchall()

    def run(self, script):
        subprocess.run(["psql", "-qX", self.url], input=script.encode(), capture_output=True)

    def load(self, name, table):
        with self._cursor() as cursor:
            cursor.adbc_ingest(name, table.to_arrow(compat_level=pl.CompatLevel.oldest()))


KINDS = [Sqlite, Duckdb, *[Postgresql] * bool(POSTGRESQL)]


def databases():
    return [kind() for kind in KINDS]


@cache
def _shared_databases():
    return [DuckdbInMemory() if kind is Duckdb else kind() for kind in KINDS]


def rows_by_sql(table, rules):
    """The rows that SQLite returns, once DuckDB and any PostgreSQL have returned the same."""
    query, table = lowlift.export(rules, "sql", table=TABLE), table.with_row_index()
    table = table.with_columns(pl.col("index").cast(pl.Int64))
    found = []
    for database in _shared_databases():
        with database.holding(TABLE, table):
            found.append(sorted(row[0] for row in database.rows(query)))
    assert found[1:] == found[:-1]
    return found[0]


def by_hand(*changes):
    frame = pl.DataFrame(changes, ["row", "column", "value", "suggestion"], orient="row")
    return frame.with_columns(accept=True)


def script_of(result):
    with tempfile.TemporaryDirectory() as folder:
        result.write(path := Path(folder, "script.sql"))
        return path.read_bytes().decode()
