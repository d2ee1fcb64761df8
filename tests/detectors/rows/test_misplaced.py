import numpy as np
import polars as pl
import pytest
from people import doubts, likely, spoiled

import lowlift
from benchmarks.tables import sales


@pytest.fixture(scope="module")
def exchanged(clean):
    return spoiled(clean, work={7: clean[7, "country"]}, country={7: clean[7, "work"]})


def test_exchanged_cells_are_one_decision(clean, exchanged):
    findings = lowlift.scan(exchanged, fix="all", min_confidence=0.5).findings
    assert findings["row", "kind", "pattern", "linked"].unique().rows() == [(7, "misplaced", 1, 2)]
    assert lowlift.apply(exchanged, findings).table.equals(clean)
    for part in (findings.head(1), findings.with_columns(accept=pl.Series([True, False]))):
        with pytest.raises(lowlift.LowliftError, match="only together"):
            lowlift.apply(exchanged, part)


def test_one_moved_row_is_only_listed_and_several_alike_are_moved_back(clean, exchanged):
    assert lowlift.clean(exchanged, fix="all").changes.is_empty()
    rows = [7, 70, 700]
    several = spoiled(
        clean,
        work={at: clean[at, "country"] for at in rows},
        country={at: clean[at, "work"] for at in rows},
    )
    assert lowlift.clean(several, fix="all").table.equals(clean)


def test_a_protected_column_holds_back_the_whole_exchange(exchanged):
    assert lowlift.clean(
        exchanged, fix="all", min_confidence=0.5, protect=["work"]
    ).changes.is_empty()


def test_a_shifted_row_moves_back_only_if_no_text_is_lost(clean):
    names, cells = clean.columns, clean.row(7)

    def with_row(row):
        return spoiled(clean, **{name: {7: text} for name, text in zip(names, row, strict=True)})

    pulled = lowlift.clean(
        with_row([*cells[:4], *cells[5:], ""]), fix="all", min_confidence=0.5
    ).table
    assert pulled.row(7)[5:] == cells[5:]
    pushed = with_row([*cells[:4], "stray text", *cells[4:-1]])
    assert likely(pushed, "misplaced") == [(7, "work", None)]


def test_a_state_at_the_end_of_its_city(clean):
    city, state = clean[7, "city"], clean[7, "state"]
    dirty = spoiled(clean, city={7: f"{city}, {state}"}, state={7: ""})
    assert likely(dirty, "misplaced") == [(7, "city", city), (7, "state", state)]


def test_answers_from_one_scale_can_stand_in_either_order():
    rows = (
        [("Joy", "Despair")] * 940
        + [("Despair", "Despair"), ("Joy", "Joy")] * 25
        + [("Despair", "Joy")] * 2
    )
    assert likely(pl.DataFrame(rows, ["cash", "bread"], orient="row"), "misplaced") == []


def test_a_header_or_a_total_is_one_finding():
    table = sales(300)["product", "quantity", "net"]
    totals = ["Total", *(f"{table[name].cast(float).sum():.2f}" for name in ("quantity", "net"))]
    strays = pl.DataFrame([table.columns, totals], table.columns, orient="row")
    findings = doubts(lowlift.scan(pl.concat([table, strays]))).filter(
        pl.col("row") >= 300, accept=False
    )
    assert findings["row", "reason"].rows() == [
        (300, "the row repeats the header: 1 row"),
        (301, "the row holds the total of the others: 1 row"),
    ]


def test_the_first_ranks_are_in_their_place():
    ranks = pl.int_range(1, 2001, eager=True)
    table = pl.DataFrame({"rank": ranks, "sales": (260 / ranks**0.6).round(2), "land": "US"})
    assert likely(table, "misplaced") == []


def test_a_row_of_large_rising_numbers_is_not_shifted():
    rng = np.random.default_rng(0)
    counts = rng.integers(1, 10, (400, 5)) * 10 ** np.arange(1, 6)
    counts[7] //= 10
    counts[8] *= 10
    assert likely(pl.DataFrame(counts, orient="row"), "misplaced") == []


def test_one_text_in_several_rows_is_a_name_and_no_joined_cell(clean):
    rows = [7, 70, 700]
    name = f"{clean[7, 'city']} {clean[7, 'state']}"
    table = spoiled(clean, city=dict.fromkeys(rows, name), state=dict.fromkeys(rows, ""))
    assert likely(table, "misplaced", least=0) == []
