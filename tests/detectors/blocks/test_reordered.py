import numpy as np
import polars as pl
import pytest
from people import people, profiled

import lowlift
from lowlift.detectors.blocks.reordered.headed import find_rows_under_other_header
from lowlift.detectors.blocks.reordered.unheaded import find_reordered_rows


@pytest.fixture(scope="module")
def right():
    return people(300).select("id", "work", "country", "joined", "amount", "sex")


def appended(right, order, start, stop=300, with_header=False):
    block = right[start:stop].select(order)
    header = pl.DataFrame([order], order, orient="row").head(int(with_header))
    moved = pl.concat([header, block]).rename(dict(zip(order, right.columns, strict=True)))
    return pl.concat([right[:start], moved, right[stop:]])


def mended(table, found):
    table = table.clone()
    for row, column, text in found.cells["row", "column", "suggestion"].drop_nulls().rows():
        table[row, column] = text
    return table


@pytest.mark.parametrize(
    "order",
    [
        ["id", "country", "work", "joined", "amount", "sex"],
        ["id", "work", "country", "amount", "sex", "joined"],
        ["sex", "amount", "joined", "country", "work", "id"],
    ],
)
@pytest.mark.parametrize(("start", "stop"), [(150, 300), (285, 300), (100, 180)])
def test_a_block_in_another_order_is_put_back(right, order, start, stop):
    dirty = appended(right, order, start, stop)
    assert mended(dirty, find_reordered_rows(profiled(dirty))).equals(right)


def test_a_header_tells_the_order_of_columns_that_look_alike():
    names = ["game", "home", "away"]
    goals = np.random.default_rng(0).integers(5, size=(2, 60))
    right = pl.DataFrame([np.arange(60), *goals], names).cast(pl.String)
    dirty = appended(right, ["game", "away", "home"], 40, with_header=True)
    done = lowlift.clean(dirty, fix="replace", evidence=["misplaced"])
    assert done.table.filter(pl.col("game") != "game").equals(right)
    assert lowlift.clean(dirty).changes.is_empty()


def test_a_header_in_the_same_order_moves_nothing(right):
    dirty = appended(right, right.columns, 150, with_header=True)
    assert not find_rows_under_other_header(profiled(dirty))


def test_rankings_of_the_headings_are_no_headers():
    rng, names = np.random.default_rng(0), ["a", "b", "c"]
    table = pl.DataFrame([list(rng.permutation(names)) for _ in range(50)], names, orient="row")
    assert not find_rows_under_other_header(profiled(table))


def test_sorted_rows_and_crossing_trends_are_in_one_order(right):
    table = right.sort("work", "country").with_columns(
        rising=np.arange(300) + 100, falling=399 - np.arange(300)
    )
    assert not find_reordered_rows(profiled(table))
