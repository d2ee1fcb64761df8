"""What a table shows of whether a value and its respelling mean the same."""

import re
from enum import IntEnum

import numpy as np
import polars as pl
from rapidfuzz.distance import Postfix, Prefix

from lowlift.arrays import Codes, Flags, Ints
from lowlift.domains import Emails, Links, Markup
from lowlift.domains.column import ProfiledColumn
from lowlift.domains.validity import Validity
from lowlift.evidence.look_alikes import are_told_apart
from lowlift.evidence.profiled import ProfiledTable
from lowlift.table.encoding import find_codes
from lowlift.text.forms import Merit, merit_of
from lowlift.text.rewritings import Proof, Rewriting
from lowlift.text.searching import contains

LONE_SHARE = 0.2  # With more rows whose value is their own, look-alikes are to be expected.
WINNING_RATIO, WINNING_ROWS = 2, 3
FEWEST_ROWS = 4  # of both texts, for the better written to win without a majority
CHOICE_SHARE, CHOSEN_SHARE, CHOSEN_ROWS = 0.8, 0.1, 10

_OPENING, _CLOSING = re.compile(r"[\s(]"), re.compile(r"[\s)]")
# These are safe or not for a whole column, whatever a text says.
_BLIND = (Rewriting.TRIMMING, Rewriting.BYTES, Rewriting.FORMAT)


class Doubt(IntEnum):
    NONE = 0
    UNPROVEN = 1  # They are probably one thing, but too little shows it, or which is right.
    TWO_THINGS = 2  # Something suggests that they are not.


def doubts_about(
    table: ProfiledTable, at: int, rewriting: Rewriting, codes: Codes, news: pl.Series
) -> Ints:
    """The `Doubt` about writing each new value for the one with that code, witnesses aside."""
    column, doubts = table.columns[at], np.zeros(len(codes), np.int64)
    if rewriting in _BLIND:
        return doubts
    proof, olds = column.profile.domain.proofs[rewriting], column.values[codes].to_list()
    pairs = zip(map(str.strip, olds), map(str.strip, news.to_list()), strict=True)
    merits = np.array([_merit(column, rewriting, *pair) for pair in pairs], np.int64)
    doubts[merits == Merit.LOSES] = Doubt.TWO_THINGS
    if proof >= Proof.TWIN:
        winners = find_codes(column.values, news)
        has_twin = winners >= 0
        is_proven = has_twin & (merits == Merit.GAINS)
        if proof >= Proof.MAJORITY:
            is_proven = has_twin & _have_clear_winners(column, codes, winners, merits)
        # Among names that seldom repeat, an accent often makes another: Orleans and Orléans.
        is_telling = rewriting is Rewriting.ACCENTS and _is_open_ended(column, codes)
        doubts[~is_proven & (merits > Merit.LOSES)] = (
            Doubt.TWO_THINGS if is_telling else Doubt.UNPROVEN
        )
        if has_twin.any():
            is_apart = are_told_apart(table, at, codes[has_twin], winners[has_twin])
            doubts[np.flatnonzero(has_twin)[is_apart]] = Doubt.TWO_THINGS
    doubts[_are_within_verbatim(olds, news.to_list())] = Doubt.TWO_THINGS
    return doubts


def _merit(column: ProfiledColumn, rewriting: Rewriting, old: str, new: str) -> Merit:
    if rewriting is not Rewriting.TYPO:
        return merit_of(rewriting, old, new)
    is_known = old[:1] == new[:1] and Validity.of(column).is_known_misspelling(old, new)
    return Merit.GAINS if is_known else Merit.EQUAL


def _is_open_ended(column: ProfiledColumn, suspects: Codes) -> bool:
    is_lone = column.known_counts == 1
    is_lone[suspects] = False  # Many typos do not make a column open-ended.
    return bool(is_lone.sum() > LONE_SHARE * column.known_rows)


def _have_clear_winners(
    column: ProfiledColumn, codes: Codes, winners: Codes, merits: Ints
) -> Flags:
    if _is_open_ended(column, codes):
        return np.zeros(len(codes), np.bool_)
    rows, winning = column.counts[codes], column.counts[winners]
    by_majority = (winning >= WINNING_RATIO * rows) & (winning >= WINNING_ROWS)
    # If a column holds little but two common forms, their difference is what it records.
    is_choice = (rows >= CHOSEN_SHARE * column.known_rows) & (rows >= CHOSEN_ROWS)
    by_majority &= ~(is_choice & (rows + winning >= CHOICE_SHARE * column.known_rows))
    return by_majority | ((merits == Merit.GAINS) & (rows + winning >= FEWEST_ROWS))


def _are_within_verbatim(olds: list[str], news: list[str]) -> Flags:
    """Whether each change is made to markup, or to a link or address amid other words."""
    changed = pl.Series(list(map(_changed_words, olds, news, strict=True)), dtype=pl.String)
    is_literal = contains(changed, f"{Links.pattern}|{Emails.pattern}").to_numpy()
    trimmed = pl.Series(list(map(str.strip, olds)), dtype=pl.String)
    return is_literal | contains(trimmed, Markup.pattern).to_numpy()


def _changed_words(old: str, new: str) -> str:
    """The part of `old` that differs, out to the nearest spaces."""
    start, end = Prefix.similarity(old, new), len(old) - Postfix.similarity(old, new)
    before = _OPENING.split(old[:start])[-1]
    after = _CLOSING.split(old[max(start, end) :], maxsplit=1)[0]
    return before + old[start:end] + after
