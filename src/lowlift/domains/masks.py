"""Masks, which describe the format of a code: the mask of `AB-12c` is `AA-99a`.

A mask has 9 for each digit, A for each capital and a for each small letter.
"""

import re
from collections import Counter
from collections.abc import Iterable

import polars as pl

from lowlift.domains.column import ProfiledColumn

MOST_MASKS, LONGEST_CODE = 6, 40
MASKED_SHARE = 0.9
MASK_CLASSES = {"9": "[0-9]", "A": "[A-Z]", "a": "[a-z]"}
_MASKS = str.maketrans(
    "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz", "9" * 10 + "A" * 26 + "a" * 26
)


def mask_of(text: str) -> str:
    return text.translate(_MASKS)


def fit_masks(texts: pl.Series, masks: Iterable[str]) -> pl.Series:
    """Whether each text has one of the masks."""
    choices = (
        "".join(MASK_CLASSES.get(mark, rf"\x{{{ord(mark):x}}}") for mark in mask) for mask in masks
    )
    return texts.str.contains(f"^(?:{'|'.join(choices)})$")


def usual_masks(column: ProfiledColumn) -> list[str]:
    """Return the few masks that cover nearly all of a column of codes, or [] for other columns."""
    sample = Counter(map(mask_of, column.sample))
    masks = [
        mask
        for mask, rows in sample.most_common(MOST_MASKS)
        if "9" in mask and len(mask) <= LONGEST_CODE and rows > 0.02 * sample.total()
    ]
    is_covered = sum(sample[mask] for mask in masks) >= MASKED_SHARE * sample.total()
    is_amount = any(re.search("[$€£¥₹%]|9,999", mask) for mask in masks)
    is_code = is_covered and not is_amount and not column.is_serial
    return masks if is_code and len(column.values) >= 10 else []
