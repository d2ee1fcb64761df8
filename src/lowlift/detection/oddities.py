"""What is worth a look but is never changed: sentinels, stray text, other formats, duplicates."""

import re
from collections import Counter

import numpy as np
import polars as pl

from lowlift.arrays import Flags, Floats, Ints
from lowlift.columns.parsing import parse, parse_edges, sample_by_rows
from lowlift.columns.profiles import Profile, Role
from lowlift.detection.candidates import NO_SUGGESTION, Evidence, Pattern
from lowlift.phrases import counted, shown
from lowlift.table.dataset import Dataset

CONFIDENCE = 0.5  # Such a cell is odd for certain, but nothing says that it is wrong.
SENTINEL_NUMBERS = [
    -1.0,
    *(sign * (10.0**digits - 1) for sign in (1, -1) for digits in range(2, 13)),
]
SENTINEL_DAYS = [
    "0001-01-01",
    "1753-01-01",
    "1800-01-01",
    "1899-12-30",
    "1899-12-31",
    "1900-01-01",
    "1901-01-01",
    "1904-01-01",
    "1970-01-01",
    "2099-12-31",
    "2999-12-31",
    "9999-01-01",
    "9999-12-31",
]
USUAL_SHAPE_SHARE = 0.9


def find_oddities(dataset: Dataset, profiles: list[Profile], missing: Flags) -> Evidence:
    parts = []
    for column, is_missing in enumerate(np.split(missing, dataset.offsets[1:-1])):
        profile, values, counts = profiles[column], dataset.values[column], dataset.counts[column]
        if profile.role is Role.IGNORED:
            continue
        if profile.is_quantity:
            found = _among_quantities(profile, values, ~is_missing)
        else:
            found = {"format": _other_shapes(values, counts, ~is_missing)}
        if any(map(len, found.values())):
            usual_counts = counts * ~is_missing
            usual_counts[np.concatenate(list(found.values()))] = 0
            usual = shown(values[int(usual_counts.argmax())])
            parts += [
                _evidence(dataset, column, kind, codes, usual)
                for kind, codes in found.items()
                if len(codes)
            ]
    return Evidence.concatenate(parts)


def _among_quantities(profile: Profile, values: pl.Series, is_known: Flags) -> dict[str, Ints]:
    quantities = np.where(is_known, parse(values, profile.notation or "."), np.nan)
    unread = np.flatnonzero(np.isnan(quantities) & is_known)
    has_digit = values.gather(unread).str.contains(r"\d").to_numpy()
    sentinels = _sentinels(quantities, are_dates=profile.role is Role.DATE)
    return {"sentinel": sentinels, "text": unread[~has_digit], "format": unread[has_digit]}


def _sentinels(quantities: Floats, are_dates: bool) -> Ints:
    """A usual stand-in that lies far from the rest, or is the only negative number among many."""
    marks = parse_edges("", SENTINEL_DAYS, as_dates=True) if are_dates else SENTINEL_NUMBERS
    is_marked = np.isin(quantities, marks)
    rest, marked = quantities[~is_marked & ~np.isnan(quantities)], quantities[is_marked]
    if len(rest) < 2:
        return np.empty(0, np.int64)
    # Among many values, leave out the outermost, which may be a total or another error.
    outer = int(len(rest) > 100)
    low, high = np.partition(rest, [outer, -1 - outer])[[outer, -1 - outer]]
    is_apart = np.maximum(low - marked, marked - high) > max(
        (high - low) / (8 if are_dates else 2), 2
    )
    return np.flatnonzero(is_marked)[is_apart | ((marked < 0) & (low >= 0) & (len(rest) > 20))]


def _other_shapes(values: pl.Series, counts: Ints, is_known: Flags) -> Ints:
    """Where nearly all values have one shape with digits, such as (9) 9-9: the rare others."""
    sample = sample_by_rows(values, counts * is_known)
    ((shape, count),) = Counter(_shape(text[:80]) for text in sample).most_common(1)
    if r"\d" not in shape or count < USUAL_SHAPE_SHARE * len(sample) or len(values) < 10:
        return np.empty(0, np.int64)
    is_rare = counts <= 10 + counts.sum() / 1000
    return np.flatnonzero(~values.str.contains(f"^{shape}$").to_numpy() & is_known & is_rare)


def _shape(text: str) -> str:
    """A regular expression for all texts with the same runs of digits and letters."""
    runs = re.finditer(r"(\d+)|([^\W\d_]+)|(.)", text, re.DOTALL)
    return "".join(
        r"\d+" if run[1] else r"\p{L}+" if run[2] else rf"\x{{{ord(run[3]):x}}}" for run in runs
    )


def _evidence(dataset: Dataset, column: int, kind: str, codes: Ints, usual: str) -> Evidence:
    name, seen = dataset.names[column], int(dataset.counts[column][codes].sum())
    example = shown(dataset.values[column][int(codes[0])])
    what = {
        "sentinel": f"a value such as {example}, which seems to stand for a missing one",
        "text": f"text such as {example} among values such as {usual}",
        "format": f"another format, such as {example} among values such as {usual}",
    }[kind]
    rows, _ = dataset.rows_with((codes + dataset.offsets[column]).astype(np.int32))
    pattern = Pattern(kind, f"{shown(name)} has {what}: {counted(seen, 'row')}", (name,), seen=seen)
    return Evidence.of(
        [pattern],
        row=rows,
        column=column,
        suggested_item=NO_SUGGESTION,
        confidence=CONFIDENCE,
        pattern=0,
    )
