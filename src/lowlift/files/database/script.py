"""Writing an SQL script that makes all its updates or none.

Each update is guarded by its row's key and old values. The script counts the rows that match the
guard before the update, and those that hold the new values after it. At the end it violates a
constraint, and so fails, unless every count is one. That also catches an update that is skipped.

Shells go on after an error. So each update also reads the table of counts, which exists only within
the transaction. The script has no command of any shell, so that drivers can run it too.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from lowlift.sql_text import literal, sql

POSTGRESQL_SETTINGS = (
    "client_encoding = 'UTF8'",
    "standard_conforming_strings = on",
    "DateStyle = ISO",
    "IntervalStyle = postgres",
    "extra_float_digits = 1",
    "bytea_output = hex",
)
"""Reading and the script both set these, so that a value has one text in any session."""

_NUMBER = re.compile(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?(e[-+]?[0-9]+)?")
_COUNTS = "lowlift_guards"
_VERDICT = "a_row_has_changed_or_refused_its_update"  # The database's error gives this name.


class Cell(NamedTuple):
    """A value in the script. `type` is as `Source.cell_types` names it.

    `is_odd` marks an unusual column type, which may have no = operator and is compared as text.
    """

    column: str
    text: str
    type: str | None
    is_odd: bool


class Update(NamedTuple):
    """The update of one row: its key, and the changed cells before and after."""

    keys: list[Cell]
    olds: list[Cell]
    news: list[Cell]


def update_script(dialect: str, table: str, updates: list[Update]) -> Iterator[str]:
    """Yield an opening comment, and then the script's statements."""
    yield f"-- Updates to {len(updates):,} rows. If any of them has changed, none is made."
    yield from _opening(dialect, 2 * len(updates))
    or_rollback = " OR ROLLBACK" * (dialect == "sqlite")
    is_going_on = f"EXISTS (SELECT 1 FROM {_COUNTS})"
    count = f"INSERT INTO {_COUNTS} (matched) SELECT count(*) FROM {table} WHERE"
    for keys, olds, news in updates:
        row = [_is(cell, dialect) for cell in keys]
        before, after = (
            " AND ".join([*row, *(_holds(cell, dialect) for cell in cells)])
            for cells in (olds, news)
        )
        changes = ", ".join(
            sql(t"{cell.column:name} = {value_sql(cell.text, cell.type, dialect):sql}")
            for cell in news
        )
        yield f"{count} {before};"
        yield f"UPDATE{or_rollback} {table} SET {changes} WHERE {before} AND {is_going_on};"
        yield f"{count} {after};"
    total = f"SELECT count(*) FROM {_COUNTS} WHERE matched = 1"
    yield f"INSERT{or_rollback} INTO {_COUNTS} (total) {total};"
    if dialect == "postgresql":
        yield "COMMIT AND CHAIN;"  # The chain keeps a pooler from changing the session.
        yield "-- Disconnect a client that went on after an error, so that it reports the failure."
        has_failed = f"to_regclass('pg_temp.{_COUNTS}') IS NULL"
        disconnect = "PERFORM pg_terminate_backend(pg_backend_pid())"
        yield f"DO $$ BEGIN {disconnect} WHERE {has_failed}; END $$;"
    yield f"DROP TABLE IF EXISTS {_COUNTS};"
    yield "COMMIT;"


def _opening(dialect: str, total: int) -> Iterator[str]:
    """Begin the transaction, and make the table of counts, which demands this `total` of ones."""
    if dialect == "postgresql":
        yield "BEGIN ISOLATION LEVEL REPEATABLE READ;"
        yield from (f"SET LOCAL {setting};" for setting in POSTGRESQL_SETTINGS)
        # psql can take back a failed statement alone, so it is the commit that must fail.
        demand = (
            f"UNIQUE, due BIGINT DEFAULT {total} CONSTRAINT {_VERDICT} "
            f"REFERENCES {_COUNTS} (total) DEFERRABLE INITIALLY DEFERRED"
        )
    else:
        yield "BEGIN;"  # Unlike BEGIN IMMEDIATE, this cannot fail.
        demand = f"CONSTRAINT {_VERDICT} CHECK (total = {total})"
    # In SQLite a lasting table takes the write lock, so no update runs without that lock.
    kind = "TABLE" if dialect == "sqlite" else "TEMPORARY TABLE"
    yield f"CREATE {kind} {_COUNTS} (matched BIGINT, total BIGINT {demand});"


def value_sql(text: str, cell_type: str | None, dialect: str) -> str:
    """Return a cell's value as an SQL expression."""
    if not text and cell_type != "text":
        return "NULL"
    if cell_type in ("number", "real") and _NUMBER.fullmatch(text):
        return text + ".0" * (cell_type == "real" and text.lstrip("-").isdecimal())
    # Shells and editors change a file's line ends, so those in a text are written by their codes.
    function = "char" if dialect == "sqlite" else "chr"
    return literal(text, {one: f"{function}({ord(one)})" for one in "\r\n\x1a\0" if one in text})


def _is(cell: Cell, dialect: str) -> str:
    value = value_sql(cell.text, cell.type, dialect)
    return sql(t"{cell.column:name} {'IS' if value == 'NULL' else '=':sql} {value:sql}")


def _holds(cell: Cell, dialect: str) -> str:
    """Return an SQL test that a cell has exactly this value, even if its collation ignores case."""
    value = value_sql(cell.text, cell.type, dialect)
    is_text = cell.is_odd or cell.type == "text" or (dialect == "sqlite" and "'" in value)
    if value == "NULL" or not is_text:
        return _is(cell, dialect)
    collation = "BINARY" if dialect == "sqlite" else "C"
    return sql(t"CAST({cell.column:name} AS TEXT) COLLATE {collation:name} = {value:sql}")
