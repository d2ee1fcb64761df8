"""A misspelt word in a title or description, where no other value shows the right spelling."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain

import numpy as np

from lowlift.detectors.suspects import Suspect, by_column, for_review, one_pattern
from lowlift.domains.column import ProfiledColumn
from lowlift.domains.personal import is_personal
from lowlift.domains.words import Words
from lowlift.phrases import shown
from lowlift.scoring.verdicts import Verdict
from lowlift.text.misspellings import (
    COMMONEST_MISSPELLING,
    SHORTEST,
    words_meant,
)
from lowlift.text.words import ENGLISH

MOST_BYTES = 1_000_000  # of a column's distinct texts
SAMPLED_LENGTH = 200  # characters of each sampled text
# With more rare words than this, a column holds names, jargon or another language.
MOST_RARE_SHARE, MOST_RARE_SHARE_AT_ALL = 0.08, 0.25
MOST_GUESSES = 3
SPARE_RARE = 2  # So many more may be the misspellings themselves.
MOST_VALUES = 2  # A word that more values spell so is a term of the trade.
TWIN_ROWS = 3  # A commoner right twin is evidence for the scorer to weigh.
_WORD = re.compile(r"[^\W\d_]{4,}")
# A word in an address, a code or a contraction touches other marks than these.
_IN_TOKEN = r"[^\s,;:!?()\"]"
_TOKEN = f"{_IN_TOKEN}+"
_PLAIN_WORD = f"[A-Za-z][a-z]{{{SHORTEST - 1},}}+|[A-Z]{{{SHORTEST},}}+"
_PLAIN_TOKEN = re.compile(rf"(?<!{_IN_TOKEN})({_PLAIN_WORD})\.*+(?!{_IN_TOKEN})")

type Slips = dict[int, dict[str, str]]
"""By a text's code, the word that was meant by each of its misspelt tokens."""


@by_column
def find_misspellings(column: ProfiledColumn) -> Iterator[Suspect]:
    if not isinstance(column.profile.domain, Words):
        return
    rare_share = _rare_share(column)
    if rare_share > MOST_RARE_SHARE_AT_ALL:
        return
    texts = column.texts_by_code(np.flatnonzero(column.known_counts))
    tokens = {code: set(_PLAIN_TOKEN.findall(text)) for code, text in texts.items()}
    uses = Counter(map(str.lower, chain.from_iterable(tokens.values())))
    meant = words_meant(word for word, values in uses.items() if values <= MOST_VALUES)
    likely = _slips(column, tokens, meant.likely) if rare_share <= MOST_RARE_SHARE else {}
    yield from _listed(column, likely, "a word that seems misspelt", Verdict.ODD)
    possible = _slips(column, tokens, meant.possible)
    possible = {code: slips for code, slips in possible.items() if code not in likely}
    # Many such guesses in one column are its names or its jargon.
    if len(possible) <= MOST_GUESSES:
        yield from _listed(column, possible, "a word that may be misspelt", Verdict.POSSIBLE)


def _slips(column: ProfiledColumn, tokens: dict[int, set[str]], meant: dict[str, str]) -> Slips:
    slips: Slips = {}
    misspelt = {form for word in meant for form in (word, word.title(), word.upper())}
    for code, own in tokens.items():
        for token in own & misspelt:
            if not _may_be_name(token, column.texts[code]):
                slips.setdefault(code, {})[token] = _in_case_of(token, meant[token.lower()])
    return slips


def _listed(
    column: ProfiledColumn, slips: Slips, fault: str, verdict: Verdict
) -> Iterator[Suspect]:
    if not slips or is_personal(column):
        return
    mended = {code: _mended(column.texts[code], slips[code]) for code in sorted(slips)}
    twins = set(column.texts_at(np.flatnonzero(column.counts >= TWIN_ROWS)))
    mended = {code: text for code, text in mended.items() if text not in twins}
    for suspect in for_review(one_pattern(column, "spelling", fault, mended, "replace", verdict)):
        reasons = (
            f"{shown(token)} looks like a misspelling of {shown(word)}"
            for token, word in sorted(slips[suspect.code].items())
        )
        yield suspect._replace(reason="; ".join(reasons))


def _rare_share(column: ProfiledColumn) -> float:
    """The share of rare words, beyond a few. It is 1 if the words are too few or too many."""
    if column.texts.str.len_bytes().sum() > MOST_BYTES:
        return 1
    words = Counter(_WORD.findall(" ".join(text[:SAMPLED_LENGTH] for text in set(column.sample))))
    rare = sum(uses for word, uses in words.items() if ENGLISH.zipf(word) < COMMONEST_MISSPELLING)
    return (rare - SPARE_RARE) / words.total() if words.total() > SPARE_RARE else 1


def _may_be_name(token: str, text: str) -> bool:
    """Whether its capital sets the token apart from the text's other words."""
    if token.islower():
        return False
    if token.isupper():
        return not text.isupper()
    # Even at the start, since descriptions often open with the name of their subject.
    return any(map(str.islower, _WORD.findall(text)))


def _in_case_of(token: str, word: str) -> str:
    return word.upper() if token.isupper() else word.title() if token.istitle() else word


def _mended(text: str, slips: dict[str, str]) -> str:
    def mend(match: re.Match[str]) -> str:
        token = match[0].rstrip(".")
        return slips.get(token, token) + match[0].removeprefix(token)

    return re.sub(_TOKEN, mend, text)
