from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from people import likely, spoiled

import lowlift
from benchmarks.tables import sales
from lowlift.constraints.relation import Relation
from lowlift.evidence.relations import search


@pytest.fixture(scope="module")
def orders():
    return sales(2000)


@pytest.fixture(scope="module")
def visits():
    rng = np.random.default_rng(0)
    seen = [date(2015, 1, 1) + timedelta(int(days)) for days in rng.integers(3000, size=1500)]
    born = [day - timedelta(int(rng.integers(7000, 30_000))) for day in seen]
    parts = rng.integers(0, 40, (4, 1500))
    accounts = [f"acct {at}x" for at in rng.permutation(1500)]
    columns = {
        "born": born,
        "seen": seen,
        "age": [int((last - first).days / 365.25) for first, last in zip(born, seen, strict=True)],
        "month": [day.month for day in seen],
        "day": [day.day for day in seen],
        **{f"part{at}": own for at, own in enumerate(parts)},
        "score": parts.sum(axis=0),
        "account": accounts,
        "payer": accounts,
    }
    return pl.DataFrame(columns).cast(pl.String)


def rows_and_reasons(table):
    findings = lowlift.scan(table, evidence=["relation"]).findings
    return findings.filter(pl.col("confidence") >= 0.5)["row", "reason"].rows()


def test_true_rows_break_nothing(orders, visits):
    assert rows_and_reasons(orders) == rows_and_reasons(visits) == []


def test_the_cell_in_two_broken_equations_gets_its_value_back(orders):
    assert likely(spoiled(orders, net={5: "977.12"}), "relation") == [(5, "net", orders[5, "net"])]


def test_a_date_before_another(orders):
    ((row, reason),) = rows_and_reasons(spoiled(orders, shipped={5: "2021-01-01"}))
    assert (row, reason.split(":")[0]) == (5, "ordered is past shipped")


@pytest.mark.parametrize(
    ("cells", "reason"),
    [
        ({"age": {5: "7"}}, "age is not the years from born to seen"),
        ({"score": {5: "3"}}, "score is not part0 + part1 + part2 + part3"),
        ({"payer": {5: "acct 0y"}}, "payer differs from account"),
        ({"month": {5: "13"}}, "month is not the month of seen"),
    ],
)
def test_a_broken_relation_is_named(visits, cells, reason):
    assert [
        (row, text.split(":")[0]) for row, text in rows_and_reasons(spoiled(visits, **cells))
    ] == [(5, reason)]


def test_a_day_that_its_month_lacks(visits):
    dirty = spoiled(visits.drop("seen"), month={5: "4"}, day={5: "31"})
    assert [(row, text.split(":")[0]) for row, text in rows_and_reasons(dirty)] == [
        (5, "day is no day of month")
    ]


def test_a_tendency_is_no_order():
    rng = np.random.default_rng(0)
    low = rng.normal(50, 10, 3000)
    table = pl.DataFrame({"spring": low, "summer": low + rng.normal(12, 5, 3000)}).select(
        pl.all().round(1)
    )
    assert rows_and_reasons(table) == []


def test_the_calendar_is_that_of_the_standard_library():
    days, months, years = np.random.default_rng(0).integers(
        [[27], [1], [1895]], [[33], [13], [2005]], (3, 3000)
    )

    def exists(*parts):
        try:
            return bool(date(*parts))
        except ValueError:
            return False

    kept = Relation("calendar", ()).excess([days, months, years]) <= 0
    assert kept.tolist() == list(map(exists, years, months, days, strict=True))


def test_a_search_that_is_cut_short_says_so(orders, monkeypatch):
    monkeypatch.setattr(search, "MOST_RELATIONS", 1)
    assert "only 1 were checked" in lowlift.scan(orders, evidence=["relation"]).notes[0]
