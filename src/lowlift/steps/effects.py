"""What a change does to a value: it respells, fills or replaces it."""

import polars as pl

from lowlift.domains.column import ProfiledColumn
from lowlift.domains.missing import MISSING_MARKERS, is_missing
from lowlift.domains.validity import Validity
from lowlift.options import Effect
from lowlift.text.folding import are_spelt_alike


def effect_of(column: ProfiledColumn, old: str, new: str) -> Effect:
    """Classify a change from `old` to `new` as a respelling, a fill or a replacement."""
    markers = (*MISSING_MARKERS, *column.profile.missing)
    was_missing, will_be_missing = is_missing(pl.Series([old, new]), markers)
    if was_missing != will_be_missing:
        return "fill" if was_missing else "replace"
    is_same = was_missing or are_spelt_alike(old, new)
    return "respell" if is_same or Validity.of(column).is_garbled(old, new, True) else "replace"
