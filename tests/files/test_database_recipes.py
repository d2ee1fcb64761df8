"""A recipe on a database: its script, the script that undoes it, and what is refused."""

import json
import sqlite3
from contextlib import suppress
from datetime import date

import polars as pl
import pytest
from databases import KINDS, Duckdb, Sqlite, script_of

import lowlift
from lowlift.errors import LowliftError

TABLE = """CREATE TABLE t (id INT PRIMARY KEY, name TEXT, note TEXT, size REAL, day DATE);
INSERT INTO t VALUES (1, 'ann', '', 0.5, '2024-01-02'), (2, 'ann', NULL, 0.1, '2024-01-03'),
(3, 'ann', '', NULL, NULL), (4, 'o''neil; --', 'a
b', -1, NULL), (5, 'bo', NULL, 2, '2024-03-04');
"""
DUPLICATES = {"do": "drop duplicates", "by": "name"}
CASE = {"do": "case", "column": "name", "to": "upper"}
MISSING = {"do": "set missing", "column": "size", "values": ["-1"]}
DROP = {"do": "drop columns", "column": "note"}
RENAME = {"do": "rename column", "column": "name", "to": 'the "name"'}
COMPUTE = {"do": "compute", "column": "twice", "formula": "id * 2"}


@pytest.fixture(params=KINDS)
def database(request):
    (database := request.param()).run(TABLE)
    return database


@pytest.fixture
def follow(tmp_path):
    def followed(database, *recipe, table="t", **options):
        (path := tmp_path / "recipe.json").write_text(json.dumps({"steps": recipe}))
        return lowlift.apply(database.url, path, table=table, **options)

    return followed


def contents(database):
    return database.rows("SELECT id, name, note, size, day FROM t ORDER BY id")


def undo_script(database, log):
    return script_of(lowlift.apply(database.url, log, table="t", undo=True))


def test_a_script_makes_the_steps_and_another_takes_them_back(database, follow, tmp_path):
    before = contents(database)
    done = follow(database, DUPLICATES, CASE, MISSING, DROP, RENAME, COMPUTE)
    done.write(script := tmp_path / "steps.sql", log := tmp_path / "log.csv")
    database.run(script.read_text())
    assert database.rows('SELECT id, "the ""name""", size, twice FROM t ORDER BY id') == [
        (1, "ANN", 0.5, 2),
        (4, "O'NEIL; --", None, 8),
        (5, "BO", 2, 10),
    ]
    assert len(database.rows("SELECT * FROM t")[0]) == 5
    database.run("INSERT INTO t (id) VALUES (0);\n")  # Every row now has another position.
    database.run(undo_script(database, log))
    assert contents(database) == [(0, None, None, None, None), *before]
    assert len(database.rows("SELECT * FROM t")[0]) == 5


@pytest.mark.parametrize(
    ("spoiler", "recipe"),
    [
        ("UPDATE t SET note = '' WHERE id = 2", [DUPLICATES, CASE, RENAME]),
        ("UPDATE t SET note = 'new' WHERE id = 5", [DROP, CASE]),
        ("INSERT INTO t (id, note) VALUES (9, 'new')", [DROP]),
        ("UPDATE t SET name = 'new' WHERE id = 1", [CASE, DROP, COMPUTE]),
        ("ALTER TABLE t ADD COLUMN twice INT", [COMPUTE, DUPLICATES]),
    ],
)
def test_nothing_is_made_if_a_row_has_changed(database, follow, spoiler, recipe):
    script = script_of(follow(database, *recipe))
    database.run(f"{spoiler};\n")
    spoilt = contents(database), database.rows("SELECT * FROM t ORDER BY id")
    database.run(script)
    assert (contents(database), database.rows("SELECT * FROM t ORDER BY id")) == spoilt


@pytest.mark.parametrize("released_at", [2, 3, 4, 9])
def test_a_passing_lock_lets_no_change_of_columns_through(follow, released_at):
    (database := Sqlite()).run(TABLE)
    before, script = contents(database), script_of(follow(database, DROP))
    with database.connect() as writer, database.connect() as shell:
        shell.execute("PRAGMA busy_timeout = 0")
        writer.execute("BEGIN IMMEDIATE")
        for at, statement in enumerate(script.split(";\n")):
            if at == released_at:
                writer.execute("COMMIT")
            with suppress(sqlite3.Error):
                shell.execute(statement)
    assert contents(database) == before


def test_a_row_that_another_refers_to_is_not_deleted(database, follow):
    cascade = "" if isinstance(database, Duckdb) else "ON DELETE CASCADE"
    database.run(
        f"CREATE TABLE child (of INT REFERENCES t {cascade});\nINSERT INTO child VALUES (1);\n"
    )
    script, before = script_of(follow(database, DUPLICATES)), contents(database)
    database.run("INSERT INTO child VALUES (3);\n")
    with pytest.raises(LowliftError, match=r"delete the row id=3, since a row of .*child"):
        script_of(follow(database, DUPLICATES))
    database.run(script)
    assert contents(database) == before
    database.run("DELETE FROM child WHERE of = 3;\n" + script)
    assert [row[0] for row in contents(database)] == [1, 4, 5]


def test_what_a_script_cannot_take_is_refused(database, follow):
    database.run(
        "CREATE TABLE loose AS SELECT * FROM t;\n"
        "CREATE TABLE firm (id INT PRIMARY KEY, name TEXT UNIQUE, note TEXT DEFAULT 'x', "
        "size INT NOT NULL, code TEXT);\nINSERT INTO firm VALUES (1, 'a', 'b', -1, '7');\n"
    )
    for fault, step, options in [
        ("only by a primary key", DUPLICATES, {"table": "loose", "key": "id"}),
        ("lacks note", DUPLICATES, {"query": "SELECT id, name FROM t"}),
        ("with no `query`", DROP, {"query": "SELECT * FROM t"}),
        ("cannot drop id", DROP | {"column": "id"}, {}),
        ("cannot drop note", DROP, {"table": "firm"}),
        ("the column is unique", CASE, {"table": "firm"}),
        (r"size cannot hold \(blank\)", MISSING, {"table": "firm"}),
        ("change the type of code", COMPUTE | {"column": "code"}, {"table": "firm"}),
    ]:
        with pytest.raises(LowliftError, match=fault):
            script_of(follow(database, step, **options))


def test_an_undo_refuses_a_key_in_use_and_a_changed_cell(database, follow):
    done = follow(database, DUPLICATES, CASE)
    database.run(script_of(done) + "INSERT INTO t (id) VALUES (2);\n")
    with pytest.raises(LowliftError, match="in use again"):
        undo_script(database, done.changes)
    database.run("DELETE FROM t WHERE id = 2;\nUPDATE t SET name = 'x' WHERE id = 5;\n")
    with pytest.raises(LowliftError, match="holds x, not BO"):
        undo_script(database, done.changes)


def test_a_type_in_the_log_is_never_run(follow):
    (database := Sqlite()).run(TABLE)
    done = follow(database, DROP)
    database.run(script_of(done))
    log = done.changes.with_columns(pl.col("type").str.replace("TEXT", "TEXT; DROP TABLE t"))
    with pytest.raises(LowliftError, match="no plain type"):
        undo_script(database, log)


def test_columns_keep_their_types_in_a_file(database, follow, tmp_path):
    follow(database, DUPLICATES, MISSING, RENAME, COMPUTE).write(path := tmp_path / "out.parquet")
    day = "2024-01-02" if database.scheme == "sqlite" else date(2024, 1, 2)
    assert pl.read_parquet(path).drop("note").row(0) == (1, "ann", 0.5, day, 2)


def test_a_row_with_json_over_several_lines_comes_back(database, follow):
    database.run("""ALTER TABLE t ADD COLUMN more JSON;\nUPDATE t SET more = '[\n"\\\\''"]';\n""")
    before = database.rows(query := "SELECT id, CAST(more AS TEXT) FROM t ORDER BY id")
    done = follow(database, DUPLICATES)
    database.run(script_of(done))
    database.run(undo_script(database, done.changes))
    assert database.rows(query) == before


def test_what_duckdb_would_not_alter_is_refused(follow):
    database = Duckdb()
    database.run(TABLE)
    database.run("CREATE TABLE early (note TEXT, id INT PRIMARY KEY);\n")
    database.run("INSERT INTO early VALUES (NULL, 1);\n")
    with pytest.raises(LowliftError, match="cannot drop note"):
        script_of(follow(database, DROP, table="early"))
    database.run("CREATE VIEW names AS SELECT name FROM t;\n")
    with pytest.raises(LowliftError, match="cannot change its columns"):
        script_of(follow(database, RENAME))
