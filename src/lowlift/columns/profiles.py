"""What each column is, judged from its values and their counts alone."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np
import polars as pl

from lowlift.arrays import Codes, Floats, Ints
from lowlift.columns import parsing
from lowlift.columns.parsing import DECIMAL_MARKS, MISSING_MARKERS
from lowlift.phrases import counted

DEFAULT_BINS = 8
MOST_CODES = 25
MOST_CATEGORIES = 100
ROWS_A_CATEGORY = 5
PARSED_SHARE = 0.6
MISSING_LABEL = ""
RANGE_LABEL = r"^\d{1,3} ?- ?\d{1,3}$"


class Role(StrEnum):
    CATEGORY = "category"
    NUMBER = "number"
    DATE = "date"
    KEY = "key"  # nearly every row has its own value
    NAME = "name"  # names, codes and free text: too many values to mine
    IGNORED = "ignored"


@dataclass(frozen=True)
class Profile:
    """How a column is read. `missing` lists its markers, the most common first.

    Quantities are binned for mining: each of the `edges` starts a bin, after a first one that is
    open below. The bin that starts at a value in `exact` holds that value alone.
    """

    name: str
    role: Role
    reason: str
    missing: tuple[str, ...] = ()
    notation: str | None = None
    edges: tuple[float, ...] = ()
    exact: tuple[float, ...] = ()

    @property
    def is_binned(self) -> bool:
        return self.role in (Role.NUMBER, Role.DATE)

    @property
    def is_mined(self) -> bool:
        return self.is_binned or self.role is Role.CATEGORY

    @property
    def is_quantity(self) -> bool:
        """Whether the column holds numbers or dates, binned or not, that are no codes."""
        return self.is_mined and self.notation is not None

    def bin_labels(self) -> list[str]:
        texts = [parsing.spell(edge, self.notation or ".") for edge in self.edges]
        if not texts:
            return ["any"]
        inner = [
            low if edge in self.exact else f"{low} to under {high}"
            for edge, low, high in zip(self.edges, texts, texts[1:], strict=False)
        ]
        last = texts[-1] if self.edges[-1] in self.exact else f"{texts[-1]} or more"
        return [f"under {texts[0]}", *inner, last]

    def recoding(self, values: pl.Series) -> tuple[Codes, pl.Series]:
        """The items for mining: a code for each value, and the label of each code.

        All missing markers share the last label but one, which is blank. The last is for text
        among quantities.
        """
        missing = parsing.is_missing(values, self.missing)
        if self.is_binned:
            labels = pl.Series(self.bin_labels())
            quantities = parsing.parse(values, self.notation or ".")
            codes = np.searchsorted(self.edges, quantities, side="right")
            codes[np.isnan(quantities)] = len(labels) + 1
        else:
            labels, codes = values.filter(~missing), np.cumsum(~missing) - 1
        codes[missing] = len(labels)
        extra = [MISSING_LABEL, "other text"] if self.is_binned else [MISSING_LABEL]
        return codes.astype(np.int32), pl.concat([labels, pl.Series(extra)])


def profile_column(
    name: str,
    values: pl.Series,
    counts: Ints,
    markers: Collection[str] | None = None,
    bins: int | Sequence[float | str] | None = None,
) -> Profile:
    """`bins` is a number of bins or their edges; 0 makes each value a category."""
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
        return _as_text(column, values, counts, height)
    if (
        parsing.sample_by_rows(values, counts).str.contains(RANGE_LABEL).sum() > 4
        and bins is None
        and notation in DECIMAL_MARKS
    ):
        return replace(_as_text(column, values, counts, height), reason="it has ranges already")
    column = replace(column, notation=notation)
    if bins is None and notation in DECIMAL_MARKS and (coded := _as_codes(column, values, counts)):
        return coded
    return _binned(column, parsing.parse(values, notation), counts, bins)


def _markers_for(values: pl.Series) -> list[str]:
    """Among two-letter codes, NA is one of them, and beside + so is a minus."""
    sample = values.head(2000)
    is_codes = sample.str.contains("^[A-Z][A-Za-z]$").sum() > max(len(sample) / 2, 1)
    ordinary = ["na"] * bool(is_codes) + ["-", "--"] * ("+" in sample)
    return [marker for marker in MISSING_MARKERS if marker not in ordinary]


def _as_text(column: Profile, values: pl.Series, counts: Ints, height: int) -> Profile:
    rows, distinct = int(counts.sum()), counted(len(values), "value")
    if len(values) > 0.9 * rows:
        return replace(column, role=Role.KEY, reason=f"{distinct} in {counted(rows, 'row')}")
    # Typos make a long tail, so count the values that most rows have.
    usual = int(np.searchsorted(np.sort(counts)[::-1].cumsum(), 0.9 * rows)) + 1
    if usual > min(max(MOST_CATEGORIES, math.sqrt(height) / 2), max(rows / ROWS_A_CATEGORY, 2)):
        return replace(column, role=Role.NAME, reason=f"{distinct}, too many to mine")
    if np.average(values.str.len_chars().to_numpy(), weights=counts) > 60:
        return replace(column, role=Role.NAME, reason="long texts")
    return replace(column, reason=distinct)


def _as_codes(column: Profile, values: pl.Series, counts: Ints) -> Profile | None:
    """Numbers that name things, and do not measure them."""
    usual = int(np.searchsorted(np.sort(counts)[::-1].cumsum(), 0.99 * counts.sum())) + 1
    sample = parsing.sample_by_rows(values, counts).str.strip_chars()
    digits = sample.filter(sample.str.contains(r"^\d+$"))
    is_whole = len(digits) > len(sample) / 2
    if is_whole and len(values) == counts.sum() > MOST_CODES:
        return replace(column, role=Role.KEY, reason="whole numbers, none of which repeats")
    widths = np.bincount(digits.str.len_bytes().to_numpy(), minlength=1)
    is_fixed_width = widths.argmax() > 4 and widths.max() > 0.85 * len(sample)
    is_round = digits.str.ends_with("00").sum() > len(digits) / 2
    if (is_fixed_width and not is_round) or digits.str.contains(r"^0\d\d").any():
        role = Role.KEY if len(values) > 0.9 * counts.sum() else Role.NAME
        return replace(column, role=role, reason="digits of a fixed width, like a code")
    numbers = parsing.parse(sample, column.notation or ".")
    is_small = (
        not np.any(numbers[np.abs(numbers) < 999] % 1) and np.nanmedian(np.abs(numbers)) < 100
    )
    if usual <= 2 or (is_small and usual <= min(MOST_CODES, counts.sum() / ROWS_A_CATEGORY)):
        return replace(column, reason=f"few numbers: {counted(len(values), 'value')}")
    return None


def _binned(
    column: Profile, quantities: Floats, counts: Ints, bins: int | Sequence[float | str] | None
) -> Profile:
    role = Role.NUMBER if column.notation in DECIMAL_MARKS else Role.DATE
    if bins is not None and not isinstance(bins, int):
        edges = tuple(sorted(set(parsing.parse_edges(column.name, bins, role is Role.DATE))))
        return replace(column, role=role, reason="the bins that you gave", edges=edges)
    known = ~np.isnan(quantities)
    quantities, at = np.unique(quantities[known], return_inverse=True)
    counts = np.bincount(at, counts[known])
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
