"""How a cell's text differs from its suggestion."""

import re
from functools import partial

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import OSA, Postfix, Prefix
from rapidfuzz.process import cpdist

from lowlift.domains.validity import Validity, differing_tokens
from lowlift.scoring.features import declare
from lowlift.scoring.hypotheses import Changes, Measurements
from lowlift.text.batches import Texts, each, tested_where
from lowlift.text.edits import LONGEST_TEXT, are_anagrams

NEAR_SHARE = 0.45  # `EDIT_MEASURES` are taken only up to about this many edits per character.
EDIT_MEASURES = declare("""
    garbled worse_spelling length_change only_digits_differ letters_swapped same_start same_end
    held_zipf suggested_zipf
""")
TEXT_FEATURES = ("edits", "edit_share", "length", *EDIT_MEASURES)
_WORD_MEASURES = ("garbled", "worse_spelling", "held_zipf", "suggested_zipf")
_without_numbers = partial(re.compile(r"\d+").sub, "9")


def measure_texts(changes: Changes) -> Measurements:
    table, suggestions = changes.table, changes.suggestions
    found = {name: changes.unmeasured() for name in TEXT_FEATURES}
    if len(own := np.flatnonzero(suggestions.is_not_null().to_numpy() & ~changes.is_blank)):
        olds = table.dataset.texts_of(changes.held[own]).to_numpy()
        columns = np.array(table.columns, object)[changes.columns[own]]
        changes.note(found, own, _compare(columns, olds, suggestions[own].to_numpy()))
    return found


def _compare(columns: NDArray[np.object_], olds: Texts, news: Texts) -> Measurements:
    folded = [[text[:LONGEST_TEXT].strip().lower() for text in some] for some in (olds, news)]
    edits = cpdist(*folded, scorer=OSA.distance)
    lengths = np.array(list(map(len, folded[1])))
    near = np.flatnonzero(edits <= NEAR_SHARE * (lengths + 1.5))
    closely = {name: np.full(len(olds), np.nan) for name in EDIT_MEASURES}
    stripped = (each(str.strip, object, some[near]) for some in (olds, news))
    for name, values in _edit_measures(columns[near], *stripped).items():
        closely[name][near] = values
    return {
        "edits": edits.astype(np.float64).clip(max=10),
        "edit_share": edits / lengths.clip(1),
        "length": np.log1p(lengths),
        **closely,
    }


def _edit_measures(columns: NDArray[np.object_], olds: Texts, news: Texts) -> Measurements:
    length_change = each(len, np.int64, olds) - each(len, np.int64, news)
    only_digits_differ = each(_without_numbers, object, olds) == each(
        _without_numbers, object, news
    )
    in_words = np.tile([0, 0, np.nan, np.nan], (len(olds), 1))
    for at in np.flatnonzero(~only_digits_differ).tolist():
        in_words[at] = _word_measures(Validity.of(columns[at]), olds[at], news[at])
    return {
        "length_change": length_change,
        "only_digits_differ": only_digits_differ,
        "letters_swapped": tested_where(length_change == 0, are_anagrams, olds, news),
        "same_start": cpdist(olds, news, scorer=Prefix.similarity).clip(max=3),
        "same_end": cpdist(olds, news, scorer=Postfix.similarity).clip(max=3),
        **dict(zip(_WORD_MEASURES, in_words.T, strict=True)),
    }


def _word_measures(validity: Validity, old: str, new: str) -> tuple[float, ...]:
    """Return the `_WORD_MEASURES` of a change from `old` to `new`.

    `garbled` is 2 if `old` is plainly garbled, 1 if it is so only when confirmed, and otherwise 0.
    """
    own, lost = differing_tokens(old, new)
    has_words = bool(own and lost) and all(map(str.isalpha, own + lost)) and len(new) > 2
    return (
        validity.is_garbled(old, new, True) and 1 + validity.is_garbled(old, new, False),
        has_words and validity.is_known_misspelling(new, old),
        min(map(validity.zipf, own)) if has_words else np.nan,
        min(map(validity.zipf, lost)) if has_words else np.nan,
    )
