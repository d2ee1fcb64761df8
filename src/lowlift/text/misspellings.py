"""Guessing from the word lists alone which everyday English word a rare one was meant to be."""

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
EVERYDAY = 3.3  # the least frequency of a word that may have been meant
# The list also has common misspellings. Each is rare, and far rarer than its word.
COMMONEST_MISSPELLING, LEAST_GAP = 2.5, 2.0
GAP_RATIO = 1.2  # The commoner a token, the likelier it is a word, as exorcise is.
RAREST_STEM = 2.0
_ENDING = re.compile("(?:e?s|e?d|e?rs?|ors?|ees?|ings?|ly|al|able|less|ness|ful|ish|ist)$")
_BEGINNING = re.compile("^(?:un|re|de|in|im|co|bi|non|pre|sub|mis|dis)")
_VOWELS = set("aeiou")


def words_meant(tokens: Iterable[str]) -> dict[str, str]:
    """For each token in small letters that seems misspelt, the likeliest word a slip away."""
    rare = sorted(token for token in tokens if ENGLISH.zipf(token) < COMMONEST_MISSPELLING)
    meant: dict[str, str] = {}
    # Elegent is elegant, though element is commoner.
    for token, word in sorted(_near_words(rare), key=lambda pair: not _differ_in_vowel(*pair)):
        if token not in meant and _is_slip(token, word) and not _is_word(token, word):
            meant[token] = word
    return meant


def _near_words(tokens: list[str]) -> Iterator[tuple[str, str]]:
    """Pair sorted tokens with the words one edit away. A first letter is seldom mistyped."""
    for initial, run in groupby(tokens, lambda token: token[0]):
        own, words = list(run), _everyday_words().get(initial, [])
        distances = cdist(own, words, scorer=OSA.distance, score_cutoff=1, dtype=np.uint8)
        for one, other in np.argwhere(distances == 1):
            yield own[one], words[other]


@cache
def _everyday_words() -> dict[str, list[str]]:
    """By first letter, the commonest first."""
    words = defaultdict(list)
    for word in english_from(EVERYDAY):
        if len(word) >= SHORTEST and word.isalpha():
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
