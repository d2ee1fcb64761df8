"""What a column's name says of its values."""

import re
from functools import lru_cache

from lowlift.text.words import WordList

WORD_ZIPF = 2.5
_LABEL = re.compile(
    r"\b(?:id|code|key|zip|postcode|zipcode|fips|phone)(?: ?\d)?$|^(?:id|cod|codigo|código) "
    r"|(?<=\w) (?:no|nr|num|number)$"
    r"|\b[fgoptu]id$"
)


@lru_cache(maxsize=1024)
def heading_words(name: str) -> str:
    """A column's name as words in lower case: `home phone` for homePhone."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", " ", name).lower().strip()


def has_word(name: str, words: str) -> bool:
    """Whether a column's name has one of the words, which are given as a regular expression."""
    return bool(re.search(rf"\b(?:{words})\d*\b", heading_words(name)))


def likeness(first: str, second: str) -> float:
    """The share of two headings' words that both have."""
    ones, others = (set(heading_words(name).split()) for name in (first, second))
    return len(ones & others) / max(len(ones | others), 1)


def heads_labels(heading: str) -> bool:
    """Whether a heading such as `Vendor ID` says that its numbers name things."""
    words = heading_words(heading)
    # An id may end a heading with no gap before it, as in objectid, but so do words such as paid.
    joined = re.search(r"\w+ids?$", words)
    return bool(_LABEL.search(words) or (joined and WordList(("en",)).zipf(joined[0]) < WORD_ZIPF))
