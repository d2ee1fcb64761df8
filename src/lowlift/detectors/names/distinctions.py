"""Differences in wording that show two like names to mean two things."""

import re

import numpy as np
from rapidfuzz.distance import OSA

from lowlift.arrays import Flags
from lowlift.detectors.names.pairs import NamePairs
from lowlift.detectors.names.vocabulary import (
    CONTRASTS,
    DIRECTED,
    PARTICLES,
    STOP_WORDS,
    UNIMPORTANT,
)
from lowlift.domains.validity import differ_in_amount
from lowlift.text.batches import each, tested_where
from lowlift.text.words import TOKEN

LONGEST_CODE_PART = 3
_ORDINAL = re.compile(r"\w|[ivx]{2,4}|jr")
_GRADE = re.compile(r"(?<![A-Z])[IVX]{1,4}$|(?<= )[IVX]{1,4}(?=[-,/()])")
_NUMERAL = re.compile("[IVX]")
_DIGIT = re.compile(r"\d")
_CODE = re.compile(r"\b[A-Z]{2}\b")
_NEGATION = re.compile("un|non|in|im|dis|a|re|pre")


def are_two_things(pairs: NamePairs) -> Flags:
    name, other, texts = pairs.name, pairs.other, pairs.texts
    small_words, long_words = (
        name.tokens.passing(test) + other.tokens.passing(test)
        for test in (UNIMPORTANT.__contains__, lambda word: len(word) > LONGEST_CODE_PART)
    )
    is_loose = ~pairs.are_by("letters", "standard", "identifier")
    return (
        tested_where(small_words > 0, _adds_particle, *texts)
        | tested_where(small_words > 0, _have_other_codes, *texts)
        | tested_where(pairs.has_digits, differ_in_amount, *texts)
        | tested_where(each(_NUMERAL.search, np.bool_, name.forms.text), _have_other_grades, *texts)
        | tested_where(
            pairs.is_reordered, _order_matters, *texts, name.forms.phrase, other.forms.phrase
        )
        | tested_where(is_loose & (long_words == 0), _extends_code, *texts)
        | (is_loose & _have_other_models(pairs))
        | _tell_apart(pairs)
    )


def _have_other_grades(text: str, other: str) -> bool:
    grade = _GRADE.findall(text)
    return bool(grade) and _GRADE.findall(other) not in ([], grade)


def _order_matters(text: str, other: str, phrase: str, other_phrase: str) -> bool:
    """Whether words change their parts: A to B, RNA directed DNA, or non-monetary itemized."""
    if re.search(DIRECTED, f"{text} {other}".lower()):
        return True
    words = phrase.split()
    aligned = zip(words, other_phrase.split(), strict=False)
    moved = [at for at, pair in enumerate(aligned) if len({*pair}) > 1]
    is_exchange = len(moved) == 2 and moved[1] - moved[0] > 1
    return (is_exchange or not CONTRASTS.isdisjoint(words)) and "," not in text + other


def _extends_code(*texts: str) -> bool:
    """Whether, of two codes with short parts, one has a part more: CC-BY and CC-BY-SA."""
    fewer, more = sorted((TOKEN.findall(text.lower()) for text in texts), key=len)
    added = set(more) - set(fewer)
    return len(fewer) > 1 and set(fewer) < set(more) and max(map(len, added)) <= 2


def _have_other_models(pairs: NamePairs) -> Flags:
    """Whether the letters around a number differ, as in 6820HQ and 6820HK."""
    own, others = (words.passing(_DIGIT.search) > 0 for words in pairs.differing)
    return own & others & np.not_equal(*pairs.differing_letters)


def _adds_particle(*texts: str) -> bool:
    """Whether one has a small word that is part of it: El Reno, or Corolla LE."""
    shorter, longer = sorted((text.lower() for text in texts), key=len)
    last, first = longer.removeprefix(f"{shorter} "), longer.removesuffix(f" {shorter}")
    return first in PARTICLES or last in STOP_WORDS


def _have_other_codes(text: str, other: str) -> bool:
    """Whether each text has a code of its own, and one of those looks like an unimportant word.

    Such a word is not among a name's `words`, so "Salem, IN" would pass for "Salem, CO".
    """
    codes, other_codes = ({code.lower() for code in _CODE.findall(one)} for one in (text, other))
    own, others = codes - other_codes, other_codes - codes
    return bool(own and others and UNIMPORTANT & (own | others))


def _tell_apart(pairs: NamePairs) -> Flags:
    """Whether the differing words mark different things: North, II and III, or paid and unpaid."""
    own, others = pairs.differing
    is_judged = pairs.are_by("spelling", "part")
    contrasts = own.passing(CONTRASTS.__contains__) + others.passing(CONTRASTS.__contains__)
    are_ordinals = own.passing(_ORDINAL.fullmatch) * others.passing(_ORDINAL.fullmatch) > 0
    is_exchange = is_judged & (own.counts() > 0) & (others.counts() > 0)
    are_opposed = tested_where(is_exchange, _are_codes_or_opposites, *pairs.differing_letters)
    return is_judged & ((contrasts > 0) | are_ordinals | are_opposed)


def _are_codes_or_opposites(*texts: str) -> bool:
    shorter, longer = sorted(texts, key=len)
    if len(longer) <= LONGEST_CODE_PART and OSA.distance(shorter, longer) > 1:
        return True
    return longer.endswith(shorter) and bool(_NEGATION.fullmatch(longer[: -len(shorter)]))
