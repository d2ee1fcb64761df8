import random

import polars as pl
import pytest
from people import doubts
from world import COUNTRIES, EANS, IBANS, ISSNS, PHONES, STATES

import lowlift
from lowlift.detectors import catalogue

EMAILS = [f"user{at}@example.org" for at in range(60)]
URLS = [f"https://example.org/{at}" for at in range(60)]
ZIPS = [f"{2100 + 37 * at:05}" for at in range(200)]
MONTHS = ["January", "March", "April", "June", "July", "August", "September", "October", "December"]
STATE_CODES = ["OH", "TX", "NY", "CA", "WA", "FL", "VT", "UT", "NV", "OR"]
LANGUAGES = ["French", "Thai", "Hindi", "Polish", "Dutch", "Czech", "Korean"]
BRITISH = [f"{start}{at:02}" for start in ("020 7946 00", "0161 496 00") for at in range(30)]


@pytest.fixture(autouse=True)
def only_standards(monkeypatch):
    own = [one for one in catalogue.DETECTORS if "standards" in one.propose.__module__]
    monkeypatch.setattr(catalogue, "DETECTORS", own)


def listed(**columns):
    """The suggestion for each value that is listed at 0.5 or more. None may be applied."""
    findings = doubts(lowlift.scan(pl.DataFrame(columns)))
    findings = findings.filter(pl.col("confidence") >= 0.5)
    assert not findings["accept"].any()
    return dict(findings["value", "suggestion"].rows())


@pytest.mark.parametrize(
    ("name", "right", "wrong"),
    [
        ("country", COUNTRIES, {"Phillipines": "Philippines", "Freelancer": None}),
        ("country", [one.upper() for one in COUNTRIES], {"ARGENTNA": "ARGENTINA"}),
        ("country", COUNTRIES, {"Siberia": None}),
        ("state", [*STATE_CODES, "ON", "PR", "AE"], {"XQ": None}),
        ("month", [*MONTHS, "Mai", "Total"], {"Febuary": "February"}),
        ("language", [*LANGUAGES, "Cebuano"], {"Japanse": "Japanese"}),
        ("currency", ["USD", "EUR", "GBP", "JPY", "CHF", "SEK", "DEM"], {"UDS": None}),
        ("account", IBANS, {IBANS[0][:-2] + "99": None}),
        ("article", EANS, {str(int(EANS[0]) + 1): None}),
        ("journal", [*ISSNS, f"{ISSNS[0]}; {ISSNS[1]}"], {"1234-5678": None}),
        ("zip", [*ZIPS, "02134-1001"], {"CA": None}),
        ("phone", [*PHONES, "+44 20 7946 0958"], {"+12125550124": "212-555-0124"}),
        ("phone", [*PHONES, "202-555-0100 x12"], {"+12125550124;ext=7": "212-555-0124 x7"}),
        ("phone", PHONES, {"12-555-0124": None}),
        ("phone", BRITISH, {"+44 113 496 0001": None}),
        (
            "mail",
            [*EMAILS, "josé@bücher.de", "a@ymail.com", "Ann <a@b.org>", "a@b.org; c@d.org"],
            {"ann@gmial.com": "ann@gmail.com", "bo@example,org": "bo@example.org", "bo@": None},
        ),
        (
            "site",
            [
                *URLS,
                "www.example.org",
                "doi:10.1000/1",
                "http://example.org/a b",
            ],
            {"htp://example.org": "http://example.org", "http://example": None},
        ),
    ],
    ids=lambda part: next(iter(part)) if isinstance(part, dict) else "",
)
def test_what_breaks_a_standard_is_listed_among_distinct_values(name, right, wrong):
    assert listed(**{name: [*right, *wrong]}) == wrong


def test_a_name_that_all_its_rows_misspell_is_listed():
    assert listed(state=[*STATES, "Tennesee"] * 20) == {"Tennesee": "Tennessee"}


def test_former_informal_and_foreign_names_and_groups_stay():
    others = ["Czechoslovakia", "UK", "Ivory Coast", "World", "EU", "Brasil", "Korea, South"]
    others += ["Republic of Ireland", "Россия", "High income", "Scotland"]
    assert listed(country=COUNTRIES * 3 + others) == {}


def test_codes_of_another_list_stay():
    olympic = ["GER", "NED", "SUI", "POR"]
    assert listed(country=["FRA", "ITA", "ESP", "USA", "BRA", "JPN"] * 9 + olympic) == {}


def test_sources_on_paper_stay_among_urls():
    assert listed(source=[*URLS, *(f"Wright, p. {page}" for page in range(6))]) == {}


def around(latitude, longitude, spread=0.2, rows=200):
    rng = random.Random(0)
    return [
        (f"{latitude + rng.uniform(0, spread):.4f}", f"{longitude + rng.uniform(0, spread):.4f}")
        for _ in range(rows)
    ]


def listed_points(points):
    latitudes, longitudes = zip(*points, strict=True)
    return listed(lat=latitudes, lon=longitudes)


@pytest.mark.parametrize(
    ("point", "mended"),
    [
        (("47.6001", "122.3001"), {"122.3001": "-122.3001"}),
        (("-47.6001", "-122.3001"), {"-47.6001": "47.6001"}),
        (("-122.3001", "47.6001"), {"-122.3001": "47.6001", "47.6001": "-122.3001"}),
    ],
)
def test_a_point_is_brought_back_among_the_others(point, mended):
    assert listed_points([*around(47.5, -122.4), point]) == mended


def test_exchanged_headings_are_listed():
    assert len(listed_points(around(-122.4, 47.5, rows=30))) > 50


def test_a_latitude_beyond_the_pole_is_listed():
    assert list(listed_points([*around(-60, -60, 140), ("95.5", "100.5")])) == ["95.5"]


def test_places_across_the_meridian_or_truly_far_away_keep_their_sign():
    assert not any(listed_points(around(51, -5, 5.4)).values())
    guam = ("13.4801", "144.7901")
    assert "-144.7901" not in listed_points([*around(55, -150, 10), guam]).values()
