"""Texts that someone wrote for want of a value, such as Unknown, ??? or -1 among names.

Unlike a missing marker, a placeholder may be a true answer. So it stays a value, and is listed.
"""

import numpy as np
import polars as pl

from lowlift.arrays import Flags, Ints
from lowlift.text.searching import contains

_NO_ANSWER = (
    "unknown|unavailable|undefined|unspecified|no (?:data|information|value)"
    "|no[nt][- _](?:known|available|applicable|specified|stated|given|provided|reported|recorded)"
)
# Any of these may be a code among other short ones.
_INITIALS = "unk|tbd|tba|tbc"
_IN_BRACKETS = r"[(\[<](?:blank|empty|missing|none|null)[)\]>]"
WORDS = rf"^\s*(?i-u:[(\[<]?(?:{_NO_ANSWER})(?: ?/ ?(?:{_NO_ANSWER}|n/a))?[)\]>.?]?)\s*$"
_SPREADSHEET_ERRORS = r"#(?:REF!|VALUE!|DIV/0!|NAME\?|NUM!|NULL!)"
_MARKS = r"[?\uff1f]{2,}|\(\?\)|-{3,}|\.+|_+|#{3,}"
_NUMBERS = r"-1(?:\.0+)?|-9{2,}|9{4,}"
_ANY = (
    f"{WORDS}|"
    + rf"^\s*(?:(?i-u:{_INITIALS}|{_IN_BRACKETS})|{_SPREADSHEET_ERRORS}|{_MARKS}|{_NUMBERS})\s*$"
)
# A stand-in is a true value where enough of the other values are of its own sort.
_SORTS = {
    _INITIALS: r"^\s*[A-Za-z]{2,4}\s*$",
    _MARKS: r"^[^\pL\pN]+$",
    _NUMBERS: r"^\s*[-+]?[0-9.,]+\s*$",
}
OWN_SORT_SHARE = 0.2


def find_placeholders(texts: pl.Series, is_known: Flags) -> Ints:
    """Return the indexes of those known texts that are placeholders.

    Among numbers, whether -1 or 9999 is one depends on its size: see `find_sentinels`.
    """
    is_found = contains(texts, _ANY).to_numpy() & is_known
    codes = np.flatnonzero(is_found)
    if not len(codes):
        return codes
    others = texts.filter(is_known & ~is_found)
    for stand_ins, sort in _SORTS.items():
        is_own = contains(texts.gather(codes), rf"(?i)^\s*(?:{stand_ins})\s*$").to_numpy()
        if is_own.any() and contains(others, sort).sum() >= OWN_SORT_SHARE * len(others):
            codes = codes[~is_own]
    return codes
