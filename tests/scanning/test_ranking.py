import polars as pl

from lowlift.findings.patterns import Pattern
from lowlift.scanning.ranking import numbered
from lowlift.scanning.stages import Findings


def order(*patterns):
    """The places of the given patterns, best first: each a kind, column, confidence and rows."""
    lines = [
        {"row": row, "column": column, "pattern": at, "kind": kind, "confidence": confidence}
        for at, (kind, column, confidence, rows, *_) in enumerate(patterns)
        for row in range(rows)
    ]
    cells = pl.DataFrame(lines, Findings.SCHEMA).with_columns(accept=False)
    described = [
        Pattern(kind, str(at), (), expected=expected[0] if expected else None)
        for at, (kind, _, _, _, *expected) in enumerate(patterns)
    ]
    return [int(one.text) for one in numbered(Findings(described, cells), 1000)[1].values()]


def test_of_two_about_as_sure_the_one_with_more_rows_comes_first():
    assert order(("name", 0, 0.95, 1), ("name", 1, 0.93, 200)) == [1, 0]


def test_sureness_leads():
    assert order(("outlier", 0, 0.8, 900), ("name", 1, 0.95, 1)) == [1, 0]


def test_a_wrong_value_matters_more_than_another_name():
    assert order(("name", 0, 0.9, 3), ("outlier", 1, 0.9, 3)) == [1, 0]


def test_one_row_against_what_most_rows_keep_matters():
    assert order(("group", 0, 0.95, 9), ("combination", 1, 0.95, 1, 300.0)) == [1, 0]


def test_one_messy_column_gives_way_to_what_is_likely_and_only_late_to_a_guess():
    messy = [("name", 0, 0.99, 5)] * 5
    assert order(*messy, ("outlier", 1, 0.85, 1), ("junk", 2, 0.5, 1)) == [0, 1, 5, 2, 3, 6, 4]


def test_one_kind_does_not_fill_the_top():
    names = [("name", column, 0.99, 5) for column in range(5)]
    assert order(*names, ("outlier", 5, 0.85, 1)).index(5) < 4
