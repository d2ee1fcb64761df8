"""Telling a garbled text from another valid value. This overrides any confidence.

`Prvate` is garbled, so its change to `Private` is a respelling. Words, names, codes, sizes, numbers
and dates are valid in their own right, so to change one into another is a replacement.
"""

import re
from collections import Counter
from functools import cache, cached_property, lru_cache

from rapidfuzz.distance import OSA, Levenshtein

from lowlift.domains.column import ProfiledColumn
from lowlift.domains.numbers.amounts import KNOWN_UNITS
from lowlift.domains.numbers.grammar import MULTIPLES
from lowlift.domains.profiles import Role
from lowlift.text.folding import without_accents
from lowlift.text.shapes import runs_of
from lowlift.text.words import TOKEN

# The word list also has common misspellings, but each is rare, and far rarer than its word.
RAREST_WORD, MISSPELLING_GAP = 2.0, 2.3
# By length, the frequency below which a token is not a word. The list has nearly any short string.
JUNK_ZIPFS = {1: 0.0, 2: 4.2, 3: 3.3, 4: 2.8}
EVERYDAY_WORD = 3.0
GARBLED_SHARE = 0.45  # the most edits in a garbled word, as a share of its letters
# By length, the frequency that a token needs to count as a word rather than a code.
WORD_ZIPFS = {1: 9.0, 2: 6.0, 3: 4.0, 4: 2.5}
CAPITALS_ZIPFS = {1: 9.0, 2: 9.0, 3: 5.3, 4: 3.5, 5: 2.5}
_SIGN = re.compile(r"[<>=+±≤≥$€£#%*?]|(?<!\w)-(?=\d)|(?<=\w)-(?!\S)")
_NUMBER = re.compile(r"\d+")
_FOR_A_LETTER = re.compile(r"(?<=[^\W\d_])[01](?=[a-z]{2})")
_NO_DIGITS = str.maketrans("", "", "0123456789")
_MEASURES = {word.lower() for word in (*MULTIPLES, *KNOWN_UNITS) if len(word) > 1}
_VOWELS = set("aeiouy")


class Validity:
    """Judges the texts of one column, and remembers its verdicts."""

    def __init__(self, column: ProfiledColumn) -> None:
        self.column = column
        self.is_garbled = cache(self._is_garbled)
        self.zipf = cache(lambda word: column.words.zipf(word))

    @classmethod
    def of(cls, column: ProfiledColumn) -> Validity:
        if cls not in column.notes:
            column.notes[cls] = cls(column)
        return column.notes[cls]

    def _is_garbled(self, text: str, meant: str, is_confirmed: bool) -> bool:
        """Whether `text` is only a damaged form of `meant`, and not a valid value itself.

        The test is more lenient if `is_confirmed`: the other rows of the cell's group hold `meant`,
        or the column has several other damaged forms of it.
        """
        if text.translate(_NO_DIGITS) == meant.translate(_NO_DIGITS):
            return False
        own, lost = differing_tokens(text, meant)
        if not own or not lost or not _has_letter_case("".join(own)):
            return False
        if without_accents(text).lower() == without_accents(meant).lower():
            return False
        is_code = not all(map(self._is_word, lost))
        if is_confirmed and is_code and self._is_malformed_code(text, meant):
            return True
        if _SIGN.findall(text) != _SIGN.findall(meant) or _digits(text) != _digits(meant):
            return False
        if _has_moved_gap(text, meant, own, lost):
            return True
        if any(map(_is_numbered, own + lost)):
            return False
        is_phrase = len(TOKEN.findall(meant)) > 1
        if len(own) != len(lost):  # A space was lost, added or mistyped.
            has_initials = any(len(token) <= 2 and not self._is_word(token) for token in lost)
            if has_initials and "".join(own).lower() != "".join(lost).lower():
                return False  # BRAVO G and BRAVOAG may be two firms.
            edits = OSA.distance(" ".join(own).lower(), " ".join(lost).lower())
            most = GARBLED_SHARE * len("".join(lost)) if is_confirmed else 1 + len(text) // 16
            return edits <= most and any(self._is_junk(token) and len(token) > 3 for token in own)
        verdicts = [
            self._is_misspelt(token, word, is_confirmed)
            if self._is_word(word)
            else is_phrase and self._is_misspelt_short_form(token, word, is_confirmed)
            for token, word in zip(own, lost, strict=True)
        ]
        # Where the group confirms it, one typo among several may happen to make a word.
        return all(verdicts) or (is_confirmed and sum(verdicts) >= max(len(verdicts) / 2, 2))

    def is_known_misspelling(self, text: str, meant: str) -> bool:
        """Whether the word list alone shows that `meant` is the better spelling."""
        own, lost = differing_tokens(text, meant)
        if len(own) != 1 or len(lost) != 1 or not (own[0] + lost[0]).isalpha():
            return False
        zipf = self.zipf(own[0])
        meant_zipf = self.zipf(lost[0])
        return self._is_junk(own[0]) and meant_zipf >= max(zipf + MISSPELLING_GAP, EVERYDAY_WORD)

    def _is_junk(self, token: str) -> bool:
        return self.zipf(token) < JUNK_ZIPFS.get(len(token), RAREST_WORD)

    def _is_misspelt_short_form(self, token: str, short: str, is_confirmed: bool) -> bool:
        """Whether a part of a longer text, such as the "emp" of Self-emp, is damaged."""
        if not self._is_junk(token) or OSA.distance(token, short) > 1 + is_confirmed:
            return False
        if short.isupper():  # Other capitals make another code.
            return len(token) > 1 and not token.isupper() and len(short) > 1 and token[-1] != "s"
        return len(short) > 2 and not _has_affix(token, short)

    def _is_word(self, token: str) -> bool:
        needed = CAPITALS_ZIPFS if token.isupper() else WORD_ZIPFS
        return token.isalpha() and self.zipf(token) >= needed.get(len(token), 0)

    def _is_misspelt(self, token: str, word: str, is_confirmed: bool) -> bool:
        """Whether a token is a typo of the word, rather than another word or somebody's name."""
        is_prefixed = token[1:] == word and token[0].isupper() != word[0].isupper()
        if is_prefixed and (token[0] == "e" or token[0].isupper()):  # eVoucher, Qpatch
            return False
        if (
            re.match("[a-hj-z][A-Z][a-z]", token)
            and word.istitle()
            and OSA.distance(token, word) == 1
        ):
            return True  # eNver is not the name Enver.
        token = token.lower()
        word = word.lower()
        zipf = self.zipf(token)
        word_zipf = self.zipf(word)
        distance = OSA.distance(token, word)
        if _has_affix(token, word) or _has_affix(word, token):
            return False
        if zipf:
            # Among names, a rare spelling is as likely to be somebody's own.
            is_closed = is_confirmed or self.column.profile.role is Role.CATEGORY
            if not (is_closed and distance == 1 and self.is_known_misspelling(token, word)):
                return False
        if is_confirmed:
            return distance <= GARBLED_SHARE * (len(word) + 1)
        if word_zipf >= EVERYDAY_WORD:
            is_open = self.column.profile.role is not Role.CATEGORY
            is_namesake = is_open and token[1:] == word[1:]  # Timberly is no Kimberly.
            return not (is_namesake or _differs_as_names_do(token, word))
        # The list lacks many true neighbours of rare words: pyelitis and myelitis, or a plural.
        is_swapped = sorted(token) == sorted(word)
        is_doubled = re.sub(r"(.)\1", r"\1", token) == re.sub(r"(.)\1", r"\1", word)
        return distance == 1 and (is_swapped or is_doubled)

    def _is_malformed_code(self, text: str, meant: str) -> bool:
        """Whether stray letters give the text a shape that no usual value has, as in 1xx18."""
        if runs_of(text) == runs_of(meant) or runs_of(text) in self._usual_shapes:
            return False
        for edit in Levenshtein.editops(meant, text):
            if edit.tag == "delete" or not text[edit.dest_pos].isalpha():
                return False
            if edit.tag == "insert" and not meant[edit.src_pos :][:1].isalnum():
                return False  # 12A is a code of its own beside 12.
        return any(character.isalnum() and character in meant for character in text)

    @cached_property
    def _usual_shapes(self) -> set[str]:
        rows = Counter(map(runs_of, self.column.sample))
        return {shape for shape in rows if rows[shape] > max(len(self.column.sample) / 50, 2)}


@lru_cache(maxsize=1 << 14)
def differing_tokens(text: str, meant: str) -> tuple[list[str], list[str]]:
    """Align the two texts, and return the tokens that differ: those of `text`, and of `meant`."""
    tokens = TOKEN.findall(text)
    meant_tokens = TOKEN.findall(meant)
    folded = ([token.lower() for token in some] for some in (tokens, meant_tokens))
    changes = [one for one in Levenshtein.opcodes(*folded) if one.tag != "equal"]
    own = [token for one in changes for token in tokens[one.src_start : one.src_end]]
    lost = [token for one in changes for token in meant_tokens[one.dest_start : one.dest_end]]
    return own, lost


def differ_in_amount(text: str, other: str) -> bool:
    """Whether two texts with numbers differ in a multiple or a unit, as million and billion do."""
    if not _digits(text):
        return False
    ones, others = (
        [word for word in re.findall(r"[^\W\d_]+", one.lower()) if word in _MEASURES]
        for one in (text, other)
    )
    if len(ones) != len(others):
        return False
    return any(
        MULTIPLES.get(one, one) != MULTIPLES.get(other, other)
        for one, other in zip(ones, others, strict=True)
    )


def _has_letter_case(text: str) -> bool:
    """Whether the text's script has case. In others, such as Chinese, any edit makes a new word."""
    if text.isascii():
        return not text.isdigit()
    letters = [letter for letter in text if letter.isalpha()]
    return bool(letters) and all(letter.isupper() or letter.islower() for letter in letters)


def _digits(text: str) -> list[str]:
    """Return the numbers in a text, except a 0 or 1 typed for a letter, as in B0ston."""
    return _NUMBER.findall(_FOR_A_LETTER.sub("", text)) if _NUMBER.search(text) else []


def _has_moved_gap(text: str, meant: str, own: list[str], lost: list[str]) -> bool:
    """Whether only a space or hyphen of a long phrase is astray: "NotE valuated"."""
    is_long = len(own) == len(lost) or len(TOKEN.findall(meant)) > 3
    return (
        is_long
        and len(meant) > 6
        and "".join(own) == "".join(lost)
        and OSA.distance(text, meant) == 1
    )


def _is_numbered(token: str) -> bool:
    return token[0].isdigit() or token[-1].isdigit()


def _has_affix(longer: str, word: str) -> bool:
    """Whether `longer` is the word with a prefix or suffix, as unenrolled and atypical are."""
    if longer == "a" + word and word[0] != "a":
        return True
    return len(longer) > len(word) + 1 and (longer.startswith(word) or longer.endswith(word))


def _differs_as_names_do(token: str, word: str) -> bool:
    """Whether only a y stands for a vowel, or the last vowel differs: Jennyfer, or Biancu."""
    if len(token) != len(word):
        return False
    pairs = [{own, other} for own, other in zip(token, word, strict=True) if own != other]
    return len(pairs) == 1 and pairs[0] <= _VOWELS and ("y" in pairs[0] or token[-1] != word[-1])
