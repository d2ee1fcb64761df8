import math

import pytest
import wordfreq

from lowlift.text.words import _zipfs, english_from


@pytest.mark.parametrize(("language", "size"), [("en", "best"), ("pt", "small"), ("vi", "best")])
def test_the_frequencies_are_those_of_wordfreq(language, size):
    frequencies = wordfreq.get_frequency_dict(language, size)
    expected = [(word, math.log10(one) + 9) for word, one in frequencies.items()]
    assert list(_zipfs(language, size).items()) == expected


def test_the_common_english_words_come_in_order():
    frequencies = wordfreq.get_frequency_dict("en")
    assert english_from(5) == [word for word, one in frequencies.items() if one >= 1e-4]
