import polars as pl

from lowlift.evidence.profiled import ProfiledTable
from lowlift.evidence.settings import Settings
from lowlift.runtime.resources import Resources
from lowlift.scanning.impossible import impossible_changes
from lowlift.table import Table
from lowlift.table.dataset import Dataset


def refused(frame, *changes):
    dataset = Dataset.from_table(Table.from_text(frame.cast(pl.String)))
    cells = pl.DataFrame(changes, ["row", "column", "suggestion"], orient="row")
    return impossible_changes(ProfiledTable.of(dataset, Settings(), Resources()), cells)[
        "row"
    ].to_list()


def test_no_change_makes_a_day_that_does_not_exist():
    days = pl.date_range(pl.date(2021, 1, 1), pl.date(2021, 12, 31), eager=True)
    frame = pl.DataFrame({"month": days.dt.month(), "day": days.dt.day()})
    assert refused(frame, (30, 0, "2"), (10, 0, "2"), (40, 1, "30")) == [30, 40]


def test_no_change_moves_a_state_to_another_country():
    frame = pl.DataFrame(
        {"state": [f"S{at % 40}" for at in range(400)], "country": ["US", "IT", "FR", "DE"] * 100}
    )
    assert refused(frame, (0, 1, "IT"), (1, 0, "S5"), (2, 0, "S3")) == [0, 2]
    assert refused(frame, (0, 1, "IT"), (0, 0, "S1")) == []
