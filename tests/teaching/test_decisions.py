import json
import sqlite3
from collections import Counter

import polars as pl
import pytest
from people import doubts, reviewed, saved, spoiled

import lowlift


@pytest.fixture(scope="module")
def messy(clean):
    table = spoiled(
        clean,
        city={7: clean[8, "city"], 17: clean[18, "city"], 30: clean[30, "city"] + " "},
        work={9: "Prvate", 40: clean[40, "country"]},
        country={11: "FR", 40: clean[40, "work"]},
        amount={5: "86000.50", 6: "9999", 12: "ten"},
        zip={13: "941"},
        joined={14: "5 March 2014"},
    )
    return pl.concat([table, table[20]])


def test_no_rejected_finding_of_any_kind_is_raised_again(messy, tmp_path):
    decisions = reviewed(messy, pl.lit("no"))
    assert decisions["kind"].n_unique() >= 8
    rules = saved(messy, decisions, tmp_path)
    again = doubts(lowlift.scan(messy, rules=rules, fix="all"))
    assert again.join(decisions, on=["row", "column"], how="semi").is_empty()


def test_a_single_rejection_leaves_the_rest_of_its_pattern_and_binds_check(clean, tmp_path):
    dirty = spoiled(clean, city={7: clean[8, "city"], 17: clean[18, "city"]})
    rules = saved(dirty, reviewed(dirty, pl.when(row=7).then(pl.lit("no"))), tmp_path)
    assert lowlift.scan(dirty.reverse(), rules=rules).findings["key"].to_list() == ["C00017"]
    document = json.loads(rules.read_bytes())
    document["constraints"].append(
        {"rule": "dependency", "determinant": "zip", "dependent": "city"}
    )
    rules.write_text(json.dumps(document))
    assert lowlift.check(dirty, rules).rows == [17]
    database = sqlite3.connect(":memory:")
    dirty.to_pandas().to_sql("data", database, index=False)
    assert [row[0] for row in database.execute(lowlift.export(rules, "sql"))] == ["C00017"]


def test_one_of_two_alike_findings_can_be_rejected(clean, tmp_path):
    first, second = (clean["zip"] == clean[7, "zip"]).arg_true()[:2]
    dirty = spoiled(clean, city=dict.fromkeys([first, second], clean[8, "city"]))
    rules = saved(dirty, reviewed(dirty, pl.when(row=first).then(pl.lit("no"))), tmp_path)
    assert lowlift.scan(dirty, rules=rules).findings["row"].to_list() == [second]


def test_to_reject_a_whole_kind_stores_no_value(clean, tmp_path):
    dirty = spoiled(clean, city={row: clean[row, "city"] + " " for row in range(9)})
    rules = saved(dirty, reviewed(dirty, pl.lit("no")), tmp_path)
    assert json.loads(rules.read_bytes())["rejected"] == [{"column": "city", "kind": "spaces"}]
    assert lowlift.scan(
        spoiled(clean, city={99: "Other "}), rules=rules, evidence="spelling"
    ).findings.is_empty()


def test_a_rejected_name_is_still_respelled(tmp_path):
    lands = {"United States": 50, "USA": 20, "USA ": 2, "Germany": 30, "Austria": 9}
    table = pl.DataFrame({"land": list(Counter(lands).elements()), "other": "x"})
    rules = saved(table, reviewed(table, pl.when(kind="name").then(pl.lit("no"))), tmp_path)
    assert set(lowlift.scan(table, rules=rules).findings["suggestion"]) == {"USA"}


def test_a_small_file_gets_the_fixes_of_the_whole(messy, tmp_path):
    rules = saved(messy, reviewed(messy, pl.when(kind="name").then(pl.lit("yes"))), tmp_path)
    small = spoiled(
        messy[9:15], work={1: "Govrnment", 2: "SELF-EMPLOYED"}, joined={0: "7 May 2015"}
    )
    changes = lowlift.clean(small, rules=rules).changes
    meant = {"Private", "Government", "Self-employed", "France", "2014-03-05", "2015-05-07"}
    assert set(changes["suggestion"]) == meant


def test_a_name_enters_the_rules_only_through_a_decision(command, clean, tmp_path):
    city = clean[0, "city"]
    spoiled(clean, city={0: city.upper(), 1: clean[1, "city"] + " "}).write_csv(
        table := tmp_path / "t.csv"
    )
    findings, rules = tmp_path / "findings.csv", tmp_path / "rules.json"
    done = command("scan", table, "-o", findings, "--save-rules", rules)
    assert "Town" not in rules.read_text("utf-8")
    assert '{"do": "trim", "column": "city"}' in rules.read_text("utf-8")
    assert "to keep their fixes, give --decisions" in done.notices[0]
    done = command("scan", table, "--decisions", findings, "--save-rules", rules)
    assert lowlift.Rename("city", (city.upper(),), city) in lowlift.Rules.read(rules).lessons
    assert done.notices[0] == "through your decisions, the rules hold values of: city"


def test_what_is_typed_in_a_review_teaches():
    table = pl.DataFrame(
        {"size": [str(n) for n in range(10, 50)] * 2 + ["12 oz", "16 oz", "24 oz"], "other": "x"}
    )
    decisions = reviewed(table, pl.when(row=80).then(pl.lit("yes")))
    assert lowlift.clean(table, decisions=decisions).changes["suggestion"].to_list() == [
        "12",
        "16",
        "24",
    ]


def test_a_reopened_finding_is_not_rejected(messy):
    assert lowlift.scan(messy, decisions=reviewed(messy, pl.lit("open"))).learned == []


def test_a_name_typed_for_a_whole_cluster_is_kept(tmp_path):
    table = pl.DataFrame({"land": ["USA"] * 60 + ["US"] * 3 + ["France"] * 60, "other": "x"})
    typed = table[:63].select(
        row=pl.int_range(63), column=pl.lit("land"), value="land", kind=pl.lit("name")
    )
    decisions = typed.with_columns(suggestion=pl.lit("The States"), accept=pl.lit("yes"))
    cleaned = lowlift.clean(table[59:61], rules=saved(table, decisions, tmp_path))
    assert cleaned.table["land"].to_list() == ["The States"] * 2
