import json
from dataclasses import replace
from datetime import date, datetime, timedelta
from itertools import product
from urllib.parse import quote

import msgspec
import number_texts
import numpy as np
import polars as pl
import pytest
from databases import POSTGRESQL, Postgresql, rows_by_sql

import lowlift
from benchmarks.tables import sales

NUMBERS = [
    *("", None, " n/a ", "?", "abc", "1,234", "1.234", "12,345.5", "1.234,5", "0,123", "1 000"),
    *("1'000", "1,2345", "1,234,567", "1e+2", "2.5E-1", "1e-", "1e1-1", " 10 ", "9.999", "inf"),
    *map("".join, product(["", "-", "1", ".", ",", "e", "10", "+"], repeat=4)),
]
DATES = {
    "%Y-%m-%d": ["2019-12-31", "2020-01-01", "2020-06-15", "2020-13-01", "2020-02-30"],
    "%d/%m/%Y": ["31/12/2019", "1/1/2020", "14/06/2020", "15/6/2020", "06/15/2020", "1/2"],
    "%m.%d.%y": ["12.31.19", "01.01.20", "6.15.20", "12.31.99", "15.06.20"],
    "%d-%b-%y": ["31-Dec-19", "1-JAN-20", "15-Jun-20", "31-Jun-20", "15-06-20"],
    "%B %d, %Y": ["December 31, 2019", "May 1, 2020", "June 15, 2020", "Juno 15, 2020"],
    "%d/%m/%Y %H:%M": ["31/12/2019 23:59", "1/1/2020 0:00", "15/06/2020 09:30", "15/06/2020"],
    "%m/%d/%Y %I:%M:%S %p": [
        "12/31/2019 11:59:59 PM",
        "1/1/2020 12:00:00 AM",
        "6/15/2020 1:00:00 AM",
    ],
    "%Y-%m-%d %I:%M %p": ["2019-12-31 12:30 PM", "2020-06-14 11:59 PM", "2020-06-15 12:00 AM"],
    "%Y-%m-%dT%H:%M:%S%.f": ["2019-12-31T23:59:59.5", "2020-01-01T00:00:00", "2021-01-01T01:02:03"],
}


def rules_file(folder, **fields):
    path = folder / "rules.json"
    path.write_text(json.dumps({"format": "lowlift-rules", "version": 1} | fields))
    return path


def test_sql_gives_the_rows_of_check(dirty, make_staff):
    rules, table = lowlift.scan(make_staff(4000)).rules, dirty.clone()
    table[40, "city"], table[41, "office"] = None, " "
    for some in (table, table.head(200).with_columns(pl.col("city").shift())):
        assert rows_by_sql(some, rules) == lowlift.check(some, rules).rows != []
    assert rows_by_sql(table, replace(rules, forbidden=[], dependencies=[], limits=[])) == []


def test_sql_takes_thousands_of_rules(tmp_path):
    columns = [{"name": name, "role": "category", "missing": ["N/A"]} for name in "ab"]
    impossible = [{"a": str(number), "b": "N/A"} for number in range(3000)]
    rules = rules_file(tmp_path, columns=columns, impossible=impossible)
    table = pl.DataFrame({"a": [2999, 5, 5, 3000], "b": [" n/a", None, "x", ""]})
    assert rows_by_sql(table, rules) == lowlift.check(table, rules).rows == [0, 1]


@pytest.mark.parametrize("notation", [".", ",", *DATES])
def test_sql_bins_as_check_does(tmp_path, notation):
    is_date = notation in DATES
    low, high = ("2020-01-01", "2020-06-15") if is_date else ("0.1", "10")
    column = {"name": "q", "role": "date" if is_date else "number", "notation": notation}
    column |= {"missing": ["N/A"], "edges": [low, high]}
    table = pl.DataFrame({"q": [*DATES[notation], "", "soon"] if is_date else NUMBERS})
    found = []
    for label in (f"under {low}", f"{low} to under {high}", f"{high} or more", "", "other text"):
        rules = rules_file(tmp_path, columns=[column], impossible=[{"q": label}])
        found += (rows := lowlift.check(table, rules).rows)
        assert table[rows_by_sql(table, rules)].rows() == table[rows].rows() != []
    assert sorted(found) == list(range(len(table)))


@pytest.mark.parametrize("domain", number_texts.DOMAINS, ids=repr)
def test_sql_reads_signs_and_units_as_check_does(tmp_path, domain):
    table = pl.DataFrame({"q": number_texts.texts_near(domain, 600)})
    column = {"name": "q", "role": "number", "domain": msgspec.to_builtins(domain)}
    column["edges"] = [-1100, 0, 1100, 1234.5, 1_100_000]
    # Every other bin, so that a number which is read into the next one shows.
    labels = ["under -1100", "0 to under 1100", "1234.5 to under 1100000"]
    for some in (labels, ["other text"]):
        impossible = [{"q": label} for label in some]
        rules = rules_file(tmp_path, version=3, columns=[column], impossible=impossible)
        rows = lowlift.check(table, rules).rows
        assert table[rows_by_sql(table, rules)].rows() == table[rows].rows() != []


def test_sql_on_learned_bins_of_typed_columns(tmp_path):
    days = np.random.default_rng(0).integers(0, 3000, 3000)
    dates = [date(2010, 1, 1) + timedelta(int(day)) for day in days]
    table = pl.DataFrame({"hired": dates, "pay": 9000.25 - days * 1.5})
    lowlift.scan(table).save_rules(rules := tmp_path / "rules.json")
    assert lowlift.check(table, rules).passed
    mixed = table.with_columns(pl.col("hired").cast(pl.String), pl.col("pay").reverse())
    assert rows_by_sql(mixed, rules) == lowlift.check(mixed, rules).rows != []


def test_learned_ranges_patterns_and_relations_in_check_and_in_sql(tmp_path):
    replace(lowlift.scan(sales(3000)).rules, forbidden=[]).write(rules := tmp_path / "rules.json")
    later = sales(3000).head(60)
    assert lowlift.check(later, rules).passed
    later[1, "gross"], later[2, "shipped"], later[3, "order"] = "0.17", "2020-12-31", "SO-17"
    later[4, "ordered"], later[5, "net"], later[6, "tax"] = "1921-05-05", "", "soon"
    found = lowlift.check(later, rules).violations["row", "kind"].rows()
    kinds = ["relation", "relation", "junk", "outlier", "missing", "format"]
    assert found == list(enumerate(kinds, 1))
    assert rows_by_sql(later, rules) == [1, 2, 3, 4, 5, 6]


@pytest.mark.parametrize(
    "relation",
    [
        {"kind": "order", "columns": ["start", "end"], "rounding": [0.5, 0]},
        {"kind": "sum", "columns": ["end", "start", "days"], "rounding": [1, 0, 0]},
        {
            "kind": "product",
            "columns": ["days", "month", "day"],
            "rounding": [9, 0.5, 0],
            "factor": 2,
        },
        {"kind": "age", "columns": ["month", "start", "end"]},
        {"kind": "calendar", "columns": ["day", "month", "year"]},
        {"kind": "month", "columns": ["month", "start"]},
        {"kind": "copy", "columns": ["month", "day"]},
    ],
    ids=lambda relation: relation["kind"],
)
def test_sql_breaks_each_relation_as_check_does(tmp_path, relation):
    rng = np.random.default_rng(0)
    start = np.datetime64("1895-01-01T00:00:00") + rng.integers(4 * 10**9, size=400)
    days = rng.integers(-20, 900, 400)
    end = start + days * 86_400 + rng.integers(-200_000, 200_000, 400)
    columns = {
        "start": start.astype(str),
        "end": end.astype(str),
        "days": days,
        "month": rng.integers(1, 5, 400),
    }
    columns |= {
        "day": rng.choice([1, 2, 29, 30, 31], 400),
        "year": rng.choice([1900, 1999, 2000], 400),
    }
    table = pl.DataFrame(columns).cast(pl.String)
    table[0, "month"], table[1, "start"], table[2, "year"] = "", None, "?"
    profiles = [{"name": name, "role": "number"} for name in table.columns[2:]]
    profiles += [
        {"name": name, "role": "date", "notation": "%Y-%m-%dT%H:%M:%S"} for name in ("start", "end")
    ]
    rules = rules_file(tmp_path, columns=profiles, relations=[relation])
    rows = lowlift.check(table, rules).rows
    assert 0 < len(rows) < 398
    assert rows_by_sql(table, rules) == rows


def test_a_running_number_gets_no_range():
    rng = np.random.default_rng(0)
    table = pl.DataFrame(
        {"week": np.arange(900) // 9 + 100, "weight": rng.normal(70, 9, 900).round(1)}
    )
    limits = [one for one in lowlift.scan(table).rules.limits if one.evidence == "outlier"]
    assert [(one.tag, one.column) for one in limits] == [("range", "weight"), ("level", "weight")]


def test_holoclean_gets_what_its_syntax_can_hold(command, tmp_path):
    rules = rules_file(
        tmp_path,
        columns=[
            {"name": name, "role": "category", "missing": ["?", "N/A"]}
            for name in ("sex", "role", "zip", "a.b")
        ],
        impossible=[
            {"sex": "Female", "role": "Husband"},
            {"sex": 'x")&EQ(', "role": "Wife"},
            {"sex": "", "role": "Wife"},
        ],
        dependencies=[{"determinant": "zip", "dependent": name} for name in ("role", "a.b")],
    )
    done = command("export", rules, "--to", "holoclean")
    assert done.out.splitlines() == [
        't1&EQ(t1.sex,"female")&EQ(t1.role,"husband")',
        't1&EQ(t1.sex,"?")&EQ(t1.role,"wife")',
        "t1&t2&EQ(t1.zip,t2.zip)&IQ(t1.role,t2.role)",
    ]
    assert done.notices[0].startswith("left out 2 of 5 rules")


@pytest.mark.parametrize("words", [("yes", "no"), ("True", "False"), ("true", "false")])
def test_sql_finds_what_a_database_holds_as_booleans(tmp_path, words):
    columns = [{"name": name, "role": "category", "values": list(words)} for name in "ab"]
    rules = rules_file(tmp_path, columns=columns, impossible=[dict(zip("ab", words, strict=True))])
    table = pl.DataFrame({"a": [True, True, False], "b": [False, True, False]})
    assert rows_by_sql(table, rules) == [0]


def test_sql_finds_a_category_that_a_database_holds_as_a_float(tmp_path):
    rules = rules_file(
        tmp_path, columns=[{"name": "a", "role": "category"}], impossible=[{"a": "40"}]
    )
    table = pl.DataFrame({"a": [40.0, 40.5]})
    assert rows_by_sql(table, rules) == lowlift.check(table, rules).rows == [0]


def test_a_blank_may_be_padded_to_any_length(tmp_path):
    columns = [{"name": "a", "role": "category", "missing": ["N/A"]}]
    rules = rules_file(tmp_path, columns=columns, impossible=[{"a": ""}])
    table = pl.DataFrame({"a": [" " * 40, "x", "N/A" + " " * 30]})
    assert rows_by_sql(table, rules) == lowlift.check(table, rules).rows == [0, 2]


@pytest.mark.parametrize("learned_hour", [0, 9])
def test_one_time_of_day_hides_no_bad_date(tmp_path, learned_hour):
    days = [datetime(2024, 1, 1, learned_hour) + timedelta(day) for day in range(400)]
    rules = lowlift.scan(pl.DataFrame({"day": days, "other": "x"})).rules
    rules = replace(rules, limits=[one for one in rules.limits if one.tag != "repeats"])
    later = pl.DataFrame(
        {"day": [datetime(1901, 1, 1)] * 50 + [datetime(2024, 5, 5, 9)], "other": "x"}
    )
    assert rows_by_sql(later, rules) == lowlift.check(later, rules).rows == list(range(50))


SESSIONS = [
    "DateStyle=SQL,DMY -cTimeZone=Asia/Kolkata",
    "DateStyle=SQL,YMD -cTimeZone=America/Los_Angeles",
    "DateStyle=German,MDY -cstandard_conforming_strings=off",
    "DateStyle=Postgres,DMY -cTimeZone=Pacific/Auckland",
    "DateStyle=Postgres,MDY",
    "TimeZone=America/St_Johns",
]


@pytest.mark.skipif(not POSTGRESQL, reason="there is no PostgreSQL to test on")
@pytest.mark.parametrize("settings", SESSIONS)
def test_sql_gives_the_same_rows_in_any_session(tmp_path, settings):
    moments = pl.Series([datetime(2020, 1, 1) + timedelta(hours=7 * at) for at in range(150)])
    stored = {
        "day": (moments.dt.date(), "%Y-%m-%d"),
        "moment": (moments, "%Y-%m-%d %H:%M:%S%.f"),
        "zoned": (moments.dt.replace_time_zone("UTC"), "%Y-%m-%d %H:%M:%S%.f%#z"),
        "written": (moments.dt.to_string("%d/%m/%Y"), "%d/%m/%Y"),
    }
    table = pl.DataFrame({name: cells for name, (cells, _) in stored.items()})
    table = table.with_columns(at=pl.int_range(150), path=pl.Series(["a\\", "b\\'"] * 75))
    edge = "2020-02-03 02:00:00"
    cases = [
        ({"name": name, "role": "date", "notation": notation, "edges": [edge]}, f"{edge} or more")
        for name, (_, notation) in stored.items()
    ]
    cases += [({"name": name, "role": "category"}, "2020-01-08") for name in ("day", "moment")]
    cases += [({"name": "path", "role": "category"}, "b\\'")]
    database = Postgresql()
    database.load("data", table)
    database.url += quote(f" -c{settings}")
    for column, label in cases:
        rules = rules_file(tmp_path, columns=[column], impossible=[{column["name"]: label}])
        rows = sorted(row[4] for row in database.rows(lowlift.export(rules, "sql")))
        assert rows == lowlift.check(table, rules).rows != []


@pytest.mark.parametrize("part", ["year", "month", "day"])
def test_sql_reads_time_zones_as_check_does(tmp_path, part):
    days = ["1999-12-31", "2000-01-01", "2000-02-29", "2000-03-01", "1900-03-01", "2023-02-28"]
    times = ["T00:10:00.5", "T23:30:00"]
    texts = list(map("".join, product(days, times, ["Z", "+01", "-0800", "+05:30", "-00:45"])))
    table = pl.DataFrame({"moment": texts, "part": {"year": 2000, "month": 2, "day": 1}[part]})
    columns = [
        {"name": "moment", "role": "date", "notation": "%Y-%m-%dT%H:%M:%S%.f%#z"},
        {"name": "part", "role": "number"},
    ]
    relation = {"kind": part, "columns": ["part", "moment"]}
    rules = rules_file(tmp_path, columns=columns, relations=[relation])
    assert rows_by_sql(table, rules) == lowlift.check(table, rules).rows != []
    assert not lowlift.export(rules, "sql").notes


def test_accents_in_values_and_names_survive_their_escaping(tmp_path):
    name, cities = 'l\'été "où"', ["Zürich", 'l\'Haÿ\\ "é"', "Łódź", "ZÃ¼rich", "Zurich"]
    impossible = [{name: city} for city in cities[:3]]
    rules = rules_file(
        tmp_path, columns=[{"name": name, "role": "category"}], impossible=impossible
    )
    assert "Zürich" not in lowlift.export(rules, "sql")
    assert rows_by_sql(pl.DataFrame({name: cities}), rules) == [0, 1, 2]
