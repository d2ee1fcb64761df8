"""What a column's name says of its values."""

import re


def heading_words(name: str) -> str:
    """A column's name as words in lower case: `home phone` for homePhone."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", " ", name).lower().strip()


def has_word(name: str, words: str) -> bool:
    """Whether a column's name has one of the words, which are given as a regular expression."""
    return bool(re.search(rf"\b(?:{words})\d*\b", heading_words(name)))
