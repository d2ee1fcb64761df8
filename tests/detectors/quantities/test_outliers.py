import numpy as np
import polars as pl
import pytest
from people import likely, profiled, spoiled

import lowlift
from benchmarks.tables import sales
from lowlift.detectors.quantities.outliers.cues import are_borne_out
from lowlift.detectors.quantities.outliers.detector import find_outliers
from lowlift.detectors.quantities.outliers.tails import measure_tails


@pytest.fixture(scope="module")
def patients():
    rng = np.random.default_rng(0)
    columns = {
        "age": rng.integers(18, 90, 800),
        "longitude": rng.normal(-122.3, 0.05, 800).round(4),
        "height": rng.normal(1.72, 0.08, 800).round(2),
        "born": np.datetime64("1950-01-01") + rng.integers(15_000, size=800),
        "pressure": rng.integers(95, 170, 800),
        "pay": np.exp(rng.normal(11, 0.4, 800)).round(),
    }
    return pl.DataFrame(columns).with_columns(pl.col("pay").cast(int)).cast(pl.String)


@pytest.mark.parametrize(
    ("column", "text", "suggestion"),
    [
        ("age", "3125", None),
        ("longitude", "122.3051", "-122.3051"),
        ("height", "172", "1.72"),
        ("pressure", "0", None),
    ],
)
def test_an_impossible_value_is_listed(patients, column, text, suggestion):
    assert likely(spoiled(patients, **{column: {7: text}}), "outlier") == [(7, column, suggestion)]


def test_a_date_in_the_wrong_century_is_worth_a_look(patients):
    dirty = spoiled(patients, born={7: "2071-03-04"})
    assert [found[:2] for found in likely(dirty, "outlier", least=0.3)] == [(7, "born")]


def test_a_second_unit_is_listed(patients):
    hourly = {row: f"{int(patients[row, 'pay']) / 2080:.2f}" for row in range(90)}
    rows = {row for row, *_ in likely(spoiled(patients, pay=hourly), "outlier", least=0.3)}
    assert rows <= set(hourly)
    assert len(rows) >= 80


def test_a_value_far_from_its_group_is_listed():
    rng = np.random.default_rng(0)
    species = rng.integers(3, size=600)
    weights = (np.array([20, 400, 9000])[species] * rng.normal(1, 0.08, 600)).round()
    mouse = int(np.argmin(species))
    weights[mouse] *= 100
    table = pl.DataFrame({"species": np.array(["mouse", "rat", "dog"])[species], "grams": weights})
    assert [one[:2] for one in likely(table, "outlier")] == [(mouse, "grams")]


def test_a_value_far_from_its_neighbours_in_time_is_listed():
    rng = np.random.default_rng(0)
    totals = (rng.poisson([[3], [40], [500]], (3, 90)).cumsum(axis=1) + 300).ravel()
    days = np.tile(np.datetime64("2020-04-01") + np.arange(90), 3)
    table = pl.DataFrame(
        {"land": np.repeat(["Aland", "Borduria", "Carpania"], 90), "day": days, "cases": totals}
    )
    dirty = spoiled(table, cases={40: totals[40] * 10 + 9}).sample(fraction=1, shuffle=True, seed=0)
    ((row, column, suggestion),) = likely(dirty, "outlier")
    assert (dirty[row, column], suggestion) == (totals[40] * 10 + 9, str(totals[40]))


def test_long_tails_and_refunds_are_no_errors():
    table = sales(10_000)
    assert lowlift.clean(table, fix="all").changes.is_empty()
    assert len(likely(table, "outlier")) <= 20


@pytest.mark.parametrize("seed", range(5))
def test_tails_are_what_a_plain_count_gives(seed):
    rng = np.random.default_rng(seed)
    values, counts = rng.normal(size=40).round(1) ** 3, rng.integers(1, 5, 40)
    cells = np.repeat(values, counts)
    found = measure_tails(values, counts)
    for value, side, further in zip(values, found["side"], found["further"], strict=True):
        assert further == pytest.approx(np.mean(side * cells >= side * value))
        assert side * (value - np.median(cells)) >= 0 or abs(value - np.median(cells)) < 0.1


def test_a_sign_is_put_right_on_request_but_a_guessed_amount_never_is(patients):
    dirty = spoiled(patients, longitude={7: "122.3051"}, height={8: "172"})
    assert lowlift.clean(dirty, fix="all").changes["column"].to_list() == ["longitude"]


def test_a_sum_with_a_blank_term_bears_nothing_out():
    table = spoiled(sales(2000), tax={5: ""})
    gross = table.columns.index("gross")
    assert are_borne_out(profiled(table), gross, np.array([4, 5])).tolist() == [True, False]


def proposed(**columns):
    return set(find_outliers(profiled(pl.DataFrame(columns))).cells["row"])


@pytest.mark.parametrize(
    "heading", ["Vendor ID", "geneId", "Pid", "OBJECTID", "case_no", "paid", "No of beds"]
)
def test_an_id_is_no_outlier(heading):
    numbers = np.random.default_rng(0).integers(100, 400, 500)
    numbers[7] = 90_000
    assert proposed(**{heading: numbers}) == ({7} if heading in ("paid", "No of beds") else set())


def test_a_long_tail_ends_in_no_outlier_but_one_may_lie_beyond_it():
    sizes = (1000 / np.linspace(0.0005, 1, 2000) ** 0.7).round(1)
    assert proposed(size=sizes) == set()
    assert 2000 in proposed(size=np.append(sizes, 100 * sizes.max()))


def test_small_values_are_no_outliers_in_a_spread_down_to_zero():
    positions = np.append([2, 5, 9], np.random.default_rng(0).integers(12, 4000, 3000))
    assert proposed(position=positions) == set()
    assert proposed(position=np.append([2, 5, 9], positions[3:] + 4000)) == {0, 1, 2}


def test_many_rows_that_trail_away_are_no_cluster():
    usual = np.repeat([1, 0.99, 0.98], [500, 200, 100])
    assert len(proposed(share=np.append(usual, np.linspace(0.5, 0.96, 200).round(2)))) <= 20
    assert len(proposed(share=np.append(usual, np.linspace(0.5, 0.55, 200).round(2)))) == 200
