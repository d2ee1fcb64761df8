"""Names that differ from another only in punctuation: St Louis and St. Louis."""

import re

import polars as pl

from lowlift.detectors.suspects import Suspect, by_column, variant
from lowlift.domains.column import ProfiledColumn
from lowlift.domains.profiles import Role
from lowlift.text.forms import STRAY_MARK
from lowlift.text.rewritings import Rewriting
from lowlift.text.searching import contains

_MARKS = ".,'’\"–-"
_GAP = f"[ {_MARKS}]"
# Punctuation matters beside a digit, as a sign, in `re-cover`, and in addresses and file names.
_MEANINGFUL = rf"(?i)\d[{_MARKS}]|[{_MARKS}]\d|^[.–-]|[–-]$|\.\.|\bre-|[@/\\_]|^\S*\w\w\.\w\w\S*$"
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
    text = pl.col("text")
    alike = (
        pl.DataFrame({"text": column.texts, "rows": column.known_counts})
        .with_row_index("code")
        .with_columns(letters=text.str.to_lowercase().str.replace_all(_GAP, ""))
        .filter(pl.col("letters").is_duplicated(), pl.col("rows") > 0)
    )
    if alike.is_empty():
        return []
    among_equals = ~text.str.contains(STRAY_MARK), text.str.len_chars(), text
    forms = (
        alike.filter(text.str.count_matches(r"\p{L}") >= FEWEST_LETTERS)
        .filter(~text.str.contains(_MEANINGFUL), ~text.str.contains(_ROMANISED))
        .sort(~text.str.contains('[,"]$'), "rows", *among_equals, descending=True)
        .with_columns(pl.first("code", "text").over("letters").name.prefix("usual_"))
    )
    lines = forms.select("code", "usual_code", "text", "usual_text").rows()
    return [(code, usual) for code, usual, *texts in lines if _differ_in_punctuation(*texts)]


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
