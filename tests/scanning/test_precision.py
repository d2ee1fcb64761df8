"""A rule's findings get its measured precision, which never makes a doubtful change apply."""

from dataclasses import replace

import polars as pl
import pytest

import lowlift
from lowlift.scanning import judging
from lowlift.scoring.scorer import shipped_scorer

# Each pair has too few rows for the gate.
TOWNS = pl.DataFrame(
    {"town": [*["Lisbon", "Vienna"] * 30, "Paris", "paris", "Berlin", "berlin", " Oslo"]}
)
RULES = ["find_case_variants spelling likely suggests", "find_spaces spelling plain suggests"]


@pytest.fixture
def precision(monkeypatch):
    def set_to(value):
        scorer = replace(shipped_scorer(), precisions=dict.fromkeys(RULES, value))
        monkeypatch.setattr(judging, "shipped_scorer", lambda: scorer)

    return set_to


@pytest.mark.parametrize("value", [0.2, 0.9])
def test_a_doubtful_change_is_listed_with_its_precision_and_a_plain_one_is_made(precision, value):
    precision(value)
    found = lowlift.scan(TOWNS, fix="all", evidence=["spelling"]).findings
    assert found["value", "confidence", "accept"].sort("value").rows() == [
        (" Oslo", 0.99, True),
        ("berlin", value, False),
        ("paris", value, False),
    ]


def test_a_lower_threshold_or_a_confirmed_finding_still_applies_it(precision):
    precision(0.9)
    assert "paris" not in lowlift.clean(TOWNS, min_confidence=0.6).table["town"]
    first = lowlift.scan(TOWNS).findings.filter(value="berlin").with_columns(accept=True)
    assert "paris" not in lowlift.clean(TOWNS, decisions=first).table["town"]
