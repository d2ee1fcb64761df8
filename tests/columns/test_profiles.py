import polars as pl
import pytest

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
