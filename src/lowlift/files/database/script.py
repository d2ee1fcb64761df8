"""Writing an SQL script that makes all its changes or none.

Each update is guarded by its row's key and old values. The script counts the rows that match the
guard before the update, and those that hold the new values after it. At the end it violates a
constraint, and so fails, unless every count is one. That also catches an update that is skipped.
Deletes and inserts are guarded alike, by the whole row.

Shells go on after an error. So each update also reads the table of counts, which exists only within
the transaction. The script has no command of any shell, so that drivers can run it too.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import batched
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
_COUNTS, _LOCK = "lowlift_guards", "lowlift_lock"
_LONGEST_CHAIN = 100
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


class Alteration(NamedTuple):
    """Changes to a table's columns, made in this order. `added` has the SQL of their types."""

    before: Sequence[str] = ()  # all the table's columns
    dropped: Sequence[str] = ()
    renamed: Mapping[str, str] = frozendict()
    added: Mapping[str, str] = frozendict()

    def __bool__(self) -> bool:
        return bool(self.dropped or self.renamed or self.added)

    @property
    def after(self) -> list[str]:
        kept = (self.renamed.get(name, name) for name in self.before if name not in self.dropped)
        return [*kept, *self.added]


class Row(NamedTuple):
    keys: list[Cell]
    cells: list[Cell]


class Changes(NamedTuple):
    """All that a script does. The `demands` are queries that must each give 1 beforehand.

    Rows are changed after the `alteration`, and so have its names.
    """

    updates: Sequence[Update] = ()
    deletes: Sequence[Row] = ()
    inserts: Sequence[Row] = ()
    alteration: Alteration = Alteration()
    demands: Sequence[str] = ()


class _Guard(str):
    """A query that must give 1."""

    __slots__ = ()


def script(dialect: str, table: str, bare_name: str, changes: Changes) -> Iterator[str]:
    """Yield an opening comment, and then the script's statements."""
    work = [
        *map(_Guard, changes.demands),
        *_altering(dialect, table, bare_name, changes.alteration),
        *_changing_rows(dialect, table, changes),
    ]
    yield f"-- {_summary(changes)}. If any of them has changed, none is made."
    yield from _opening(dialect, sum(isinstance(one, _Guard) for one in work))
    if changes.alteration and dialect == "postgresql":
        yield f"LOCK TABLE {table};"  # No write may slip in between a guard and a column's drop.
    for one in work:
        yield f"INSERT INTO {_COUNTS} (matched) {one};" if isinstance(one, _Guard) else f"{one};"
    or_rollback = " OR ROLLBACK" * (dialect == "sqlite")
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


def _summary(changes: Changes) -> str:
    alteration = changes.alteration
    counts = {
        "deletes of {} rows": len(changes.deletes),
        "inserts of {} rows": len(changes.inserts),
        "changes to {} columns": sum(map(len, alteration[1:])),
    }
    others = [words.format(f"{count:,}") for words, count in counts.items() if count]
    return ", ".join([f"Updates to {len(changes.updates):,} rows", *others])


def _changing_rows(dialect: str, table: str, changes: Changes) -> Iterator[str]:
    or_rollback = " OR ROLLBACK" * (dialect == "sqlite")
    is_going_on = f"EXISTS (SELECT 1 FROM {_COUNTS})"
    one, none = (f"SELECT {count} FROM {table} WHERE" for count in ("count(*)", "1 + count(*)"))
    for keys, cells in changes.deletes:
        before = row_test(keys, cells, dialect)
        yield _Guard(f"{one} {before}")
        yield f"DELETE FROM {table} WHERE {before} AND {is_going_on}"
        yield _Guard(f"{none} {row_test(keys, [], dialect)}")
    for keys, olds, news in changes.updates:
        before = row_test(keys, olds, dialect)
        settings = ", ".join(
            sql(t"{cell.column:name} = {_new_value(cell, dialect):sql}") for cell in news
        )
        yield _Guard(f"{one} {before}")
        yield f"UPDATE{or_rollback} {table} SET {settings} WHERE {before} AND {is_going_on}"
        yield _Guard(f"{one} {row_test(keys, news, dialect)}")
    overriding = " OVERRIDING SYSTEM VALUE" * (dialect == "postgresql")
    for keys, cells in changes.inserts:
        names = sql(t"{[cell.column for cell in keys + cells]:name}")
        values = ", ".join(_new_value(cell, dialect) for cell in keys + cells)
        yield _Guard(f"{none} {row_test(keys, [], dialect)}")
        source = f"SELECT {values} WHERE {is_going_on}"
        yield f"INSERT{or_rollback} INTO {table} ({names}){overriding} {source}"
        yield _Guard(f"{one} {row_test(keys, cells, dialect)}")


def _altering(dialect: str, table: str, bare_name: str, alteration: Alteration) -> Iterator[str]:
    """These come before any statement that may roll back, since they cannot read the counts."""
    if not alteration:
        return
    renames = list(alteration.renamed.items())
    if {name.lower() for name, _ in renames} & {name.lower() for _, name in renames}:
        spare = [f"lowlift_column_{at}" for at in range(len(renames))]
        olds, news = zip(*renames, strict=True)
        renames = [*zip(olds, spare, strict=True), *zip(spare, news, strict=True)]
    clauses = [
        *(sql(t"DROP COLUMN {name:name}") for name in alteration.dropped),
        *(sql(t"RENAME COLUMN {old:name} TO {new:name}") for old, new in renames),
        *(sql(t"ADD COLUMN {name:name} {type:sql}") for name, type in alteration.added.items()),
    ]
    statements = [f"ALTER TABLE {table} {clause}" for clause in clauses]
    if dialect != "sqlite":  # There, any error ends the transaction.
        yield from statements
        return
    yield _has_columns(bare_name, alteration.before)
    yield from statements
    yield _has_columns(bare_name, alteration.after)
    # Another writer's lock may have kept the table of counts from being made, and then passed.
    yield f"CREATE TEMPORARY TABLE {_LOCK} (held CONSTRAINT {_VERDICT} CHECK (held = 1))"
    is_made = f"SELECT count(*) FROM sqlite_master WHERE name = '{_COUNTS}'"
    yield f"INSERT OR ROLLBACK INTO {_LOCK} {is_made}"
    yield f"DROP TABLE IF EXISTS {_LOCK}"


def _has_columns(table: str, names: Sequence[str]) -> _Guard:
    wanted = [sql(t"({str(at):sql}, {name})") for at, name in enumerate(names)]
    test = sql(t"count(*) = {str(len(names)):sql} AND min((cid, name) IN (VALUES {wanted:sql}))")
    return _Guard(sql(t"SELECT {test:sql} FROM pragma_table_xinfo({table})"))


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


def _new_value(cell: Cell, dialect: str) -> str:
    """PostgreSQL takes a literal for any type, such as JSON, but not an expression of text."""
    if dialect == "postgresql" and cell.is_odd and re.search("[\r\n\x1a]", cell.text):
        escapes = {"\\": "\\\\", "\r": r"\r", "\n": r"\n", "\x1a": r"\x1a"}
        return "E" + literal(cell.text.translate(str.maketrans(escapes)))
    return value_sql(cell.text, cell.type, dialect)


def row_test(keys: list[Cell], cells: list[Cell], dialect: str) -> str:
    """Return an SQL test that a row has this key, and exactly these cells."""
    tests = [*(_is(cell, dialect) for cell in keys), *(_holds(cell, dialect) for cell in cells)]
    # SQLite limits the depth of an expression, which a chain over a wide row would pass.
    chains = [" AND ".join(own) for own in batched(tests, _LONGEST_CHAIN, strict=False)]
    return chains[0] if len(chains) == 1 else " AND ".join(f"({one})" for one in chains)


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
