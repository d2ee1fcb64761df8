"""Other spellings of the values that saved rules know."""

import numpy as np
import polars as pl

from lowlift.detectors.suspects import Suspect, one_pattern
from lowlift.domains.column import ProfiledColumn
from lowlift.domains.validity import Validity
from lowlift.text.edits import nearby
from lowlift.text.folding import folded
from lowlift.text.rewritings import Rewriting

MOST_COMPARISONS = 5_000_000


def like_known_values(column: ProfiledColumn, known: list[str]) -> list[Suspect]:
    """Find misspellings and case variants of the values that the rules or renames know.

    The other detectors may miss these: a small table may have the right spelling rarely or never.
    """
    if not known or not column.is_text:
        return []
    is_new = ~column.texts.is_in(known).to_numpy() & ~column.is_missing
    new = column.texts_by_code(np.flatnonzero(is_new))
    meant = _misspelt(column, new, known) | _recased(new, known)
    fault = "other spellings of known values"
    return one_pattern(column, "spelling", fault, meant, rewriting=Rewriting.KNOWN_VALUE)


def _recased(new: dict[int, str], known: list[str]) -> dict[int, str]:
    """Map each text that is a known value but for case or spaces to that value, by code.

    Case may matter in a short symbol or a code, so such a value is skipped, unless it has no digit
    and all known values are in capitals.
    """
    is_upper = all(text.isupper() for text in known)
    text = pl.col("text")
    forms = pl.DataFrame({"text": known}).with_columns(form=folded(text))
    forms = forms.filter(pl.col("form").is_unique())
    has_free_case = text.str.contains(r"\pL{4}") | (is_upper & ~text.str.contains(r"\d"))
    held = pl.DataFrame({"code": new.keys(), "held": new.values()}, {"code": int, "held": str})
    found = held.join(forms.filter(has_free_case), left_on=folded(pl.col("held")), right_on="form")
    return dict(found.select("code", "text").rows())


def _misspelt(column: ProfiledColumn, new: dict[int, str], known: list[str]) -> dict[int, str]:
    if not new or len(new) * len(known) > MOST_COMPARISONS:
        return {}
    codes, validity = list(new), Validity.of(column)
    pairs = pl.DataFrame(nearby(list(new.values()), known), ["held", "known", "edits"])
    nearest = pairs.filter(pl.col("edits") == pl.min("edits").over("held"))
    sole = nearest.filter(pl.col("held").is_unique()).select("held", "known").rows()
    return {
        codes[held]: known[other]
        for held, other in sole
        if validity.is_garbled(new[codes[held]], known[other], False)
    }
