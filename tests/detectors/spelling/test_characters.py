import pytest
from people import listed, respelled

TOWNS = {"Bremen": 30, "Porto": 30}


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("SÃ£o Paulo", "São Paulo"),
        ("donâ€™t know", "don’t know"),
        ("Ð\u009cÐ¾Ñ\u0081ÐºÐ²Ð°", "Москва"),
        ("Caf√© Royal", "Café Royal"),
        ("ÄŒajkovski", "Čajkovski"),
        ("Mu\u0308nchen", "München"),
        (r"Caf\xc3\xa9", "Café"),
        (r"\\xc2\\xa0Noida", "Noida"),
        (r"Caf\u00e9 \ud83d\ude00", "Café 😀"),
        (r"Women\'s wear", "Women's wear"),
        (r"Seed\nFunding", "Seed Funding"),
        ("Marks &amp; Spencer", "Marks & Spencer"),
        (f"Marks &{'amp;' * 20} Spencer", "Marks & Spencer"),
        (f"Caf&{'amp;' * 20}eacute; Noir", "Café Noir"),
        ("Tea &amp; cake, voil\xc3\xa0", "Tea & cake, voilà"),
        ("O''Boyle", "O'Boyle"),
        ("Old Town_x000D_", "Old Town"),
    ],
)
def test_damaged_characters_are_mended(text, meant):
    assert respelled(TOWNS | {text: 1}) == {text: meant}


@pytest.mark.parametrize(
    "text",
    [
        r"C:\new\Tables",
        r"CORP\tom",
        r"\textbf{a}",
        r'{"name": "Caf\u00e9"}',
        "<b>A &amp; B</b>",
        "R&D; notes &notes;",
        "SÃO JOÃO",
        'Pipe Ø½"',
        "25 Å²",
        "“MAÇÃ” verde",
        "5'' nail",
        "&#61;1+1",
    ],
)
def test_texts_that_only_look_damaged_stay(text):
    assert respelled(TOWNS | {text: 1}) == {}


def test_a_twin_settles_what_could_be_real_text():
    assert respelled(TOWNS | {"Ų": 9, "Å²": 1}) == {"Å²": "Ų"}


def test_a_lost_character_is_restored_only_from_a_twin():
    values = TOWNS | {"Zürich": 1, "Z\ufffdrich": 2, "Qu\ufffdbec": 1}
    assert respelled(values) == {"Z\ufffdrich": "Zürich"}
    assert listed(values) == {"Qu\ufffdbec": (None, None)}


@pytest.mark.parametrize("text", ["ARM C''LEFT", 'Press the "\\" key'])
def test_what_only_looks_escaped_stays(text):
    assert respelled(TOWNS | {text: 1}) == {}
