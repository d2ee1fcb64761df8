import polars as pl
import pytest
from people import profiled

from lowlift.detectors.blocks.dated_ranges import find_dated_ranges


def suggested(texts):
    found = find_dated_ranges(profiled(pl.DataFrame({"size": texts * 5})))
    return {texts[row % len(texts)]: new for row, new in found.cells["row", "suggestion"].rows()}


@pytest.mark.parametrize(
    ("kept", "dated"),
    [
        (["0-9", "20-29", "30-39"], {"Oct-19": "10-19"}),
        (["0-4", "15-19", "Unknown"], {"09-May": "5-9", "14-Oct": "10-14"}),
        (["20+"], {"4-Jan": "1-4", "5-Sep": "5-9", "Oct-19": "10-19"}),
        (["26-100"], {"2022-05-01 00:00:00": "1-5", "6/1/2025": "6-25"}),
        (["13 - 20", "21 - 50"], {"12-Jun": "6 - 12"}),
        (["0-0", "2-0", "0-1"], {"1-Feb": None, "3-Mar": None}),
    ],
)
def test_dates_among_ranges_are_listed(kept, dated):
    assert suggested([*kept, *dated]) == dated


@pytest.mark.parametrize(
    "texts",
    [
        ["4-Jan", "5-Sep", "Oct-19"],
        ["4-Jan", "5-Sep", "10-3", "12-11"],
        ["2019-20", "2020-21", "Oct-19"],
        ["0-9", "10-19", "20-29"],
    ],
)
def test_true_dates_and_ranges_stay(texts):
    assert suggested(texts) == {}
