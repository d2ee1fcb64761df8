"""The few words that a column of numbers or dates has in their place, such as `ERROR`."""

import re

import numpy as np

from lowlift.arrays import Ints
from lowlift.domains.cells import PARSED_SHARE
from lowlift.domains.column import ProfiledColumn
from lowlift.domains.numbers.exact import from_words
from lowlift.text.searching import Tally, contains

# A word that reaches neither is a slip, or has strayed from another column.
FEWEST_CELLS, LEAST_SHARE = 3, 0.02
MOST_WORDS = 3
LONGEST_CODE = 3
_DIGIT = re.compile("[0-9]")
_WORDS = re.compile(r"[^\d]*[^\W\d_]{2}[^\d]*")
# These tell an amount, or which rows are summed, so emptying them would lose it.
_TELLING = re.compile(
    r"(?i)\b(?:free|nil|none|zero|never|inf|infinity|unlimited|total|all|overall|average|mean"
    r"|present|current|ongoing|continuing|today|now|yes|true|false)\b|^no$"
)


def has_mostly_digits(column: ProfiledColumn) -> bool:
    if column.profile.is_quantity:
        return True
    return Tally(column.sample).has_share(_DIGIT.pattern, PARSED_SHARE)


def repeated_words(column: ProfiledColumn) -> Ints:
    """The codes of a column's repeated texts without digits, if there are only a few."""
    is_open = ~column.is_missing & ~column.is_placeholder
    if column.profile.is_quantity:
        is_open &= np.isnan(column.parsed)
    elif all(map(_DIGIT.search, column.sample)):
        is_open[:] = False
    if not len(others := np.flatnonzero(is_open)):
        return others
    others = others[~contains(column.texts[others], _DIGIT.pattern).to_numpy()]
    codes = others[column.counts[others] > 1]
    codes = codes[column.counts[codes] >= min(FEWEST_CELLS, LEAST_SHARE * column.known_rows)]
    if len(codes) > MOST_WORDS or 2 * column.counts[codes].sum() < column.counts[others].sum():
        return codes[:0]
    texts = column.texts_by_code(codes)
    return np.array([code for code, text in texts.items() if _is_word(text.strip())], np.int64)


def tells_an_amount(text: str) -> bool:
    return bool(_TELLING.search(text))


def _is_word(text: str) -> bool:
    is_code = len(text) <= LONGEST_CODE and text.isupper()  # as KG among school grades
    return bool(_WORDS.fullmatch(text)) and not is_code and from_words(text) is None
