"""Names that differ from another only in punctuation: St Louis and St. Louis."""

import re

import numpy as np

from lowlift.detectors.suspects import Suspect, by_column, variant
from lowlift.domains.column import ProfiledColumn
from lowlift.domains.profiles import Role
from lowlift.text.folding import have_twins
from lowlift.text.forms import STRAY_MARK
from lowlift.text.rewritings import Rewriting
from lowlift.text.searching import contains

_MARKS = ".,'’\"–-"
_GAP = f"[ {_MARKS}]"
# Punctuation matters beside a digit, as a sign, in `re-cover`, and in addresses and file names.
_MEANINGFUL = rf"\d[{_MARKS}]|[{_MARKS}]\d|^[.–-]|[–-]$|\.\.|\bre-|[@/\\_]|^\S*\w\w\.\w\w\S*$"
_ROMANISED = r"^\w+['’]\p{Ll}\w*$"  # Jun'ichi and Junichi are read differently.
FEWEST_LETTERS = 5


@by_column
def find_punctuation_variants(column: ProfiledColumn) -> list[Suspect]:
    return [
        variant(column, code, Rewriting.PUNCTUATION, usual) for code, usual in _variants(column)
    ]


def _variants(column: ProfiledColumn) -> list[tuple[int, int]]:
    """Return pairs of codes: a punctuation variant, and the preferred form of the same name.

    That is the commonest form, but one that ends in a comma or a quote comes last.
    """
    if not column.is_text or column.spelling_role is Role.KEY:
        return []
    if not contains(column.texts, f"[{_MARKS}]").any():
        return []
    letters = column.lowered.str.replace_all(_GAP, "")
    codes = np.flatnonzero(have_twins(letters) & (column.known_counts > 0))
    if not len(codes):
        return []
    codes = codes[~contains(column.texts[codes], f"(?i:{_MEANINGFUL})|{_ROMANISED}").to_numpy()]
    texts = column.texts_by_code(codes)

    def merit(code: int) -> tuple[bool, int, bool, int, str]:
        text, rows = texts[code], int(column.counts[code])
        return not text.endswith((",", '"')), rows, not re.search(STRAY_MARK, text), len(text), text

    names = [code for code, text in texts.items() if sum(map(str.isalpha, text)) >= FEWEST_LETTERS]
    preferred: dict[str, int] = {}
    pairs = [
        (code, preferred.setdefault(letters[code], code))
        for code in sorted(names, key=merit, reverse=True)
    ]
    return [
        (code, usual)
        for code, usual in pairs
        if code != usual and _differ_in_punctuation(texts[code], texts[usual])
    ]


def _differ_in_punctuation(text: str, other: str) -> bool:
    """Whether two texts with the same letters differ only by punctuation that is safe to change.

    A difference of a space alone (De Kalb, DeKalb) is not safe, nor is a comma that has moved.
    """
    gaps, other_gaps = _gaps(text), _gaps(other)
    differing = [
        gap + other_gap
        for gap, other_gap in zip(gaps, other_gaps, strict=False)
        if gap != other_gap
    ]
    has_own_comma = [
        any("," in gap and not other_gap.strip() for gap, other_gap in zip(*pair, strict=False))
        for pair in ((gaps, other_gaps), (other_gaps, gaps))
    ]
    return bool(differing) and all(map(str.strip, differing)) and not all(has_own_comma)


def _gaps(text: str) -> list[str]:
    """What stands before, between and after the letters and digits."""
    return re.split(f"[^ {_MARKS}]", text)
