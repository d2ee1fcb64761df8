"""The script makes all its updates or none, whichever client runs it."""

import shutil
import sqlite3
import subprocess
from contextlib import suppress

import pytest
from adbc_driver_postgresql import dbapi
from databases import KINDS, POSTGRESQL, Postgresql, Sqlite, by_hand, script_of

import lowlift

ROWS = 40
needs_postgresql = pytest.mark.skipif(not POSTGRESQL, reason="there is no PostgreSQL to test on")


def prepared(database, table="t"):
    """Fill a table, and return the script that changes each of its rows."""
    rows = ", ".join(f"({at}, 'old')" for at in range(ROWS))
    check = "CHECK (city = 'old' OR note IS NULL)"
    database.run(f"CREATE TABLE {table} (id INT PRIMARY KEY, city TEXT, note TEXT, {check});\n")
    database.run(f"INSERT INTO {table} (id, city) VALUES {rows};\n")
    changes = by_hand(*((at, "city", "old", "new") for at in range(ROWS)))
    return script_of(lowlift.apply(database.url, changes, table=table))


def updated(database, table="t"):
    return database.rows(f"SELECT count(*) FROM {table} WHERE city = 'new'")[0][0]


@pytest.mark.parametrize("lock", ["IMMEDIATE", "EXCLUSIVE"])
@pytest.mark.parametrize("released_at", [1, 2, 3, 50])
def test_a_passing_lock_lets_no_part_through(lock, released_at):
    statements = prepared(database := Sqlite()).split(";\n")
    errors = 0
    with database.connect() as writer, database.connect() as shell:
        shell.execute("PRAGMA busy_timeout = 0")
        writer.execute(f"BEGIN {lock}")
        for at, statement in enumerate(statements):
            if at == released_at:
                writer.execute("COMMIT")
            try:
                shell.execute(statement)
            except sqlite3.Error:
                errors += 1
    assert updated(database) == (0 if errors else ROWS)
    assert database.rows("SELECT name FROM sqlite_master WHERE type = 'table'") == [("t",)]


@pytest.mark.parametrize("spoiler", [None, "city = 'other'", "note = 'refuses'"])
class TestClients:
    def check(self, database, spoiler, succeeds):
        script = prepared(database)
        if spoiler:
            database.run(f"UPDATE t SET {spoiler} WHERE id = 20;\n")
        assert succeeds(script) == (not spoiler)
        assert updated(database) == (0 if spoiler else ROWS)

    @pytest.mark.skipif(not shutil.which("sqlite3"), reason="there is no SQLite shell")
    def test_sqlite_shell(self, spoiler):
        shell = ["sqlite3", (database := Sqlite()).path]
        self.check(database, spoiler, lambda script: exits_well(shell, script))

    def test_executescript(self, spoiler):
        def succeeds(script):
            with database.connect() as connection:
                with suppress(sqlite3.IntegrityError):
                    connection.executescript(script)
                    return True
                connection.commit()
            return False

        self.check(database := Sqlite(), spoiler, succeeds)

    @needs_postgresql
    @pytest.mark.parametrize(
        "flag", ["-q", "-1", "-vON_ERROR_ROLLBACK=on", "-vON_ERROR_STOP=on", "-vAUTOCOMMIT=off"]
    )
    def test_psql(self, spoiler, flag):
        shell = ["psql", "-X", flag, "-f", "-", (database := Postgresql()).url]
        self.check(database, spoiler, lambda script: exits_well(shell, script))

    @needs_postgresql
    def test_postgresql_driver(self, spoiler):
        def succeeds(script):
            connection = dbapi.connect(database.url, autocommit=True)
            with connection, connection.cursor() as cursor, suppress(dbapi.IntegrityError):
                cursor.executescript(script)
                return True
            return False

        self.check(database := Postgresql(), spoiler, succeeds)


def exits_well(shell, script):
    return not subprocess.run(shell, input=script.encode(), capture_output=True).returncode


@pytest.mark.parametrize("kind", KINDS)
def test_the_script_updates_no_other_table_of_that_name(kind):
    script = prepared(database := kind())
    if kind is Sqlite:
        decoy = "CREATE TEMPORARY TABLE t AS SELECT * FROM t;\n"
    else:
        other = f"other_{id(database)}"
        decoy = f"CREATE SCHEMA {other};\nCREATE TABLE {other}.t AS SELECT * FROM t;\n"
        decoy += f"SET search_path = {other};\n"
    database.run(decoy + script)
    assert updated(database) == ROWS


@pytest.mark.parametrize("kind", KINDS)
def test_a_cell_with_many_line_breaks_goes_there_and_back(kind):
    prepared(database := kind())
    text = "<#10> it's\\\r\n" * 3000
    done = lowlift.apply(database.url, by_hand((1, "city", "old", text)), table="t")
    database.run(script_of(done))
    assert database.rows("SELECT city FROM t WHERE id = 1") == [(text,)]
    database.run(script_of(lowlift.apply(database.url, done.changes, undo=True, table="t")))
    assert database.rows("SELECT DISTINCT city FROM t") == [("old",)]
