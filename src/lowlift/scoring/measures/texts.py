"""How a cell's text differs from its suggestion."""

import re
from functools import cache, partial

import numpy as np
import polars as pl
from rapidfuzz.distance import OSA, Postfix, Prefix
from rapidfuzz.process import cpdist

from lowlift.domains.column import ProfiledColumn
from lowlift.domains.validity import Validity, differing_tokens
from lowlift.scoring.features import declare
from lowlift.scoring.hypotheses import Hypotheses, Measurements
from lowlift.text.edits import LONGEST_TEXT

NEAR_SHARE = 0.45  # `EDIT_MEASURES` are taken only up to about this many edits per character.
EDIT_MEASURES = declare("""
    garbled worse_spelling length_change only_digits_differ letters_swapped same_start same_end
    held_zipf suggested_zipf
""")
TEXT_FEATURES = ("edits", "edit_share", "length", *EDIT_MEASURES)


def measure_texts(hypotheses: Hypotheses) -> Measurements:
    table = hypotheses.table
    found = {name: hypotheses.unmeasured() for name in TEXT_FEATURES}
    for at, own in hypotheses.by_column.items():
        pairs = pl.DataFrame(
            {"held": hypotheses.held[own], "new": hypotheses.suggestions.gather(own), "at": own}
        )
        pairs = pairs.filter(pl.col("new").is_not_null() & ~pl.Series(hypotheses.is_blank[own]))
        distinct = pairs.group_by("held", "new").agg("at")
        olds = table.dataset.texts_of(distinct["held"].to_numpy()).to_list()
        measured = _compare(table.columns[at], olds, distinct["new"].to_list())
        places = distinct["at"].explode(empty_as_null=False).drop_nulls().to_numpy()
        repeats = distinct["at"].list.len().to_numpy()
        for name, values in measured.items():
            found[name][places] = np.repeat(values, repeats)
    return found


def _compare(column: ProfiledColumn, olds: list[str], news: list[str]) -> Measurements:
    if not olds:
        return {}
    folded = [[text[:LONGEST_TEXT].strip().lower() for text in some] for some in (olds, news)]
    edits = cpdist(*folded, scorer=OSA.distance)
    lengths = np.array(list(map(len, folded[1])))
    closely = np.full((len(olds), len(EDIT_MEASURES)), np.nan)
    validity = Validity.of(column)
    known = column.notes.setdefault(_edit_measures, cache(partial(_edit_measures, validity)))
    for at in np.flatnonzero(edits <= NEAR_SHARE * (lengths + 1.5)):
        closely[at] = known(olds[at].strip(), news[at].strip())
    return {
        "edits": edits.astype(np.float64).clip(max=10),
        "edit_share": edits / lengths.clip(1),
        "length": np.log1p(lengths),
        **dict(zip(EDIT_MEASURES, closely.T, strict=True)),
    }


def _edit_measures(validity: Validity, old: str, new: str) -> tuple[float, ...]:
    """Return the `EDIT_MEASURES` of a change from `old` to `new`.

    `garbled` is 2 if `old` is plainly garbled, 1 if it is so only when confirmed, and otherwise 0.
    """
    own, lost = differing_tokens(old, new)
    has_words = bool(own and lost) and all(map(str.isalpha, own + lost)) and len(new) > 2
    return (
        validity.is_garbled(old, new, True) and 1 + validity.is_garbled(old, new, False),
        has_words and validity.is_known_misspelling(new, old),
        len(old) - len(new),
        re.sub(r"\d+", "9", old) == re.sub(r"\d+", "9", new),
        sorted(old) == sorted(new),
        min(Prefix.similarity(old, new), 3),
        min(Postfix.similarity(old, new), 3),
        min(map(validity.zipf, own)) if has_words else np.nan,
        min(map(validity.zipf, lost)) if has_words else np.nan,
    )
