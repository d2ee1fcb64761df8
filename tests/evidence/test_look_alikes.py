import numpy as np
import polars as pl
import pytest

from lowlift.evidence import look_alikes, profiled
from lowlift.evidence.settings import Settings
from lowlift.runtime.resources import Resources
from lowlift.table import Table
from lowlift.table.dataset import Dataset
from lowlift.table.encoding import find_codes

TOWNS = [
    *[("Münster", "Germany", "")] * 20,
    *[("Munster", "Ireland", "")] * 3,
    ("münster", "Germany", ""),
    ("MÜNSTER", "", ""),
    *[("Muenster", "Germany", "7")] * 2,
    *[("Paris", "France", "")] * 30,
]


@pytest.fixture
def table():
    rows = pl.DataFrame(TOWNS, ["town", "country", "number"], orient="row")
    dataset = Dataset.from_table(Table.from_text(rows))
    return profiled.ProfiledTable.of(dataset, Settings(), Resources())


def test_each_pair_is_judged_by_its_own_rows(table):
    variants = ["münster", "Munster", "MÜNSTER", "Muenster", "münster"]
    usual = ["Münster"] * 4 + ["Paris"]
    codes = (find_codes(table.columns[0].values, pl.Series(one)) for one in (variants, usual))
    assert look_alikes.are_told_apart(table, 0, *codes).tolist() == [False, True, False, True, True]


def test_a_value_that_the_sample_misses_still_has_rows(table, monkeypatch):
    monkeypatch.setattr(profiled, "SAMPLE_ROWS", 2)
    monkeypatch.setattr(look_alikes, "SAMPLE_ROWS", 2)
    monkeypatch.setattr(look_alikes, "ENOUGH_ROWS", 0)
    groups = look_alikes.other_cells(table, 0, np.arange(6, dtype=np.int32))
    assert groups.sizes.all()
    assert groups.sizes.sum() == len(groups.cells)
