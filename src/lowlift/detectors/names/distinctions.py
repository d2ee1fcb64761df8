"""Differences in wording that show two like names to mean two things."""

import re

from rapidfuzz.distance import OSA

from lowlift.detectors.names.forms import Name
from lowlift.detectors.names.vocabulary import (
    CONTRASTS,
    DIRECTED,
    PARTICLES,
    STOP_WORDS,
    UNIMPORTANT,
)
from lowlift.domains.validity import differ_in_amount
from lowlift.text.words import TOKEN

_ORDINAL = re.compile(r"\w|[ivx]{2,4}|jr")
_GRADE = re.compile(r"(?<![A-Z])[IVX]{1,4}$|(?<= )[IVX]{1,4}(?=[-,/()])")
_DIGIT = re.compile(r"\d")
_CODE = re.compile(r"\b[A-Z]{2}\b")
_NEGATION = re.compile("un|non|in|im|dis|a|re|pre")


def are_two_things(way: str, name: Name, other: Name, own: list[str], others: list[str]) -> bool:
    """`own` and `others` are the words that only the first name has, and only the second."""
    texts = name.text, other.text
    if _adds_particle(*texts) or _have_other_codes(*texts) or differ_in_amount(*texts):
        return True
    if (grade := _GRADE.findall(name.text)) and _GRADE.findall(other.text) not in ([], grade):
        return True
    if not own and not others and name.words != other.words and _order_matters(name, other):
        return True
    if way in ("letters", "standard", "identifier"):
        return False
    if _extends_code(*texts) or _have_other_models(own, others):
        return True
    return way in ("spelling", "part") and _tell_apart(own, others)


def _order_matters(name: Name, other: Name) -> bool:
    """Whether words change their parts: A to B, RNA directed DNA, or non-monetary itemized."""
    if re.search(DIRECTED, f"{name.text} {other.text}".lower()):
        return True
    moved = [
        at for at, pair in enumerate(zip(name.words, other.words, strict=False)) if len({*pair}) > 1
    ]
    is_exchange = len(moved) == 2 and moved[1] - moved[0] > 1
    return (
        is_exchange or not CONTRASTS.isdisjoint(name.words)
    ) and "," not in name.text + other.text


def _extends_code(*texts: str) -> bool:
    """Whether both are codes of short parts, one with a part more: CC-BY and CC-BY-SA."""
    fewer, more = sorted((TOKEN.findall(text.lower()) for text in texts), key=len)
    added = set(more) - set(fewer)
    is_code = len(fewer) > 1 and max(map(len, more)) <= 3
    return is_code and set(fewer) < set(more) and max(map(len, added)) <= 2


def _have_other_models(own: list[str], others: list[str]) -> bool:
    """Whether the letters around a number differ, as in 6820HQ and 6820HK."""
    if "".join(own) == "".join(others):
        return False
    return all(_DIGIT.search("".join(words)) for words in (own, others))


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


def _tell_apart(own: list[str], others: list[str]) -> bool:
    """Whether the differing words mark different things: North, II and III, or paid and unpaid."""
    if CONTRASTS.intersection(own + others):
        return True
    if not (own and others):
        return False
    if all(any(map(_ORDINAL.fullmatch, words)) for words in (own, others)):
        return True
    shorter, longer = sorted(("".join(own), "".join(others)), key=len)
    if len(longer) <= 3 and OSA.distance(shorter, longer) > 1:  # two codes
        return True
    return longer.endswith(shorter) and bool(_NEGATION.fullmatch(longer[: -len(shorter)]))
