import polars as pl
import pytest

from lowlift.domains import Lists
from lowlift.text.searching import _ASCII_CLASSES, _READ_DIFFERENTLY, Tally, contains

ASCII = [*map(chr, range(128)), r"\w", "", None]
SETTINGS = ["{}", "(?i){}", "[{}.]", "[^{}.]", "[{}&&[^W]]", r"\\{}"]


@pytest.mark.parametrize("setting", SETTINGS)
@pytest.mark.parametrize("texts", [ASCII, [*ASCII, "é", "Ж", "٣"]], ids=["ascii", "unicode"])
def test_a_search_finds_what_polars_finds(setting, texts):
    texts = pl.Series(texts)
    for pattern in [*map(setting.format, _ASCII_CLASSES), r"\\w"]:
        assert contains(texts, pattern).equals(texts.str.contains(pattern)), pattern


def test_many_texts_are_searched_in_order(monkeypatch):
    monkeypatch.setattr("lowlift.text.searching.MANY_TEXTS", 10)
    texts = pl.concat([pl.Series("name", ASCII)] * 9)
    assert contains(texts, r"\d").equals(texts.str.contains(r"\d"), check_names=True)


READ_ALIKE = [text for text in map(chr, range(0x10000)) if not _READ_DIFFERENTLY.search(text)]
PATTERNS = [
    *_ASCII_CLASSES,
    *(r"\s", r"\pN", r"\b", "^.$", "^$", r"[\pL&&[^W]]", r"(?i)[a-zà-ÿж]", "(?i)ss"),
    "(?i-u:s|k|i)",
]


@pytest.mark.parametrize("pattern", PATTERNS)
def test_one_text_is_searched_as_many_are(pattern):
    found = [contains(pl.Series([text]), pattern).item() for text in READ_ALIKE]
    assert found == pl.Series(READ_ALIKE).str.contains(pattern).to_list()


@pytest.mark.parametrize(
    ("text", "pattern"), [("a\n", "a$"), ("İ", "(?i)i"), ("\u0131", "(?i)I"), ("\ua7ce", r"\pL")]
)
def test_what_python_reads_differently_is_left_to_polars(text, pattern):
    texts = pl.Series([text])
    assert contains(texts, pattern).equals(texts.str.contains(pattern))


def test_a_search_that_would_backtrack_for_ever_ends():
    texts = pl.Series(["a" + ",word" * 60 + " b", "a,word"])
    assert contains(texts, Lists.pattern).to_list() == [False, True]
    tally = Tally(texts.to_list())
    assert [tally.has_share(Lists.pattern, least) for least in (0.5, 0.6)] == [True, False]


@pytest.mark.parametrize("pattern", [r"\d", "a$", "(?i)i", "^$", "z"])
@pytest.mark.parametrize("others", [[], ["a\n", "İ", "٣", "٣"]], ids=["plain", "read differently"])
def test_a_tally_tells_the_share_that_polars_finds(pattern, others):
    texts = ["a1", "ia", "a1", "", "7", "a1", "ba", *others]
    found = pl.Series(texts).str.contains(pattern).sum()
    for cells in range(len(texts) + 1):
        assert Tally(texts).has_share(pattern, cells / len(texts)) == (found >= cells)
