"""Misspellings that the word list shows, however many rows have them."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from lowlift.columns.column import ProfiledColumn
from lowlift.columns.profiles import Role
from lowlift.columns.words import TOKEN
from lowlift.detection.typos.edits import nearby
from lowlift.detection.validity import EVERYDAY_WORD, Validity
from lowlift.detection.values import Suspect, by_column, one_pattern, variant_pattern
from lowlift.scoring.verdicts import Verdict

SHORTEST_WORD = 5
MOST_VALUES = 1000
BETTER_SHARE = 0.02  # With fewer rows, the word may itself be a typo of an abbreviation.
STOCK_WORD_SHARE = 0.3
FEWEST_STOCK_VALUES = 10


@by_column
def find_worse_spellings(column: ProfiledColumn) -> Iterator[Suspect]:
    """Categories such as "aquired" beside "acquired", where the right one is not much commoner."""
    codes = np.flatnonzero(column.known_counts > 1)
    if column.profile.role is not Role.CATEGORY or not column.is_text or len(codes) > MOST_VALUES:
        return
    texts, counts = column.texts.gather(codes).to_list(), column.counts[codes]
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
        pattern = variant_pattern(column, code, "misspelling", other)
        yield Suspect(code, pattern, column.texts[other], "respell", Verdict.PLAIN)


@by_column
def find_misspelt_words(column: ProfiledColumn) -> list[Suspect]:
    """A word that much of the column has, such as "County", mistyped in a value of any kind."""
    stock = _stock_words(column) if column.is_text else []
    if not stock:
        return []
    lacking = column.texts.filter(~column.texts.str.contains(rf"\b({'|'.join(stock)})\b"))
    tokens = lacking.str.extract_all(r"\p{L}{4,}").explode().drop_nulls().unique().sort().to_list()
    meant = {
        tokens[one]: stock[other]
        for one, other, _ in zip(*nearby(tokens, stock), strict=True)
        if not column.words.zipf(tokens[one]) and column.words.zipf(stock[other]) >= EVERYDAY_WORD
    }
    if not meant:
        return []
    codes = np.flatnonzero(column.texts.str.contains_any(list(meant)))
    validity, mended = Validity.of(column), {}
    for code, text in column.texts_by_code(codes).items():
        new = TOKEN.sub(lambda token: meant.get(token[0], token[0]), text)
        if validity.is_garbled(text, new, False):
            mended[code] = new
    measurements = {"misspelt_stock_words": np.log1p(len(meant))}
    found = one_pattern(column, "spelling", "a misspelt word", mended)
    return [
        Suspect(one.code, one.pattern, one.suggestion, measurements=measurements) for one in found
    ]


def _stock_words(column: ProfiledColumn) -> list[str]:
    distinct = set(column.sample)
    least = max(STOCK_WORD_SHARE * len(distinct), FEWEST_STOCK_VALUES)
    if len(distinct) < least:
        return []
    seen = Counter(word for text in distinct for word in set(TOKEN.findall(text)))
    return sorted(
        word
        for word, values in seen.items()
        if values >= least and word.isalpha() and len(word) >= SHORTEST_WORD
    )
