"""Searching a few texts by a regular expression, where compiling it costs more than the search.

Polars keeps only its last few patterns, for each thread. A repeated Unicode class takes
milliseconds to compile, and its ASCII part far less.
"""

import re
from functools import lru_cache

import polars as pl

FEW_TEXTS = 3000
_ESCAPE = re.compile(r"\\(?:[pP]\{\w+\}|[pP]?.)")
# A class may stand within another in Polars, so these serve inside brackets too.
_ASCII_CLASSES = {
    r"\d": "[[:digit:]]",
    r"\D": "[[:^digit:]]",
    r"\w": "[[:word:]]",
    r"\W": "[[:^word:]]",
    r"\pL": "[[:alpha:]]",
    r"\PL": "[[:^alpha:]]",
    r"\p{L}": "[[:alpha:]]",
    r"\p{LC}": "[[:alpha:]]",
    r"\p{Ll}": "[[:lower:]]",
    r"\p{Lu}": "[[:upper:]]",
}


def contains(texts: pl.Series, pattern: str) -> pl.Series:
    """Whether the pattern finds a match in each text."""
    return texts.str.contains(for_ascii(pattern) if are_few_and_ascii(texts) else pattern)


def are_few_and_ascii(texts: pl.Series) -> bool:
    return len(texts) <= FEW_TEXTS and "".join(filter(None, texts.to_list())).isascii()


@lru_cache(maxsize=512)
def for_ascii(pattern: str) -> str:
    """A pattern that matches as this one does in ASCII texts, and is quick to compile."""
    return _ESCAPE.sub(lambda escape: _ASCII_CLASSES.get(escape[0], escape[0]), pattern)
