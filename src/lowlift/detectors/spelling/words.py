"""Misspellings that are found by rule, with a list of word frequencies."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain

import numpy as np

from lowlift.detectors.suspects import Suspect, by_column, one_pattern, variant
from lowlift.domains.column import ProfiledColumn
from lowlift.domains.profiles import Role
from lowlift.domains.validity import EVERYDAY_WORD, Validity
from lowlift.text.edits import nearby
from lowlift.text.rewritings import Rewriting
from lowlift.text.words import TOKEN

SHORTEST_WORD = 5
LONG_WORD = 8
LONE_RATIO = 100
MOST_VALUES = 1000
# The right spelling needs this share of the wrong one's rows. With fewer, it may itself be a typo
# of an abbreviation.
BETTER_SHARE = 0.02
STOCK_WORD_SHARE = 0.3
FEWEST_STOCK_VALUES = 10


@by_column
def find_worse_spellings(column: ProfiledColumn) -> Iterator[Suspect]:
    """Find misspelt categories, such as "aquired", whose right spelling is not much commoner."""
    codes = np.flatnonzero(column.known_counts > 1)
    if column.profile.role is not Role.CATEGORY or not column.is_text or len(codes) > MOST_VALUES:
        return
    texts, counts = column.texts_at(codes), column.counts[codes]
    ones, others, distances = nearby(texts, texts)
    # Two typos of a third value say nothing about each other.
    rivals = np.zeros(len(codes))
    np.maximum.at(rivals, ones, counts[others])
    is_pair = np.maximum(rivals[ones], rivals[others]) <= np.maximum(counts[ones], counts[others])
    is_pair &= (BETTER_SHARE * counts[ones] <= counts[others]) & (counts[others] < 3 * counts[ones])
    validity, better = Validity.of(column), {}
    for one, other in zip(
        ones[is_pair & (distances == 1)], others[is_pair & (distances == 1)], strict=True
    ):
        text, meant = texts[one], texts[other]
        is_long = any(
            len(word) >= SHORTEST_WORD for word in {*TOKEN.findall(meant)} - {*TOKEN.findall(text)}
        )
        if (
            is_long
            and validity.is_known_misspelling(text, meant)
            and validity.is_garbled(text, meant, False)
        ):
            better[int(codes[one])] = int(codes[other])
    for code, other in better.items():
        yield variant(column, code, Rewriting.TYPO, other)


@by_column
def find_lone_non_words(column: ProfiledColumn) -> Iterator[Suspect]:
    """Find non-words that occur once and are near just one category, a frequent everyday word."""
    counts = column.known_counts
    lone = np.flatnonzero(counts == 1)
    if (
        column.profile.role is not Role.CATEGORY
        or not column.is_text
        or not 0 < len(lone) <= MOST_VALUES
    ):
        return
    others = np.flatnonzero(counts > 1)
    texts, words = column.texts_at(lone), column.texts_at(others)
    ones, anchors, _ = nearby(texts, words)
    is_clear = (np.bincount(ones)[ones] == 1) & (counts[others[anchors]] >= LONE_RATIO)
    for one, anchor in zip(ones[is_clear], anchors[is_clear], strict=True):
        text, word = texts[one], words[anchor]
        is_non_word = text.isalpha() and len(word) > SHORTEST_WORD and not column.words.zipf(text)
        if (
            is_non_word
            and column.words.zipf(word) >= EVERYDAY_WORD
            and Validity.of(column).is_garbled(text, word, False)
        ):
            yield variant(column, int(lone[one]), Rewriting.TYPO, int(others[anchor]))


@by_column
def find_misspelt_words(column: ProfiledColumn) -> list[Suspect]:
    """Find typos in a word that many of the column's values contain, such as "County"."""
    stock = _stock_words(column) if column.can_differ_in(Rewriting.STOCK_WORD) else []
    if not stock:
        return []
    lacking = column.texts.filter(~column.texts.str.contains(rf"\b({'|'.join(stock)})\b"))
    tokens = (
        lacking.str.extract_all(r"\p{L}{4,}")
        .explode(empty_as_null=False)
        .drop_nulls()
        .unique()
        .sort()
        .to_list()
    )
    near = (
        (tokens[one], stock[other], edits)
        for one, other, edits in zip(*nearby(tokens, stock), strict=True)
    )
    meant = {token: word for token, word, edits in near if _is_mistyped(column, token, word, edits)}
    if not meant:
        return []
    codes = np.flatnonzero(column.texts.str.contains_any(list(meant)))
    validity, mended = Validity.of(column), {}
    for code, text in column.texts_by_code(codes).items():
        new = TOKEN.sub(lambda token: meant.get(token[0], token[0]), text)
        if validity.is_garbled(text, new, False):
            mended[code] = new
    return one_pattern(
        column, "spelling", "a misspelt word", mended, rewriting=Rewriting.STOCK_WORD
    )


def _is_mistyped(column: ProfiledColumn, token: str, word: str, edits: int) -> bool:
    # A letter more or less in front may belong to the word before.
    is_in_place = token[0] == word[0] or (len(token) == len(word) and token[1] == word[1])
    is_near = edits == 1 or (edits == 2 and len(token) == len(word) >= LONG_WORD)
    return (
        is_in_place
        and is_near
        and not column.words.zipf(token)
        and column.words.zipf(word) >= EVERYDAY_WORD
    )


def _stock_words(column: ProfiledColumn) -> list[str]:
    """Return the long words that occur in many of the column's distinct values."""
    distinct = set(column.sample)
    least = max(STOCK_WORD_SHARE * len(distinct), FEWEST_STOCK_VALUES)
    if len(distinct) < least:
        return []
    seen = Counter(chain.from_iterable(map(set, map(TOKEN.findall, distinct))))
    return sorted(
        word
        for word, values in seen.items()
        if values >= least and word.isalpha() and len(word) >= SHORTEST_WORD
    )
