import polars as pl
import pytest

from lowlift.text.searching import _ASCII_CLASSES, contains

ASCII = [*map(chr, range(128)), r"\w", "", None]
SETTINGS = ["{}", "(?i){}", "[{}.]", "[^{}.]", "[{}&&[^W]]", r"\\{}"]


@pytest.mark.parametrize("setting", SETTINGS)
@pytest.mark.parametrize("texts", [ASCII, [*ASCII, "é", "Ж", "٣"]], ids=["ascii", "unicode"])
def test_a_search_finds_what_polars_finds(setting, texts):
    texts = pl.Series(texts)
    for pattern in [*map(setting.format, _ASCII_CLASSES), r"\\w"]:
        assert contains(texts, pattern).equals(texts.str.contains(pattern)), pattern
