"""Guessing from the word lists alone which everyday English word a rare one was meant to be."""

import codecs
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import groupby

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


def words_meant(tokens: Iterable[str]) -> dict[str, str]:
    """For each token in small letters that seems misspelt, the likeliest word a slip away."""
    rare = sorted(token for token in tokens if ENGLISH.zipf(token) < COMMONEST_MISSPELLING)
    meant: dict[str, str] = {}
    # Elegent is elegant, though element is commoner.
    for token, word in sorted(
        _near_words(rare, EVERYDAY), key=lambda pair: not _differ_in_vowel(*pair)
    ):
        if token not in meant and _is_slip(token, word) and not _is_word(token, word):
            meant[token] = word
    return meant


def words_perhaps_meant(tokens: Iterable[str]) -> dict[str, str]:
    """Like `words_meant`, but with rarer words and any slip. Many of its tokens are names."""
    rare = sorted(token for token in tokens if ENGLISH.zipf(token) < RAREST_STEM)
    meant: dict[str, str] = {}
    for token, word in _near_words(rare, FAMILIAR):
        is_far_rarer = ENGLISH.zipf(word) >= ENGLISH.zipf(token) + LEAST_GAP / 2
        is_within = token[-1] == word[-1] and len(word) > SHORTEST
        if token not in meant and is_far_rarer and is_within and not _is_word(token, word):
            meant[token] = word
    return meant


def _near_words(tokens: list[str], least_zipf: float) -> Iterator[tuple[str, str]]:
    """Pair sorted tokens with the words one edit away. A first letter is seldom mistyped."""
    for initial, run in groupby(tokens, lambda token: token[0]):
        own, words = list(run), _words_from(least_zipf).get(initial, [])
        distances = cdist(own, words, scorer=OSA.distance, score_cutoff=1, dtype=np.uint8)
        for one, other in np.argwhere(distances == 1):
            yield own[one], words[other]


@cache
def _words_from(least_zipf: float) -> dict[str, list[str]]:
    """By first letter, the commonest first."""
    words = defaultdict(list)
    for word in english_from(least_zipf):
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
