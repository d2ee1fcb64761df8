import polars as pl
import pytest
from people import doubts, listed, respelled

import lowlift

STREETS = [f"{number} Oak St" for number in range(1, 60)]


@pytest.mark.parametrize(
    "text",
    [" 7 Elm Rd", "7 Elm Rd ", "7  Elm Rd", "7\u00a0Elm Rd", "7 El\u200bm Rd", "\ufeff7 Elm Rd\n"],
)
def test_stray_spaces_go_where_the_value_has_no_twin(text):
    assert respelled([*STREETS, text]) == {text: "7 Elm Rd"}


def test_a_padded_column_is_one_pattern():
    table = pl.DataFrame({"id": range(59), "street": [f"{one}  " for one in STREETS]})
    done = lowlift.clean(table)
    assert (done.table["street"].to_list(), len(done.scan.patterns)) == (STREETS, 1)


@pytest.mark.parametrize(
    "text", ["one\n  two", "a\tb", " ", "👩\u200d🔬", "ไป\u200bไหน", " =1+1", "\t@home"]
)
def test_spaces_that_mean_something_stay(text):
    assert respelled([*STREETS, text]) == {}


def test_indentation_stays():
    accounts = {"Costs": 20, "  Wages": 20, "  Rent": 20, "    Office": 20, "  Other ": 1}
    assert respelled(accounts) == {"  Other ": "  Other"}


def test_a_long_text_that_is_always_quoted_with_two_spaces_is_only_listed():
    text = "Patients who were given the right treatment  at the right time, in one day"
    tidy = " ".join(text.split())
    assert listed({text: 12, "None": 30}) == {text: (tidy, "respell")}
    assert respelled({text: 12, tidy: 1, "None": 30}) == {text: tidy}


def test_a_space_after_every_separator_is_the_style_of_the_file(clean, tmp_path):
    table = clean.clone()
    table[1, "work"], table[2, "joined"] = table[1, "work"] + " ", "5 March 2014"
    (path := tmp_path / "a.csv").write_text(table.write_csv().replace(",", ", "))
    changes = doubts(lowlift.clean(path).scan).select("row", "suggestion").sort("row")
    assert changes.rows() == [(3, f" {clean[1, 'work']}"), (4, " 2014-03-05")]


def test_a_zero_width_space_between_words_becomes_the_space_of_its_twin():
    assert respelled({"New York": 9, "New\u200bYork": 1}) == {"New\u200bYork": "New York"}


def test_a_stray_space_within_a_date_goes():
    moments = [f"2014-03-{day:02} 10:30:00" for day in range(1, 29)]
    assert respelled([*moments, "2014-04-05  10:30:00"]) == {
        "2014-04-05  10:30:00": "2014-04-05 10:30:00"
    }


def test_a_few_spaces_before_names_are_no_indentation():
    padded = {" " * (2 + at % 3) + street: street for at, street in enumerate(STREETS[:15])}
    assert respelled([*padded, *STREETS[15:]]) == padded


def test_a_soft_hyphen_goes_only_from_within_a_word():
    values = [*STREETS, "7 Wind\u00admill Rd", "7\u00ad9 Elm Rd", "7 Ă\u00adctica Rd"]
    assert respelled(values) == {"7 Wind\u00admill Rd": "7 Windmill Rd"}


def test_one_even_level_of_indentation_stays():
    assert respelled([*("  " + street for street in STREETS[:10]), *STREETS[10:]]) == {}
