"""Whether a text is a word, and how common, from the lists of the wordfreq library.

Frequencies are on the Zipf scale: 6 is one word in a thousand, 3 one in a million, and 0 unknown.
"""

import gzip
import math
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import msgspec

LANGUAGES = (
    "en",
    "es",
    "fr",
    "de",
    "it",
    "pt",
    "nl",
    "pl",
    "sv",
    "fi",
    "cs",
    "tr",
    "id",
    "vi",
    "ru",
)
TOKEN = re.compile(r"[^\W_]+")
ENOUGH_ENGLISH, ENGLISH_ZIPF = 0.55, 2.3
LEAST_COVERED = 0.3


@dataclass(frozen=True)
class WordList:
    """All the known words of English, and of another language if a column is in one."""

    languages: tuple[str, ...]

    @classmethod
    def fitting(cls, texts: Collection[str]) -> WordList:
        """Choose the languages that best cover the words in the texts."""
        tokens = {token.casefold() for text in texts for token in TOKEN.findall(text)}
        words = {token for token in tokens if token.isalpha() and len(token) > 2}

        def covered(language: str) -> float:
            return len(_zipfs(language, "small").keys() & words) / len(words)

        english = sum(_zipf(word, "en", "best") >= ENGLISH_ZIPF for word in words)
        if english >= ENOUGH_ENGLISH * len(words):
            return cls(("en",))
        best = max(LANGUAGES, key=covered)
        return cls(("en", best) if covered(best) >= LEAST_COVERED else ("en",))

    def zipf(self, word: str) -> float:
        english, other = _zipf(word, "en", "best"), self.languages[-1]
        return english if other == "en" else max(english, _zipf(word, other, "best"))

    def share_known(self, texts: Collection[str]) -> float:
        """The share of the texts that have a known word."""
        return sum(any(map(self.zipf, TOKEN.findall(text))) for text in texts) / len(texts)


def differing_words(text: str, other: str) -> tuple[list[str], list[str]]:
    """The words that only the first text has, and only the second, in lower case."""
    words, others = TOKEN.findall(text.lower()), TOKEN.findall(other.lower())
    return [one for one in words if one not in others], [one for one in others if one not in words]


ENGLISH = WordList(("en",))


def english_from(zipf: float) -> list[str]:
    """The English words that are at least this frequent, the commonest first."""
    least = 10 ** (zipf - 9)
    buckets = enumerate(_buckets("en", "best"))
    return [word for at, words in buckets if _frequency(at) >= least for word in words]


def share_in_common_english(texts: Collection[str]) -> float:
    """The share of the texts that have a word of the short list, which is quick to load."""
    common = _zipfs("en", "small").keys()
    known = (not common.isdisjoint(map(str.casefold, TOKEN.findall(text))) for text in texts)
    return sum(known) / len(texts)


def common_zipfs(word: str) -> list[float]:
    """Return the word's frequency in each of `LANGUAGES`, with 0 where it is below 3."""
    return [_zipf(word, language, "small") for language in LANGUAGES]


def _zipf(word: str, language: str, size: str) -> float:
    return _zipfs(language, size).get(word.casefold(), 0.0)


@cache
def _zipfs(language: str, size: str) -> Mapping[str, float]:
    buckets = _buckets(language, size)
    zipfs = (math.log10(_frequency(at)) + 9 for at in range(len(buckets)))
    return {word: zipf for words, zipf in zip(buckets, zipfs, strict=True) for word in words}


def _frequency(bucket: int) -> float:
    return 10 ** (-bucket / 100)


@cache
def _buckets(language: str, size: str) -> list[list[str]]:
    """The words of each frequency, from wordfreq's file. To import wordfreq takes longer."""
    package = find_spec("wordfreq")
    assert package and package.origin
    folder = Path(package.origin).parent / "data"
    path = folder / f"large_{language}.msgpack.gz"
    if size == "small" or not path.exists():
        path = folder / f"small_{language}.msgpack.gz"
    _header, *buckets = msgspec.msgpack.decode(gzip.decompress(path.read_bytes()))
    return buckets
