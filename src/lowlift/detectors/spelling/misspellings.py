"""A misspelt word in a title or description, where no other value shows the right spelling."""

import re
from collections import Counter
from collections.abc import Iterator

import numpy as np
import polars as pl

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
_MARKS = ',;:!?()"'
_TOKEN, _OTHER_BREAK = rf"[^\s{_MARKS}]+", rf"[\s{_MARKS}&&[^ ]]"
_PLAIN_WORD = rf"^(?:[A-Za-z][a-z]{{{SHORTEST - 1},}}|[A-Z]{{{SHORTEST},}})$"

type Tokens = list[tuple[int, str, str]]
"""A text's code, a token of that text, and the token in small letters."""

type Slips = dict[int, dict[str, str]]
"""By a text's code, the word that was meant by each of its misspelt tokens."""


@by_column
def find_misspellings(column: ProfiledColumn) -> Iterator[Suspect]:
    if not isinstance(column.profile.domain, Words):
        return
    rare_share = _rare_share(column)
    if rare_share > MOST_RARE_SHARE_AT_ALL:
        return
    tokens = _rare_tokens(column)
    meant = words_meant({word for _, _, word in tokens})
    likely = _slips(column, tokens, meant.likely) if rare_share <= MOST_RARE_SHARE else {}
    yield from _listed(column, likely, "a word that seems misspelt", Verdict.ODD)
    possible = _slips(column, tokens, meant.possible)
    possible = {code: slips for code, slips in possible.items() if code not in likely}
    # Many such guesses in one column are its names or its jargon.
    if len(possible) <= MOST_GUESSES:
        yield from _listed(column, possible, "a word that may be misspelt", Verdict.POSSIBLE)


def _slips(column: ProfiledColumn, tokens: Tokens, meant: dict[str, str]) -> Slips:
    slips: Slips = {}
    for code, token, word in tokens:
        if word in meant and not _may_be_name(token, column.texts[code]):
            slips.setdefault(code, {})[token] = _in_case_of(token, meant[word])
    return slips


def _listed(
    column: ProfiledColumn, slips: Slips, fault: str, verdict: Verdict
) -> Iterator[Suspect]:
    if not slips or is_personal(column):
        return
    mended = {code: _mended(column.texts[code], slips[code]) for code in sorted(slips)}
    twins = set(column.texts.gather(np.flatnonzero(column.counts >= TWIN_ROWS)).to_list())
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


def _rare_tokens(column: ProfiledColumn) -> Tokens:
    """The plain tokens of the words that few values have."""
    codes = np.flatnonzero(column.known_counts)
    token = pl.col("token")
    return (
        pl.LazyFrame({"code": codes, "token": column.texts.gather(codes)})
        # To split at a plain character is much quicker than to search for each token.
        .with_columns(token.str.replace_all(_OTHER_BREAK, " ").str.split(" "))
        .explode("token", empty_as_null=False)
        .group_by(token.str.strip_chars_end("."))
        .agg(pl.col("code").unique())
        .filter(token.str.contains(_PLAIN_WORD))
        .with_columns(word=token.str.to_lowercase())
        .filter(pl.col("code").list.len().sum().over("word") <= MOST_VALUES)
        .explode("code", empty_as_null=False)
        .select("code", "token", "word")
        .collect(engine="in-memory")
        .rows()
    )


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
