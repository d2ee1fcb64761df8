import numpy as np
import polars as pl
import pytest
from people import profiled

import lowlift
from lowlift.detectors.blocks.blanks_below import find_blanks_below


@pytest.fixture(scope="module")
def report():
    places = [(f"Region {at // 4}", f"Town {at}") for at in range(16)]
    rows = [(*place, str(year)) for place in places for year in range(2015, 2020)]
    table = pl.DataFrame(rows, ["region", "town", "year"], orient="row")
    return table.with_columns(sales=np.random.default_rng(0).integers(900, size=80).astype(str))


def named_once(table, *names):
    is_first = pl.col(names).ne_missing(pl.col(names).shift())
    return table.with_columns(pl.when(is_first).then(pl.col(names)).otherwise(pl.lit("")))


def test_nested_groups_are_filled_on_request(report):
    dirty = named_once(report, "region", "town")
    assert lowlift.clean(dirty).changes.is_empty()
    assert lowlift.clean(dirty, fix="fill", min_confidence=0.5).table.equals(report)


def test_a_row_number_may_come_first(report):
    dirty = named_once(report.drop("region"), "town").with_row_index()
    assert len(find_blanks_below(profiled(dirty))) == 64


def test_no_value_is_carried_into_the_next_group_or_an_empty_row(report):
    dirty = named_once(report.with_columns(note=pl.col("town")), "town", "note")
    dirty = dirty.select("town", "note", "year")
    dirty[5, "note"] = dirty[2, "year"] = ""
    cells = find_blanks_below(profiled(dirty)).cells
    assert set(cells.filter(pl.col("row") < 10, column=1)["row"]) == {1, 3, 4}


def test_optional_values_are_not_filled(report):
    is_given = np.append(True, np.random.default_rng(0).random(79) < 0.3)
    remarks = np.where(is_given, [f"see page {at}" for at in range(80)], "")
    for table in (
        report.with_columns(remark=remarks),
        report.select(pl.Series("flag", np.where(is_given, "x", "")), pl.all()),
        report.select(pl.Series("id", [f"A{at}" * (at < 20) for at in range(80)]), pl.all()),
    ):
        assert not find_blanks_below(profiled(table))
