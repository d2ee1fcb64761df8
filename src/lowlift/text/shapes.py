"""The shapes of texts. For `AB-12c`:

| Shape | Example | What it keeps |
|---|---|---|
| *mask* | `AA-99a` | 9 for each digit, A for each capital and a for each small letter |
| *runs* | `A-9a` | the same, with each run of one class as one |
| *outline* | `a-9a` | the same, whatever the letters' case or script |
| *wording* | `ab-9c` | the words and signs, in lower case, with a 9 for each number |
| *sketch* | `w-9w` | how an outline starts, and the size of its words or of a number |
"""

import re
from collections.abc import Iterable
from functools import lru_cache

import polars as pl

from lowlift.text.searching import contains, suited_to

MASK_CLASSES = {"9": "[0-9]", "A": "[A-Z]", "a": "[a-z]"}
_LONGEST = 40  # The characters beyond these tell little more.
_REPEATED_CLASS = re.compile("(?<=9)9+|(?<=A)A+|(?<=a)a+")
_MASKS = str.maketrans(
    "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz", "9" * 10 + "A" * 26 + "a" * 26
)


def mask_of(text: str) -> str:
    """Only ASCII is masked, so that SQL can test a mask too."""
    return text.translate(_MASKS)


@lru_cache(maxsize=1 << 14)
def runs_of(text: str) -> str:
    return _REPEATED_CLASS.sub(
        "", mask_of(text) if text.isascii() else "".join(map(_class_of, text))
    )


def _class_of(one: str) -> str:
    return "9" if one.isdigit() else "A" if one.isupper() else "a" if one.islower() else one


def outline_of(text: str) -> str:
    return re.sub(r"\d+", "9", re.sub(r"[^\W\d_]+", "a", text))


def wordings_of(texts: pl.Series) -> pl.Series:
    """Return the wording of each text's start, which shows its unit: `9 oz` for `12.5 OZ`."""
    text = texts.str.head(_LONGEST).str.to_lowercase().str.replace(r"\d{12,}", " long")
    return text.str.replace_all(r"\d+([.,]\d+)*(st|nd|rd|th)?", "9")


def sketches_of(texts: pl.Series) -> pl.Series:
    """Return the sketch of each text, by which its column can be guessed.

    A number keeps its sign and the count of its whole digits: -12.5 gives `#-99`. Other texts keep
    their first few runs, as 9 for digits, W for a long word and w for a short one.
    """
    suited = suited_to(texts)
    texts = texts.str.strip_chars().str.head(_LONGEST)
    is_number = texts.str.contains(suited(r"^-?\d+([.,]\d+)?$"))
    numbers = texts.filter(is_number).str.replace(suited(r"[.,]\d+$"), "")
    sketches = (
        texts.str.extract(suited(r"^(?s:\d+|\pL+|.){0,4}"), 0)
        .str.replace_all(suited(r"\d+"), "9")
        .str.replace_all(suited(r"\pL{4,}"), "W")
        .str.replace_all(suited(r"[\pL&&[^W]]+W?"), "w")
        .str.head(4)
    )
    return sketches.scatter(is_number.arg_true(), "#" + numbers.str.replace_all(suited(r"\d"), "9"))


def mask_pattern(mask: str) -> str:
    """A regular expression, for Polars, for the texts that have this mask."""
    return "".join(MASK_CLASSES.get(mark) or pl.escape_regex(mark) for mark in mask)


def outline_pattern(outline: str, digits: str = r"\d+") -> str:
    """A regular expression, for Polars, for the texts that have this outline."""
    classes = {"9": digits, "a": r"\pL+"}
    return "".join(classes.get(mark) or pl.escape_regex(mark) for mark in outline)


def fit_masks(texts: pl.Series, masks: Iterable[str]) -> pl.Series:
    """Whether each text has one of the masks."""
    return contains(texts, f"^(?:{'|'.join(map(mask_pattern, masks))})$")


def without_widths(mask: str) -> str:
    """A mask with each run of digits as one. Unlike in `runs_of`, letters keep their count."""
    return re.sub("9+", "9", mask)
