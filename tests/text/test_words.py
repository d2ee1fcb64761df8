import pytest
import wordfreq

from lowlift.text.words import _frequencies


@pytest.mark.parametrize(("language", "size"), [("en", "best"), ("pt", "small")])
def test_the_frequencies_are_those_of_wordfreq(language, size):
    expected = wordfreq.get_frequency_dict(language, size)
    assert list(_frequencies(language, size).items()) == list(expected.items())
