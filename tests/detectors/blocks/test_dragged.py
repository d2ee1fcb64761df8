import polars as pl
import pytest
from people import profiled

from lowlift.detectors.blocks.dragged import find_dragged_values


def suggested(values):
    found = find_dragged_values(profiled(pl.DataFrame({"when": values})))
    return dict(found.cells["row", "suggestion"].rows())


@pytest.mark.parametrize("form", ["{}", "FY{}", "{}-03-31", "Season {} (final)"])
def test_a_dragged_value_gets_its_first_back(form):
    years = [2018] * 40 + [2019] * 20 + list(range(2020, 2032)) + [2020] * 40
    assert suggested(list(map(form.format, years))) == dict.fromkeys(
        range(60, 72), form.format(2019)
    )


def test_a_dragged_day_runs_into_the_next_month():
    days = ["2020-01-28"] * 30 + ["2020-01-29", "2020-01-30", "2020-01-31", "2020-02-01"]
    assert set(suggested(days + ["2020-06-01"] * 30)) == {30, 31, 32, 33}


@pytest.mark.parametrize(
    "values",
    [
        [*range(2000, 2010)] * 15 + [*range(2000, 2030)],
        [*range(2000, 2010)] * 15 + [*range(1980, 2010)],
        [1] * 60 + [2] * 30 + [3] * 12 + [4] * 5 + [5] * 2 + [6, 7, 8, 9],
    ],
    ids=["one series runs longer", "one starts earlier", "sorted counts"],
)
def test_true_counting_stays(values):
    assert suggested(values) == {}
