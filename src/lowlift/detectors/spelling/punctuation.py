"""Names that differ from another only in punctuation: St Louis and St. Louis."""

import re
from collections.abc import Iterator
from functools import partial

import numpy as np
import polars as pl

from lowlift.detectors.candidates import Candidates
from lowlift.detectors.suspects import Suspect, cells_of, variant_pattern
from lowlift.domains.column import ProfiledColumn
from lowlift.domains.profiles import Role
from lowlift.evidence.look_alikes import LookAlikes
from lowlift.evidence.profiled import ProfiledTable
from lowlift.scoring.verdicts import Verdict

_MARKS = ".,'’\"–-"
_GAP = f"[ {_MARKS}]"
# Punctuation matters beside a digit, as a sign, in `re-cover`, and in addresses and file names.
_MEANINGFUL = rf"(?i)\d[{_MARKS}]|[{_MARKS}]\d|^[.–-]|[–-]$|\.\.|\bre-|[@/\\_]|^\S*\w\w\.\w\w\S*$"
_ROMANISED = r"^\w+['’]\p{Ll}\w*$"  # Jun'ichi and Junichi are read differently.
_STRAY = r"\w{5}\.$|\w- |\s-\w"  # a full stop after a whole word, or a lopsided hyphen
FEWEST_LETTERS = 5
CHOICE_SHARE, CHOSEN_SHARE, CHOSEN_ROWS = 0.8, 0.1, 10


def find_punctuation_variants(table: ProfiledTable) -> Candidates:
    parts = []
    for at, column in enumerate(table.columns):
        if pairs := table.cached_for([at], _variants, partial(_variants, column)):
            parts.append(cells_of(table, at, _suspects(table, at, pairs)))
    return Candidates.concatenate(parts)


def _variants(column: ProfiledColumn) -> list[tuple[int, int]]:
    """Return pairs of codes: a punctuation variant, and the preferred form of the same name.

    That is the commonest form, but one that ends in a comma or a quote comes last.
    """
    if not column.is_text or column.spelling_role is Role.KEY:
        return []
    if not column.texts.str.contains(f"[{_MARKS}]").any():
        return []
    text = pl.col("text")
    among_equals = ~text.str.contains(_STRAY), text.str.len_chars(), text
    forms = (
        pl.DataFrame({"text": column.texts, "rows": column.known_counts})
        .with_row_index("code")
        .with_columns(letters=text.str.to_lowercase().str.replace_all(_GAP, ""))
        .filter(pl.col("letters").is_duplicated(), pl.col("rows") > 0)
        .filter(text.str.count_matches(r"\p{L}") >= FEWEST_LETTERS)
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


def _suspects(table: ProfiledTable, at: int, pairs: list[tuple[int, int]]) -> Iterator[Suspect]:
    column, items = table.columns[at], np.array(pairs, np.int32) + table.dataset.offsets[at]
    look_alikes = LookAlikes(table, at, items.ravel())
    rows_in_any_form = {usual: int(column.counts[usual]) for _, usual in pairs}
    for code, usual in pairs:
        rows_in_any_form[usual] += int(column.counts[code])
    for (code, usual), (item, usual_item) in zip(pairs, items[:, :, None], strict=True):
        usual_items = look_alikes.usual_items(look_alikes.rows_of(usual_item))
        is_apart = look_alikes.differ_from(look_alikes.rows_of(item), usual_items)
        if is_apart:
            continue
        pattern = variant_pattern(column, code, "variant", usual)
        if _is_a_choice(column, code, rows_in_any_form[usual]):
            yield Suspect(code, pattern, column.texts[usual], "replace", Verdict.POSSIBLE)
        else:
            yield Suspect(code, pattern, column.texts[usual], "respell", Verdict.PLAIN)


def _is_a_choice(column: ProfiledColumn, code: int, rows_in_any_form: int) -> bool:
    """Whether a form is common, in a column that holds little but the forms of this one text.

    The punctuation may then be all that the column records, as in a survey about commas.
    """
    is_common = column.counts[code] >= max(CHOSEN_SHARE * rows_in_any_form, CHOSEN_ROWS)
    return bool(is_common and rows_in_any_form >= CHOICE_SHARE * column.known_counts.sum())
