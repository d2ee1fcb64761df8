"""The exports for pandera and dbt, run by those tools. LOWLIFT_TEST_DBT names dbt's program."""

import json
import os
import subprocess

import polars as pl
import pytest
import yaml
from databases import Duckdb
from deliveries import payments, spoilt, stated

import lowlift

DBT = os.environ.get("LOWLIFT_TEST_DBT")
NAME = 'the "odd" name\'s }}'
TEXTS = ["{{ 1 / 0 }}", "{% raw %}", "{# a", "ref('x')", "it's \\", '""" + exit()', "a\rb", "é😀"]


@pytest.fixture(scope="module")
def cases(tmp_path_factory):
    """By name: rules, a table, and the tests that it must fail."""
    march, april = lowlift.scan(payments(3)).rules, payments(4, 60)
    wrong = spoilt(april)
    odd_rules = lowlift.Rules.read(
        stated(
            tmp_path_factory.mktemp("rules"),
            {"rule": "one of", "column": NAME, "values": TEXTS},
            {"rule": "unique", "columns": [NAME, "n"]},
            {"rule": "required", "column": "n"},
            impossible=[{NAME: text, "n": "2"} for text in TEXTS],
            rejected=[{"column": "n", "values": ["?"]}],
        )
    )
    odd = pl.DataFrame({NAME: [*TEXTS, None], "n": ["1"] * len(TEXTS) + ["?"]})
    worse = pl.DataFrame({NAME: [*TEXTS, "other", "other"], "n": ["2"] * len(TEXTS) + ["", ""]})
    return {
        "sound": (march, april, set()),
        "single": (march, april[0], set()),
        "blank": (march, wrong["required"], {"required"}),
        "pounds": (march, wrong["domain"], {"domain", "level"}),
        "twice": (march, wrong["unique"], {"unique"}),
        "large": (march, wrong["level"], {"level", "range"}),
        "emptied": (march, wrong["blanks"], {"blanks"}),
        "odd": (odd_rules, odd, set()),
        "worse": (odd_rules, worse, {"one", "unique", "required", "forbidden"}),
    }


def test_check_passes_the_same_cases(cases):
    for rules, table, failing in cases.values():
        assert lowlift.check(table, rules).passed == (not failing)


def test_pandera(cases):
    errors = pytest.importorskip("pandera.errors")
    for rules, table, failing in cases.values():
        exec(lowlift.export(rules, "pandera"), module := {})
        try:
            module["schema"].validate(table.to_pandas(), lazy=True)
            failed = set()
        except errors.SchemaErrors as error:
            assert {one.reason_code.name for one in error.schema_errors} == {"DATAFRAME_CHECK"}
            failed = {one.check.name.split("_")[0] for one in error.schema_errors}
        assert failed == failing


@pytest.mark.skipif(not DBT, reason="needs dbt-duckdb")
def test_dbt(cases, tmp_path):
    database, models = Duckdb(), tmp_path / "models"
    models.mkdir()
    for name, (rules, table, _) in cases.items():
        database.load(name, table)  # as if dbt had built the model
        (models / f"{name}.sql").write_text("select 1")
        (models / f"{name}.yml").write_text(lowlift.export(rules, "dbt", table=name))
    flags = {"send_anonymous_usage_stats": False}
    project = {"name": "shop", "profile": "shop", "flags": flags}
    output = {"type": "duckdb", "path": str(database.path), "keep_open": True}
    (tmp_path / "dbt_project.yml").write_text(json.dumps(project))
    (tmp_path / "profiles.yml").write_text(json.dumps({"shop": {"outputs": {"default": output}}}))
    done = subprocess.run(
        [DBT, "test", "--no-version-check", "--no-send-anonymous-usage-stats", "--warn-error"],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 1, done.stdout
    failed = {name: set() for name in cases}
    for result in json.loads((tmp_path / "target" / "run_results.json").read_bytes())["results"]:
        assert result["status"] in ("pass", "fail"), result["message"]
        if result["status"] == "fail":
            name, kind, *_ = result["unique_id"].split(".")[2].split("_")
            failed[name].add(kind)
    assert failed == {name: failing for name, (_, _, failing) in cases.items()}


def test_pandera_takes_a_reference_as_a_dataframe(tmp_path):
    errors = pytest.importorskip("pandera.errors")
    (towns := pl.DataFrame({"name": ["Oslo", "Rome"]})).write_csv(tmp_path / "towns.csv")
    rules = stated(tmp_path, {"rule": "reference", "file": "towns.csv", "pairs": {"city": "name"}})
    exec(exported := lowlift.export(rules, "pandera"), module := {})
    assert "references['towns']" in exported.notes[0]
    module["references"]["towns"] = towns.to_pandas()
    module["schema"].validate(pl.DataFrame({"city": ["Rome"]}).to_pandas())
    with pytest.raises(errors.SchemaError, match="Paris"):
        module["schema"].validate(pl.DataFrame({"city": ["Rome", "Paris"]}).to_pandas())


def test_what_dbt_cannot_take_is_counted(tmp_path):
    rules = stated(tmp_path, *({"rule": "required", "column": one} for one in ("{{ x }}", "y")))
    exported = lowlift.export(rules, "dbt")
    (test,) = yaml.safe_load(exported)["models"][0]["data_tests"]
    assert test["not_null"]["name"] == "data_required_y"
    assert exported.notes[0].startswith("left out 1 of 2 rules")
    with pytest.raises(lowlift.LowliftError, match="plain name of a dbt model"):
        lowlift.export(rules, "dbt", table="a') }}")
