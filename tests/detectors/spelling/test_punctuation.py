import pytest
from people import listed, respelled


@pytest.mark.parametrize(
    ("variant", "usual"),
    [
        ("St Louis", "St. Louis"),
        ("Write In", "Write-In"),
        ("Ecommerce", "E-commerce"),
        ("Lviv Oblast", "L'viv Oblast"),
    ],
)
def test_mere_punctuation_is_respelled(variant, usual):
    assert respelled({usual: 40, variant: 15, "Other": 30}) == {variant: usual}


@pytest.mark.parametrize(
    "pair",
    [
        ("Grade B-", "Grade B"),
        ("Model 1.5", "Model 15"),
        ("re-cover", "recover"),
        ("Jun'ichi", "Junichi"),
        ("De Kalb", "DeKalb"),
        ("Red, Blue Green", "Red Blue, Green"),
        ("jo.ann@mail.org", "joann@mail.org"),
    ],
)
def test_punctuation_with_a_meaning_stays(pair):
    assert respelled({pair[0]: 40, pair[1]: 15, "Other": 30}) == {}


def test_another_column_can_tell_two_names_apart():
    values = ["Basse-Terre"] * 40 + ["Basseterre"] * 30 + ["Roseau"] * 60
    assert respelled(values, ["Guadeloupe"] * 40 + ["Saint Kitts"] * 30 + ["Dominica"] * 60) == {}


def test_punctuation_that_is_all_a_column_records_stays():
    with_comma, without = "Honest, kind, and loyal", "Honest, kind and loyal"
    assert respelled({with_comma: 60, without: 25, "Neither": 9}) == {}
    assert respelled({with_comma: 60, without: 2, "Neither": 9}) == {without: with_comma}


def test_a_dangling_comma_never_wins():
    assert respelled({"Pomona,": 40, "Pomona": 15, "Other": 30}) == {"Pomona,": "Pomona"}


def test_of_two_equally_good_forms_the_fuller_is_only_suggested():
    values = {"Acme Inc": 2, "Acme Inc.": 2, "Other": 30}
    assert (respelled(values), listed(values)["Acme Inc"][0]) == ({}, "Acme Inc.")


@pytest.mark.parametrize(("loser", "winner"), [("Abilene.", "Abilene"), ("G- Series", "G-Series")])
def test_of_two_equally_common_forms_one_with_a_stray_mark_loses(loser, winner):
    assert respelled({loser: 2, winner: 2, "Other": 30}) == {loser: winner}
