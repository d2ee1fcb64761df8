import csv

import numpy as np
import polars as pl
import pytest
from people import spoiled

import lowlift


def corrected(truth, rows):
    return truth[rows].insert_column(0, pl.Series("row", rows))


def taught(olds, news, shown):
    """A column after `clean`, with the rows in `shown` corrected."""
    dirty, truth = (pl.DataFrame({"id": range(len(olds)), "cell": texts}) for texts in (olds, news))
    result = lowlift.clean(dirty, examples=corrected(truth, shown))
    return result.table["cell"].fill_null("").to_list(), result


SIZES = [12, 16, 19.2, 24, 8.4] * 20
DAYS = np.datetime64("2021-03-13") + np.arange(100)


@pytest.mark.parametrize(
    ("olds", "news"),
    [
        ([f"{size:.1f} oz." for size in SIZES], [f"{size:g}" for size in SIZES]),
        (["48th District", "9", "1st District", "22nd District"] * 25, ["48", "9", "1", "22"] * 25),
        (["N/A", "40", "55", "61"] * 25, ["", "40", "55", "61"] * 25),
        ([f"{day.item():%m/%d/%Y}" for day in DAYS], list(map(str, DAYS))),
        ([f"{n},{n}00.5" for n in range(1, 10)] * 9, [f"{n}{n}00.5" for n in range(1, 10)] * 9),
        ([f"AB{n}" for n in range(100, 200)], [f"AB-{n}" for n in range(100, 200)]),
        ([f"{n}" for n in range(1100, 1200)], [f"0{n}" for n in range(1100, 1200)]),
        (["Oslo-*", "Rome", "Bern", "Riga-*"] * 25, ["Oslo", "Rome", "Bern", "Riga"] * 25),
        (["Oslo (N)", "Rome (I)", "Bern", "Riga (LV)"] * 25, ["Oslo", "Rome", "Bern", "Riga"] * 25),
        (["Oslo", "Rome", "Bern", "Riga"] * 25, ["OSLO", "ROME", "BERN", "RIGA"] * 25),
        (
            ["0.055999999999999994%", "0.5", "0.7", "0.30000000000000004"],
            ["0.056", "0.5", "0.7", "0.3"],
        ),
        (
            ["Republican"] + ["REP", "DEM"] * 40 + ["Republican"],
            ["REP"] + ["REP", "DEM"] * 40 + ["REP"],
        ),
    ],
)
def test_a_rewriting_is_inferred_from_three_rows_and_can_be_saved(olds, news, tmp_path):
    cleaned, result = taught(olds, news, [0, 1, 2])
    assert cleaned == news
    assert result.scan.learned[0].startswith("cell: ")
    result.scan.save_rules(rules := tmp_path / "rules.json")
    last = lowlift.clean(pl.DataFrame({"id": [0], "cell": olds[-1:]}), rules=rules)
    assert last.table["cell"].to_list() == news[-1:]


def test_a_unit_that_no_example_shows_is_only_listed():
    olds = ["12 oz", "16 oz", "24 oz"] * 30 + ["2 lb", "5 oz 3 dr"]
    cleaned, result = taught(olds, [text.split()[0] for text in olds], [0, 1])
    assert cleaned[-3:] == ["24", "2 lb", "5 oz 3 dr"]
    assert {90, 91} <= set(result.review["row"])


@pytest.mark.parametrize(
    ("olds", "new"),
    [
        (["Male", "Female"] * 50, "Female"),
        (["125", "130", "7.5"] * 30, "12.5"),
        (["x7%", "57%", "97%", "x7%"] + ["57%", "97%"] * 40, "97%"),
        (["", "Oslo", "Rome", ""] * 20, "Oslo"),
        (["St. Anne", "St. Paul", "U.S. Open"] * 20, "St Anne"),
    ],
)
def test_a_correction_that_may_be_about_its_row_spreads_to_no_other_value(olds, new):
    cleaned, _ = taught(olds, [new, *olds[1:]], [0])
    assert cleaned == [new, *(text.replace("St. Anne", new) for text in olds[1:])]


def test_nothing_is_applied_that_an_example_contradicts():
    olds = ["Oslo", "ROME", "Rome", "OSLO", "Oslo", "Rome "] * 20
    cleaned, result = taught(olds, olds, [1])
    assert cleaned == [text.strip() for text in olds]
    assert "cell: raise no findings on letter case" in result.scan.learned


def test_a_state_moves_out_of_the_city(clean):
    truth = clean.with_columns(pl.col("state").str.tail(1) + "X")
    joined = {row: f"{truth[row, 'city']} {truth[row, 'state']}" for row in range(0, 3000, 50)}
    dirty = spoiled(truth, city=joined, state=dict.fromkeys(joined, ""))
    result = lowlift.clean(dirty, examples=corrected(truth, [0]))
    assert result.table.equals(truth)
    assert lowlift.clean(dirty[50:52], rules=result.scan.rules).table.equals(truth[50:52])


def test_a_confirmed_pattern_needs_no_fix_and_a_refuted_one_loses_confidence(clean):
    wrong = {row: clean[row + 1, "city"] for row in range(0, 400, 50)}
    dirty = spoiled(clean, city=wrong)
    assert len(lowlift.clean(dirty).changes) < 2
    assert lowlift.clean(dirty, examples=corrected(clean, [0, 50])).table.equals(clean)
    assert lowlift.clean(
        dirty, examples=corrected(dirty, [0, 50, 100]), fix="all"
    ).changes.is_empty()


def test_an_error_in_bulk_is_sampled_and_mended():
    rng = np.random.default_rng(0)
    plan = rng.integers(12, size=6000)
    truth = pl.DataFrame(
        {"plan": [f"P{one}" for one in plan], "paid": np.where(plan % 2, "yes", "no")}
    )
    truth = truth.with_columns(amount=rng.integers(100, 900, 6000).astype(str))
    dirty = spoiled(truth, paid=dict.fromkeys(np.flatnonzero(plan == 3)[:110].tolist(), "no"))
    rows = lowlift.sample(dirty, 3).table["row"].to_list()
    assert lowlift.clean(dirty, examples=corrected(truth, rows)).table.equals(truth)


@pytest.mark.parametrize("is_ordered", [True, False])
def test_a_group_that_lacks_one_value_gets_it(is_ordered):
    quarters, rng = ["Spring", "Summer", "Autumn", "Winter"], np.random.default_rng(0)
    lines = [
        (f"S{at}", one)
        for at in range(60)
        for one in (quarters if is_ordered else rng.permutation(quarters))
    ]
    truth = pl.DataFrame(lines, ["shop", "season"], orient="row")
    dirty = spoiled(truth, season={1: "", 42: "", 103: ""} | ({80: "Winter"} if is_ordered else {}))
    assert lowlift.clean(dirty, fix="all").changes.is_empty()
    assert lowlift.clean(dirty, examples=corrected(truth, [1])).table.equals(truth)


def test_answers_weigh_the_sources():
    rng = np.random.default_rng(0)
    times, late = rng.integers(100, 130, (2, 60, 2))
    lines = [
        (f"F{at}", source, *(late[at] if source.startswith("copy") and at % 2 else times[at]))
        for at in range(60)
        for source in ("airline", "airport", "copy A", "copy B", "copy C")
    ]
    dirty = pl.DataFrame(lines, ["flight", "site", "left", "landed"], orient="row").cast(pl.String)
    truth = dirty.with_columns(pl.first("left", "landed").over("flight"))
    rows = lowlift.sample(dirty, 8, source="site").table["row"].to_list()
    assert dirty[rows]["flight"].n_unique() == 8
    result = lowlift.clean(dirty, source="site", fix="all", examples=corrected(truth, rows))
    assert (result.table != truth).sum_horizontal().sum() < (
        dirty != truth
    ).sum_horizontal().sum() / 10
    assert any(line.startswith("left: trust air") for line in result.scan.learned)


@pytest.mark.parametrize(
    ("value", "saved"),
    [
        ("007", "7"),
        ("12.50", "12.5"),
        ("true", "TRUE"),
        ("2020-01-02", "1/2/2020"),
        ("2020-01-02 09:30:15", "02.01.2020 09:30"),
        ("1234567890123456", "1.23457E+15"),
        ("3-4", "04-Mar"),
        ("5%", "5.00%"),
        ("16:11", "04:11:00 PM"),
    ],
)
def test_a_spreadsheets_own_respelling_teaches_nothing(value, saved):
    cleaned, result = taught([value] * 40, [saved] * 40, [0, 1])
    assert (cleaned, result.scan.learned) == ([value] * 40, [])
    assert "passed over 2 cells" in result.scan.notes[-1]


@pytest.mark.parametrize("has_key", [True, False])
def test_an_example_that_no_longer_matches_its_row_is_refused(clean, has_key):
    table = clean if has_key else clean.drop("id")
    with pytest.raises(lowlift.LowliftError, match="example for row 40 no longer matches"):
        lowlift.scan(table[1:], examples=corrected(table, [40]))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("row,city\n9999,x\n", "has row 9999, which"),
        ("row,city\nfirst,x\n", "must hold each row's number"),
        ("row,city\n2,x\n2,y\n", "has row 2 twice"),
        ("row,town\n2,x\n", "there is no column 'town'"),
    ],
)
def test_a_bad_examples_file_is_refused(refused, dirty_file, tmp_path, text, cause):
    (examples := tmp_path / "examples.csv").write_text(text)
    assert cause in refused("scan", dirty_file, "--examples", examples)


@pytest.mark.parametrize("name", ["examples.csv", "examples.xlsx"])
def test_an_untouched_sample_changes_nothing_and_holds_no_formula(
    command, dirty_file, tmp_path, name
):
    command("sample", dirty_file, "-n", 12, "-o", examples := tmp_path / name)
    if name.endswith(".csv"):
        lines = list(csv.reader(examples.read_text("utf-8-sig").splitlines()))
        assert len(lines) == 13
        assert not any(cell.startswith(("=", "@")) for line in lines for cell in line)
    assert lowlift.clean(dirty_file, examples=examples).changes.is_empty()


@pytest.mark.parametrize(
    ("changes", "stays"),
    [
        ({"Lee-DUP": "Lee", "Kim-DUP": "Kim"}, "Smith-Jones"),
        ({"Lee (test)": "Lee", "Kim (test)": "Kim"}, "Ford (Jr)"),
        ({"Main St": "Main Street", "Oak St": "Oak Street"}, "St Johns Road"),
        ({"A-123": "123", "A-456": "456"}, "B-789"),
        ({"-45": "45", "-12": "12"}, "1e-5"),
    ],
)
def test_a_step_goes_no_further_than_its_examples(changes, stays, tmp_path):
    olds, news = ([*texts, stays] * 20 for texts in (changes, changes.values()))
    cleaned, result = taught(olds, news, [0, 1])
    assert cleaned == news
    result.scan.save_rules(rules := tmp_path / "rules.json")
    table = pl.DataFrame({"id": range(3), "cell": olds[:3]})
    assert lowlift.clean(table, rules=rules).table["cell"].to_list() == news[:3]


def test_a_saved_date_step_leaves_dates_that_fit_the_new_format(tmp_path):
    usual = [f"{day.item():%m/%d/%Y}" for day in DAYS]
    _, result = taught(["25/04/2020", *usual], ["04/25/2020", *usual], [0])
    result.scan.save_rules(rules := tmp_path / "rules.json")
    days = pl.DataFrame({"id": [0, 1, 2], "cell": ["03/04/2020", "03/25/2020", "26/04/2020"]})
    cleaned = lowlift.clean(days, rules=rules).table["cell"].to_list()
    assert cleaned == ["03/04/2020", "03/25/2020", "04/26/2020"]


@pytest.mark.parametrize(
    ("old", "new", "usual"), [("03/04/2020", "04/03/2020", "05/06/2020"), ("1,5", "1.5", "2.5")]
)
def test_a_correction_is_not_put_down_to_a_spreadsheet(old, new, usual):
    others = [usual, usual.replace("5", "7")] * 20
    assert taught([old, *others], [new, *others], [0])[0][0] == new


def test_one_country_corrected_to_another_stays_in_its_row():
    olds = ["Niger"] * 12 + ["Nigeria", "India", "Kenya"] * 150
    assert taught(olds, ["Nigeria"] * len(olds), [0])[0] == ["Nigeria", *olds[1:]]
