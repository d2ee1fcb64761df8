"""No default change is made without the proof that its column's domain asks for."""

import itertools
import random
from collections import Counter

import polars as pl
import pytest
from people import listed, respelled

import lowlift
from lowlift.detectors import catalogue
from lowlift.detectors.suspects import by_column, one_pattern

NAMES = [f"{a}{b}{c}ton" for a, b, c in itertools.product("BDKLM", "aeiou", ("rn", "lt", "sk"))]
CITIES = {"Lisbon": 40, "Buenos Aires": 40, "San Diego": 40}


def domain_of(texts):
    return lowlift.scan(pl.DataFrame({"value": texts})).columns[0].domain.kind


def peptides(count):
    rng = random.Random(0)
    return ["CASS" + "".join(rng.choices("ADEFGLNPQRSTVY", k=9)) for _ in range(count)]


@pytest.mark.parametrize(
    ("kind", "texts"),
    [
        ("lists", ["red;green", "blue", "red;;blue"]),
        ("lists", ["a\tb", "c\t\td"]),
        ("lists", ["488", "13 1056", "607 754", "7 8 9"]),
        ("markup", ['{"size": 2}', "['a', 'b']", "<b>bold</b>"]),
        ("links", ["https://example.org/a", "/usr/bin", "images/cat.png"]),
        ("emails", ["ada@example.org", "bob@example.org"]),
        ("sequences", peptides(8)),
        ("identifiers", ["BRCA1", "TP53", "getName"]),
        ("identifiers", ["Co", "CO", "Fe", "H"]),
        ("identifiers", ["abind", "Agreement", "bayesLife", "agreement", "car"]),
        ("abbreviations", ["it", "no", "in", "de", "fr"]),
        ("categories", ["yes", "no"]),
        ("categories", ["MANAGER", "ENGINEER", "TEACHER"]),
        ("categories", ["Room 12", "Room 7", "Main hall"]),
        ("unknown", ["y = a*x^2", "z = b[1]"]),
    ],
)
def test_what_a_column_holds_is_recognised(kind, texts):
    assert domain_of(texts * 20) == kind


@pytest.mark.parametrize(
    "values",
    [
        dict.fromkeys(peptides(5), 60) | {"CASSISSTGELFF": 90, "CASSISSTGEFLF": 1},
        {'{"state": "private"}': 200, '{"state": "public"}': 200, '{"state": "prvate"}': 1},
        {"http://a.org/private": 200, "http://a.org/public": 200, "http://a.org/prvate": 1},
        {"'100  '": 30, "'21   '": 30},
        {"a\tb\tc": 30, "a\t\tc": 1, "\t\tc": 1, "a\tb\t": 1},
        {"488": 30, "13 1056": 10, "7 8 9": 10, "1056": 30, "607 754": 1},
        {"Ada@example.org": 1, "ada@example.org": 50},
        {"x =  1": 1, "y = 2": 50},
    ],
)
def test_texts_for_programs_stay_as_they_are(values):
    assert respelled(values) == {}


def test_they_are_still_trimmed_and_have_their_bytes_repaired():
    values = {"http://a.org/b": 30, " http://a.org/c": 1, "http://a.org/cafÃ©": 1}
    assert set(respelled(values).values()) == {"http://a.org/c", "http://a.org/café"}


def test_older_rules_do_not_make_words_of_them():
    rules = lowlift.scan(pl.DataFrame({"value": ["red", "green"] * 20})).rules
    assert respelled({'{"a":  1}': 1, '{"b": 2}': 30}, rules=rules) == {}


def test_a_link_amid_words_stays():
    notes = [f"{name} has a good harbour" for name in NAMES]
    link, words = "See (http://a.org/?b=1&amp;c=2) for more", "Ships &amp; boats"
    assert respelled([*notes, link, words, "<b>Ships &amp; boats</b>"]) == {words: "Ships & boats"}


def test_where_values_seldom_repeat_a_look_alike_is_only_listed():
    assert respelled([*NAMES, "Barí", "Barí", "Barí", "Bari"]) == {}
    assert respelled([*NAMES * 2, "Barí", "Barí", "Barí", "Bari"]) == {"Bari": "Barí"}


@pytest.mark.parametrize(
    ("usual", "rare"),
    [
        ("Rio De Janeiro", "Rio de Janeiro"),
        ("Xi'AN", "Xi'an"),
        ("Pittsburgh Sd", "Pittsburgh SD"),
        ("JoAnn", "Joann"),
        ("NOAA N'", "NOAA N"),
        ("Howies Pizza", "Howie's Pizza"),
        ("Fathers' Day", "Father's Day"),
        ("Urban gospel", "Urban, gospel"),
        ("Run 100M", "Run 100m"),
    ],
)
def test_the_commoner_form_does_not_win_over_one_that_was_chosen(usual, rare):
    assert rare not in respelled(CITIES | {usual: 30, rare: 2})


def test_the_winner_must_be_clear():
    assert respelled(CITIES | {"St. Louis": 6, "St Louis": 3}) == {"St Louis": "St. Louis"}
    assert respelled(CITIES | {"St. Louis": 5, "St Louis": 3}) == {}
    assert respelled(CITIES | {"St. Louis": 2, "St Louis": 1}) == {}
    assert respelled(CITIES | {"Paris": 1, "paris": 3}) == {"paris": "Paris"}
    assert respelled(CITIES | {"Paris": 1, "paris": 2}) == {}


def test_another_column_tells_two_cases_apart():
    words = ["Polish"] * 30 + ["polish"] * 2 + ["Wax", "Soap"] * 30
    assert respelled(words) == {"polish": "Polish"}
    assert respelled(words, beside=["language"] * 30 + ["product"] * 62) == {}


def test_a_habit_of_capitals_needs_no_majority_but_a_few_may_be_namesakes():
    assert len(respelled([*NAMES, *NAMES[-20:], *map(str.upper, NAMES[:5])])) == 5
    assert respelled([*NAMES, *NAMES[-20:], *map(str.upper, NAMES[:4])]) == {}
    many = [name + ending for name in NAMES for ending in ("", "a", "e", "o")]
    assert respelled([*many, NAMES[-1], *map(str.upper, NAMES[:5])]) == {}


def test_saved_steps_pass_the_gate_too():
    first = pl.DataFrame({"value": ["a;b", "c;d"] * 20 + [" a;b"]})
    rules = lowlift.scan(first).rules
    values = {"a;b": 20, " c;d": 1, "a;  ;b": 1, "\ta;b": 1}
    assert respelled(values, rules=rules, evidence=["group"]) == {" c;d": "c;d"}


def test_a_typo_in_a_code_needs_a_witness():
    codes = [f"10{at:03}" for at in range(0, 240, 8)] * 20
    owners = [NAMES[int(code) % 1000 // 8] for code in codes]
    assert respelled([*codes, "1x008"], beside=[*owners, NAMES[1]]) == {"1x008": "10008"}
    typos = ["1x008", "10x08", "100x8", "x0008", "1000x"]
    assert respelled([*codes, *typos]) == {}


def test_a_rare_abbreviation_is_no_typo_of_one_that_reads_as_a_word():
    countries = ["it", "no", "in", "de", "fr"] * 40
    regions = [f"region {one}" for one in countries]
    assert respelled([*countries, "mt", "IT"], beside=[*regions, *["region it"] * 2]) == {
        "IT": "it"
    }


def test_a_typo_of_an_abbreviation_is_still_suggested():
    values = dict.fromkeys(["AND", "ARE", "CAN", "PER", "FIN"], 300) | {"FIaN": 1}
    assert respelled(values) == {}
    assert (
        lowlift.scan(pl.DataFrame({"a": [*Counter(values).elements()]}))
        .findings["suggestion"]
        .item()
        == "FIN"
    )


@pytest.mark.parametrize("word", ["Cython", "Pythox"])
def test_a_word_with_another_first_or_last_letter_is_no_typo_of_a_stock_word(word):
    titles = [f"{name} for Python" for name in NAMES]
    assert respelled([*titles, f"Fast {word}", "Slow Pyhton"]) == {"Slow Pyhton": "Slow Python"}


def test_like_doubts_are_one_decision():
    table = pl.DataFrame({"town": [*NAMES, NAMES[-1], *map(str.lower, NAMES[:3])]})
    review = lowlift.clean(table).review.filter(kind="spelling")
    assert review["pattern"].n_unique() == 1
    assert sorted(review["suggestion"]) == sorted(NAMES[:3])
    assert all(value in reason for value, reason in review["value", "reason"].rows())
    done = lowlift.clean(table, decisions=review.with_columns(accept=True))
    assert done.table["town"].to_list() == [*NAMES, NAMES[-1], *NAMES[:3]]


def test_a_respelling_that_names_no_rewriting_is_never_applied(monkeypatch):
    @by_column
    def find_anything(column):
        return one_pattern(column, "spelling", "a fault", {0: "Other"})

    detector = catalogue.Detector(find_anything, ("spelling",), respells=True)
    monkeypatch.setattr(catalogue, "DETECTORS", [detector])
    assert respelled(CITIES) == {}
    assert listed(CITIES)["Buenos Aires"] == ("Other", "replace")


def test_a_doubtful_value_is_still_trimmed():
    values = {"male": 150, "female": 150, "Mall ": 1, "malle ": 1}
    once = lowlift.clean(pl.DataFrame({"sex": [one for one in values for _ in range(values[one])]}))
    assert not once.table["sex"].str.ends_with(" ").any()
