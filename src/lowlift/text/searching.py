"""Searching a few texts by a regular expression, where compiling it costs more than the search.

Polars keeps only its last few patterns, for each thread. A repeated Unicode class takes
milliseconds to compile, and its ASCII part far less. The fewest texts are searched in Python, which
keeps its patterns, and is done before a Polars query has started.
"""

import re
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property, lru_cache

import polars as pl
import regex

FEW_TEXTS, MANY_TEXTS = 3000, 200_000
MOST_IN_PYTHON, MOST_DISTINCT_IN_PYTHON = 400, 150
PATIENCE = 0.01  # seconds for one text. Python backtracks, so a search may take for ever.
# The two libraries differ on `$` before a line break, on the case of the Turkish i and the
# long s, and on characters that are new to Unicode.
_READ_DIFFERENTLY = re.compile(r"[\u0130\u0131\u017f]|[^\0-\u024f\u0400-\u04ff\u2000-\u205f\u20ac]")
_ESCAPE = re.compile(r"\\(?:[pP]\{\w+\}|[pP]?.)")
# A class may stand within another in Polars, so these serve inside brackets too.
_ASCII_CLASSES = {
    r"\d": "[[:digit:]]",
    r"\D": "[[:^digit:]]",
    r"\w": "[[:word:]]",
    r"\W": "[[:^word:]]",
    r"\pL": "[[:alpha:]]",
    r"\pN": "[[:digit:]]",
    r"\PL": "[[:^alpha:]]",
    r"\p{L}": "[[:alpha:]]",
    r"\p{LC}": "[[:alpha:]]",
    r"\p{Ll}": "[[:lower:]]",
    r"\p{Lu}": "[[:upper:]]",
}


def contains(texts: pl.Series, pattern: str) -> pl.Series:
    """Whether the pattern finds a match in each text. It must also suit the `regex` library."""
    if (found := _found_in_python(texts, pattern)) is not None:
        return pl.Series(texts.name, found, pl.Boolean)
    if len(texts) > MANY_TEXTS:  # A query uses all cores, and a series only one.
        query = pl.LazyFrame({"text": texts}).select(pl.col("text").str.contains(pattern))
        return query.collect(engine="streaming").to_series().alias(texts.name)
    is_suited = _for_ascii(pattern) == pattern
    return texts.str.contains(pattern if is_suited else suited_to(texts)(pattern))


class Tally:
    """A sample of cells, to be tested by many patterns. The first few texts settle most tests."""

    def __init__(self, texts: list[str]) -> None:
        self.texts, self.counts = texts, Counter(texts)

    @cached_property
    def series(self) -> pl.Series:
        return pl.Series(self.texts, dtype=pl.String)

    def has_share(self, pattern: str, least: float) -> bool:
        """Whether the pattern finds a match in at least this share of the cells."""
        size = len(self.texts)
        search, found, possible = _for_python(pattern).search, 0, size
        with suppress(TimeoutError):
            for text, cells in self._read_alike:
                if search(text, concurrent=False, timeout=PATIENCE):
                    if (found := found + cells) / size >= least:
                        return True
                elif (possible := possible - cells) / size < least:
                    return False
        return contains(self.series, pattern).sum() / max(size, 1) >= least

    @cached_property
    def _read_alike(self) -> list[tuple[str, int]]:
        """The texts that Python can search, with their counts, the commonest first."""
        texts = self.counts.most_common()
        if _is_read_alike("".join(self.counts)):
            return texts
        return [one for one in texts if _is_read_alike(one[0])]


def _is_read_alike(text: str) -> bool:
    return "\n" not in text and (text.isascii() or not _READ_DIFFERENTLY.search(text))


def _found_in_python(texts: pl.Series, pattern: str) -> list[bool] | None:
    """None if Polars would be quicker, or might find something else."""
    if len(texts) > MOST_IN_PYTHON or texts.has_nulls():
        return None
    distinct = set(listed := texts.to_list())
    if len(distinct) > MOST_DISTINCT_IN_PYTHON or not _is_read_alike("".join(distinct)):
        return None
    search = _for_python(pattern).search
    try:
        found = {text for text in distinct if search(text, concurrent=False, timeout=PATIENCE)}
    except TimeoutError:
        return None
    return [text in found for text in listed]


@lru_cache(maxsize=512)
def _for_python(pattern: str) -> regex.Pattern[str]:
    """Version 1 has Polars' classes within classes. Without `-f`, ß would match ss."""
    return regex.compile("(?V1-f)" + pattern.replace("(?i-u:", "(?ia:"))


def suited_to(texts: pl.Series) -> Callable[[str], str]:
    """Gives the form of a pattern that Polars compiles and runs the quickest on these texts."""
    return _for_ascii if _are_few_and_ascii(texts) else str


def _are_few_and_ascii(texts: pl.Series) -> bool:
    return len(texts) <= FEW_TEXTS and "".join(filter(None, texts.to_list())).isascii()


@lru_cache(maxsize=512)
def _for_ascii(pattern: str) -> str:
    """A pattern that matches as this one does in ASCII texts, and is quick to compile."""
    return _ESCAPE.sub(lambda escape: _ASCII_CLASSES.get(escape[0], escape[0]), pattern)
