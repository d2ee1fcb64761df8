"""The shapes of texts. From the finest to the coarsest, for `AB-12c`:

| Shape | Example | What it keeps |
|---|---|---|
| *mask* | `AA-99a` | 9 for each digit, A for each capital and a for each small letter |
| *runs* | `A-9a` | the same, with each run of one class as one |
| *outline* | `a-9a` | the same, whatever the letters' case or script |
"""

import re
from collections.abc import Iterable
from functools import lru_cache

import polars as pl

MASK_CLASSES = {"9": "[0-9]", "A": "[A-Z]", "a": "[a-z]"}
_OUTLINE_CLASSES = {"9": r"\d+", "a": r"\pL+"}
_MASKS = str.maketrans(
    "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz", "9" * 10 + "A" * 26 + "a" * 26
)


def mask_of(text: str) -> str:
    """Only ASCII is masked, so that SQL can test a mask too."""
    return text.translate(_MASKS)


@lru_cache(maxsize=1 << 14)
def runs_of(text: str) -> str:
    classes = (
        "9" if one.isdigit() else "A" if one.isupper() else "a" if one.islower() else one
        for one in text
    )
    return re.sub(r"([9Aa])\1+", r"\1", "".join(classes))


def outline_of(text: str) -> str:
    return re.sub(r"\d+", "9", re.sub(r"[^\W\d_]+", "a", text))


def mask_pattern(mask: str) -> str:
    """A regular expression, for Polars, for the texts that have this mask."""
    return "".join(MASK_CLASSES.get(mark) or pl.escape_regex(mark) for mark in mask)


def outline_pattern(outline: str) -> str:
    """A regular expression, for Polars, for the texts that have this outline."""
    return "".join(_OUTLINE_CLASSES.get(mark) or pl.escape_regex(mark) for mark in outline)


def fit_masks(texts: pl.Series, masks: Iterable[str]) -> pl.Series:
    """Whether each text has one of the masks."""
    return texts.str.contains(f"^(?:{'|'.join(map(mask_pattern, masks))})$")
