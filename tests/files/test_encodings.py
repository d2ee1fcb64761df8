import pytest
from files.helpers import cells, edits

import lowlift
from lowlift.errors import LowliftError
from lowlift.files import open_source

CITIES = {
    "cp949": "서울 부산 대구 인천 광주 천안",
    "gbk": "北京 上海 广州 深圳 杭州 武汉 重庆",
    "big5": "台北 高雄 台中 新竹",
    "cp932": "東京都 大阪府 札幌 ソウル",
    "euc_jp": "東京都 大阪府 札幌 ソウル",
    "cp1251": "Москва Казань Самара Омск Тверь Пермь",
    "koi8_r": "Москва Казань Самара",
    "cp1250": "Łódź Kraków Gdańsk Wrocław Poznań Białystok",
    "cp1254": "Yılmaz Aydın Doğan Yıldız Şahin Kılıç Işık Bakırcı",  # noqa: RUF001
    "iso8859_2": "Śląsk Dąbrowa Łódź Świętokrzyskie Oświęcim Grudziądz",
    "cp850": "Müller Köln Straße Bäcker München Düsseldorf",
    "cp866": "Москва Казань Самара Омск Тверь Пермь",
    "cp1257": "Šiauliai Klaipėda Panevėžys Marijampolė Kėdainiai",
    "cp1253": "Αθήνα Πάτρα Λάρισα",
    "mac_roman": "Zürich Genève Málaga Besançon",
    "cp1252": "Zürich Genève Málaga Besançon Tromsø Århus Córdoba",
}


def table(cities):
    return "id,city\n" + "".join(f"{n},{city}\n" for n, city in enumerate(cities))


@pytest.mark.parametrize("encoding", CITIES)
def test_a_code_page_needs_no_option(saved, tmp_path, encoding):
    cities = CITIES[encoding].split() * 30
    path = saved(table([*cities, cities[0] + " "]).encode(encoding))
    done = lowlift.clean(path)
    done.write(tmp_path / "out.csv")
    assert done.table["city"].to_list() == [*cities, cities[0]]
    assert (tmp_path / "out.csv").read_bytes() == table([*cities, cities[0]]).encode(encoding)


@pytest.mark.parametrize(("word", "encoding"), [("北京", "gb18030"), ("25℃", "cp949")])
def test_a_tie_is_refused_with_the_likely_encodings(saved, word, encoding):
    with pytest.raises(LowliftError, match=f"may be in .*{encoding}.*; give `encoding`"):
        open_source(saved(table([word]).encode(encoding)))


@pytest.mark.parametrize("word", ["café", "£5", "it’s", "5 µg", "naïve", "Grüße", "HÄÄ", "5\xa0€"])
def test_one_western_word_needs_no_option(saved, word):
    assert cells(open_source(saved(table([word]).encode("cp1252")))) == [["0", word]]


@pytest.mark.parametrize(
    ("encoding", "code"),
    [("cp932", b"\xfb\xfc"), ("cp932", b"\x87\x90"), ("cp950", b"\xa2\xcc")],
)
def test_a_second_code_of_a_character_is_kept(saved, tmp_path, encoding, code):
    assert code.decode(encoding).encode(encoding) != code
    source = open_source(saved(b"a,b\n%b,%b \n%b,x\n" % (code, code, code)), encoding=encoding)
    source.write(edits((0, 1, code.decode(encoding))), tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_bytes() == b"a,b\n%b,%b\n%b,x\n" % (code, code, code)


def test_an_encoding_with_shifts(saved, tmp_path):
    source = open_source(
        saved("a,b\n東京,大阪\n京都,x\n".encode("iso2022_jp")), encoding="iso2022_jp"
    )
    source.write(edits((0, 0, "京x"), (1, 1, "東")), tmp_path / "out.csv")
    changed = open_source(tmp_path / "out.csv", encoding="iso2022_jp")
    assert cells(changed) == [["京x", "大阪"], ["京都", "東"]]


@pytest.mark.parametrize("start", ["id,city\n1,Zürich\n2,Genève\n", "\ufeffid,city\n1,a\n2,b\n"])
def test_a_stray_byte_does_not_make_utf8_a_code_page(saved, start):
    with pytest.raises(LowliftError, match="line 4 is not utf-8 text; most of the file is"):
        open_source(saved(start.encode() + b"3,caf\xe9\n"))
