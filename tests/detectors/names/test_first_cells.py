import polars as pl

import lowlift
from lowlift.detectors.names.detector import find_other_names
from training.planting.correct import CorrectTable


def test_a_link_is_weighed_once_and_listed_for_every_cell():
    countries = ["United States", "France", "Germany", "Japan"] * 40 + ["USA"] * 5
    table = pl.DataFrame({"country": countries})
    assert find_other_names(CorrectTable(table).profiled).cells["row"].to_list() == [160]
    found = lowlift.scan(table, evidence="name").findings
    assert sorted(found["row"]) == [160, 161, 162, 163, 164]
