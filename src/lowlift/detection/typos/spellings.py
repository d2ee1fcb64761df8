"""Misspellings that the word list shows, however many rows have them."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from lowlift.columns.column import ProfiledColumn
from lowlift.columns.profiles import Role
from lowlift.columns.words import TOKEN
from lowlift.detection.typos.edits import nearby
from lowlift.detection.validity import EVERYDAY_WORD, Validity
from lowlift.detection.values import Suspect, one_pattern, variant_pattern

CONFIDENCE = 0.95
SHORTEST_WORD = 5
MOST_VALUES = 1000
BETTER_SHARE = 0.02  # With fewer rows, the word may itself be a typo of an abbreviation.
STOCK_WORD_SHARE = 0.3
FEWEST_STOCK_VALUES = 10


def better_spellings(column: ProfiledColumn) -> Iterator[Suspect]:
    """Categories such as "aquired" beside "acquired", where the right one may be the rarer."""
    counts = column.known_counts
    codes = np.flatnonzero(counts > 1)
    if column.profile.role is not Role.CATEGORY or len(codes) > MOST_VALUES:
        return
    texts, validity = column.texts.gather(codes).to_list(), Validity(column)
    ones, others, distances = nearby(texts, texts)
    # Two typos of a third value say nothing about each other.
    rivals = np.zeros(len(codes))
    np.maximum.at(rivals, ones, counts[codes[others]])
    taken = set()
    for one, other, distance in zip(ones, others, distances, strict=True):
        text, meant, code, better = texts[one], texts[other], int(codes[one]), int(codes[other])
        is_rival = BETTER_SHARE * counts[code] <= counts[better] < 3 * counts[code]
        is_rival &= max(rivals[one], rivals[other]) <= max(counts[code], counts[better])
        if distance > 1 or not is_rival or code in taken:
            continue
        if (
            max(map(len, set(TOKEN.findall(meant)) - set(TOKEN.findall(text))), default=0)
            < SHORTEST_WORD
        ):
            continue
        if validity.is_known_misspelling(text, meant) and validity.is_garbled(text, meant, False):
            taken.add(code)
            pattern = variant_pattern(column, code, "misspelling", better)
            yield Suspect(code, pattern, meant, "respell", CONFIDENCE)


def misspelt_words(column: ProfiledColumn) -> list[Suspect]:
    """A word that much of the column has, such as "County", mistyped in a value of any kind."""
    distinct = set(column.sample)
    seen = Counter(word for text in distinct for word in set(TOKEN.findall(text)))
    least = max(STOCK_WORD_SHARE * len(distinct), FEWEST_STOCK_VALUES)
    stock = sorted(
        word
        for word, values in seen.items()
        if values >= least and word.isalpha() and len(word) >= SHORTEST_WORD
    )
    if not stock or column.profile.role is Role.CATEGORY:
        return []
    lacking = column.texts.filter(~column.texts.str.contains(rf"\b({'|'.join(stock)})\b"))
    tokens = lacking.str.extract_all(r"\p{L}{4,}").explode().drop_nulls().unique().sort().to_list()
    words = column.words
    meant = {
        tokens[one]: stock[other]
        for one, other, distance in zip(*nearby(tokens, stock), strict=True)
        if distance == 1
        and tokens[one][0] == stock[other][0]  # Else the letter may belong to the word before.
        and not words.zipf(tokens[one])
        and words.zipf(stock[other]) >= EVERYDAY_WORD
    }
    if not meant:
        return []
    codes = np.flatnonzero(column.texts.str.contains_any(list(meant)))
    validity, mended = Validity(column), {}
    for code, text in column.texts_by_code(codes).items():
        new = TOKEN.sub(lambda token: meant.get(token[0], token[0]), text)
        if validity.is_garbled(text, new, is_confirmed=False):
            mended[code] = new
    return one_pattern(column, "spelling", "a misspelt word", mended, confidence=CONFIDENCE)
