import numpy as np
import polars as pl
import pytest
from people import profiled, spoiled

from lowlift.detectors.blocks.repeated_keys import find_repeated_keys
from lowlift.detectors.names.detector import find_other_names


@pytest.fixture(scope="module")
def rain():
    stations, years = np.divmod(np.arange(400), 20)
    amounts = np.random.default_rng(0).uniform(200, 900, 400).round(1)
    return pl.DataFrame(
        {"station": [f"S{at}" for at in stations], "year": years + 2000, "mm": amounts}
    )


def listed(table):
    return dict(find_repeated_keys(profiled(table)).cells["row", "donor_row"].rows())


def test_both_rows_of_a_repeated_key_are_listed(rain):
    assert listed(rain) == {}
    assert listed(spoiled(rain, year={5: 2004}, station={30: "S7"})) == {
        4: 5,
        5: 4,
        30: 150,
        150: 30,
    }


def test_a_whole_copy_is_left_to_the_duplicates(rain):
    assert listed(pl.concat([rain, rain[:2]])) == {}


def test_a_third_column_may_tell_the_rows_apart(rain):
    revised = rain[::100].with_columns(pl.col("mm") + 1, state=pl.lit("revised"))
    assert listed(pl.concat([rain.with_columns(state=pl.lit("first")), revised])) == {}


def test_a_name_may_repeat_where_a_number_is_the_key(rain):
    named = rain.select(pl.col("station").alias("name"), pl.all())
    assert listed(spoiled(named, name={30: "S7"})) == {}


def test_pairs_that_repeat_by_chance_are_no_key(rain):
    assert listed(rain.with_columns(pl.col("year").shuffle(0))) == {}


def test_stations_that_report_in_the_same_years_are_not_one(rain):
    names = {"S1": "Birchford", "S2": "Birchmore", "S3": "Coldford", "S4": "Coldmore"}
    table = rain.with_columns(pl.col("station").replace_strict(names, default=None)).drop_nulls()
    assert not find_other_names(profiled(table))
