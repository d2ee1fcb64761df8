"""Ranges that a spreadsheet took for dates, as 10-19 became Oct-19."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from lowlift.detectors.suspects import Suspect, by_column, one_pattern
from lowlift.domains.column import ProfiledColumn
from lowlift.domains.dates.readings import MONTH_NAMES
from lowlift.scoring.verdicts import Verdict
from lowlift.text.searching import contains

MOST_VALUES = 200
_MONTHS = [name[:3] for name in MONTH_NAMES]
_MONTH = f"({'|'.join(_MONTHS)})"
_SHORT_DATE = re.compile(rf"(\d\d?)-{_MONTH}|{_MONTH}-(\d\d?)")
_FULL_DATE = re.compile(r"(?:(\d{4})-(\d\d)-(\d\d)|(\d\d?)/(\d\d?)/(\d{4}))(?:[ t]0?0:00(?::00)?)?")
_RANGE = re.compile(r"(\d{1,3})( ?- ?)(\d{1,3})")
_OPEN_RANGE = re.compile(r"\d+ ?(?:\+|or more)|(?:[<>≤≥]=?|over|under|(?:more|less) than) ?\d+")
FAULT = "ranges that a spreadsheet seems to have made dates"


class Range(NamedTuple):
    low: int
    high: int

    def overlaps(self, other: Range) -> bool:
        return self != other and self.low < other.high and other.low < self.high

    def adjoins(self, other: Range) -> bool:
        return self == other or other.low - self.high in (0, 1) or self.low - other.high in (0, 1)

    @property
    def could_be_day(self) -> bool:
        return 1 <= min(self) <= 12 and max(self) <= 31


@by_column
def find_dated_ranges(column: ProfiledColumn) -> Iterator[Suspect]:
    """Find dates among ranges. One that fills a gap between the others gets its range back."""
    if len(column.values) > MOST_VALUES or not contains(column.texts, r"\d-|-\d").any():
        return
    texts = [text.strip().lower() for text in column.texts]
    readings = {code: own for code, text in enumerate(texts) if (own := _readings(text))}
    written = [match for text in texts if (match := _RANGE.fullmatch(text))]
    kept = [Range(int(match[1]), int(match[3])) for match in written]
    is_label = np.array([bool(_RANGE.fullmatch(one) or _OPEN_RANGE.match(one)) for one in texts])
    covered = column.counts[is_label].sum() + column.counts[list(readings)].sum()
    if not (readings and is_label.any()) or covered < column.known_rows / 2:
        return
    ranges = _in_gaps(readings, kept)
    if len(ranges) == len(readings):
        dash = written[0][2] if written else "-"
        mended = {code: f"{one.low}{dash}{one.high}" for code, one in ranges.items()}
        yield from one_pattern(column, "format", FAULT, mended, "replace", Verdict.PLAIN)
    elif sum(not one.could_be_day for one in kept) > len(kept) / 2:
        # Such pairs may be scores, and a date does not tell which of its numbers came first.
        unknown = dict.fromkeys(readings)
        yield from one_pattern(column, "format", FAULT, unknown, verdict=Verdict.LIKELY)


def _readings(text: str) -> set[Range]:
    """The pairs of numbers from which a spreadsheet could have made this date."""
    if match := _SHORT_DATE.fullmatch(text):
        pairs = [(int(match[1] or match[4]), _MONTHS.index(match[2] or match[3]) + 1)]
    elif match := _FULL_DATE.fullmatch(text):
        *parts, year = sorted(int(part) for part in match.groups() if part)
        # Where the second number is no day, it becomes the year, on the first of the month.
        pairs = [(parts[0], parts[1]), *[(parts[1], year % 100)] * (parts[0] == 1)]
    else:
        pairs = []
    return {Range(*sorted(pair)) for pair in pairs}


def _in_gaps(readings: dict[int, set[Range]], kept: list[Range]) -> dict[int, Range]:
    """For each date that has one, the only reading that adjoins a range and overlaps none."""
    if any(one.low >= one.high for one in kept):
        return {}
    found = {}
    for code, own in readings.items():
        others = [ranges for other, ranges in readings.items() if other != code]
        sure = [*kept, *(one for ranges in others if len(ranges) == 1 for one in ranges)]
        possible = set(kept).union(*others)
        fitting = [
            one
            for one in own
            if one.low < one.high
            and any(map(one.adjoins, possible))
            and not any(map(one.overlaps, sure))
        ]
        if len(fitting) == 1:
            found[code] = fitting[0]
    return found
