"""Values that lack the accents of another value in their column."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from lowlift.detectors.suspects import Suspect, by_column, variant
from lowlift.domains.column import ProfiledColumn
from lowlift.scoring.verdicts import Verdict
from lowlift.text.folding import without_accents
from lowlift.text.rewritings import Rewriting
from lowlift.text.words import TOKEN, common_zipfs

VERY_COMMON = 5.5  # on the Zipf scale
# An unaccented form within this Zipf distance of the accented one is a word in its own right.
OWN_WORD_GAP = 0.5


class Pair(NamedTuple):
    """The codes of a value and of its accented form, and whether that form is clearly meant."""

    plain: int
    accented: int
    is_plainly_meant: bool


@by_column
def find_dropped_accents(column: ProfiledColumn) -> Iterator[Suspect]:
    for code, other, is_plainly_meant in _pairs(column):
        suspect = variant(column, code, Rewriting.ACCENTS, other)
        yield (
            suspect
            if is_plainly_meant
            else suspect._replace(effect="replace", verdict=Verdict.POSSIBLE)
        )


def _pairs(column: ProfiledColumn) -> list[Pair]:
    """Pair each value that lacks accents with its commonest accented form in the column."""
    accented = column.beyond_ascii.matching(r"[\p{Latin}--[a-zA-Z]]") if column.is_text else {}
    by_bare_text = defaultdict(list)
    for code, text in accented.items():
        by_bare_text[without_accents(text).lower()].append(code)
    if not by_bare_text:
        return []
    is_plain = column.lowered.is_in(list(by_bare_text)).to_numpy()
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
        pairs.append(Pair(code, best, bool(is_meant)))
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
