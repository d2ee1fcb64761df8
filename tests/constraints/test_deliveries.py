"""Learned constraints tell a wrong delivery from the next true one."""

import json

import numpy as np
import polars as pl
import pytest
from databases import rows_by_sql
from deliveries import payments, spoilt, stated

import lowlift

APRIL = payments(4)


@pytest.fixture(scope="module")
def march():
    return lowlift.scan(payments(3)).rules


def learned(table, tag):
    return [one for one in lowlift.scan(table).rules.limits if one.tag == tag]


def test_the_true_delivery_passes_whole_and_row_by_row(march):
    assert lowlift.check(APRIL, march).passed
    assert rows_by_sql(APRIL, march) == []
    largest = APRIL.sort(pl.col("amount").cast(pl.Float64))[-1].with_columns(order=pl.lit(""))
    assert lowlift.check(largest, march).passed
    assert rows_by_sql(largest, march) == []


@pytest.mark.parametrize("fault", spoilt(APRIL))
def test_a_wrong_delivery_fails_here_and_in_sql(march, fault):
    table = spoilt(APRIL)[fault]
    result = lowlift.check(table, march, tolerance="5%")
    assert not result.passed
    if fault in ("level", "blanks"):
        assert result.shifts["rule"].to_list() == [fault]
    else:
        assert len(result.rows) == len(table)
    assert len(rows_by_sql(table, march)) == len(table)


def test_no_tolerance_covers_a_shift_and_every_output_has_it(march, command, tmp_path):
    (table := spoilt(APRIL)["blanks"]).write_csv(path := tmp_path / "april.csv")
    march.write(rules := tmp_path / "rules.json")
    options = [path, "--rules", rules, "--tolerance", "100%"]
    done = command("check", *options, "--json", "-o", tmp_path / "out.csv")
    (shift,) = json.loads(done.out)["shifts"]
    assert (done.status, shift["columns"]) == (1, ["order"])
    assert shift["reason"].startswith("100% of the rows have no order")
    assert pl.read_csv(tmp_path / "out.csv").rows() == [(None, None, "shift", shift["reason"])]
    assert shift["reason"] in command("check", *options).out
    assert shift["reason"] in lowlift.scan(table, rules=rules).notes


def test_a_double_load_shows_without_a_key():
    table = pl.concat([payments(3), payments(3)[:9]]).drop("id")
    rules, april = lowlift.scan(table).rules, APRIL.drop("id")
    once, twice = pl.concat([april, april[:30]]), pl.concat([april, april])
    assert lowlift.check(once, rules).passed
    assert lowlift.check(twice, rules).shifts["rule"].to_list() == ["repeats"]
    assert [len(rows_by_sql(one, rules)) for one in (once, twice)] == [0, len(twice)]


def test_a_key_of_two_columns_is_learned_but_not_one_that_is_luck():
    places, years = np.divmod(np.arange(400), 20)
    panel = pl.DataFrame({"place": [f"site {at}" for at in places], "year": 2000 + years})
    assert [one.columns for one in learned(panel, "unique")] == [("place", "year")]
    spread = np.random.default_rng(0).integers(0, 2000, (400, 2))
    assert not learned(pl.DataFrame(spread, ["width", "height"]).unique(), "unique")


def test_a_stray_blank_shows_that_full_columns_may_be_luck():
    table = payments(3)
    assert len(learned(table, "required")) == 4
    table[7, "day"] = ""
    rules = lowlift.scan(table).rules
    assert not [one for one in rules.limits if one.tag == "required"]
    assert not lowlift.check(spoilt(APRIL)["required"], rules).passed


def test_a_level_also_tells_when_the_numbers_cannot_be_read(tmp_path):
    rules = stated(
        tmp_path,
        {"rule": "level", "column": "amount", "low": 1},
        columns=[{"name": "amount", "role": "number"}],
    )
    assert lowlift.check(APRIL, rules).passed
    assert "too few cells" in lowlift.check(spoilt(APRIL)["domain"], rules).shifts["reason"].item()


@pytest.mark.parametrize("rows", [1, 2, 5, 6, 40])
def test_a_level_is_the_median(tmp_path, rows):
    table = pl.DataFrame({"size": np.random.default_rng(rows).permutation(rows)})
    for low in (rows // 2 - 1, rows // 2, rows // 2 + 1):
        rules = stated(tmp_path, {"rule": "level", "column": "size", "low": low, "min_rows": 2})
        is_shifted = rows >= 2 and sorted(table["size"])[rows // 2] < low
        assert lowlift.check(table, rules).passed != is_shifted
        assert bool(rows_by_sql(table, rules)) == is_shifted


def test_a_personal_column_is_guarded_without_its_values(tmp_path):
    table = payments(3).with_columns(email=pl.format("ann.{}@example.org", "id"))
    lowlift.scan(table).save_rules(rules := tmp_path / "rules.json")
    assert "example" not in rules.read_text("utf-8")
    table[5, "email"] = "Ann"
    assert lowlift.check(table, rules).rows == [5]
