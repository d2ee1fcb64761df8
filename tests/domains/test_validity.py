import pytest
from people import respelled

OTHERS = {"Apple pie": 300, "Window": 300}


@pytest.mark.parametrize(
    ("common", "rare"),
    [
        ("Hypertension", "Hypotension"),
        ("Malaysia", "Malaya"),
        ("Wayne County", "Payne County"),
        ("John", "Jon"),
        ("Retired", "Rehired"),
        ("Enrolled", "Unenrolled"),
        ("Voucher", "eVoucher"),
        ("KRAS", "HRAS"),
        ("PIK3CA", "PIK3CB"),
        ("X-Large", "XX-Large"),
        ("A negative", "AB negative"),
        ("Grade A+", "Grade A-"),
        ("Xerox 1933", "Xerox 1932"),
        ("<0.01 mg", "0.01 mg"),
        ("Flat 12", "Flat 12A"),
        ("Newton NC", "Newton"),
        ("Marot, Daniel, the Elder|Husson, Pierre", "Marot, Daniel, the Elder|Benthemensus"),
        ("北京市朝阳区", "北京市朝阴区"),
    ],
)
@pytest.mark.parametrize("is_confirmed", [False, True])
def test_a_valid_text_is_never_respelled(common, rare, is_confirmed):
    values = [common] * 600 + [rare] + ["Apple pie", "Window"] * 300
    groups = [
        f"{value.replace(rare, common) if value == rare else value} {at % 20}"
        for at, value in enumerate(values)
    ]
    assert respelled(values, beside=groups if is_confirmed else None) == {}


@pytest.mark.parametrize(
    ("common", "rare"),
    [
        ("Octanol", "Octanal"),
        ("Myelitis", "Pyelitis"),
        ("Gastrostomy", "Gastrotomy"),
        ("Jennifer", "Jennyfer"),
    ],
)
def test_a_word_may_have_true_neighbours_that_the_word_list_lacks(common, rare):
    assert respelled(OTHERS | {common: 600, rare: 1}) == {}


def test_several_damaged_forms_of_a_rare_word_confirm_each_other():
    typos = ["Myeltis", "Myelitos", "Mylitis", "Myekitis", "Myeliitis"]
    assert respelled(OTHERS | {"Myelitis": 600} | dict.fromkeys(typos, 1)) == dict.fromkeys(
        typos, "Myelitis"
    )


def test_words_of_other_languages_are_known():
    values = {"hipertensión": 600, "embarazo": 300, "quemadura": 300, "hipotensión": 1}
    assert respelled(values | {"embarzo": 1}) == {"embarzo": "embarazo"}


@pytest.mark.parametrize(
    ("common", "rare"),
    [
        ("Private", "Prvate"),
        ("Boating", "Boatomg"),
        ("Not Evaluated", "NotE valuated"),
        ("Private Equity", "PrivateEquity"),
        ("Self-emp-inc", "Self-yemp-inc"),
        ("Boston", "B0ston"),
        ("Never", "eNver"),
    ],
)
def test_a_garbled_word_is_respelled(common, rare):
    assert respelled(OTHERS | {common: 600, rare: 1}) == {rare: common}


def test_a_garbled_code_is_respelled_only_if_its_group_confirms_it():
    codes = [str(10001 + at % 30) for at in range(600)]
    names = [f"Site {code}" for code in codes]
    codes[17] = "1xx18"
    assert respelled(codes, beside=names) == {"1xx18": "10018"}
    assert respelled(codes) == {}


def test_the_better_spelling_wins_over_the_commoner():
    assert respelled(OTHERS | {"aquired": 90, "acquired": 9}) == {"aquired": "acquired"}


def test_a_word_that_most_values_have_is_mended_in_any_of_them():
    names = [f"{a}{b}{c} County" for a in "BDKLM" for b in "aeiou" for c in ("rn", "lt", "sk")]
    assert respelled([*names, "Hays Caounty"]) == {"Hays Caounty": "Hays County"}


def test_another_form_of_a_common_word_is_no_typo_of_it():
    titles = [f"Crystal structure of compound {number}" for number in range(60)]
    assert respelled([*titles, "Etude structurale", "A new strxctxre"]) == {
        "A new strxctxre": "A new structure"
    }


def test_among_many_names_another_first_letter_makes_another_name():
    names = [f"{a}{b}{c}a" for a in "BDKLM" for b in "aeiou" for c in ("rn", "lt", "sk", "nn", "d")]
    assert respelled([*names * 2, *["Kimberly"] * 40, "Timberly"]) == {}


def test_a_capital_before_a_small_word_makes_a_brand():
    assert (
        respelled({"by patch clamp assay": 300, "by flux assay": 200, "by Qpatch clamp assay": 1})
        == {}
    )
