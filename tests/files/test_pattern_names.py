"""Polars takes `*` and names such as `^a.*$` for patterns. Nothing may depend on that."""

import sqlite3
from contextlib import closing
from datetime import datetime

import dask.dataframe as dd
import duckdb
import polars as pl
import pytest
from files.helpers import cells, edits

import lowlift
from lowlift.files import open_source

PLAIN = pl.DataFrame(
    {
        "id": range(120),
        "city": ["Boston", "Denver"] * 58 + ["Boston ", "denver", "Boston", "Denver"],
        "state": ["MA", "CO"] * 59 + ["CO", None],
        "size": pl.Series([1.5, 2.5, 3.5] * 39 + [1.5, 2.5, 9999], dtype=pl.Float32),
        "when": [datetime(2024, 1, 1 + at % 7, 3) for at in range(120)],
    }
)
NAMES = ["^id$", "^a.*$", "*", "^($", "^.*$"]
TABLE = pl.DataFrame(dict(zip(NAMES, PLAIN, strict=True)))
FILES = ["t.csv", "t.jsonl", "t.parquet", "t.arrow", "t.xlsx"]
FRAMES = {
    "polars": pl.DataFrame.clone,
    "lazy": pl.DataFrame.lazy,
    "arrow": pl.DataFrame.to_arrow,
    "pandas": pl.DataFrame.to_pandas,
    "dask": lambda frame: dd.from_pandas(frame.to_pandas(), npartitions=2),
}


def given(kind, tmp_path):
    if kind in FRAMES:
        return FRAMES[kind](TABLE), {}
    if kind == "folder":
        (part := tmp_path / "lake/^y$=1").mkdir(parents=True)
        TABLE.write_parquet(part / "a.parquet")
        return part.parent, {}
    if kind == "sqlite":
        with closing(sqlite3.connect(path := tmp_path / "t.db")) as database:
            TABLE.to_pandas().to_sql("t", database, index=False, dtype={"^id$": "INT PRIMARY KEY"})
        return f"sqlite:///{path}", {"table": "t"}
    if kind == "duckdb":
        with duckdb.connect(path := tmp_path / "t.duckdb") as database:
            database.from_arrow(TABLE.to_arrow()).create("t")
        return f"duckdb:///{path}", {"table": "t", "key": "^id$"}
    open_source(TABLE).write(edits(), tmp_path / kind)
    return tmp_path / kind, {}


@pytest.mark.parametrize("kind", [*FILES, *FRAMES, "folder", "sqlite", "duckdb"])
def test_each_input_is_cleaned_into_each_output(tmp_path, kind):
    data, options = given(kind, tmp_path)
    result = lowlift.clean(data, **options)
    assert list(result.changes["value"])[:2] in (["Boston ", "denver"], ["denver", "Boston "])
    assert result.table is not None
    outputs = ["out"] if kind in ("folder", "dask") else [f"o{name}" for name in FILES]
    for at, name in enumerate(outputs):
        result.write(tmp_path / name, log := tmp_path / f"log{at}.csv")
        undone = lowlift.apply(tmp_path / name, log, undo=True).table
        assert undone.columns[:5] == NAMES
        assert undone["^a.*$"].to_list() == PLAIN["city"].to_list()
    if options:
        result.write(tmp_path / "o.sql")


def test_the_findings_are_those_of_plain_names():
    odd, plain = (lowlift.scan(one).findings for one in (TABLE, PLAIN))
    assert odd["row", "value", "suggestion"].equals(plain["row", "value", "suggestion"])


def test_a_new_text_goes_into_each_type():
    new = ["500", "Oslo", "NO", "0.5", "2020-02-29"]
    for convert in (FRAMES[kind] for kind in ["polars", "arrow", "pandas"]):
        edited = open_source(convert(TABLE)).edited(edits(*((0, *one) for one in enumerate(new))))
        assert cells(open_source(edited))[0] == new


@pytest.mark.parametrize("name", FILES)
def test_examples(tmp_path, name):
    lowlift.sample(TABLE, 5).write(path := tmp_path / name)
    assert open_source(path).table.names == ["row", *NAMES]
    lowlift.clean(TABLE, examples=path, key="^id$")


def test_the_other_commands(tmp_path):
    found = lowlift.scan(TABLE)
    found.report(tmp_path / "page.html", show=NAMES)
    found.save_rules(rules := tmp_path / "rules.json")
    lowlift.check(TABLE, rules).write(tmp_path / "violations.csv")
    assert lowlift.export(rules, "sql")
    assert len(lowlift.clean(TABLE, rules=rules).changes)
    lowlift.scan(TABLE, decisions=found.findings.with_columns(accept=False)).save_rules(
        taught := tmp_path / "taught.json"
    )
    lowlift.check(TABLE, taught)
    lowlift.scan(TABLE, rules=taught)
    assert len(lowlift.mine(TABLE, tau=0.1).to_frame()) == len(lowlift.mine(PLAIN, tau=0.1))
    lowlift.repair(TABLE, tau=0.1).write(tmp_path / "repaired.csv")
    lowlift.sweep(TABLE)
