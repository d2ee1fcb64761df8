"""Connecting to a database's URL, finding the table, and reading it."""

import re
from contextlib import closing
from difflib import get_close_matches
from typing import NamedTuple

from lowlift.errors import LowliftError
from lowlift.files.database.engine import Engine, Fetched, Layout, TableName
from lowlift.files.database.sqlite import Sqlite
from lowlift.phrases import shown
from lowlift.runtime.extras import first_line
from lowlift.sql_text import sql
from lowlift.urls import file_of, name_of, without_pieces_of_password
lazy from lowlift.files.database.duckdb import Duckdb
lazy from lowlift.files.database.postgresql import Postgresql


class Reading(NamedTuple):
    """What was read, through an `engine` that is now closed. `target` is quoted for SQL."""

    engine: Engine
    table: TableName | None
    target: str | None
    layout: Layout
    columns: list[Fetched]


def read_database(url: str, table: str | None, query: str | None) -> Reading:
    """A driver's error becomes a one-line message with no password."""
    try:
        engine = _connect(url)
        with closing(engine.connection):
            return _read(engine, table, query)
    except LowliftError, MemoryError:
        raise
    except Exception as error:  # Each driver has errors of its own, and Arrow's on top.
        cause = without_pieces_of_password(first_line(error), url)
    # Raised out here, it does not keep the driver's error as its context.
    raise LowliftError(f"cannot read {name_of(url)}: {cause}")


def _connect(url: str) -> Engine:
    if re.match(r"(?i)postgres(ql)?(\+\w+)?://", url):
        return Postgresql(f"postgresql://{url.partition('://')[2]}")
    if (path := file_of(url)) is None:
        kinds = "sqlite:///FILE, duckdb:///FILE or postgresql://USER@HOST/NAME"
        raise LowliftError(f"a database's URL must be {kinds}; cannot read {name_of(url)}")
    if not path.is_file():
        raise LowliftError(f"cannot read {name_of(url)}: there is no file {path}")
    return Sqlite(path) if url.lower().startswith("sqlite") else Duckdb(path)


def _read(engine: Engine, table: str | None, query: str | None) -> Reading:
    found = None if query and not table else _find_table(engine.tables(), table)
    target, layout = (engine.quoted(found), engine.layout(found)) if found else (None, Layout())
    relation = f"(\n{query.strip().rstrip(';')}\n)" if query else target
    keys = [sql(t"t.{name:name}") for name in layout.primary_key]
    order = sql(t" ORDER BY {keys:sql}") if keys and not query else ""
    columns = list(engine.fetch(f"{relation} AS t", order))
    return Reading(engine, found, target, layout, columns)


def _find_table(tables: list[TableName], wanted: str | None) -> TableName:
    """Find a table by `name` or `schema.name`. Case matters only where it tells two apart."""
    visible = {one.name: one for one in tables if one.is_visible}
    if wanted is None:
        some = ", ".join(map(shown, sorted(visible)[:10]))
        raise LowliftError(f"give `table` or `query`; the database has the tables: {some}")
    named = {f"{one.schema}.{one.name}": one for one in tables} | visible
    alike = [name for name in named if name.lower() == wanted.lower()]
    if wanted in named or len(alike) == 1:
        return named.get(wanted) or named[alike[0]]
    if alike:
        raise LowliftError(f"{wanted!r} could be the table {' or '.join(map(repr, sorted(alike)))}")
    elsewhere = [name for name, one in named.items() if one.name.lower() == wanted.lower()]
    close = elsewhere or get_close_matches(wanted, named if "." in wanted else visible, 1, 0)
    nearest = f"; the nearest is {close[0]!r}" if close else ""
    raise LowliftError(f"the database has no table {wanted!r}{nearest}")
