"""Time reading a table from each kind of database, against the driver's own fetch."""

import argparse
import sqlite3
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

import duckdb
import polars as pl
from adbc_driver_postgresql import dbapi
from formats import make_table
from measuring import markdown, median_time

from lowlift.files import open_source

TABLE = "lowlift_benchmark"
Case = tuple[str, str, str, Callable[[], object]]
"""The database, its URL, the name of the driver's way to fetch, and a call that does so."""


def fetch(connect: Callable[[], object], way: str) -> object:
    with closing(connect()) as connection, closing(connection.cursor()) as cursor:
        cursor.execute(f"SELECT * FROM {TABLE}")
        return getattr(cursor, way)()


def fetch_from_duckdb(path: Path) -> object:
    """Through a cursor, DuckDB would copy the rows once more."""
    with duckdb.connect(path, read_only=True) as connection:
        return connection.table(TABLE).to_arrow_table()


def cases(table: pl.DataFrame, folder: Path, postgresql: str | None) -> Iterator[Case]:
    connect = partial(sqlite3.connect, path := folder / "table.sqlite")
    with closing(connect()) as connection, connection:
        connection.execute(f"CREATE TABLE {TABLE} ({', '.join(table.columns)})")
        marks = ", ".join("?" * table.width)
        connection.executemany(f"INSERT INTO {TABLE} VALUES ({marks})", table.iter_rows())
    yield "SQLite", f"sqlite:///{path}", "fetchall", partial(fetch, connect, "fetchall")

    with duckdb.connect(path := folder / "table.duckdb") as connection:
        connection.from_arrow(table.to_arrow()).create(TABLE)
    yield "DuckDB", f"duckdb:///{path}", "to_arrow_table", partial(fetch_from_duckdb, path)

    if postgresql:
        connect = partial(dbapi.connect, postgresql, autocommit=True)
        with connect() as connection, connection.cursor() as cursor:
            cursor.adbc_ingest(TABLE, table.to_arrow(compat_level=pl.CompatLevel.oldest()))
            way = "fetch_arrow_table"
            yield "PostgreSQL", postgresql, way, partial(fetch, connect, way)
            cursor.execute(f"DROP TABLE {TABLE}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--postgresql", help="The URL of a database in which to make a table.")
    options = parser.parse_args()
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        table = make_table(options.rows)
        for name, url, way, theirs in cases(table, Path(folder), options.postgresql):
            ours = median_time(partial(open_source, url, table=TABLE), 3)
            rows.append([name, ours, f"`{way}`", ours / median_time(theirs, 3)])
    print(markdown(["Database", "Read (s)", "The driver's call", "× that call"], rows))


if __name__ == "__main__":
    main()
