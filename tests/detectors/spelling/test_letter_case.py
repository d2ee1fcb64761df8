import pytest
from people import listed, respelled

COUNTRIES = {"Canada": 40, "France": 30, "New Zealand": 30, "South Africa": 20, "Japan": 20}


@pytest.mark.parametrize(
    ("forms", "winner"),
    [
        ({"america": 9, "America": 2}, "America"),
        ({"BRAZIL": 9, "Brazil": 3}, "Brazil"),
        ({"Costa rica": 4, "Costa Rica": 2}, "Costa Rica"),
        ({"USA": 30, "Usa": 12, "usa": 40}, "USA"),
        ({"People'S Republic": 3, "People's Republic": 2}, "People's Republic"),
        ({"eSwatini": 9, "Eswatini": 2}, "eSwatini"),
    ],
)
def test_the_form_in_the_style_of_the_column_wins(forms, winner):
    assert respelled(COUNTRIES | forms) == {form: winner for form in forms if form != winner}


@pytest.mark.parametrize("style", [str.upper, str.lower])
def test_capitals_or_small_letters_can_be_the_style(style):
    values = {style(name): rows for name, rows in COUNTRIES.items()}
    assert respelled(values | {"Peru": 2, style("Peru"): 5}) == {"Peru": style("Peru")}
    assert listed(values | {"Peru": 5, style("Peru"): 2}) == {"Peru": (style("Peru"), "respell")}


def test_a_rare_letter_in_the_other_case_is_a_variant():
    assert respelled({"M": 90, "F": 90, "m": 2}) == {"m": "M"}


@pytest.mark.parametrize(
    "values",
    [
        {"aB3x": 90, "Qw9z": 70, "Ab3X": 2},
        {"/data/Reports": 90, "/etc/hosts": 90, "/data/reports": 1},
        {"johnsmith": 90, "MaryJones": 90, "BobLee": 90, "JohnSmith": 1},
        {"BRCA1": 90, "TP53": 90, "Brca1": 3},
        {"AA": 90, "Aa": 40, "aa": 4},
        {"5 MW": 90, "8 MW": 90, "5 mW": 1},
        {f"Person {a}{b}": 1 for a in "ABCDEF" for b in "aeiou"} | {"DeWitt": 9, "Dewitt": 1},
        {f"{at} MAIN ST": 1 for at in range(30)} | {f"{at + 29} Main St": 1 for at in range(30)},
    ],
)
def test_case_that_may_matter_or_has_no_clear_winner_stays(values):
    assert respelled(values) == {}


def test_signs_that_have_case_but_are_no_letters_do_no_harm():
    assert respelled(COUNTRIES | {"Ⓐ": 9, "ⓐ": 1}) == {"ⓐ": "Ⓐ"}
