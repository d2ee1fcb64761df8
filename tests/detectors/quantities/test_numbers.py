import polars as pl
import pytest
from people import doubts, listed, respelled

import lowlift

AMOUNTS = [7.25 + 23.1 * step for step in range(200)]
PLAIN = [f"{amount:.2f}" for amount in AMOUNTS]
WHOLE = [f"{amount:.0f}" for amount in AMOUNTS]
GROUPED = [f"{amount:,.2f}" for amount in AMOUNTS]
COMMAS = [text.replace(".", ",") for text in PLAIN]


@pytest.mark.parametrize(
    ("usual", "text", "meant"),
    [
        (PLAIN, "1,234.50", "1234.50"),
        (PLAIN, "12,50", "12.50"),
        (PLAIN, "1.234,50", "1234.50"),
        (PLAIN, "1 234.50", "1234.50"),
        (PLAIN, "\u221212.50", "-12.50"),
        (PLAIN, "1,234", "1234"),  # As a fraction it would lie outside the column.
        (WHOLE, "12,34,567", "1234567"),
        (GROUPED, "1234.50", "1,234.50"),
        (COMMAS, "12.50", "12,50"),
    ],
)
def test_a_number_with_one_reading_takes_the_format_of_its_column(usual, text, meant):
    assert respelled([*usual, text]) == {text: meant}


@pytest.mark.parametrize(
    ("usual", "text", "suggestion"),
    [
        (PLAIN, "9,123", "9123"),
        (PLAIN, "12.5 kg", None),
        (WHOLE, "30Acres", None),
        (PLAIN, "$1,200.00", None),
        (WHOLE, "50k", None),
        (PLAIN, "<0.01", None),
    ],
)
def test_two_readings_or_a_unit_are_listed(usual, text, suggestion):
    assert listed([*usual, text]) == {text: (suggestion, suggestion and "replace")}


def test_a_unit_is_dropped_only_if_the_bare_numbers_seem_to_have_it_too():
    def suggestions(heading, *texts):
        table = pl.DataFrame({heading: [*(f"{at}.5" for at in range(100, 300)), *texts]})
        return doubts(lowlift.scan(table)).sort("row")["suggestion"].to_list()

    assert suggestions("area (sqft)", "150 sqft", "130Acres") == ["150", None]
    assert suggestions("price", "$150", "$170", "$190") == ["150", "170", "190"]
    assert suggestions("area", "3 acres", "4 acres", "5 acres") == [None] * 3


def test_well_formed_numbers_and_indian_grouping_stay():
    assert respelled([*PLAIN, "12.5", "1e3", "+7", ".5", "1.383"]) == {}
    assert respelled([f"{lakh},{lakh + 10},000" for lakh in range(1, 80)] + ["50,000"] * 90) == {}
    assert respelled([*WHOLE, "1,2", "7.5", "8.5"]) == {}  # Among whole numbers it may be a list.


@pytest.mark.parametrize("width", [1, 3])
def test_a_list_of_short_numbers_is_not_taken_for_one_long_number(width):
    short = [f"{4 * at:0{width}}" for at in range(240)]
    assert respelled([*short, "222,840", "56,164"]) == {}


def test_a_grouped_number_just_above_short_ones_is_one_number():
    assert respelled([*map(str, range(5, 990, 4)), "1,571"]) == {"1,571": "1571"}


def test_a_column_that_does_not_show_its_decimal_mark_is_left():
    assert respelled([f"{100 + at}.{at + 101}" for at in range(200)] + ["1,234", "1.234,50"]) == {}
    assert respelled({"1": 50, "2": 50, "3": 50, "1,2": 9, "2,3": 9, "1.5": 1}) == {}


def test_a_fraction_of_zero_goes_only_among_whole_numbers():
    counts = [str(at * 7 % 150) for at in range(200)]
    assert respelled([*counts, "120.0"]) == {"120.0": "120"}
    assert respelled([*counts, "120.0", "12.5"]) == {}


def test_many_odd_values_of_one_outline_are_less_suspect_than_a_few():
    def confidence(odd):
        years = [
            *map(str, range(1700, 1900)),
            *(f"{at}-{at + 1}" for at in range(1700, 1700 + odd)),
        ]
        findings = lowlift.scan(pl.DataFrame({"printed": years * 2}), evidence=["format"]).findings
        return findings["confidence"].max()

    assert confidence(12) < confidence(3)
