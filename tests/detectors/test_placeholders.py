import polars as pl
import pytest
from people import doubts, first, listed, people, spoiled

import lowlift

TOWNS = [f"{start}{end}" for start in ("Ash", "Brook", "Cole", "Dun") for end in ("by", "ford")]


def placeholders(values):
    findings = doubts(lowlift.scan(pl.DataFrame({"other": "same", "value": values})))
    return findings.filter(kind="sentinel")


def test_the_placeholders_of_a_column_are_one_pattern_that_empties_them():
    stand_ins = ["-1", "Unknown", "???", "#REF!", "Unknown / Non-Applicable", "(blank)"]
    found = placeholders(TOWNS * 10 + stand_ins)
    assert set(found["value"]) == set(stand_ins)
    assert found["pattern"].n_unique() == 1
    assert set(found["suggestion"]) == {""}


def test_a_placeholder_in_most_rows_does_not_make_the_true_values_odd():
    assert listed(TOWNS * 3 + ["-1"] * 90) == {"-1": ("", "replace")}


@pytest.mark.parametrize(
    "values",
    [
        [*map(str, range(-30, 30))],
        [*map(str, range(-130, -90)), "-1"],
        ["+", "++", "+++", "---"] * 20,
        ["JFK", "LAX", "UNK", "SFO"] * 20,
        ["None", "Mild", "Severe", "Unknown Pleasures"] * 20,
    ],
)
def test_a_true_value_that_looks_like_a_placeholder_is_not_listed(values):
    assert placeholders(values).is_empty()


def test_a_placeholder_is_never_emptied_unasked():
    table = pl.DataFrame({"breed": ["Collie", "Poodle", "Unknown"] * 40})
    done = lowlift.clean(table, fix="all", min_confidence=0.1)
    assert done.changes.is_empty()
    assert set(done.review["value"]) == {"Unknown"}


def test_a_placeholder_is_suggested_only_as_the_spelling_of_itself():
    table = people(1500).with_columns(pl.col("state").replace("State A", "Unknown"))
    other, blank, typo = first(table, state="Unknown")[:3]
    dirty = spoiled(table, state={other: "State B", blank: "", typo: "Unknwon"})
    findings = doubts(lowlift.scan(dirty))
    assert findings.filter(suggestion="Unknown")["value"].to_list() == ["Unknwon"]
