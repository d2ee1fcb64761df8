"""A script that makes all its updates or none.

Each update is guarded by its row's key and old values. The script counts the rows that fit each
guard, and last breaks a constraint unless every count is one. So it also holds where a client goes
on after an error, as SQLite's shell does.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from lowlift.sql_text import identifier, literal

_NUMBER = re.compile(r"-?(0|[1-9]\d*)(\.\d+)?(e[-+]?\d+)?")
_COUNTS = "lowlift_guards"
_VERDICT = "a_row_has_changed_since_it_was_read"  # The database's error gives this name.
_BEGIN = {
    "sqlite": "BEGIN IMMEDIATE;",
    "duckdb": "BEGIN;",
    "postgresql": "BEGIN ISOLATION LEVEL REPEATABLE READ;\n"
    "SET LOCAL client_encoding = 'UTF8';\nSET LOCAL standard_conforming_strings = on;",
}


class Cell(NamedTuple):
    """`type` is as `Source.cell_types` names it. A type that `is_odd` may lack an equals sign."""

    column: str
    text: str
    type: str | None
    is_odd: bool


class Update(NamedTuple):
    keys: list[Cell]
    olds: list[Cell]
    news: list[Cell]


def update_script(dialect: str, table: str, updates: list[Update]) -> Iterator[str]:
    """The statements, and first a comment."""
    yield f"-- Updates to {len(updates):,} rows. If any of them has changed, none is made."
    yield _BEGIN[dialect]
    yield f"CREATE TEMPORARY TABLE {_COUNTS} (matched BIGINT);"
    for keys, olds, news in updates:
        tests = [*(_is(cell, dialect) for cell in keys), *(_holds(cell, dialect) for cell in olds)]
        guard = " AND ".join(tests)
        changes = ", ".join(f"{identifier(cell.column)} = {_value(cell, dialect)}" for cell in news)
        if dialect == "sqlite":  # There a failed update does not end the transaction.
            yield f"UPDATE OR ABORT {table} SET {changes} WHERE {guard};"
            yield f"INSERT INTO {_COUNTS} VALUES (changes());"
        else:
            yield f"INSERT INTO {_COUNTS} SELECT count(*) FROM {table} WHERE {guard};"
            yield f"UPDATE {table} SET {changes} WHERE {guard};"
    constraint = f"CONSTRAINT {_VERDICT} CHECK (unchanged = {len(updates)})"
    insert = "INSERT OR ROLLBACK" if dialect == "sqlite" else "INSERT"
    yield f"CREATE TEMPORARY TABLE {_VERDICT} (unchanged BIGINT {constraint});"
    yield f"{insert} INTO {_VERDICT} SELECT count(*) FROM {_COUNTS} WHERE matched = 1;"
    yield from (f"DROP TABLE IF EXISTS {name};" for name in (_COUNTS, _VERDICT))
    yield "COMMIT;"


def _value(cell: Cell, dialect: str) -> str:
    if not cell.text and cell.type != "text":
        return "NULL"
    if cell.type == "number" and _NUMBER.fullmatch(cell.text):
        return cell.text
    # Shells and editors change the line ends of a file, so none stands in a text.
    function = "char" if dialect == "sqlite" else "chr"
    pieces = re.split(r"([\r\n\x1a])", cell.text)
    return " || ".join(
        f"{function}({ord(piece)})" if at % 2 else literal(piece) for at, piece in enumerate(pieces)
    )


def _is(cell: Cell, dialect: str) -> str:
    value = _value(cell, dialect)
    return f"{identifier(cell.column)} {'IS' if value == 'NULL' else '='} {value}"


def _holds(cell: Cell, dialect: str) -> str:
    """Exactly, though the column's collation may pass over letter case."""
    if cell.text and (cell.is_odd or cell.type == "text") and dialect != "sqlite":
        exactly = ' COLLATE "C"'
        return f"CAST({identifier(cell.column)} AS TEXT){exactly} = {_value(cell, dialect)}"
    return _is(cell, dialect) + " COLLATE BINARY" * (cell.type == "text" and dialect == "sqlite")
