from people import respelled

LAST_NAMES = ["Adams", "Baker", "Clark", "Davis", "Evans", "Frost", "Green", "Hill", "Irwin"]
TOWNS = {"München": 40, "Tromsø": 40, "São Paulo": 40, "Bremen": 40}


def test_dropped_accents_are_put_back_beside_the_accented_form():
    dropped = {"Munchen": "München", "Tromso": "Tromsø", "SAO PAULO": "São Paulo"}
    assert respelled(TOWNS | dict.fromkeys([*dropped, "Krakow"], 1)) == dropped


def test_the_accented_form_wins_also_when_it_is_the_rarer():
    assert respelled(TOWNS | {"Medellin": 9, "Medellín": 3}) == {"Medellin": "Medellín"}


def test_a_stray_accent_does_not_win_and_none_is_taken_away():
    assert respelled(TOWNS | {"Brémen": 1}) == {}
    assert respelled({"Boston": 50, "Montreal": 40, "Montréal": 1}) == {}


def test_a_word_that_differs_by_an_accent_stays():
    assert respelled({"peña": 60, "año": 60, "niño": 60, "pena": 2}) == {}


def test_another_column_can_show_two_places():
    towns = ["Münster"] * 30 + ["Munster"] * 2 + ["Cork", "Lyon", "Bern"] * 20
    countries = ["DE"] * 30 + ["IE"] * 2 + ["IE", "FR", "CH"] * 20
    assert respelled(towns, beside=countries) == {}


def test_people_keep_their_own_spellings():
    assert respelled({"Tomáš": 6, "Pavel": 6, "Tomás": 2, "Thành": 60, "Thanh": 1}) == {}
    players = [f"P{at // 3}" for at in range(33)]
    assert respelled(["Adrián"] * 15 + ["Adrian"] * 3 + ["Pavel"] * 15, beside=players) == {}


def test_two_values_of_a_key_stay_two():
    names = [f"{first} {last}" for first in ("José", "Zoë", "Ann", "Bob") for last in LAST_NAMES]
    assert respelled([*names, "Jose Adams"]) == {}
    assert respelled([*names, "Jose Adams", "Ann Hill"]) == {}
    assert respelled([*names * 3, "Jose Adams"]) == {"Jose Adams": "José Adams"}
