"""What is worth a look but has no plain fix: sentinels, stray text and other formats."""

import re
from collections import Counter
from collections.abc import Iterator

import numpy as np

from lowlift.arrays import Floats, Ints
from lowlift.columns.column import ProfiledColumn
from lowlift.columns.parsing import parse, parse_edges
from lowlift.detection.values import Suspect, by_column, one_pattern
from lowlift.phrases import shown
from lowlift.scoring.verdicts import Verdict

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
LONGEST_SHAPED = 80


@by_column
def find_oddities(column: ProfiledColumn) -> Iterator[Suspect]:
    is_quantity = column.profile.is_quantity
    found = _among_quantities(column) if is_quantity else {"format": _other_shapes(column)}
    if not any(map(len, found.values())):
        return
    usual_counts = column.known_counts.copy()
    usual_counts[np.concatenate(list(found.values()))] = 0
    usual = shown(str(column.texts.filter(usual_counts == usual_counts.max()).min()))
    faults = {
        "sentinel": "a value that seems to stand for a missing one",
        "text": f"text among values such as {usual}",
        "format": f"another format than {usual}",
    }
    for kind, codes in found.items():
        suspects = dict.fromkeys(codes.tolist())
        yield from one_pattern(column, kind, faults[kind], suspects, verdict=Verdict.ODD)


def _among_quantities(column: ProfiledColumn) -> dict[str, Ints]:
    quantities = parse(column.values, column.profile.notation or ".")
    quantities[column.is_missing] = np.nan
    unread = np.flatnonzero(np.isnan(quantities) & ~column.is_missing)
    has_digit = column.values.gather(unread).str.contains(r"\d").to_numpy()
    sentinels = _sentinels(quantities, column.profile.is_date)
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


def _other_shapes(column: ProfiledColumn) -> Ints:
    """Where nearly all values have one shape with digits, such as (9) 9-9: the rare others."""
    sample, counts = column.sample, column.known_counts
    shaped = Counter(
        text for text in sample if len(text) <= LONGEST_SHAPED and re.search(r"\d", text)
    )
    if len(counts) < 10 or shaped.total() < USUAL_SHAPE_SHARE * len(sample):
        return np.empty(0, np.int64)
    ((shape, count),) = Counter(map(_shape, shaped.elements())).most_common(1)
    if count < USUAL_SHAPE_SHARE * len(sample):
        return np.empty(0, np.int64)
    is_rare = (counts > 0) & (counts <= 10 + counts.sum() / 1000)
    return np.flatnonzero(~column.texts.str.contains(f"^{shape}$").to_numpy() & is_rare)


def _shape(text: str) -> str:
    """A regular expression for all texts with the same runs of digits and letters."""
    runs = re.finditer(r"(\d+)|([^\W\d_]+)|(.)", text, re.DOTALL)
    return "".join(
        r"\d+" if run[1] else r"\p{L}+" if run[2] else rf"\x{{{ord(run[3]):x}}}" for run in runs
    )
