from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from people import likely, profiled, spoiled

import lowlift
from benchmarks.tables import sales
from lowlift.constraints.relation import Relation
from lowlift.detectors.quantities.relations import find_broken_relations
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


def proposed(**columns):
    return find_broken_relations(profiled(pl.DataFrame(columns)))


@pytest.mark.parametrize(("names", "rows"), [(("Pid", "Tid"), set()), (("sold", "made"), {5})])
def test_ids_are_in_no_order(names, rows):
    rng = np.random.default_rng(0)
    first = rng.integers(100, 400, 800)
    second = first + rng.integers(0, 4, 800) * 9
    second[5] = first[5] - 60
    assert set(proposed(**dict(zip(names, (first, second), strict=True))).cells["row"]) == rows


def test_a_long_tailed_tendency_is_no_order_unless_the_headings_say_so():
    rng = np.random.default_rng(0)
    few = rng.lognormal(6, 1.5, 3000).round(1)
    many = (few * rng.lognormal(1.2, 0.5, 3000)).round(1)
    assert not proposed(poor=few, good=many)
    assert proposed(min_pay=few, max_pay=many)


def test_a_year_belongs_to_one_date():
    started = np.random.default_rng(0).integers(14_000, 17_000, 900).astype("M8[D]")
    years = started.astype("M8[Y]").astype(int) + 1970
    years[5] += 3
    assert set(
        proposed(year=years, started=started, ended=started + np.timedelta64(4, "D")).cells["row"]
    ) == {5}


def test_a_total_with_a_rare_further_term_is_right():
    net, tax = np.random.default_rng(0).integers(100, 900, (2, 600))
    fee = np.where(np.arange(600) % 100 == 0, 17 + np.arange(600), 0)
    total = net + tax + fee
    total[5] += 40
    found = proposed(net=net, tax=tax, total=total, other=net[::-1], fee=fee)
    assert set(found.cells["row"]) == {5}


def test_a_total_is_replaced_unseen_only_if_it_alone_is_to_blame():
    net, tax = np.random.default_rng(0).integers(1000, 9000, (2, 600))
    total = net + tax
    total[5] += 1357
    total[6] *= 10
    cells = proposed(net=net, tax=tax, total=total).cells.drop_nulls("suggestion")
    assert cells.filter(~pl.col("needs_review"))["row", "column"].rows() == [(6, 2)]
