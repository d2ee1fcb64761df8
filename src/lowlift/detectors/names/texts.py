"""How the words of two linked names differ."""

import re
from collections import Counter
from functools import cache
from typing import NamedTuple

from rapidfuzz.distance import OSA, Postfix, Prefix

from lowlift.detectors.names.vocabulary import (
    CONTRASTS,
    DESIGNATORS,
    DIRECTED,
    NO_VOWELS,
    PARTICLES,
    UNIMPORTANT,
)
from lowlift.text.words import WordList

_ORDINAL = re.compile(r"\w|[ivx]{2,4}|jr")
_GRADE = re.compile(r"(?<![A-Z])[IVX]{1,4}$|(?<= )[IVX]{1,4}(?=[-,/(])")
_CODE = re.compile(r"\b[A-Z]{2}\b")
_NEGATION = re.compile("un|non|in|im|dis|a|re|pre")
COMMON_ZIPF = 3.0
NAN = float("nan")


class Name(NamedTuple):
    text: str
    words: list[str]


class TextMeasurer:
    """Measures how two names differ. `uses` counts how often each word occurs in the names."""

    def __init__(self, word_list: WordList, uses: Counter[str]) -> None:
        self.zipf = cache(word_list.zipf)
        self._uses = uses

    def _are_words(self, words: list[str]) -> bool:
        return min(map(self.zipf, words), default=0) >= COMMON_ZIPF

    def measure(self, way: str, name: Name, other: Name) -> dict[str, float] | None:
        """The measurements of a link, or None if the words show two things."""
        own = [word for word in name.words if word not in other.words]
        others = [word for word in other.words if word not in name.words]
        shared = [word for word in name.words if word in other.words]
        is_reordered = not own and not others and name.words != other.words
        if is_reordered and re.search(DIRECTED, f"{name.text} {other.text}".lower()):
            return None
        if _adds_particle(name.text, other.text) or _have_other_codes(name.text, other.text):
            return None
        if (grade := _GRADE.findall(name.text)) and _GRADE.findall(other.text) not in ([], grade):
            return None
        if way in ("spelling", "part") and _tell_apart(own, others):
            return None
        joined = "".join(name.words), "".join(other.words)
        shorter, longer = (name, other) if len(joined[0]) <= len(joined[1]) else (other, name)
        differing = "".join(own), "".join(others)
        extra = own + others
        initials = "".join(word[0] for word in shared)
        same_consonants = joined[0].translate(NO_VOWELS) == joined[1].translate(NO_VOWELS)
        is_respelling = same_consonants or OSA.distance(*joined) < 2
        if way == "spelling" and not is_respelling and self._are_words(extra):
            return None  # Preschool and Prof-school
        return {
            "is_reordered": is_reordered,
            "edits": min(OSA.distance(*joined), 10),
            "edit_share": OSA.normalized_distance(*differing),
            "short_length": len("".join(shorter.words)),
            "long_length": len("".join(longer.words)),
            "is_shorter": shorter is name,
            "same_start": min(Prefix.similarity(*differing), 4),
            "same_end": min(Postfix.similarity(*differing), 4),
            "same_consonants": same_consonants,
            "same_letters": sorted(joined[0]) == sorted(joined[1]),
            "is_plural": differing[0].rstrip("s") == differing[1].rstrip("s"),
            "own_words": len(own),
            "other_words": len(others),
            "shared_words": len(shared),
            "own_zipf": min(map(self.zipf, own), default=NAN),
            "other_zipf": min(map(self.zipf, others), default=NAN),
            "shared_zipf": min(map(self.zipf, shared), default=NAN),
            "own_uses": min(map(self._uses.__getitem__, own), default=NAN),
            "other_uses": min(map(self._uses.__getitem__, others), default=NAN),
            "shared_uses": min(map(self._uses.__getitem__, shared), default=NAN),
            "shortest_difference": min(map(len, extra), default=NAN),
            "designator_share": sum(word in DESIGNATORS for word in extra) / max(len(extra), 1),
            "adds_acronym": len(initials) > 1 and any(initials in word for word in extra),
            "same_first_word": name.words[0] == other.words[0],
            "same_last_word": name.words[-1] == other.words[-1],
            "short_is_capitals": shorter.text.isupper() - 0.5 * longer.text.isupper(),
            "short_has_stop": "." in shorter.text,
            "long_is_list": bool(re.search("[,/;|]", longer.text)),
            "has_digits": any(map(str.isdigit, name.text)),
        }


def _adds_particle(*texts: str) -> bool:
    shorter, longer = sorted((text.lower() for text in texts), key=len)
    first, _, rest = longer.partition(" ")
    return first in PARTICLES and rest == shorter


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
