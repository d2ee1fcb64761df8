import pytest
from people import respelled

ZIPS = [f"{code:05}" for code in range(1001, 99000, 797)] * 2
PARTS = [f"{letters}-{number}" for letters in ("AB", "KX") for number in range(1000, 1040)]
PHONES = [f"(415) 555-{number:04}" for number in range(60)]


@pytest.mark.parametrize(
    ("usual", "text", "meant"),
    [
        (ZIPS, "2134", "02134"),
        (PARTS, "AB2001", "AB-2001"),
        (PARTS, "AB 2001", "AB-2001"),
        (PHONES, "4155559999", "(415) 555-9999"),
        (PHONES, "415-555-9999", "(415) 555-9999"),
    ],
)
def test_a_code_takes_the_format_of_its_column(usual, text, meant):
    assert respelled([*usual, text]) == {text: meant}


@pytest.mark.parametrize(
    "values",
    [
        [*ZIPS, "941", "0"],
        [*(code for code in ZIPS if code[0] != "0"), "2134"],
        [*PARTS, "AB2-001", "AB-201"],
        [f"{a}-{b:03}" for a in range(10, 20) for b in range(9)] + ["123-45", "12.345"],
        ["BA-1-11"] * 30 + ["B-737", "MD-80", "A320", "DC-9"] * 30 + ["KC-135"],
    ],
)
def test_other_codes_stay(values):
    assert respelled(values) == {}


def test_a_short_code_of_another_country_stays():
    assert respelled([*ZIPS, "2000"], beside=["US"] * len(ZIPS) + ["AU"]) == {}


def test_parts_of_varying_width_are_not_guessed():
    addresses = [f"192.168.{a}.{b}" for a in (1, 2, 3, 4, 5, 6, 7, 11) for b in range(1, 40)]
    assert respelled([*addresses, "192.168.111"]) == {}


def test_a_code_with_only_some_of_the_usual_gaps_stays():
    parts = [f"K30-{2000 + at}-{at % 7}" for at in range(80)]
    assert respelled([*parts, "K30-44100", "K3044101"]) == {"K3044101": "K30-4410-1"}
