"""Which of two forms of one name is the better written, whichever is the commoner."""

import re
from enum import IntEnum
from functools import lru_cache
from string import capwords

from lowlift.text.folding import without_accents
from lowlift.text.rewritings import Rewriting
from lowlift.text.words import TOKEN

LONGEST_PARTICLE = 4  # de, van, with
STRAY_MARK = r'[,"]$|\w{5}\.$|\w- |\s-\w'  # dangling, after a whole word, or a lopsided hyphen
_CAPITAL_AFTER_APOSTROPHE = re.compile(r"\w\w['’][A-Z]|\w['’][A-Z]\b")  # as `str.title` leaves it
_UNIT = re.compile(
    r"(^|\d ?|/)(m|M|p|P|k|K|G)(W|V|A|Pa|J|Hz|b|B|g|m|l|L|M|Ω)\w{0,2}\b|\d ?([mM])\b"
)


class Merit(IntEnum):
    """How a new form compares with the old."""

    LOSES = -1  # The old form has something that a person chose, and that may mean something.
    EQUAL = 0
    GAINS = 1  # The old form is careless, and the new one is not.


@lru_cache(maxsize=1 << 14)  # A doubted pair comes back in each round.
def merit_of(rewriting: Rewriting, old: str, new: str) -> Merit:
    if rewriting in (Rewriting.CASE, Rewriting.CAPITALS):
        return _of_case(old, new)
    if rewriting is Rewriting.PUNCTUATION:
        return _of_punctuation(old, new)
    if rewriting is Rewriting.STOCK_WORD:
        return _of_stock_word(old, new)
    if rewriting is Rewriting.ACCENTS:
        has_same_case = without_accents(old) == without_accents(new)
        return Merit.GAINS if has_same_case else _of_case(old, new)
    return Merit.EQUAL


def _of_stock_word(old: str, new: str) -> Merit:
    """Another first letter may coin a name, as in Cython, and another last one may inflect."""
    words = zip(TOKEN.findall(old), TOKEN.findall(new), strict=False)
    has_same_ends = all((word[0], word[-1]) == (other[0], other[-1]) for word, other in words)
    return Merit.GAINS if has_same_ends else Merit.LOSES


def _of_case(old: str, new: str) -> Merit:
    if (units := _UNIT.findall(old)) and _UNIT.findall(new) not in ([], units):
        return Merit.LOSES  # mW is not MW.
    is_uniform = old.islower() or old.isupper()
    slips = [len(_CAPITAL_AFTER_APOSTROPHE.findall(text)) for text in (old, new)]
    if not is_uniform and not new.isupper() and slips[0] != slips[1]:
        return Merit.GAINS if slips[0] > slips[1] else Merit.LOSES
    pairs = zip(TOKEN.findall(old), TOKEN.findall(new), strict=False)
    words = [(word, other) for word, other in pairs if word != other]
    if any(word.istitle() and other[0].isupper() and not other.isupper() for word, other in words):
        return Merit.LOSES  # Joann and JoAnn each spell their own name.
    if not (is_uniform or old in (old.title(), old.capitalize(), capwords(old))):
        return Merit.LOSES if any(_is_chosen(word) for word, _ in words) else Merit.EQUAL
    if sum(map(str.isalpha, old)) <= 2 or new.islower():  # Co and CO may be two symbols.
        return Merit.EQUAL
    has_more_capitals = sum(map(str.isupper, new)) > sum(map(str.isupper, old))
    is_better = is_uniform or (old == old.capitalize() and has_more_capitals and not new.isupper())
    return Merit.GAINS if is_better else Merit.EQUAL


def _is_chosen(word: str) -> bool:
    """Whether a word stands out from a name on purpose: the SD, de or McKay, and not UNited."""
    is_particle = word.islower() and len(word) <= LONGEST_PARTICLE
    has_inner_capital = re.fullmatch(r"[A-Za-z][a-z]*([A-Z][a-z]*)+", word) and word[1].islower()
    return is_particle or (word.isupper() and len(word) > 1) or bool(has_inner_capital)


def _of_punctuation(old: str, new: str) -> Merit:
    if re.search(r"\b\w['’]$", old) or re.search(r"\b\w['’]$", new):
        return Merit.LOSES  # N' is N prime.
    if not _chosen_marks(old) <= _chosen_marks(new):
        return Merit.LOSES
    old_is_stray, new_is_stray = (bool(re.search(STRAY_MARK, text)) for text in (old, new))
    return Merit(old_is_stray - new_is_stray)


def _chosen_marks(text: str) -> set[int]:
    """The number of letters before each apostrophe, and before each comma that parts two things.

    People drop these more often than they invent them.
    """
    marks = re.finditer(r"['’]|,(?=\W*\w)", text)
    return {sum(map(str.isalnum, text[: mark.start()])) for mark in marks}
