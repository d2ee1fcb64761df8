"""Values that lack the accents of another value in their column."""

from collections import defaultdict
from functools import partial
from typing import NamedTuple

import numpy as np

from lowlift.arrays import Codes
from lowlift.detectors.candidates import Candidates
from lowlift.detectors.suspects import Suspect, cells_of, variant_pattern
from lowlift.domains.column import ProfiledColumn
from lowlift.domains.profiles import Role
from lowlift.evidence.look_alikes import LookAlikes
from lowlift.evidence.profiled import ProfiledTable
from lowlift.scoring.verdicts import Verdict
from lowlift.text.folding import without_accents
from lowlift.text.words import TOKEN, common_zipfs

VERY_COMMON = 5.5  # on the Zipf scale
# An unaccented form within this Zipf distance of the accented one is a word in its own right.
OWN_WORD_GAP = 0.5


class Pair(NamedTuple):
    """The codes of a value and of its accented form, and whether that form is clearly meant."""

    plain: int
    accented: int
    is_plainly_meant: bool


def find_dropped_accents(table: ProfiledTable) -> Candidates:
    found = []
    for at, column in enumerate(table.columns):
        if pairs := table.cached_for([at], _pairs, partial(_pairs, column)):
            items = np.array([pair[:2] for pair in pairs], np.int32) + table.dataset.offsets[at]
            are_two_things = map(partial(_are_two_things, LookAlikes(table, at, items)), items)
            found.append(
                cells_of(
                    table, at, map(partial(_suspect, column), pairs, are_two_things, strict=True)
                )
            )
    return Candidates.concatenate(found)


def _are_two_things(look_alikes: LookAlikes, pair: Codes) -> bool:
    """Whether the other columns show that the plain and the accented value are different things."""
    plain = look_alikes.rows_of(pair[:1])
    accented = look_alikes.rows_of(pair[1:])
    return look_alikes.have_own_key(plain) or look_alikes.differ_from(
        plain, look_alikes.usual_items(accented)
    )


def _suspect(column: ProfiledColumn, pair: Pair, are_two_things: bool) -> Suspect:
    letters = zip(column.texts[pair.plain], column.texts[pair.accented], strict=False)
    accented = "".join(
        own if own.lower() == other.lower() else other.upper() if own.isupper() else other.lower()
        for own, other in letters
    )
    pattern = variant_pattern(column, pair.plain, "variant", pair.accented, accented)
    if pair.is_plainly_meant and not are_two_things:
        return Suspect(pair.plain, pattern, accented, "respell", Verdict.PLAIN)
    return Suspect(pair.plain, pattern, accented, "replace", Verdict.POSSIBLE)


def _pairs(column: ProfiledColumn) -> list[Pair]:
    """Pair each value that lacks accents with its commonest accented form in the column."""
    accented = column.unusual_matching(r"[\p{Latin}--[a-zA-Z]]") if column.is_text else {}
    by_bare_text = defaultdict(list)
    for code, text in accented.items():
        by_bare_text[without_accents(text).lower()].append(code)
    if not by_bare_text:
        return []
    is_plain = column.texts.str.to_lowercase().is_in(list(by_bare_text)).to_numpy()
    plain = column.texts_by_code(np.flatnonzero(is_plain & ~column.is_missing))
    writes_accents = bool(column.counts[list(accented)].sum() > column.counts[list(plain)].sum())
    pairs = []
    for code, text in (accented | plain).items():
        twins = by_bare_text[without_accents(text).lower()]
        fuller = [one for one in twins if _drops_accents(text, accented[one])]
        if not fuller:
            continue
        best = max(fuller, key=lambda one: (column.counts[one], accented[one]))
        is_commoner = bool(column.counts[best] > column.counts[code])
        is_meant = (
            len(fuller) == 1 or column.counts[best] > 2 * column.counts[fuller].sum() / 3
        ) and _is_better_spelt(accented[best], text, is_commoner, writes_accents)
        # In a key, two values are two things: Los Angeles in the US, and Los Ángeles in Chile.
        pairs.append(Pair(code, best, bool(is_meant) and column.spelling_role is not Role.KEY))
    return pairs


def _drops_accents(text: str, fuller: str) -> bool:
    """Whether `text` is `fuller` with all the accents dropped from some of its words.

    Tomas is such a form of Tomáš, but Tomás is not.
    """
    words = zip(text.lower().split(), fuller.lower().split(), strict=False)
    is_other = len(text) == len(fuller) and text.lower() != fuller.lower()
    return is_other and all(own in (other, without_accents(other)) for own, other in words)


def _is_better_spelt(accented: str, plain: str, is_commoner: bool, writes_accents: bool) -> bool:
    """Whether the accented form is clearly the right spelling.

    It must be commoner, or be a known word in a column that usually writes accents.
    """
    words = zip(TOKEN.findall(accented.lower()), TOKEN.findall(plain.lower()), strict=False)
    differing = [(word, bare) for word, bare in words if word != bare]
    is_known = True
    for word, bare in differing:
        zipfs = common_zipfs(word)
        language = int(np.argmax(zipfs))
        is_known &= zipfs[language] > 0
        is_own_word = common_zipfs(bare)[language] > min(
            zipfs[language] - OWN_WORD_GAP, VERY_COMMON
        )
        if is_own_word and zipfs[language] and len(TOKEN.findall(plain)) == 1:  # pena, peña
            return False
    return len(plain) > 2 and (is_commoner or (writes_accents and is_known))
