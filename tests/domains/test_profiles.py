from datetime import date

import numpy as np
import polars as pl
import pytest
from people import doubts

import lowlift


def test_columns_are_understood(clean):
    result = lowlift.scan(clean.with_columns(grade=pl.int_range(pl.len()) % 5, empty=None))
    assert {column.name: str(column.role) for column in result.columns} == {
        **dict.fromkeys(["sex", "role", "title", "work", "country", "state", "grade"], "category"),
        **{
            "id": "key",
            "zip": "name",
            "city": "name",
            "joined": "date",
            "amount": "number",
            "empty": "ignored",
        },
    }
    assert result.key == "id"


def test_na_among_country_codes_is_a_value():
    table = pl.DataFrame(
        {"country": ["NA", "DE", "FR", "ZA"] * 9, "note": ["NA", "good", "bad"] * 12}
    )
    assert [column.missing for column in lowlift.scan(table).columns] == [(), ("NA",)]


@pytest.mark.parametrize(
    "day", ["%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d %b %Y", "%Y-%m-%d 00:00:00", " %Y-%m-%d"]
)
def test_other_spellings_of_dates_and_numbers_give_the_same_bins(clean, day):
    other = clean.with_columns(
        pl.col("joined").str.to_date().dt.strftime(day), pl.col("amount").str.replace(r"\.", ",")
    )
    edges = [[column.edges for column in lowlift.scan(table).columns] for table in (clean, other)]
    assert edges[0] == edges[1]


def profile_of(cells, **options):
    return lowlift.scan(pl.DataFrame({"team": "a", "cells": cells}), **options).columns[1]


def test_na_among_regions_is_a_value():
    assert profile_of(["EMEA", "APAC", "NA", "LATAM"] * 50).missing == ()
    assert profile_of(["TRUE", "FALSE", "NA"] * 50).missing == ("NA",)


@pytest.mark.parametrize("notation", ["%d-%m-%y", "%m-%d-%y", "%y-%m-%d"])
def test_two_digit_years_are_found_in_any_place(notation):
    days = pl.date_range(date(2014, 1, 1), date(2017, 12, 31), "3d", eager=True)
    assert profile_of(days.dt.strftime(notation)).notation == notation


def test_dates_in_two_formats_are_dates():
    cells = [f"03{mark}{day:02}{mark}2021" for day in range(1, 13) for mark in "/-"] * 5
    assert profile_of(cells).role == "date"


def test_salaries_are_numbers_and_zip_codes_are_not():
    rng = np.random.default_rng(0)
    assert profile_of(rng.choice(range(20_000, 99_000), 200, replace=False)).role == "number"
    assert profile_of(rng.choice(rng.integers(20_000, 99_000, 90), 900)).role == "name"


def test_long_texts_have_no_format():
    urls = [f"https://example.org/{'archive/' * 12}{at}.pdf" for at in range(99)]
    assert lowlift.scan(pl.DataFrame({"url": urls})).findings.is_empty()


@pytest.mark.parametrize(
    ("form", "is_key"),
    [
        ("{} Oak Street", False),
        ("user{}@example.org", False),
        ("415-555-{:04}", False),
        ("{1}{1}smith{0}", False),
        ("INV-{:04}", True),
        ("order{}", True),
    ],
)
def test_only_an_identifier_becomes_the_key(form, is_key):
    cells = [form.format(at, "abcdefghij"[at % 10]) for at in range(200)]
    assert (lowlift.scan(pl.DataFrame({"cells": cells, "team": "a"})).key == "cells") == is_key


def test_a_blank_column_can_be_the_key_or_have_rules(clean):
    blank = clean.with_columns(amount=None, work=None)
    assert doubts(lowlift.scan(blank, key="work")).is_empty()
    found = doubts(lowlift.scan(blank, rules=lowlift.scan(clean).rules))
    assert set(found["column", "kind"].rows()) == {("amount", "missing"), ("work", "missing")}


def test_a_frequent_year_zero_is_listed(clean):
    joined = pl.when(pl.int_range(pl.len()) % 4 == 0).then(pl.lit("0000-01-01")).otherwise("joined")
    assert set(lowlift.scan(clean.with_columns(joined=joined)).findings["value"]) == {"0000-01-01"}


def test_bins_take_numpy_types_and_no_text_column(clean):
    assert len(profile_of(clean["amount"], bins={"cells": np.int64(3)}).bin_labels()) == 3
    assert profile_of(clean["amount"], bins={"cells": np.array([10, 20])}).edges == (10, 20)
    with pytest.raises(lowlift.LowliftError, match="holds text"):
        profile_of(clean["work"], bins={"cells": 3})
