"""How the words of two linked names differ."""

import re
from collections import Counter
from collections.abc import Callable
from functools import cache, partial
from operator import contains, itemgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import OSA, Postfix, Prefix
from rapidfuzz.process import cpdist

from lowlift.arrays import Flags
from lowlift.detectors.names.pairs import NamePairs
from lowlift.detectors.names.vocabulary import DESIGNATORS
from lowlift.text.batches import each, tested_where
from lowlift.text.edits import are_anagrams, difference
from lowlift.text.words import WordList

COMMON_ZIPF, EVERYDAY_ZIPF = 3.0, 4.0
_MARK = re.compile(r"[^\w\s.,&'’-]")
_SEPARATOR = re.compile("[,/;|]")

type Measured = dict[str, NDArray[Any]]
type Zipf = Callable[[str], float]


def measure_wording(pairs: NamePairs, word_list: WordList, uses: Counter[str]) -> Measured:
    """`pairs` are all the links of a column, and `uses` counts the words of all its names."""
    return {
        **_of_differences(pairs),
        **_of_letters(pairs),
        **_of_words(pairs),
        **_of_frequencies(pairs, cache(word_list.zipf), uses),
    }


def _of_differences(pairs: NamePairs) -> Measured:
    changes = list(map(difference, *pairs.texts, strict=True))
    uses = Counter(changes)
    return {
        "difference_uses": np.array([uses[change] for change in changes]),
        "difference_length": np.array([max(len(one), len(other)) for one, other in changes]),
        "in_marks": each(_differ_in_marks, np.bool_, *pairs.texts),
    }


def _differ_in_marks(text: str, other: str) -> bool:
    marks, others = _MARK.findall(text), _MARK.findall(other)
    return marks != others and sorted(marks) != sorted(others)


def _of_letters(pairs: NamePairs) -> Measured:
    name, other = pairs.name, pairs.other
    joined, differing = (name.forms.joined, other.forms.joined), pairs.differing_letters
    length, other_length = (each(len, np.int64, texts) for texts in joined)
    is_shorter = length <= other_length
    shorter, longer = np.where(is_shorter, *pairs.texts), np.where(~is_shorter, *pairs.texts)
    capitals = [each(str.isupper, np.bool_, texts) for texts in (shorter, longer)]
    return {
        "edits": cpdist(*joined, scorer=OSA.distance).clip(max=10),
        "edit_share": cpdist(*differing, scorer=OSA.normalized_distance, dtype=np.float64),
        "short_length": np.minimum(length, other_length),
        "long_length": np.maximum(length, other_length),
        "is_shorter": is_shorter,
        "same_start": cpdist(*differing, scorer=Prefix.similarity).clip(max=4),
        "same_end": cpdist(*differing, scorer=Postfix.similarity).clip(max=4),
        "same_consonants": name.forms.consonants == other.forms.consonants,
        "same_letters": tested_where(length == other_length, are_anagrams, *joined),
        "is_plural": each(_differ_in_plural, np.bool_, *differing),
        "short_is_capitals": capitals[0] - 0.5 * capitals[1],
        "short_has_stop": np.array(["." in text for text in shorter]),
        "long_is_list": each(_SEPARATOR.search, np.bool_, longer),
        "has_digits": pairs.has_digits,
    }


def _differ_in_plural(text: str, other: str) -> bool:
    return text.rstrip("s") == other.rstrip("s")


def _of_words(pairs: NamePairs) -> Measured:
    own, others = pairs.differing
    designators = sum(words.passing(DESIGNATORS.__contains__) for words in pairs.differing)
    extra = own.joined("{} ".format) + others.joined("{} ".format)
    initials = pairs.shared.joined(itemgetter(slice(1)))
    same_first, same_last = np.equal(pairs.name.words.ends(), pairs.other.words.ends())
    return {
        "is_reordered": pairs.is_reordered,
        "own_words": own.counts(),
        "other_words": others.counts(),
        "shared_words": pairs.shared.counts(),
        "shortest_difference": np.fmin(own.least(len), others.least(len)),
        "designator_share": designators / (own.counts() + others.counts()).clip(1),
        "adds_acronym": tested_where(pairs.shared.counts() > 1, contains, extra, initials),
        "same_first_word": same_first,
        "same_last_word": same_last,
    }


def _of_frequencies(pairs: NamePairs, zipf: Zipf, uses: Counter[str]) -> Measured:
    written, other_written = (tokens.least(zipf) for tokens in pairs.differing_tokens)
    own, others = pairs.differing
    return {
        "lesser_zipf": np.minimum(written, other_written),
        "zipf_gap": other_written - written,
        "own_zipf": own.least(zipf),
        "other_zipf": others.least(zipf),
        "shared_zipf": pairs.shared.least(zipf),
        "own_uses": own.least(uses.__getitem__),
        "other_uses": others.least(uses.__getitem__),
        "shared_uses": pairs.shared.least(uses.__getitem__),
    }


def are_other_words(pairs: NamePairs, word_list: WordList, measured: Measured) -> Flags:
    """Whether the names differ in words that are each right, as Preschool and Prof-school do."""
    is_respelling = measured["same_consonants"] | (measured["edits"] < 2)
    are_words = np.fmin(measured["own_zipf"], measured["other_zipf"]) >= COMMON_ZIPF
    found = pairs.are_by("spelling") & ~is_respelling & are_words
    own, others = pairs.differing_tokens
    is_one_word, words = (
        (own.counts() == 1) & (others.counts() == 1),
        (own.joined(), others.joined()),
    )
    for way in ("abbreviation", "spelling"):
        is_derived = partial(_is_derived, way, word_list.zipf)
        found |= tested_where(is_one_word & pairs.are_by(way), is_derived, *words)
    return found


def _is_derived(way: str, zipf: Zipf, *words: str) -> bool:
    """Whether one word is made of the other, as JavaScript is of Java, or Présidente."""
    stem, word = sorted(words, key=len)
    ending = word.removeprefix(stem)
    if ending == word or zipf(stem) < COMMON_ZIPF:
        return False
    if way == "abbreviation":
        return len(ending) > 3 and zipf(ending) >= EVERYDAY_ZIPF
    return ending not in ("s", "es") and zipf(word) >= COMMON_ZIPF
