"""Values that lack the accents of another value in their column."""

import unicodedata
from collections import defaultdict
from functools import partial
from typing import NamedTuple

import numpy as np

from lowlift.arrays import Codes, Flags
from lowlift.columns.column import ProfiledColumn
from lowlift.columns.words import TOKEN, common_zipfs
from lowlift.detection.candidates import Candidates
from lowlift.detection.profiled import ProfiledTable
from lowlift.detection.values import CERTAIN, LIKELY, Suspect, cells_of, variant_pattern

# The letters that Unicode does not take apart into a base and a mark.
_UNMARKED = str.maketrans("øØłŁđĐðÐ\u0131", "oOlLdDdDi")
FIXED_SHARE = 0.95
OWN_WORD_GAP = 0.5  # People drop accents often, but a form nearly as common is another word.


class Pair(NamedTuple):
    """The codes of a value and of its accented twin."""

    plain: int
    accented: int
    is_plainly_meant: bool


def without_accents(text: str) -> str:
    decomposed = unicodedata.normalize("NFD", text.translate(_UNMARKED))
    return "".join(letter for letter in decomposed if not "\u0300" <= letter <= "\u036f")


def find_dropped_accents(table: ProfiledTable) -> Candidates:
    suspects = []
    for at, column in enumerate(table.columns):
        pairs = table.cached_for([at], _pairs, partial(_pairs, column))
        codes = np.array([pair[:2] for pair in pairs], np.int32).reshape(-1, 2)
        are_two_things = _are_told_apart(table, *(codes + table.dataset.offsets[at]).T)
        suspects.append(list(map(partial(_suspect, column), pairs, are_two_things)))
    return cells_of(table, suspects)


def _are_told_apart(table: ProfiledTable, plain: Codes, accented: Codes) -> Flags:
    """Whether another column shows two things: Munster in Ireland, and Münster in Germany."""
    dataset, are_apart = table.dataset, np.zeros(len(plain), np.bool_)
    if not len(plain):
        return are_apart
    items, places = np.unique([plain, accented], return_inverse=True)
    rows, owners = dataset.rows_with(items)
    order = np.argsort(owners, kind="stable")
    held = np.split(dataset.take(rows[order]), np.bincount(owners).cumsum()[:-1])
    others = np.arange(len(dataset.names)) != dataset.columns_of(items)[0]
    for at, (own, twin) in enumerate(zip(*places.reshape(2, -1), strict=True)):
        usual = np.median(held[twin], axis=0).astype(
            np.int32
        )  # A value in most rows is the median.
        share, own_share = ((held[one] == usual).mean(axis=0) for one in (twin, own))
        by_chance = (dataset.supports[usual] / dataset.height) ** (len(held[twin]) - 1)
        is_fixed = (share >= FIXED_SHARE) & (by_chance < 0.01) & ~table.missing[usual] & others
        is_known = ~table.missing[held[own]].all(axis=0)
        are_apart[at] = np.any(is_fixed & is_known & (own_share < 0.5))
    return are_apart


def _suspect(column: ProfiledColumn, pair: Pair, are_two_things: bool) -> Suspect:
    pattern = variant_pattern(column, pair.plain, "variant", pair.accented)
    letters = zip(column.texts[pair.plain], column.texts[pair.accented], strict=False)
    accented = "".join(
        own if own.lower() == other.lower() else other.upper() if own.isupper() else other.lower()
        for own, other in letters
    )
    if pair.is_plainly_meant and not are_two_things:
        return Suspect(pair.plain, pattern, accented, "respell", CERTAIN)
    return Suspect(pair.plain, pattern, accented, "replace", LIKELY / 2)


def _pairs(column: ProfiledColumn) -> list[Pair]:
    accented = column.unusual_matching(r"[\p{Latin}--[a-zA-Z]]") if column.is_text else {}
    by_bare_text = defaultdict(list)
    for code, text in accented.items():
        by_bare_text[without_accents(text).lower()].append(code)
    if not by_bare_text:
        return []
    is_plain = column.texts.str.to_lowercase().is_in(list(by_bare_text)).to_numpy()
    plain = column.texts_by_code(np.flatnonzero(is_plain & ~column.is_missing))
    writes_accents = column.counts[list(accented)].sum() > column.counts[list(plain)].sum()
    pairs = []
    for code, text in (accented | plain).items():
        twins = by_bare_text[without_accents(text).lower()]
        fuller = [one for one in twins if _drops_accents(text, accented[one])]
        if not fuller:
            continue
        best = max(fuller, key=lambda one: (column.counts[one], accented[one]))
        is_commoner = column.counts[best] > column.counts[code]
        is_meant = (
            len(fuller) == 1 or column.counts[best] > 2 * column.counts[fuller].sum() / 3
        ) and _is_better_spelt(accented[best], text, is_commoner, writes_accents)
        pairs.append(Pair(code, best, bool(is_meant)))
    return pairs


def _drops_accents(text: str, fuller: str) -> bool:
    """Whether the text is the other with some or all of its accents left out."""
    text, fuller = text.lower(), fuller.lower()
    if len(text) != len(fuller):
        return False
    letters = zip(text, fuller, strict=True)
    return text != fuller and all(own in (other, without_accents(other)) for own, other in letters)


def _is_better_spelt(accented: str, plain: str, is_commoner: bool, writes_accents: bool) -> bool:
    """The accented form wins if it is commoner, or a known word in a column that writes accents."""
    words = zip(TOKEN.findall(accented.lower()), TOKEN.findall(plain.lower()), strict=False)
    differing = [(word, bare) for word, bare in words if word != bare]
    is_known = True
    for word, bare in differing:
        zipfs = common_zipfs(word)
        language = int(np.argmax(zipfs))
        is_known &= zipfs[language] > 0
        is_own_word = common_zipfs(bare)[language] > max(zipfs[language] - OWN_WORD_GAP, 0)
        if is_own_word and zipfs[language] and len(TOKEN.findall(plain)) == 1:  # pena, peña
            return False
    return len(plain) > 2 and (is_commoner or (writes_accents and is_known))
