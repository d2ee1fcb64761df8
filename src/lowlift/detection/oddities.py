"""What is worth a look but is never changed: sentinels, stray text, other formats, duplicates."""

import re
from collections import Counter

import numpy as np
import polars as pl

from lowlift.arrays import Flags, Ints
from lowlift.dataset import Dataset
from lowlift.detection.columns import Profile, Role
from lowlift.detection.evidence import NO_SUGGESTION, Evidence, Pattern, sample_rows
from lowlift.detection.parsing import DECIMAL_MARKS, parse, parse_edges
from lowlift.phrases import counted, shown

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
    for column, profile in enumerate(profiles):
        start, stop = dataset.offsets[column : column + 2]
        if profile.role is Role.IGNORED:
            continue
        values, is_known = dataset.values[column], ~missing[start:stop]
        if profile.notation is not None and profile.is_mined:
            found = _among_quantities(profile, values, is_known)
        else:
            found = [_other_shapes(values, dataset.counts[column], is_known)]
        usual = (
            shown(
                values[
                    int(
                        np.argmax(
                            dataset.counts[column]
                            * (
                                is_known
                                & ~np.isin(
                                    np.arange(len(values)),
                                    np.concatenate([codes for _, codes in found]),
                                )
                            )
                        )
                    )
                ]
            )
            if any(len(codes) for _, codes in found)
            else ""
        )
        parts += [
            _evidence(dataset, column, kind, codes, usual) for kind, codes in found if len(codes)
        ]
    return Evidence.concatenate(parts)


def _among_quantities(
    profile: Profile, values: pl.Series, is_known: Flags
) -> list[tuple[str, Ints]]:
    notation = profile.notation or "."
    quantities = parse(values, notation)
    unread = np.flatnonzero(np.isnan(quantities) & is_known)
    has_digit = values.gather(unread).str.contains(r"\d").to_numpy()
    marks = (
        SENTINEL_NUMBERS
        if notation in DECIMAL_MARKS
        else parse_edges("", SENTINEL_DAYS, as_dates=True)
    )
    is_marked = np.isin(quantities, marks) & is_known
    rest = quantities[~is_marked & ~np.isnan(quantities)]
    sentinels = np.flatnonzero(is_marked)[: None if len(rest) > 1 else 0]
    if len(sentinels):
        low, high, marked = rest.min(), rest.max(), quantities[sentinels]
        # It must stand well apart, or be the only kind of negative number among many.
        is_apart = np.maximum(low - marked, marked - high) > max(
            (high - low) / (2 if notation in DECIMAL_MARKS else 8), 2
        )
        sentinels = sentinels[is_apart | ((marked < 0) & (low >= 0) & (len(rest) > 20))]
    return [("sentinel", sentinels), ("text", unread[~has_digit]), ("format", unread[has_digit])]


def _other_shapes(values: pl.Series, counts: Ints, is_known: Flags) -> tuple[str, Ints]:
    """Where nearly all values have one shape with digits in it, such as (9) 9-9: the others."""
    drawn = sample_rows(len(values), 500)
    drawn = drawn[is_known[drawn]]
    shapes: Counter[str] = Counter()
    for text, count in zip(values.gather(drawn), counts[drawn].tolist(), strict=True):
        shapes[_shape(text[:80])] += count
    shape, count = (shapes.most_common(1) or [("", 0)])[0]
    if r"\d" not in shape or count < USUAL_SHAPE_SHARE * shapes.total() or len(values) < 10:
        return "format", drawn[:0]
    others = np.flatnonzero(~values.str.contains(f"^{shape}$").to_numpy() & is_known)
    return "format", others[
        : None if counts[others].sum() <= (1 - USUAL_SHAPE_SHARE) * counts.sum() else 0
    ]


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
