"""How the words of two linked names differ."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cache
from itertools import chain

from rapidfuzz.distance import OSA, Postfix, Prefix

from lowlift.detectors.names.distinctions import are_two_things
from lowlift.detectors.names.forms import Name
from lowlift.detectors.names.vocabulary import DESIGNATORS, NO_VOWELS
from lowlift.text.edits import difference
from lowlift.text.words import WordList, differing_words

COMMON_ZIPF, EVERYDAY_ZIPF = 3.0, 4.0
_MARK = re.compile(r"[^\w\s.,&'’-]")
NAN = float("nan")


class TextMeasurer:
    """Measures how two names differ.

    `names` has the words of each name in the column, and `pairs` are all its links.
    """

    def __init__(
        self, word_list: WordList, names: list[list[str]], pairs: Iterable[tuple[Name, Name]]
    ) -> None:
        self.zipf = cache(word_list.zipf)
        self._uses = Counter(chain.from_iterable(names))
        self._differences = Counter(difference(one.text, other.text) for one, other in pairs)

    def _are_words(self, words: list[str]) -> bool:
        return min(map(self.zipf, words), default=0) >= COMMON_ZIPF

    def _are_other_words(self, way: str, own: list[str], others: list[str]) -> bool:
        """Whether one word is made of the other, as JavaScript is of Java, or Présidente."""
        if len(own) != 1 or len(others) != 1:
            return False
        stem, word = sorted(own + others, key=len)
        ending = word.removeprefix(stem)
        if ending == word or not self._are_words([stem]):
            return False
        if way == "abbreviation":
            return len(ending) > 3 and self.zipf(ending) >= EVERYDAY_ZIPF
        return way == "spelling" and ending not in ("s", "es") and self._are_words([word])

    def measure(self, way: str, name: Name, other: Name) -> dict[str, float] | None:
        """The measurements of a link, or None if the words show two things."""
        own = [word for word in name.words if word not in other.words]
        others = [word for word in other.words if word not in name.words]
        shared = [word for word in name.words if word in other.words]
        is_reordered = not own and not others and name.words != other.words
        if are_two_things(way, name, other, own, others):
            return None
        written, other_written = differing_words(name.text, other.text)
        if self._are_other_words(way, written, other_written):
            return None
        zipfs = [min(map(self.zipf, one), default=NAN) for one in (written, other_written)]
        changed = difference(name.text, other.text)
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
            "difference_uses": self._differences[changed],
            "difference_length": max(map(len, changed)),
            "in_marks": sorted(_MARK.findall(name.text)) != sorted(_MARK.findall(other.text)),
            "lesser_zipf": min(zipfs) if written and other_written else NAN,
            "zipf_gap": zipfs[1] - zipfs[0],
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
