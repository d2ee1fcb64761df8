"""Writing an SQL script that makes all its updates or none.

Each update is guarded by its row's key and old values. The script counts the rows that match the
guard before the update, and those that hold the new values after it. At the end it violates a
constraint, and so fails, unless every count is one. This also works where a trigger skips an
update, or where a client goes on after an error, as SQLite's shell does.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from lowlift.sql_text import identifier, literal

_NUMBER = re.compile(r"-?(0|[1-9]\d*)(\.\d+)?(e[-+]?\d+)?")
_COUNTS = "lowlift_guards"
_VERDICT = "a_row_has_changed_or_refused_its_update"  # The database's error gives this name.
_BEGIN = {
    "sqlite": "BEGIN IMMEDIATE;",
    "duckdb": "BEGIN;",
    "postgresql": "BEGIN ISOLATION LEVEL REPEATABLE READ;\n"
    "SET LOCAL client_encoding = 'UTF8';\nSET LOCAL standard_conforming_strings = on;",
}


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
    yield _BEGIN[dialect]
    yield f"CREATE TEMPORARY TABLE {_COUNTS} (matched BIGINT);"
    for keys, olds, news in updates:
        row = [_is(cell, dialect) for cell in keys]
        before, after = (
            " AND ".join([*row, *(_holds(cell, dialect) for cell in cells)])
            for cells in (olds, news)
        )
        changes = ", ".join(f"{identifier(cell.column)} = {_value(cell, dialect)}" for cell in news)
        yield f"INSERT INTO {_COUNTS} SELECT count(*) FROM {table} WHERE {before};"
        if dialect == "sqlite":  # A trigger's rollback drops the counts, and so stops the rest.
            is_going_on = f"EXISTS (SELECT 1 FROM {_COUNTS})"
            yield f"UPDATE OR ABORT {table} SET {changes} WHERE {before} AND {is_going_on};"
        else:
            yield f"UPDATE {table} SET {changes} WHERE {before};"
        yield f"INSERT INTO {_COUNTS} SELECT count(*) FROM {table} WHERE {after};"
    constraint = f"CONSTRAINT {_VERDICT} CHECK (unchanged = {2 * len(updates)})"
    insert = "INSERT OR ROLLBACK" if dialect == "sqlite" else "INSERT"
    yield f"CREATE TEMPORARY TABLE {_VERDICT} (unchanged BIGINT {constraint});"
    yield f"{insert} INTO {_VERDICT} SELECT count(*) FROM {_COUNTS} WHERE matched = 1;"
    yield from (f"DROP TABLE IF EXISTS {name};" for name in (_COUNTS, _VERDICT))
    yield "COMMIT;"


def _value(cell: Cell, dialect: str) -> str:
    """Return a cell's value as an SQL expression."""
    if not cell.text and cell.type != "text":
        return "NULL"
    if cell.type in ("number", "real") and _NUMBER.fullmatch(cell.text):
        return cell.text + ".0" * (cell.type == "real" and cell.text.lstrip("-").isdecimal())
    # Shells and editors change a file's line ends, so those in a text are written by their codes.
    function = "char" if dialect == "sqlite" else "chr"
    pieces = re.split(r"([\r\n\x1a])", cell.text)
    return " || ".join(
        f"{function}({ord(piece)})" if at % 2 else literal(piece) for at, piece in enumerate(pieces)
    )


def _is(cell: Cell, dialect: str) -> str:
    value = _value(cell, dialect)
    return f"{identifier(cell.column)} {'IS' if value == 'NULL' else '='} {value}"


def _holds(cell: Cell, dialect: str) -> str:
    """Return an SQL test that a cell has exactly this value, even if its collation ignores case."""
    value = _value(cell, dialect)
    is_text = cell.is_odd or cell.type == "text" or (dialect == "sqlite" and "'" in value)
    if value == "NULL" or not is_text:
        return _is(cell, dialect)
    collation = "BINARY" if dialect == "sqlite" else '"C"'
    return f"CAST({identifier(cell.column)} AS TEXT) COLLATE {collation} = {value}"
