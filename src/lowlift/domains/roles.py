"""Deciding what a column is, from its values and their counts."""

import math
import re
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from lowlift.arrays import Floats, Ints
from lowlift.domains import parsing
from lowlift.domains.parsing import DECIMAL_MARKS, MISSING_MARKERS
from lowlift.domains.profiles import Profile, Role
from lowlift.errors import LowliftError
from lowlift.phrases import counted

DEFAULT_BINS = 8
MOST_CODES = 25
MOST_CATEGORIES = 100
ROWS_A_CATEGORY = 5
PARSED_SHARE = 0.6
LONG_CODE_DIGITS = 7
LONG_TEXT = 60  # characters
NOT_CODES = ["TRUE", "FALSE", "YES", "NULL"]  # Beside these words, NA is R's missing marker.
_SHORT_CODE = re.compile("[A-Z][a-z]|[A-Z]{2,5}")
RANGE_LABEL = r"^\d{1,3} ?- ?\d{1,3}$"


def profile_column(
    name: str,
    values: pl.Series,
    counts: Ints,
    markers: Collection[str] | None = None,
    bins: int | Sequence[float | str] | None = None,
    is_first: bool = False,
) -> Profile:
    """Infer a column's role, missing markers, notation and bins from its values and counts.

    `bins` is a number of bins or their edges; 0 makes each value a category. Unique whole numbers
    are more readily taken for a key if the column `is_first` in the table.
    """
    height = int(counts.sum())
    missing = parsing.is_missing(values, _markers_for(values) if markers is None else markers)
    spelled = np.flatnonzero(missing)[np.argsort(-counts[missing], kind="stable")]
    column = Profile(name, Role.CATEGORY, "", tuple(values.gather(spelled)))
    if missing.any():
        values, counts = values.filter(~missing), counts[~missing]
    if not len(values):
        return replace(column, role=Role.IGNORED, reason="it is empty")
    notation, parsed_share = parsing.guess_notation(values, counts)
    if bins == 0:
        return replace(column, reason="you asked for no bins")
    if parsed_share < PARSED_SHARE:
        if bins is not None:
            raise LowliftError(f"{name!r} holds text, and only numbers and dates can have bins")
        return _as_text(column, values, counts, height)
    if (
        parsing.sample_by_rows(values, counts).str.contains(RANGE_LABEL).sum() > 4
        and bins is None
        and notation in DECIMAL_MARKS
    ):
        return replace(_as_text(column, values, counts, height), reason="it has ranges already")
    column = replace(column, notation=notation)
    if (
        bins is None
        and notation in DECIMAL_MARKS
        and (coded := _as_codes(column, values, counts, is_first))
    ):
        return coded
    return _binned(column, parsing.parse(values, notation), counts, bins)


def _markers_for(values: pl.Series) -> list[str]:
    """Return the default missing markers, except those that are real values in this column.

    NA is a real value among short codes such as EMEA or De, and so is a minus beside a plus.
    """
    sample = values.to_list() if len(values) <= 2000 else []
    codes = sum(bool(_SHORT_CODE.fullmatch(text)) and text not in NOT_CODES for text in sample)
    is_codes = codes > max(len(sample) / 2, 1)
    ordinary = ["na"] * bool(is_codes) + ["-", "--"] * ("+" in sample)
    return [marker for marker in MISSING_MARKERS if marker not in ordinary]


def _as_text(column: Profile, values: pl.Series, counts: Ints, height: int) -> Profile:
    """Give a column of text the role of a key, a name or a category."""
    rows = int(counts.sum())
    distinct = counted(len(values), "value")
    if len(values) > 0.9 * rows:
        return replace(column, role=Role.KEY, reason=f"{distinct} in {counted(rows, 'row')}")
    # Typos make a long tail, so count the values that most rows have.
    usual = int(np.searchsorted(np.sort(counts)[::-1].cumsum(), 0.9 * rows)) + 1
    if usual > min(max(MOST_CATEGORIES, math.sqrt(height) / 2), max(rows / ROWS_A_CATEGORY, 2)):
        return replace(column, role=Role.NAME, reason=f"{distinct}, too many to mine")
    if np.average(values.str.len_chars().to_numpy(), weights=counts) > LONG_TEXT:
        return replace(column, role=Role.NAME, reason="long texts")
    return replace(column, reason=distinct)


def _as_codes(column: Profile, values: pl.Series, counts: Ints, is_first: bool) -> Profile | None:
    """Return a profile for numbers that are labels, such as postcodes, or None for amounts."""
    rows = int(counts.sum())
    sample = parsing.sample_by_rows(values, counts).str.strip_chars()
    numbers = parsing.parse(sample, column.notation or ".")
    digits = sample.filter(sample.str.contains(r"^\d+$"))
    if len(digits) > len(sample) / 2:
        widths = np.bincount(digits.str.len_bytes().to_numpy())
        width = widths.argmax() * (widths.max() > 0.85 * len(sample))
        is_round = digits.str.ends_with("00").sum() > len(digits) / 2
        # Amounts repeat about as often as chance has it. Codes repeat far less, or far more.
        seen, by_chance = _repeats(numbers, counts)
        is_long = width >= LONG_CODE_DIGITS and not is_round
        if not seen and rows > MOST_CODES and (is_first or is_long or by_chance > 5):
            return replace(column, role=Role.KEY, reason="whole numbers, none of which repeats")
        is_planned = seen > 2 * by_chance + 3 or 10 * seen + 5 < by_chance
        is_planned |= bool(
            np.ptp(np.nanpercentile(numbers, [25, 75])) < np.nanmedian(numbers) / 100
        )
        is_fixed = is_long or (width > 4 and is_planned and not is_round)
        if is_fixed or digits.str.contains(r"^0\d\d").any():
            role = Role.KEY if len(values) > 0.9 * rows else Role.NAME
            return replace(column, role=role, reason="digits of a fixed width, like a code")
    usual = int(np.searchsorted(np.sort(counts)[::-1].cumsum(), 0.99 * rows)) + 1
    is_small = (
        not np.any(numbers[np.abs(numbers) < 999] % 1) and np.nanmedian(np.abs(numbers)) < 100
    )
    if usual <= 2 or (is_small and usual <= min(MOST_CODES, rows / ROWS_A_CATEGORY)):
        return replace(column, reason=f"few numbers: {counted(len(values), 'value')}")
    return None


def _repeats(sample: Floats, counts: Ints) -> tuple[float, float]:
    """Return the number of pairs of rows with equal numbers, and the number expected by chance.

    The expectation assumes amounts that are spread smoothly over their range.
    """
    low, high = np.nanpercentile(sample, [25, 75])
    by_chance = float(counts.sum()) ** 2 / 2 / (2.2 * (high - low) + 1)
    return float((counts * (counts - 1)).sum() / 2), float(by_chance)


def _binned(
    column: Profile, quantities: Floats, counts: Ints, bins: int | Sequence[float | str] | None
) -> Profile:
    """Give a column of numbers or dates its bins: the user's edges, or bins of equal frequency."""
    role = Role.NUMBER if column.notation in DECIMAL_MARKS else Role.DATE
    if bins is not None and not isinstance(bins, int):
        edges = tuple(sorted(set(parsing.parse_edges(column.name, bins, role is Role.DATE))))
        return replace(column, role=role, reason="the bins that you gave", edges=edges)
    known = ~np.isnan(quantities)
    quantities, at = np.unique(quantities[known], return_inverse=True)
    counts = np.bincount(at, counts[known]).astype(np.int64)
    bins = bins or min(DEFAULT_BINS, max(int(math.sqrt(counts.sum()) / 6), 2))
    # A very common value, such as 0, is a category of its own. The rest share rows evenly.
    is_heavy = counts >= counts.sum() / max(bins, DEFAULT_BINS)
    light = np.where(is_heavy, 0, counts)
    parts = max(round(bins * light.sum() / counts.sum()), 1)
    shares = np.floor((light.cumsum() - light) * parts / max(light.sum(), 1))
    starts = is_heavy | np.append(False, is_heavy[:-1] | (np.diff(shares) > 0))
    edges, exact = (tuple(quantities[chosen].tolist()) for chosen in (starts, is_heavy))
    reason = (
        f"{counted(len(quantities), 'value')} in {counted(len(edges) + (not starts[0]), 'bin')}"
    )
    return replace(column, role=role, reason=reason, edges=edges, exact=exact)
