import polars as pl
import pytest
from databases import KINDS, POSTGRESQL, Postgresql, by_hand, quoted

import lowlift
from lowlift.files import open_source

TABLE, CITY = 'sales"; --', "city's"
NASTY = "O''Hare\\'); DROP TABLE x; --\r\n:name $$ é"


@pytest.fixture(params=KINDS, ids=lambda kind: kind.scheme)
def shop(request):
    database = request.param()
    cities = {7: "Boston ", 8: "BOSTON", 9: None}
    rows = (
        f"({at}, {'NULL' if at == 9 else repr(cities.get(at, ['Boston', 'Denver'][at % 2]))}, "
        f"{at % 7}.5, '2024-01-{at % 27 + 1:02}', '')"
        for at in reversed(range(200))
    )
    columns = (
        f"id INTEGER PRIMARY KEY, {quoted(CITY)} TEXT, price DOUBLE PRECISION, day DATE, note TEXT"
    )
    database.run(f"CREATE TABLE {quoted(TABLE)} ({columns});\n")
    database.run(f"INSERT INTO {quoted(TABLE)} VALUES {', '.join(rows)};\n")
    database.all = lambda: database.rows(f"SELECT * FROM {quoted(TABLE)} ORDER BY id")
    return database


def test_clean_writes_a_script_that_undo_reverses(command, shop, tmp_path):
    before, (fixes, log, back) = (
        shop.all(),
        (tmp_path / one for one in ("fixes.sql", "log.csv", "back.sql")),
    )
    assert command("clean", shop.url, "--table", TABLE, "-o", fixes, "--changes", log).status == 0
    assert shop.all() == before
    shop.run(fixes.read_text("utf-8"))
    assert [row[1] for row in shop.all()[7:10]] == ["Boston", "Boston", None]
    shop.run(f"DELETE FROM {quoted(TABLE)} WHERE id = 0;\n")  # The rows are found by their key.
    assert command("apply", shop.url, log, "--table", TABLE, "--undo", "-o", back).status == 0
    shop.run(back.read_text("utf-8"))
    assert shop.all() == before[1:]


@pytest.mark.parametrize("change", ["'boston '", "NULL"])
def test_if_one_row_has_changed_no_update_is_made(shop, tmp_path, change):
    lowlift.clean(shop.url, table=TABLE).write(fixes := tmp_path / "fixes.sql")
    shop.run(f"UPDATE {quoted(TABLE)} SET {quoted(CITY)} = {change} WHERE id = 7;\n")
    before = shop.all()
    shop.run(fixes.read_text("utf-8"))
    assert shop.all() == before


def test_texts_numbers_dates_and_blanks_go_there_and_back(shop, tmp_path):
    before = shop.all()
    changes = [
        (1, CITY, "Denver", NASTY),
        (9, CITY, "", "007"),
        (2, "price", "2.5", "0.1"),
        (3, "note", "", "x"),
    ]
    changes += [(4, "day", "2024-01-05", "2020-02-29"), (5, "price", "5.5", "")]
    done = lowlift.apply(shop.url, by_hand(*changes), table=TABLE)
    done.write(script := tmp_path / "script.sql")
    shop.run(script.read_bytes().decode())
    after = shop.all()
    assert (after[1][1], after[9][1], after[2][2], str(after[4][3]), after[5][2]) == (
        NASTY,
        "007",
        0.1,
        "2020-02-29",
        None,
    )
    lowlift.apply(shop.url, done.changes, undo=True, table=TABLE).write(script)
    shop.run(script.read_bytes().decode())
    assert shop.all() == before


def test_a_query_is_read_by_every_command_and_changes_nothing(command, refused, shop, tmp_path):
    query = ["--query", f"SELECT * FROM {quoted(TABLE)} WHERE id < 100 -- a remark\n;"]
    rules, out = tmp_path / "rules.json", tmp_path / "out.csv"
    for arguments in (
        ["scan", "--save-rules", rules],
        ["check", "--rules", rules],
        ["mine", "--tau", 0.1],
        ["sweep"],
        ["sample", "-o", out],
        ["clean", "-o", out],
    ):
        assert command(arguments[0], shop.url, *query, *arguments[1:]).status in (0, 1)
    assert pl.read_csv(out).shape == (100, 5)
    assert "give --table" in refused("clean", shop.url, *query, "-o", tmp_path / "fixes.sql")
    refused("scan", shop.url, "--query", f"DELETE FROM {quoted(TABLE)} RETURNING *")
    assert len(shop.all()) == 200


def test_a_table_with_no_primary_key_needs_one_named(refused, command, shop, tmp_path):
    shop.run(f"CREATE TABLE copy AS SELECT * FROM {quoted(TABLE)};\n")
    clean = ["clean", shop.url, "--table", "copy", "-o", fixes := tmp_path / "fixes.sql"]
    assert "give --key" in refused(*clean)
    assert "does not name one row" in refused(*clean, "--key", "price")
    command(*clean, "--key", "id")
    shop.run(fixes.read_text("utf-8"))
    assert len(shop.rows(f"SELECT DISTINCT {quoted(CITY)} FROM copy")) == 3


def fixed(database, tmp_path, **options):
    done = lowlift.clean(database.url, **options)
    done.write(script := tmp_path / "fixes.sql")
    database.run(script.read_text("utf-8"))
    return done


def test_an_update_that_fails_takes_the_others_with_it(shop, tmp_path):
    before = shop.all()
    renamed = f"SELECT id, {quoted(CITY)}, note AS remark FROM {quoted(TABLE)}"
    changes = by_hand((7, CITY, "Boston ", "Boston"), (8, "remark", "", "x"))
    done = lowlift.apply(shop.url, changes, table=TABLE, query=f"{renamed} ORDER BY id")
    done.write(script := tmp_path / "fixes.sql")
    shop.run(script.read_text("utf-8"))
    assert shop.all() == before


TRIGGERS = {
    "sqlite": "CREATE TRIGGER no BEFORE UPDATE ON {table} WHEN old.id = 7 "
    "BEGIN SELECT RAISE(ROLLBACK, 'no'); END;\n",
    "postgresql": "CREATE RULE no AS ON UPDATE TO {table} WHERE old.id = 7 DO INSTEAD NOTHING;",
}


def test_an_update_that_a_trigger_stops_takes_the_others_with_it(shop, tmp_path):
    if shop.scheme not in TRIGGERS:
        pytest.skip("it has no triggers")
    before = shop.all()
    shop.run(TRIGGERS[shop.scheme].format(table=quoted(TABLE)))
    assert len(fixed(shop, tmp_path, table=TABLE).changes) == 2
    assert shop.all() == before


def test_undo_finds_a_row_by_a_key_of_two_columns_though_other_cells_changed(shop, tmp_path):
    generated = "STORED" if shop.scheme == "postgresql" else "VIRTUAL"
    columns = (
        f"city TEXT, loud TEXT GENERATED ALWAYS AS (upper(city)) {generated}, code TEXT UNIQUE"
    )
    shop.run(f"CREATE TABLE t (a INT, b INT, {columns}, PRIMARY KEY (a, b));\n")
    cells = f"id % 2, id, {quoted(CITY)}, 'K' || id || CASE WHEN id = 7 THEN ' ' ELSE '' END"
    shop.run(f"INSERT INTO t (a, b, city, code) SELECT {cells} FROM {quoted(TABLE)};\n")
    done = fixed(shop, tmp_path, table="t")
    assert set(done.changes["column"]) == {"city"}
    assert shop.rows("SELECT loud, code FROM t WHERE b = 7") == [("BOSTON", "K7 ")]
    shop.run("DELETE FROM t WHERE b = 0;\n")
    lowlift.apply(shop.url, done.changes, undo=True, table="t").write(back := tmp_path / "b.sql")
    shop.run(back.read_text("utf-8"))
    assert shop.rows("SELECT city FROM t WHERE b = 7") == [("Boston ",)]


def test_a_typed_file_keeps_the_types(shop, tmp_path):
    lowlift.clean(shop.url, table=TABLE).write(lines := tmp_path / "out.jsonl")
    lowlift.clean(lines).write(path := tmp_path / "out.parquet")
    assert pl.read_parquet(path).dtypes[:3] == [pl.Int64, pl.String, pl.Float64]


def test_a_parquet_output_has_the_type_of_each_column(shop, tmp_path):
    if shop.scheme == "sqlite":
        pytest.skip("SQLite has only numbers and texts")
    query = f"""SELECT id, day, price, day + INTERVAL '9 hours' AS moment, id > 5 AS is_paid,
        CAST(price AS DECIMAL(9, 2)) AS amount FROM {quoted(TABLE)}"""
    lowlift.clean(shop.url, query=query).write(path := tmp_path / "out.parquet")
    expected = [pl.Date, pl.Float64, pl.Datetime, pl.Boolean, pl.Decimal]
    assert pl.read_parquet(path).dtypes[1:] == expected


def test_mistakes_are_named(refused, shop, tmp_path):
    assert "the database has the tables" in refused("scan", shop.url)
    assert "the nearest is" in refused("scan", shop.url, "--table", "sails")
    assert "there is no file" in refused("scan", f"sqlite:///{tmp_path}/none.db", "--table", "a")
    if shop.scheme != "postgresql":
        assert "is an input" in refused("clean", shop.url, "--table", TABLE, "-o", shop.path)
        assert f"{shop.scheme}:///" in refused("scan", shop.path)


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://ann:s3cret@127.0.0.1:1/shop",
        "postgresql://ann:s3c/r@et@127.0.0.1:1/shop",
        "postgresql://127.0.0.1:1/shop?user=ann&password=s3cret",
        "postgresql://127.0.0.1:1/shop?user=ann&password=my s3cret",
        "postgresql://127.0.0.1:1/shop?user=ann&password=my&s3cret",
        "mysql://ann:s3cret@127.0.0.1/shop",
    ],
)
def test_no_message_has_the_password(refused, url):
    url = url.replace("s3c/r@et", "s3c%2Fr%40et")
    for arguments in (
        ["scan", url, "--table", "a"],
        ["scan", "a.csv", url],
        ["export", url, "--to", "sql"],
    ):
        assert "s3c" not in refused(*arguments)


@pytest.mark.skipif(not POSTGRESQL, reason="there is no PostgreSQL to test on")
def test_postgresql_types_read_as_in_files_and_no_output_has_the_password(command, tmp_path):
    database = Postgresql()
    cells = {
        "uuid PRIMARY KEY": "c4ca4238-a0b9-3382-8dcc-509a6f75849b",
        "numeric(6, 2)": "1.10",
        "timestamp": "2024-01-02",
        "timestamp(3)": "infinity",
        "real": "0.1",
        "boolean": "true",
        "char(5)": "ab",
        "json": '{"a": 1}',
        "int[]": "{1,2}",
    }
    columns = ", ".join(f"c{at} {kind}" for at, kind in enumerate(cells))
    database.run(f"CREATE TABLE t ({columns}); INSERT INTO t VALUES {tuple(cells.values())};")
    assert open_source(database.url, table="t").table.text().row(0) == tuple(cells.values())
    changes = by_hand((0, "c1", "1.10", "2.25"), (0, "c4", "0.1", "0.7"), (0, "c6", "ab", "abc"))
    lowlift.apply(database.url, changes, table="t").write(script := tmp_path / "s.sql")
    database.run(script.read_text("utf-8"))
    assert open_source(database.url, table="t").table.text()["c1", "c4", "c6"].row(0) == (
        "2.25",
        "0.7",
        "abc",
    )
    outputs = [
        "-o",
        tmp_path / "o.sql",
        "--report",
        tmp_path / "r.html",
        "--save-rules",
        tmp_path / "r.json",
    ]
    done = command("clean", database.url, "--table", "t", *outputs)
    password = POSTGRESQL.partition("@")[0].rpartition(":")[2]
    assert password not in "".join(
        [done.out, *done.notices, *(one.read_text() for one in tmp_path.iterdir())]
    )
