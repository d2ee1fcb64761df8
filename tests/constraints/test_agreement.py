"""`check`, `scan`, the last safety test and the SQL export agree on each kind of constraint."""

import json

import numpy as np
import polars as pl
import pytest
from databases import rows_by_sql
from pages import embedded
from people import doubts

import lowlift
from lowlift.constraints import CONSTRAINTS, Reference
from lowlift.constraints.shift import Shift

COLUMNS = [
    {"name": "id", "role": "key"},
    *({"name": name, "role": "category"} for name in ("size", "colour", "shelf")),
    *({"name": name, "role": "number"} for name in ("price", "limit")),
]
# The table itself gives a scan no cause to doubt the rows that break these.
EXAMPLES = {
    "forbidden": {"items": {"size": "S", "colour": "red"}, "seen": 0, "expected": 50},
    "dependency": {"determinant": "size", "dependent": "shelf"},
    "relation": {"kind": "order", "columns": ["price", "limit"]},
    "range": {"column": "price", "high": 90},
    "pattern": {"column": "shelf", "masks": ["A9"]},
    "unique": {"columns": ["price", "size", "colour"]},
    "required": {"column": "note"},
    "domain": {"column": "note", "holds": "month"},
    "one of": {"column": "size", "values": ["S", "M"]},
}
# A reference needs a second table, and a shift has no rows, so both have their own tests.
KINDS = [
    kind.__struct_config__.tag for kind in CONSTRAINTS if not issubclass(kind, Reference | Shift)
]


@pytest.fixture(scope="module")
def stock():
    rng, rows = np.random.default_rng(0), 300
    return pl.DataFrame(
        {
            "id": [f"P{at:03}" for at in range(rows)],
            "size": rng.choice(["S", "M", "L"], rows),
            "colour": rng.choice(["red", "green", "blue"], rows),
            "shelf": rng.choice(["A1", "top"], rows, p=[0.85, 0.15]),
            "price": rng.integers(1, 100, rows),
            "limit": rng.integers(50, 150, rows),
            "note": rng.choice(["May", "soon", ""], rows),
        }
    )


@pytest.fixture
def rules_with(tmp_path):
    def write(*kinds, columns=COLUMNS, **fields):
        constraints = [{"rule": kind, **EXAMPLES[kind]} for kind in kinds]
        document = {"format": "lowlift-rules", "version": 3, "columns": columns}
        document |= {"constraints": constraints, **fields}
        (path := tmp_path / "rules.json").write_text(json.dumps(document))
        return path

    return write


def agreed_rows(table, rules):
    rows = lowlift.check(table, rules).rows
    assert rows_by_sql(table, rules) == rows
    assert sorted(set(doubts(lowlift.scan(table, rules=rules))["row"])) == rows
    return rows


@pytest.mark.parametrize("kind", KINDS)
def test_check_scan_and_sql_give_the_same_rows(stock, rules_with, kind):
    rules = rules_with(kind)
    assert len(agreed_rows(stock, rules)) > 10
    found = lowlift.scan(stock, rules=rules).findings
    told = ["row", "kind", "reason"]
    assert found[told].sort("row").equals(lowlift.check(stock, rules).violations[told])


@pytest.mark.parametrize("kind", KINDS)
def test_what_a_review_rejects_is_excused_everywhere(stock, rules_with, kind):
    rules = rules_with(kind)
    findings = lowlift.scan(stock, rules=rules).findings
    first = findings["row"].min()
    decisions = findings.filter(row=first).with_columns(accept=pl.lit("no"))
    if kind == "forbidden":  # To reject all of them would make the combination legitimate.
        decisions = findings.with_columns(accept=pl.when(row=first).then(pl.lit("no")))
    reviewed = lowlift.scan(stock, rules=rules, decisions=decisions)
    reviewed.save_rules(saved := rules.with_name("saved.json"))
    rows = agreed_rows(stock, rules_with(kind, rejected=json.loads(saved.read_text())["rejected"]))
    assert rows == sorted(reviewed.findings["row"]) != []
    assert first not in rows


@pytest.mark.parametrize(
    ("kind", "rejection", "is_left"),
    [
        ("range", {"column": "price", "values": ["99", "98"]}, pl.col("price") < 98),
        ("range", {"column": "price", "kind": "outlier"}, False),
        ("range", {"column": "price", "kind": "format"}, True),
        ("relation", {"column": "price", "values": ["99", "98"]}, True),
        ("dependency", {"column": "shelf", "kind": "group", "with": ["size"]}, False),
        ("dependency", {"column": "shelf", "kind": "group", "with": ["colour"]}, True),
    ],
)
def test_a_wider_rejection_holds_everywhere(stock, rules_with, kind, rejection, is_left):
    left = stock.with_row_index()[lowlift.check(stock, rules_with(kind)).rows].filter(is_left)
    assert agreed_rows(stock, rules_with(kind, rejected=[rejection])) == left["index"].to_list()


def test_nothing_excuses_an_impossible_combination(stock, rules_with):
    items = EXAMPLES["forbidden"]["items"]
    rejected = [{"column": name, "kind": "combination"} for name in items]
    rules = rules_with(impossible=[items], legitimate=[items], rejected=rejected)
    assert agreed_rows(stock, rules) == stock.with_row_index().filter(**items)["index"].to_list()


def test_a_legitimate_combination_is_waived_everywhere(stock, rules_with):
    assert agreed_rows(stock, rules_with("forbidden", legitimate=[{"size": "S"}])) == []


def test_a_scan_passes_over_what_it_was_not_asked_to_test(stock, rules_with):
    rules = rules_with("range")
    assert doubts(lowlift.scan(stock.drop("price"), rules=rules)).is_empty()
    assert doubts(lowlift.scan(stock, rules=rules, ignore=["price"])).is_empty()
    assert lowlift.scan(stock, rules=rules, evidence=["spelling"]).findings.is_empty()


def test_violations_can_be_reviewed_on_a_page(stock, rules_with, tmp_path):
    lowlift.scan(stock, rules=rules_with(*KINDS)).report(page := tmp_path / "report.html")
    assert "price is above 90" in embedded(page)


def test_a_finding_with_a_suggestion_stands_for_the_violation(dirty, make_staff):
    found = lowlift.scan(dirty, rules=lowlift.scan(make_staff(4000)).rules).findings
    assert found.filter(row=30)["column", "suggestion"].rows() == [
        ("city", make_staff(4000)[30, "city"])
    ]


@pytest.mark.parametrize(
    ("constraint", "fault"),
    [
        ({"rule": "forbidden", "items": {"floor": "1", "id": "odd"}}, "leave the forbidden"),
        ({"rule": "relation", "kind": "order", "columns": ["floor", "top"]}, "floor is past top"),
        ({"rule": "range", "column": "floor", "high": 0}, "floor is above 0"),
        ({"rule": "pattern", "column": "floor", "masks": ["99"]}, "does not have the pattern"),
        ({"rule": "dependency", "determinant": "top", "dependent": "floor"}, "floor differs"),
    ],
)
def test_no_inferred_change_breaks_a_constraint(rules_with, constraint, fault):
    table = pl.DataFrame({"room": [f"room {at % 40:02}" for at in range(1200)]}).with_columns(
        floor=(pl.int_range(1200) % 40 % 4).cast(pl.String), top=9, id=pl.lit("even")
    )
    table[1, "floor"], table[1, "id"] = "00" if constraint["rule"] == "pattern" else "0", "odd"
    table[[0, 1, 4, 8, 12], "top"] = 0
    columns = [{"name": name, "role": "category", "notation": "."} for name in ("floor", "top")]
    columns.append({"name": "id", "role": "category"})

    def mending(*constraints):
        rules = rules_with(columns=columns, constraints=constraints)
        found = lowlift.scan(table, rules=rules, fix="all", evidence="group", min_confidence=0.5)
        return found.findings.filter(row=1, suggestion="1").row(0, named=True)

    assert mending()["accept"]
    refused = mending(constraint)
    assert not refused["accept"]
    assert fault in refused["reason"].partition("; but the change would ")[2]
