import numpy as np
import polars as pl
import pytest

from lowlift.domains.dates.formats import date_notations, parse_exactly, with_marks_in

TIMES = [" 09:30", " 09:30:15.5", "T09:30", "T09:30:15Z", " 09:30:15+01:00", " 9:30 pm"]


@pytest.mark.parametrize("time", TIMES)
def test_only_formats_that_read_nothing_are_left_out(time):
    texts = pl.Series([f"2020-01-31{time}"])
    notations = date_notations(texts)
    left_out = set(notations) - set(with_marks_in(texts.to_list(), notations))
    assert left_out
    assert all(np.isnan(parse_exactly(texts, one)).all() for one in left_out)
