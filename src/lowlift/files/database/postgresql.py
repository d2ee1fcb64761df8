"""PostgreSQL."""

import re
from decimal import Context, Decimal
from typing import Any

import polars as pl

from lowlift.files.database.definitions import columns_in
from lowlift.files.database.engine import Fetched, Layout, Referrer, TableName
from lowlift.files.database.script import POSTGRESQL_SETTINGS
from lowlift.files.database.typed_engine import TypedEngine
from lowlift.runtime.extras import import_extra
from lowlift.sql_text import sql

_TEXTS = {b"text", b"varchar", b"bpchar", b"name", b"citext"}
# An update of a table also reaches its partitions, and one of a view the tables beneath it.
_PARTS = """
    SELECT inhparent AS whole, inhrelid AS part FROM pg_inherits UNION
    SELECT ev_class, refobjid FROM pg_rewrite JOIN pg_depend ON objid = pg_rewrite.oid
    WHERE classid = 'pg_rewrite'::regclass AND refclassid = 'pg_class'::regclass AND ev_type = '1'
"""
# An index may include further columns, which come after those of its key.
_IS_INDEXED = "indrelid = attrelid AND attnum = ANY((CAST(indkey AS int2[]))[0:indnkeyatts - 1])"
_IS_LINKED = """contype = 'f' AND
    (conrelid = attrelid AND attnum = ANY(conkey) OR confrelid = attrelid AND attnum = ANY(confkey))
"""
_IS_PLAIN = """NOT attnotnull AND attacl IS NULL AND typbasetype = 0 AND attcollation = typcollation
    AND col_description(attrelid, attnum) IS NULL AND NOT EXISTS (SELECT 1 FROM pg_depend
    WHERE refclassid = 'pg_class'::regclass AND (refobjid, refobjsubid) = (attrelid, attnum))
"""
_REFERRERS = """SELECT format('%I.%I', nspname, relname),
    ARRAY(SELECT CAST(attname AS text) FROM pg_attribute WHERE attrelid = conrelid
        AND attnum = ANY(conkey) ORDER BY array_position(conkey, attnum)),
    ARRAY(SELECT CAST(attname AS text) FROM pg_attribute WHERE attrelid = confrelid
        AND attnum = ANY(confkey) ORDER BY array_position(confkey, attnum))
    FROM pg_constraint JOIN pg_class ON conrelid = pg_class.oid
    JOIN pg_namespace ON relnamespace = pg_namespace.oid WHERE contype = 'f'
"""


class Postgresql(TypedEngine):
    dialect = "postgresql"

    def __init__(self, url: str) -> None:
        self.connection = import_extra("adbc_driver_postgresql.dbapi", "postgresql").connect(url)
        with self.connection.cursor() as cursor:
            for setting in ("TRANSACTION READ ONLY", *POSTGRESQL_SETTINGS):
                cursor.execute(f"SET {setting}")
        [(encoding,)] = self.rows("SELECT current_setting('server_encoding')")
        self._codec = _codec(encoding)

    def _arrow(self, query: str) -> Any:
        with self.connection.cursor() as cursor:
            cursor.execute(query)
            return cursor.fetch_arrow_table()

    def _dtype(self, field: Any) -> pl.DataType:
        notes = field.metadata or {}
        name = notes.get(b"POSTGRESQL:type") or notes.get(b"ADBC:postgresql:typname")
        if name in _TEXTS:
            return pl.String()
        if name == b"numeric":
            return pl.Decimal(38, 0)  # The driver does not tell its scale.
        dtype = super()._dtype(field)
        # The driver gives money as a number of cents, and JSON or an enum as a text.
        return pl.Object() if name == b"money" or (name and dtype == pl.String) else dtype

    def tables(self) -> list[TableName]:
        lines = self.rows(
            """SELECT nspname, relname, pg_table_is_visible(pg_class.oid) AND nspname !~ '^pg_',
            relkind IN ('v', 'm') FROM pg_class JOIN pg_namespace ON relnamespace = pg_namespace.oid
            WHERE relkind IN ('r', 'p', 'v', 'm', 'f')"""
        )
        return [TableName(*line) for line in lines]

    def layout(self, table: TableName) -> Layout:
        own = sql(t"CAST(CAST({self.quoted(table)} AS regclass) AS oid)")
        family = f"""(WITH RECURSIVE family(id) AS (SELECT {own} UNION
            SELECT part FROM ({_PARTS}) AS parts JOIN family ON whole = id) TABLE family)"""
        are_columns = "attnum > 0 AND NOT attisdropped"

        def columns(catalogue: str, test: str) -> list[str]:
            query = f"SELECT attname FROM pg_attribute, {catalogue} WHERE {test} ORDER BY attnum"
            return [name for (name,) in self.rows(query)]

        types = dict(
            self.rows(
                f"""SELECT attname, coalesce(format_type(nullif(typbasetype, 0), typtypmod),
                format_type(atttypid, atttypmod)) FROM pg_attribute JOIN pg_type
                ON atttypid = pg_type.oid WHERE attrelid = {own} AND {are_columns}"""
            )
        )
        keys = columns("pg_index", f"indrelid = {own} AND indisprimary AND {_IS_INDEXED}")
        is_unique = f"indrelid IN {family} AND (indisunique OR indisexclusion)"
        unique = columns("pg_index", f"{is_unique} AND {_IS_INDEXED}")
        expressions = "pg_get_expr(indexprs, indrelid), ' ', pg_get_expr(indpred, indrelid)"
        for (text,) in self.rows(f"SELECT concat({expressions}) FROM pg_index WHERE {is_unique}"):
            unique += columns_in(text, types)
        linked = columns("pg_constraint", f"attrelid IN {family} AND {_IS_LINKED}")
        formulas = self.rows(
            f"""SELECT attname, pg_get_expr(adbin, adrelid) FROM pg_attribute JOIN pg_attrdef
            ON (adrelid, adnum) = (attrelid, attnum)
            WHERE attrelid IN {family} AND attgenerated <> ''"""
        )
        generated = {name: columns_in(formula, types) for name, formula in formulas}
        is_own = f"attrelid = {own} AND atttypid = pg_type.oid AND {are_columns}"
        required = columns("pg_type", f"{is_own} AND (attnotnull OR typnotnull)")
        plain = columns("pg_type", f"{is_own} AND {_IS_PLAIN}")
        # The text of a trigger's function does not follow its table's columns.
        ties = self.rows(
            f"""SELECT 1 FROM pg_trigger WHERE tgrelid IN {family} AND NOT tgisinternal
            UNION SELECT 1 FROM pg_inherits WHERE {own} IN (inhrelid, inhparent)"""
        )
        referrers = [
            Referrer(*line) for line in self.rows(f"{_REFERRERS} AND confrelid IN {family}")
        ]
        return Layout(keys, unique, linked, generated, types, required, referrers, plain, not ties)

    def stored(self, texts: pl.Series, column: Fetched, declared_type: str) -> Fetched:
        if column.dtype.is_decimal():
            numbers = [_as_numeric(text, declared_type) for text in texts]
            return column._replace(text=pl.Series(numbers, dtype=pl.String))
        stored = super().stored(texts, column, declared_type)
        fitting = [text and self._as_text(text, declared_type) for text in stored.text]
        return stored._replace(text=pl.Series(fitting, dtype=pl.String))

    def _as_text(self, text: str, declared_type: str) -> str | None:
        """Return the text, if both the database's encoding and the column's width can hold it."""
        width = re.fullmatch(r"character(?: varying)?\((\d+)\)", declared_type)
        is_encodable = text.encode(self._codec, "replace").decode(self._codec) == text
        fits = is_encodable and "\0" not in text and not (width and len(text) > int(width[1]))
        return text if fits else None


def _as_numeric(text: str, declared_type: str) -> str | None:
    """Spell a number with the column's decimal places, if it fits without rounding."""
    if not re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", text):
        return None
    number = Decimal(text)
    if size := re.fullmatch(r"numeric\((\d+),(-?\d+)\)", declared_type):
        digits, places = map(int, size.groups())
        number = Context(digits, traps=[]).quantize(number, Decimal(f"1e{-places}"))
    return f"{number:zf}" if number == Decimal(text) else None


def _codec(encoding: str) -> str:
    """Return Python's name for a database's encoding."""
    # SQL_ASCII stores any bytes. Python lacks the other two, which have ASCII in them.
    unlike = {"SQL_ASCII": "utf-8", "EUC_TW": "ascii", "MULE_INTERNAL": "ascii"}
    return unlike.get(encoding) or encoding.replace("WIN", "cp").replace("KOI8", "koi8_")
