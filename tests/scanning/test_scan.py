import random
import re
from functools import partial

import numpy as np
import polars as pl
import pytest
from people import PLACES, doubts, first, found, spoiled
from polars.testing import assert_frame_equal

import lowlift

fix_all = partial(lowlift.clean, fix="all")


def test_a_clean_table_gives_nothing(clean):
    assert lowlift.scan(clean).findings.is_empty()


def test_the_blame_falls_on_the_cell_that_the_row_contradicts(clean):
    one, other = first(clean, role="Husband")[:2]
    dirty = spoiled(clean, sex={one: "Female"}, title={other: "Ms"})
    result = fix_all(dirty)
    assert_frame_equal(result.table, clean)
    assert result.changes["key"].sort().to_list() == [clean[one, "id"], clean[other, "id"]]
    assert all(
        re.search(r"\d rows?, where about \d+ were expected", reason)
        for reason in result.changes["reason"]
    )


def test_misspellings_and_variants_are_mended_even_when_they_repeat(clean):
    private, male = first(clean, work="Private"), first(clean, sex="Male")
    typos = dict.fromkeys(private[:60], "Prvate") | {
        private[70]: "Priavte",
        private[71]: " Private ",
    }
    result = fix_all(spoiled(clean, work=typos, sex=dict.fromkeys(male[:200], "male")))
    assert_frame_equal(result.table, clean)
    assert set(result.changes["kind"]) == {"spelling"}


def test_a_group_mends_a_wrong_value_a_typo_and_a_blank(clean):
    other_city = next(city for city in clean["city"] if city != clean[1, "city"])
    dirty = spoiled(clean, city={1: other_city, 2: clean[2, "city"][:-1], 3: "", 4: "N/A"})
    result = fix_all(dirty)
    assert_frame_equal(result.table, clean)
    assert re.match(r"\d+ of the \d+ rows with zip=", result.changes.filter(row=1)["reason"].item())


def test_a_wrong_key_is_blamed_and_not_its_dependents(clean):
    code = next(code for code, _, state in PLACES if state != clean[5, "state"])
    assert_frame_equal(fix_all(spoiled(clean, zip={5: code})).table, clean)


def test_rare_is_not_wrong(clean):
    dirty = spoiled(
        clean,
        country={7: "Iceland", 8: "Peru"},
        work={9: ""},
        amount={10: "", 11: "12000.00"},
        id={12: "C0001x"},
    )
    assert fix_all(dirty).changes.is_empty()


def test_a_near_value_with_its_own_company_is_no_typo(clean):
    table = clean.with_columns(
        money=pl.when(pl.col("country") == "Germany")
        .then(pl.lit("Mark"))
        .otherwise(pl.lit("Pound"))
    )
    rows = dict.fromkeys(range(12))
    dirty = spoiled(
        table, country=dict.fromkeys(rows, "Irland"), money=dict.fromkeys(rows, "Crown")
    )
    assert "country" not in fix_all(dirty).changes["column"]


def test_another_oddity_in_its_row_does_not_excuse_a_typo(clean):
    row = first(clean, work="Private")[0]
    dirty = spoiled(clean, work={row: "Prvate"}, amount={row: "", 5: "9999", 6: "1350000.10"})
    listed = [(5, "amount", False), (6, "amount", False)]
    assert found(lowlift.scan(dirty), "accept") == [(row, "work", True), *listed]


def test_the_case_of_a_unit_is_listed_but_not_changed():
    result = lowlift.scan(pl.DataFrame({"power": ["5 MW", "8 MW"] * 100 + ["5 mW"], "site": "A"}))
    assert found(result, "suggestion", "accept") == [(200, "power", "5 MW", False)]


def test_blanks_that_go_with_another_value_are_not_filled(clean):
    rows = first(clean, work="Government")[:40]
    assert fix_all(spoiled(clean, city=dict.fromkeys(rows, ""))).changes.is_empty()


def test_exceptions_that_repeat_within_groups_are_left(clean):
    twins = {
        row: f"Little {city}" for code, city, _ in PLACES[:20] for row in first(clean, zip=code)[:4]
    }
    assert fix_all(spoiled(clean, city=twins)).changes.is_empty()


def test_an_amount_is_never_invented():
    rng = np.random.default_rng(0)
    is_child = rng.random(4000) < 0.4
    ages = np.where(is_child, rng.integers(1, 16, 4000), rng.integers(25, 90, 4000))
    columns = {
        name: np.where(is_child, *values)
        for name, values in {"work": ("School", "Job"), "fare": ("Half", "Full")}.items()
    }
    table = pl.DataFrame({"age": ages, **columns})
    adult = int(np.argmin(is_child))
    result = lowlift.scan(spoiled(table, age={adult: 4}))
    assert result.findings["row", "column", "suggestion"].row(0) == (adult, "age", None)
    assert not result.findings["accept"].any()


def test_a_missing_marker_can_be_the_right_value():
    rng = random.Random(0)
    rows = [
        ("Child", "Home", "?")
        if rng.random() < 0.4
        else ("Adult", "Office", rng.choice(["Clerk", "Baker"]))
        for _ in range(3000)
    ]
    table = pl.DataFrame(rows, ["age", "place", "job"], orient="row")
    findings = doubts(lowlift.scan(spoiled(table, job={first(table, age="Child")[0]: "Baker"})))
    assert findings["column", "suggestion", "effect"].rows() == [("job", "?", "replace")]
    assert findings["confidence"][0] > 0.5


def test_oddities_are_listed_and_left_alone(clean):
    dirty = spoiled(
        clean,
        amount={1: "9999", 2: "unknown", 3: "12.0 oz", 6: "ask Jo"},
        joined={4: "1900-01-01", 5: "3/4/2015"},
    )
    result = fix_all(pl.concat([dirty, dirty[20]]))
    assert result.changes.is_empty()
    assert found(result.scan, "kind", "donor_row") == [
        (1, "amount", "sentinel", None),
        (2, "amount", "sentinel", None),
        (3, "amount", "format", None),
        (4, "joined", "sentinel", None),
        (5, "joined", "format", None),
        (6, "amount", "text", None),
        (3000, "id", "duplicate", 20),
    ]


@pytest.mark.parametrize("height", [1, 2, 10, 60, 500, 5000, 60_000])
@pytest.mark.parametrize("seed", range(3))
def test_independent_columns_give_nothing(height, seed):
    rng, words = (
        np.random.default_rng(seed),
        np.array(
            [
                f"{a}{b}"
                for a in ("red", "blue", "tall", "wide", "new")
                for b in ("oak", "hill", "gate", "ford", "market", "bridge")
            ]
        ),
    )
    columns = {
        f"c{size}": rng.choice(words[:size], height, p=rng.dirichlet([1.0] * size))
        for size in (2, 3, 5, 8, 12, 30)
    }
    table = pl.DataFrame(
        {**columns, "number": rng.integers(200, 900, height), "small": rng.integers(4, size=height)}
    )
    assert lowlift.scan(table).findings.is_empty()


def test_no_forbidden_combination_is_written(clean):
    row = first(clean, role="Husband")[0]
    result = fix_all(spoiled(clean, sex={row: "Femlae"}), evidence=["spelling"])
    assert result.changes.is_empty()
    assert "would leave the forbidden" in result.review["reason"].item()


def test_a_later_kind_of_evidence_overrules_an_earlier_one(clean):
    row = first(clean, role="Husband")[0]
    assert_frame_equal(fix_all(spoiled(clean, sex={row: "Female "})).table, clean)


def test_sources_that_disagree_are_weighed_by_their_record():
    rng, truth, rows = random.Random(0), [], []
    for thing in range(60):
        facts = [f"{rng.randint(1, 12)}:{rng.randint(10, 59)} pm" for _ in range(3)]
        for source, error in zip("abcdefghijkl", [0.02] * 6 + [0.6] * 6, strict=True):
            said = [
                rng.choice(["", f"{rng.randint(1, 12)}:{rng.randint(10, 59)} am"])
                if rng.random() < error
                else fact
                for fact in facts
            ]
            rows.append([f"site {source}", f"trip {thing}", *said])
            truth.append([f"site {source}", f"trip {thing}", *facts])
    names = ["site", "trip", "leaves", "stops", "arrives"]
    extra = {"day": pl.int_range(pl.len()) % 7, "id": pl.int_range(pl.len())}
    table, right = (
        pl.DataFrame(one, names, orient="row").with_columns(**extra) for one in (rows, truth)
    )
    voted = fix_all(table, source="site")
    suggested = voted.scan.findings.with_columns(accept=True)
    assert_frame_equal(lowlift.apply(table, suggested).table, right)
    assert len(voted.changes) > 0.9 * len(suggested)
    unasked = fix_all(table)
    assert len(unasked.changes) < len(voted.changes) / 2
    assert "`source='site'`" in unasked.scan.notes[0]
    with pytest.raises(lowlift.LowliftError, match="cannot vote"):
        lowlift.scan(table, source="day")


def test_a_habit_is_no_dependency():
    rng = random.Random(0)
    rows = [
        (
            f"customer {at}",
            f"store {at % 30 if rng.random() < 0.8 else rng.randrange(30)}",
            f"clerk {at % 25 if rng.random() < 0.7 else rng.randrange(25)}",
            day,
        )
        for at in range(200)
        for day in ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
    ]
    assert fix_all(
        pl.DataFrame(rows, ["who", "store", "clerk", "day"], orient="row")
    ).changes.is_empty()


def test_overrides(clean):
    husband, private = first(clean, role="Husband")[0], first(clean, work="Private")[0]
    dirty = spoiled(clean, sex={husband: "Female"}, work={private: "Prvate"}, city={9: "none"})

    def changed(**options):
        return set(fix_all(dirty, **options).changes["column"])

    assert changed() == {"sex", "work", "city"}
    assert changed(protect=["sex"], ignore="work", min_confidence=0.6) == {"city"}
    assert changed(evidence=["spelling"]) == {"work"}
    assert changed(min_confidence=1) == set()
    result = lowlift.scan(
        dirty,
        tau=0.0001,
        key="zip",
        bins={"amount": [10, 100], "joined": ["2015-01-01"]},
        missing=["None"],
    )
    columns = {column.name: column for column in result.columns}
    assert (result.tau, result.key, columns["city"].missing) == (0.0001, "zip", ("none",))
    assert columns["amount"].bin_labels() == ["under 10", "10 to under 100", "100 or more"]
    assert columns["joined"].bin_labels() == ["under 2015-01-01", "2015-01-01 or more"]
    assert "combination" not in result.findings["kind"]


@pytest.mark.parametrize("option", ["key", "ignore", "protect"])
def test_an_unknown_column_in_an_option_suggests_the_nearest(clean, option):
    with pytest.raises(lowlift.LowliftError, match="nearest is 'country'"):
        lowlift.scan(clean, **{option: "contry"})


def test_the_result_does_not_depend_on_threads():
    one, many = (lowlift.scan(lowlift.example(), threads=n).findings for n in (1, 4))
    assert one.equals(many)
    one = one.filter(pl.col("scope") != "step")
    assert one["confidence"].is_sorted(descending=True)
    assert not one.select("row", "column").is_duplicated().any()
