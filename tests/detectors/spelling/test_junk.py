import polars as pl
import pytest
from people import likely, spoiled
from stdnum import issn

import lowlift


@pytest.mark.parametrize(
    ("column", "text"),
    [("country", "2017"), ("zip", "941"), ("zip", "1.00E+02")],
)
def test_a_foreign_value_is_listed(clean, column, text):
    dirty = spoiled(clean, **{column: {7: text}})
    assert likely(dirty, "junk", evidence=["junk"]) == [(7, column, None)]


@pytest.mark.parametrize(("column", "text"), [("sex", "lli"), ("zip", "00000")])
def test_a_foreign_value_of_the_right_sort_is_worth_a_look(clean, column, text):
    dirty = spoiled(clean, **{column: {7: text}})
    assert likely(dirty, "junk", least=0.3, evidence=["junk"]) == [(7, column, None)]


def test_a_rare_word_is_no_junk(clean):
    assert likely(spoiled(clean, country={7: "Peru"}, work={8: "Retired"}), "junk") == []


def test_serial_numbers_may_be_short():
    assert likely(pl.DataFrame({"id": map(str, range(6000)), "shop": "A"}), "junk") == []


def test_the_first_numbers_of_a_counter_are_no_junk():
    table = pl.DataFrame({"item": [f"item {number}" for number in range(4000)]})
    assert lowlift.scan(table).findings.is_empty()


def test_a_valid_code_with_a_check_digit_is_no_junk_for_its_shape():
    digits = [f"{number:07}" for number in range(1_000_000, 1_000_600, 3)]
    issns = [f"{one[:4]}-{one[4:]}{issn.calc_check_digit(one)}" for one in digits]
    issns = [one for one in issns if one[-1] != "X"] + [next(one for one in issns if "X" in one)]
    assert lowlift.scan(pl.DataFrame({"issn": issns})).findings.is_empty()
