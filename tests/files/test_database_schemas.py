"""A database's keys, types, names and encodings."""

import uuid
from datetime import UTC, datetime, time
from decimal import Decimal
from urllib.parse import quote

import polars as pl
import pytest
from databases import KINDS, POSTGRESQL, Duckdb, Postgresql, Sqlite, by_hand, script_of

import lowlift
from lowlift.files import open_source

needs_postgresql = pytest.mark.skipif(not POSTGRESQL, reason="there is no PostgreSQL to test on")
CITIES = ", ".join(
    f"({at}, '{'Boston ' if at == 7 else ['Boston', 'Denver'][at % 2]}')" for at in range(60)
)
PARENT = (
    "CREATE TABLE p (name TEXT PRIMARY KEY);\n"
    "INSERT INTO p VALUES ('Boston'), ('Boston '), ('Denver');\n"
)
COLUMNS = "id INT PRIMARY KEY, city TEXT"
TABLE = f"CREATE TABLE t ({COLUMNS});\n"
GENERATED = f"CREATE TABLE t ({COLUMNS}, code TEXT GENERATED ALWAYS AS (city || CAST(id AS TEXT))"
BOUND = {
    "foreign key": (KINDS, f"{PARENT}CREATE TABLE t ({COLUMNS} REFERENCES p (name));\n"),
    "index": (KINDS, f"{TABLE}CREATE UNIQUE INDEX i ON t (city, id);\n"),
    "expression": (KINDS, f'{TABLE}CREATE UNIQUE INDEX i ON t (lower("city"), id);\n'),
    "constraint": (KINDS, f"CREATE TABLE t ({COLUMNS}, UNIQUE (id, city));\n"),
    "partial": ([Sqlite, Postgresql], f"{TABLE}CREATE UNIQUE INDEX i ON t (id) WHERE city = '';\n"),
    "generated": ([Sqlite, Postgresql], f"{GENERATED} STORED UNIQUE);\n"),
    "referred to": ([Sqlite], f"{TABLE}CREATE TABLE c (a REFERENCES T (CITY));\n"),
    "view": (
        [Postgresql],
        f"{PARENT}CREATE TABLE u ({COLUMNS} REFERENCES p); CREATE VIEW t AS TABLE u;",
    ),
    "partition": (
        [Postgresql],
        f"{PARENT}CREATE TABLE t ({COLUMNS}) PARTITION BY RANGE (id);"
        "CREATE TABLE u PARTITION OF t (FOREIGN KEY (city) REFERENCES p) DEFAULT;",
    ),
}


def cleaned(database, schema):
    database.run(f"{schema}INSERT INTO t (id, city) VALUES {CITIES};\n")
    return lowlift.clean(database.url, table="t")


@pytest.mark.parametrize(
    ("kind", "case"), [(kind, case) for case in BOUND for kind in KINDS if kind in BOUND[case][0]]
)
def test_a_column_that_a_key_reads_is_only_listed(kind, case):
    done = cleaned(database := kind(), BOUND[case][1])
    assert done.changes.is_empty()
    assert (7, "city") in lowlift.scan(database.url, table="t").findings["row", "column"].rows()
    with pytest.raises(lowlift.LowliftError, match="cannot change"):
        lowlift.apply(database.url, by_hand((7, "city", "Boston ", "Boston")), table="t")


@pytest.mark.parametrize("kind", KINDS)
def test_other_indexes_hold_no_fix_back(kind):
    indexes = "CREATE INDEX i ON t (city);\nCREATE UNIQUE INDEX city ON t (abs(id));\n"
    done = cleaned(database := kind(), TABLE + indexes)
    database.run(script_of(done))
    assert database.rows("SELECT city FROM t WHERE id = 7") == [("Boston",)]


def there_and_back(database, old, new):
    """Change the second row's cell and undo that. Return the value in between."""
    before = database.rows("SELECT * FROM t ORDER BY id")
    done = lowlift.apply(database.url, by_hand((1, "cell", old, new)), table="t")
    database.run(script_of(done))
    [(between,)] = database.rows("SELECT cell FROM t WHERE id = 1")
    database.run(script_of(lowlift.apply(database.url, done.changes, undo=True, table="t")))
    assert database.rows("SELECT * FROM t ORDER BY id") == before
    return between


def holding(database, declared, *values):
    rows = ", ".join(f"({at}, {value})" for at, value in enumerate(values))
    database.run(f"CREATE TABLE t (id INT PRIMARY KEY, cell {declared});\n")
    database.run(f"INSERT INTO t VALUES {rows};\n")
    return database


@pytest.mark.parametrize(
    ("declared", "old", "new", "expected"),
    [
        ("NUMERIC", "1,234.50", "1234.50", 1234.5),
        ("DECIMAL(9, 2)", "1,234.00", "1234.00", 1234),
        ("REAL", "1,234", "1234", 1234.0),
        ("INTEGER", "O7", "07", 7),
        ("TEXT", "1,234.50", "1234.50", "1234.50"),
        ("", "1,234.50", "1234.50", 1234.5),
        ("", "1.50", "0.00001", 0.00001),
    ],
)
def test_undo_after_sqlite_has_converted_a_value(declared, old, new, expected):
    database = holding(Sqlite(), declared, 0.5, repr(old), 2.5)
    assert repr(there_and_back(database, old, new)) == repr(expected)


@pytest.mark.parametrize("kind", KINDS[1:])
@pytest.mark.parametrize(
    ("declared", "old", "new"),
    [
        ("NUMERIC(9, 2)", "1.10", "1234.5"),
        ("NUMERIC(2, 2)", "0.10", "0.5"),
        ("DOUBLE PRECISION", "1.5", "0.00001"),
        ("REAL", "0.1", "1234567"),
        ("TIMESTAMP", "2024-01-02", "2024-01-02 03:04:05.5"),
        ("TIMESTAMPTZ", "2024-01-02 03:00:00+00:00", "2024-01-02 03:04:05.5+02:00"),
        ("TIME", "03:00:00", "03:04:05.5"),
    ],
)
def test_undo_after_a_typed_column_has_respelt_a_value(kind, declared, old, new):
    database = holding(kind(), declared, repr(old), repr(old))
    if kind is Postgresql:
        database.url += quote(" -cTimeZone=Asia/Kolkata -cDateStyle=German")
    assert there_and_back(database, old, new) != database.rows("SELECT cell FROM t")[0][0]


def in_parquet(database, tmp_path):
    lowlift.clean(database.url, table="t").write(path := tmp_path / "out.parquet")
    return pl.read_parquet(path)["cell"].to_list()


@pytest.mark.parametrize("kind", KINDS)
def test_floats_stay_floats_in_parquet(kind, tmp_path):
    values = [0.00001, 1e-7, 1e15, 1e22, 2, 0.1 + 0.2]
    declared = "NUMERIC" if kind is Sqlite else "DOUBLE PRECISION"
    database = holding(kind(), declared, *(f"'{one}'" for one in values))
    assert in_parquet(database, tmp_path) == values


@pytest.mark.parametrize("kind", KINDS[1:])
@pytest.mark.parametrize(
    ("declared", "values"),
    [
        ("TIMESTAMP", [datetime(2024, 1, 2), datetime(2024, 1, 2, 3, 4, 5, 123450)]),
        ("TIMESTAMPTZ", [datetime(2024, 1, 2, 0, 0, 0, micro, UTC) for micro in (0, 500000)]),
        ("TIME", [time(3), time(3, 4, 5, 123450)]),
        ("REAL", [0.5, float("inf")]),
        ("NUMERIC", [Decimal("1.5"), Decimal("2.25"), Decimal(3)]),
    ],
)
def test_other_types_stay_in_parquet(kind, declared, values, tmp_path):
    database = holding(kind(), declared, *(f"'{one}'" for one in values))
    assert in_parquet(database, tmp_path) == values


@pytest.mark.parametrize("kind", KINDS)
def test_a_schema_and_a_table_may_be_named_in_any_case(kind):
    database = kind()
    schema = {Sqlite: "main", Duckdb: "shop"}.get(kind, f"s_{uuid.uuid4().hex}")
    database.run(f'CREATE SCHEMA "{schema}";\n')
    table = f'{"shop." * (kind is Duckdb)}{schema}."Sales"'  # DuckDB's file is named shop too.
    database.run(f"CREATE TABLE {table} ({COLUMNS});\nINSERT INTO {table} VALUES {CITIES};\n")
    database.run(script_of(lowlift.clean(database.url, table=f"{schema.upper()}.sales")))
    assert len(database.rows(f"SELECT DISTINCT city FROM {table}")) == 2


@pytest.fixture
def latin1():
    database, name = Postgresql(), f"test_{uuid.uuid4().hex}"
    database.run(f"CREATE DATABASE {name} ENCODING LATIN1 LOCALE 'C' TEMPLATE template0;")
    database.url = f"{POSTGRESQL.rpartition('/')[0]}/{name}"
    return database


@needs_postgresql
def test_a_latin1_database_gets_the_fixes_that_it_can_hold(latin1):
    rows = CITIES.replace("Boston", "Zürich").replace("(1, 'Denver')", "(1, 'Å\x81ódz')")
    latin1.run(f"SET client_encoding = UTF8; {TABLE}INSERT INTO t VALUES {rows};")
    latin1.run(script_of(lowlift.clean(latin1.url, table="t")))
    assert latin1.rows("SELECT count(*) FROM t WHERE city = E'Z\\xfcrich'") == [(31,)]
    texts = pl.Series(["Köln", "Łódź"])
    assert open_source(latin1.url, table="t").as_stored(1, texts).to_list() == ["Köln", None]


@needs_postgresql
def test_exported_rules_find_accented_values_in_a_latin1_database(latin1):
    columns = {"city": lowlift.Profile("city", lowlift.Role.CATEGORY, "")}
    rules = lowlift.Rules(
        columns, impossible=[{"city": one} for one in ("Zürich", "l'Haÿ", "Łódź")]
    )
    rows = "(1, 'Zürich'), (2, 'Zurich'), (3, 'l''Haÿ')"
    latin1.run(f"SET client_encoding = UTF8; {TABLE}INSERT INTO t VALUES {rows};")
    latin1.run(f"CREATE TABLE broken AS {lowlift.export(rules, 'sql', table='t')}")
    assert latin1.rows("SELECT id FROM broken") == [(1,), (3,)]


@needs_postgresql
@pytest.mark.parametrize("declared", ["citext", "word", "varchar(9)"])
def test_any_column_of_text_takes_a_new_text(latin1, declared):
    latin1.run("CREATE EXTENSION citext; CREATE DOMAIN word AS citext;")
    holding(latin1, declared, "'a'", "'Oslo '")
    latin1.run(script_of(lowlift.clean(latin1.url, table="t")))
    assert latin1.rows("SELECT CAST(cell AS TEXT) FROM t WHERE id = 1") == [("Oslo",)]


@pytest.mark.parametrize("kind", KINDS)
def test_no_script_reaches_a_key_through_a_view(kind, tmp_path):
    view = "CREATE VIEW v AS SELECT id, city AS town FROM t;\n"
    cleaned(database := kind(), BOUND["foreign key"][1] + view)
    done = lowlift.clean(database.url, table="v", key="id")
    with pytest.raises(lowlift.LowliftError, match="is a view"):
        done.write(tmp_path / "fixes.sql")
    done.write(tmp_path / "out.csv")
    assert "Boston " not in (tmp_path / "out.csv").read_text()


@pytest.mark.parametrize("kind", KINDS)
def test_a_view_can_choose_the_rows_that_a_script_updates(kind, tmp_path):
    cleaned(database := kind(), TABLE + "CREATE VIEW v AS SELECT * FROM t WHERE id > 0;\n")
    lowlift.clean(database.url, table="t", query="SELECT * FROM v").write(tmp_path / "fixes.sql")
    database.run((tmp_path / "fixes.sql").read_text())
    assert "Boston " not in lowlift.scan(database.url, table="t").findings["value"]
