"""The texts that stand for a missing value."""

import re
from collections.abc import Collection

import numpy as np
import polars as pl

from lowlift.arrays import Flags

MISSING_MARKERS = ("", "?", "n/a", "na", "n.a.", "#n/a", "<na>", "null", "nan", "-", "--", "\\n")
FEW_VALUES = 3000  # Up to this many values, a Python loop is faster than Polars.
NOT_CODES = ["TRUE", "FALSE", "YES", "NULL"]  # Beside these words, NA is R's missing marker.
_SHORT_CODE = re.compile("[A-Z][a-z]|[A-Z]{2,5}")


def is_missing(values: pl.Series, markers: Collection[str]) -> Flags:
    """Return whether each value is blank or a marker, ignoring case and surrounding spaces."""
    folded = {"", *(marker.strip().lower() for marker in markers)}
    if len(values) <= FEW_VALUES:
        return np.array([text.strip().lower() in folded for text in values.to_list()], np.bool_)
    stripped, missing = values.str.strip_chars(), np.zeros(len(values), np.bool_)
    short = np.flatnonzero((stripped.str.len_bytes() <= max(map(len, folded))).to_numpy())
    missing[short] = stripped.gather(short).str.to_lowercase().is_in(folded).to_numpy()
    return missing


def markers_for(values: pl.Series) -> list[str]:
    """Return the default missing markers, except those that are real values in this column.

    NA is a real value among short codes such as EMEA or De, and so is a minus beside a plus.
    """
    sample = values.to_list() if len(values) <= 2000 else []
    codes = sum(text not in NOT_CODES for text in filter(_SHORT_CODE.fullmatch, sample))
    is_codes = codes > max(len(sample) / 2, 1)
    ordinary = ["na"] * bool(is_codes) + ["-", "--"] * ("+" in sample)
    return [marker for marker in MISSING_MARKERS if marker not in ordinary]
