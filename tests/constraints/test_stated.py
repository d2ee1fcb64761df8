"""Constraints that a person writes, on columns that the file need not declare."""

import json

import polars as pl
import pytest
from databases import rows_by_sql
from deliveries import payments, stated

import lowlift


def domain(holds, **fields):
    return {"rule": "domain", "column": "x", "holds": holds, **fields}


@pytest.mark.parametrize(
    ("constraint", "right", "wrong"),
    [
        ({"rule": "required", "column": "x"}, ["a", "0", "none"], ["", " ", "N/A", None]),
        ({"rule": "unique", "columns": ["x"]}, ["a", "A", "", "", "?"], ["b", "b "]),
        ({"rule": "one of", "column": "x", "values": ["NA", 1]}, ["NA", " 1", ""], ["na", "1.5"]),
        ({"rule": "range", "column": "x", "low": 0}, ["0", "5", "n/a"], ["-1"]),
        ({"rule": "range", "column": "x", "high": "2020-12-31"}, ["2020-12-31"], ["2021-01-01"]),
        (domain("number"), ["-1.5", "1,200", ""], ["£5", "five"]),
        (domain("number", format="1.234,5"), ["1.200,5"], ["1,200.5"]),
        (domain("amount", format="£1,234.50"), ["£5", "£1,200.00"], ["5", "$5"]),
        (domain("date"), ["2024-02-29"], ["2023-02-29", "01/02/2024"]),
        (domain("date", format="%d/%m/%Y"), ["31/01/2024"], ["01/31/2024"]),
        (domain("email"), ["a.b@c.org"], ["a@b", "a@b@c.org", "a b@c.org", "@c.org"]),
        (domain("country"), ["FR", "france", "CÔTE D'IVOIRE", "Åland Islands"], ["Paris"]),
    ],
)
def test_check_and_sql_refuse_the_same_cells(tmp_path, constraint, right, wrong):
    table, rules = pl.DataFrame({"x": right + wrong, "y": "1"}), stated(tmp_path, constraint)
    expected = list(range(len(right), len(table)))
    assert lowlift.check(table, rules).rows == rows_by_sql(table, rules) == expected


def test_a_blank_is_part_of_a_longer_key(tmp_path):
    table = pl.DataFrame({"x": ["a", "a", "a", "", "", "b"], "y": ["1", "", "?", "", "", "1"]})
    rules = stated(tmp_path, {"rule": "unique", "columns": ["x", "y"]})
    assert lowlift.check(table, rules).rows == rows_by_sql(table, rules) == [1, 2]


def test_a_range_reads_a_column_as_the_table_writes_it(tmp_path):
    table = pl.DataFrame({"paid": ["$5", "-$7", "$1,200", "$9", "$8", "soon"], "on": "31/01/2024"})
    rules = stated(
        tmp_path,
        {"rule": "range", "column": "paid", "low": 0},
        {"rule": "range", "column": "on", "low": "2024-01-01"},
    )
    result = lowlift.check(table, rules)
    assert result.rows == [1]
    assert [note[:32] for note in result.notes] == ["1 cell of paid could not be read"]
    assert len(lowlift.export(rules, "sql").notes) == 2


@pytest.mark.parametrize(
    ("constraints", "cause"),
    [
        ([domain("amount")], "an example such as £1,234.50"),
        ([domain("email", format="x")], "has no format"),
        ([domain("date", format="dd/mm")], "need a format such as"),
        ([domain("date"), domain("number")], "two domains"),
        ([{"rule": "unique", "columns": []}], "at least one column"),
        ([{"rule": "blanks", "column": "x", "high": 5}], "from 0 to 1"),
        ([{"rule": "level", "column": "x"}], "needs a low or a high"),
        ([{"rule": "relation", "kind": "order", "columns": ["x", "y"]}], "state each one's domain"),
        ([{"rule": "required", "column": "xs"}], "no column 'xs', .* the nearest is 'x'"),
    ],
)
def test_a_mistake_is_refused(tmp_path, constraints, cause):
    with pytest.raises(lowlift.LowliftError, match=cause):
        lowlift.check(pl.DataFrame({"x": ["1"]}), stated(tmp_path, *constraints))


def test_a_scan_says_what_it_could_not_test(tmp_path):
    rules = stated(tmp_path, {"rule": "required", "column": "gone"})
    assert "gone were not tested" in lowlift.scan(payments(3, 20), rules=rules).notes[-1]


def test_a_scan_takes_the_stated_domain(tmp_path):
    table = pl.DataFrame({"x": [f"0{1 + at % 9}/0{1 + at % 7}/2024" for at in range(60)]})
    for notation in ("%d/%m/%Y", "%m/%d/%Y"):
        found = lowlift.scan(table, rules=stated(tmp_path, domain("date", format=notation)))
        assert found.columns[0].notation == notation


def test_clean_respells_to_the_stated_values(tmp_path):
    table = pl.DataFrame({"x": ["open"] * 40 + ["Open", "Closed", "closed"], "y": "1"})
    rules = stated(tmp_path, {"rule": "one of", "column": "x", "values": ["Open", "Closed"]})
    assert set(lowlift.clean(table, rules=rules).table["x"]) == {"Open", "Closed"}


def test_not_even_a_respelling_breaks_what_is_stated(tmp_path):
    table = pl.DataFrame({"x": ["Oslo", "Rome"] * 40 + ["oslo"], "y": [*range(80), 0]})
    assert len(lowlift.clean(table).changes) == 1
    rules = stated(tmp_path, {"rule": "unique", "columns": ["x", "y"]})
    done = lowlift.clean(table, rules=rules)
    assert done.changes.is_empty()
    assert "would break a rule" in done.scan.findings.filter(row=80, column="x")["reason"].item()


@pytest.mark.parametrize("ignore", [[], ["amount"]])
@pytest.mark.parametrize("suffix", ["json", "toml"])
def test_saving_keeps_what_is_stated_and_its_meaning(tmp_path, ignore, suffix):
    table = payments(3)
    rules = stated(
        tmp_path,
        {"rule": "range", "column": "amount", "high": 9000},
        {"rule": "range", "column": "day", "low": "2024-03-02"},
        {"rule": "dependency", "determinant": "id", "dependent": "day"},
        {"rule": "forbidden", "items": {"account": "fees", "day": "2024-03-09"}},
        impossible=[{"id": "P3-0007"}],
    )
    lowlift.scan(table, rules=rules, ignore=ignore).save_rules(saved := tmp_path / f"r.{suffix}")
    assert lowlift.Rules.read(saved).stated == lowlift.Rules.read(rules).stated
    assert lowlift.check(table, saved).rows == lowlift.check(table, rules).rows
    assert "P3-0008" not in saved.read_text("utf-8")


def test_an_edited_constraint_is_kept_and_guards_its_file(tmp_path):
    found = lowlift.scan(payments(3))
    found.save_rules(path := tmp_path / "rules.json")
    lowlift.scan(payments(4)).save_rules(path)
    document = json.loads(path.read_bytes())
    next(one for one in document["constraints"] if one["rule"] == "level")["high"] = 12345
    path.write_text(json.dumps(document))
    with pytest.raises(lowlift.LowliftError, match="holds rules of your own"):
        found.save_rules(path)
    again = lowlift.scan(payments(5), rules=path).rules
    assert [one.high for one in again.limits if one.tag == "level"] == [12345]
    assert [one.tag for one in again.stated] == ["level"]
