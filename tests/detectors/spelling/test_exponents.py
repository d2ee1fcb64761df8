import polars as pl
import pytest
from people import likely

import lowlift

SHORT = [f"{one}{letter}{other}" for one in "123" for letter in "ABDF" for other in "1234"]
LONG = [str(400_638_133_393 + 7_654_321_987 * at) for at in range(40)]


def formats(values):
    return likely(pl.DataFrame({"code": values}), "format")


@pytest.mark.parametrize(
    ("usual", "text", "code"),
    [(SHORT, "1.00E+05", "1E5"), (SHORT, "1.23E+25", None), (LONG, "4.00638E+11", None)],
)
def test_a_code_with_an_exponent_is_listed_and_restored_if_no_digit_is_lost(usual, text, code):
    assert formats([*usual, text]) == [(len(usual), "code", code)]


def test_a_restored_code_is_left_for_review():
    table = pl.DataFrame({"code": [*SHORT, "1.00E+05"]})
    assert lowlift.clean(table, fix="all", min_confidence=0.1).changes.is_empty()


def test_a_true_code_with_an_e_and_a_large_measurement_stay():
    assert formats([*SHORT, "1E5"]) == []
    assert formats([*(f"{1.37**at:.2f}" for at in range(40)), "1.00E+05"]) == []
