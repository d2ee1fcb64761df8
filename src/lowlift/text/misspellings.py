"""Guessing from the word lists alone which everyday English word a rare one was meant to be."""

import codecs
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import groupby
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import OSA
from rapidfuzz.process import cdist

from lowlift.text.words import ENGLISH, common_zipfs, english_from

SHORTEST = 5  # letters. Nearly every shorter string is a slip away from some word.
EVERYDAY, FAMILIAR = 3.3, 2.7  # the least frequency of a word that was meant, or perhaps
# The list also has common misspellings. Each is rare, and far rarer than its word.
COMMONEST_MISSPELLING, LEAST_GAP = 2.5, 2.0
GAP_RATIO = 1.2  # The commoner a token, the likelier it is a word, as exorcise is.
RAREST_STEM = 2.0
_ENDING = re.compile("(?:e?s|e?d|e?rs?|ors?|ees?|ings?|ly|al|able|less|ness|ful|ish|ist)$")
_BEGINNING = re.compile("^(?:un|re|de|in|im|co|bi|non|pre|sub|mis|dis)")
_VOWELS = set("aeiou")
# The word list has slurs and obscenities, which must never be suggested. These are their stems.
_OFFENSIVE = re.compile(
    codecs.decode(
        "avtt|arteb|sntt|ergneq|puvax|jrgonpx|genaa|juber|fyhg|phag|ovgpu|qlxr|shpx|fuvg|encvfg",
        "rot13",
    )
)


class WordsMeant(NamedTuple):
    """For each token that seems misspelt, the likeliest word one edit away."""

    likely: dict[str, str]
    possible: dict[str, str]  # also with rarer words and any slip. Many of its tokens are names.


def words_meant(tokens: Iterable[str]) -> WordsMeant:
    """The tokens are in small letters."""
    rare = sorted(token for token in tokens if ENGLISH.zipf(token) < COMMONEST_MISSPELLING)
    near = list(_near_words(rare))
    likely = _likely_words([(token, word) for token, word in near if word in _everyday_words()])
    return WordsMeant(likely, _possible_words(near) | likely)


def _likely_words(near: list[tuple[str, str]]) -> dict[str, str]:
    meant: dict[str, str] = {}
    # Elegent is elegant, though element is commoner.
    for token, word in sorted(near, key=lambda pair: not _differ_in_vowel(*pair)):
        if token not in meant and _is_slip(token, word) and not _is_word(token, word):
            meant[token] = word
    return meant


def _possible_words(near: list[tuple[str, str]]) -> dict[str, str]:
    meant: dict[str, str] = {}
    for token, word in near:
        if token in meant or token[-1] != word[-1] or len(word) <= SHORTEST:
            continue
        zipf = ENGLISH.zipf(token)
        is_far_rarer = zipf < RAREST_STEM and ENGLISH.zipf(word) >= zipf + LEAST_GAP / 2
        if is_far_rarer and not _is_word(token, word):
            meant[token] = word
    return meant


def _near_words(tokens: list[str]) -> Iterator[tuple[str, str]]:
    """Pair sorted tokens with the words one edit away. A first letter is seldom mistyped."""
    for initial, run in groupby(tokens, lambda token: token[0]):
        own, words = list(run), _familiar_words().get(initial, [])
        distances = cdist(own, words, scorer=OSA.distance, score_cutoff=1, dtype=np.uint8)
        for pair in np.flatnonzero(distances == 1).tolist():
            yield own[pair // len(words)], words[pair % len(words)]


@cache
def _everyday_words() -> frozenset[str]:
    return frozenset(english_from(EVERYDAY))


@cache
def _familiar_words() -> dict[str, list[str]]:
    """By first letter, the commonest first."""
    words = defaultdict(list)
    for word in english_from(FAMILIAR):
        if len(word) >= SHORTEST and word.isalpha() and not _OFFENSIVE.match(word):
            words[word[0]].append(word)
    return words


def _is_slip(token: str, word: str) -> bool:
    """Whether the edit is one that hands and poor spellers make, and that seldom makes a word."""
    zipf = ENGLISH.zipf(token)
    if ENGLISH.zipf(word) < zipf + max(LEAST_GAP, GAP_RATIO * zipf):
        return False
    if sorted(token) == sorted(word) or _undoubled(token) == _undoubled(word):
        return True
    if token[-1] != word[-1] or len(word) == SHORTEST:  # an inflection, a short form or a name
        return False
    if not zipf or len(token) < len(word):
        return True
    # Other people have written it too, so it is a rare word unless only a vowel is misheard.
    return _differ_in_vowel(token, word)


def _differ_in_vowel(token: str, word: str) -> bool:
    return len(token) == len(word) and all(
        own == other or {own, other} <= _VOWELS for own, other in zip(token, word, strict=True)
    )


def _undoubled(word: str) -> str:
    return re.sub(r"(.)\1+", r"\1", word)


def _is_word(token: str, near: str) -> bool:
    """Whether the token is made from another word than the near one, or is in another language."""
    stem = _ENDING.sub("", token)
    stems = {stem, stem + "e"} if stem != token and stem not in near else set()
    if any(len(one) > 3 and ENGLISH.zipf(one) >= RAREST_STEM for one in stems):
        return True
    rest = _BEGINNING.sub("", token)
    if rest != token and rest not in near and ENGLISH.zipf(rest) >= EVERYDAY:
        return True
    return bool(ENGLISH.zipf(token)) and any(common_zipfs(token))
