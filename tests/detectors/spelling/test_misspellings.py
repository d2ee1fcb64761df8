import polars as pl
import pytest
from people import listed

import lowlift

TASKS = [
    f"{verb} the {thing}"
    for verb in ("Repair", "Inspect", "Replace", "Paint")
    for thing in ("front door", "office windows", "kitchen floor", "garden fence", "roof")
]


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("Repair the loading platfrom.", "Repair the loading platform."),
        ("Update the emergancy contacts", "Update the emergency contacts"),
        ("Order an elegent table", "Order an elegant table"),
        ("Backup Genrator Test", "Backup Generator Test"),
    ],
)
def test_a_misspelt_word_is_listed_with_the_word_meant(text, meant):
    assert listed([*TASKS, text]) == {text: (meant, "replace")}


def test_it_is_never_applied_and_its_reason_names_the_word():
    table = pl.DataFrame({"task": [*TASKS, "Install a backup genrator"]})
    done = lowlift.clean(table, fix="all", min_confidence=0.1)
    assert done.changes.is_empty()
    assert "genrator looks like a misspelling of generator" in done.review["reason"].item()


@pytest.mark.parametrize(
    "texts",
    [
        ["Return the keys to Willams"],
        ["Paint the sign to say diferente"],
        ["Renew the domain genrator.example"],
        ["Repair the shelver"],
        ["Calm down the nagger"],
        ["Delhivery brings the parcels"],
        ["Go and exorcise the attic"],
        ["Install the genrator", "Remove the genrator", "Test the genrator"],
    ],
)
def test_names_other_languages_addresses_and_jargon_stay(texts):
    assert listed([*TASKS, *texts]) == {}


def test_a_column_of_rare_words_is_not_checked():
    assert listed(["Abies", "Carex", "Festuca", "Luzula", "Salix", "Platfrom", "Vicia"]) == {}


def test_another_multiple_or_unit_is_no_misspelling():
    revenues = {"$5 to $10 million": 200, "$1 to $2 million": 150, "$5 to $10 billion": 2}
    assert not any(suggestion for suggestion, _ in listed(revenues).values())


def test_a_slip_in_a_rarer_word_is_a_guess_unless_the_column_has_many():
    def guesses(*texts):
        found = lowlift.scan(pl.DataFrame({"task": [*TASKS, *texts]})).findings
        return found.filter(pl.col("reason").str.contains("misspelling"))["suggestion"].to_list()

    assert guesses("Order an erganomic chair") == ["Order an ergonomic chair"]
    assert not guesses("an erganomic chair", "a capuccino", "a thermastat", "the chandalier")
