"""The formats in which dates are written, for `strptime`, and the calendar's constants."""

import re
from collections.abc import Collection
from functools import cache

import numpy as np
import polars as pl

from lowlift.arrays import Floats
from lowlift.text.searching import Tally, contains

SECONDS_A_DAY = 86_400
DAYS_A_YEAR = 365.25
SECONDS_A_YEAR = DAYS_A_YEAR * SECONDS_A_DAY
ISO_NOTATIONS = ("%Y-%m-%d", "%Y-%m-%d %H:%M:%S%.f")
TIME_OF_DAY = r"[ T]\d\d?:\d\d.*$"

_DAYS = [
    *(f"%Y{mark}%m{mark}%d" for mark in "-/."),
    *(
        f"{first}{mark}{second}{mark}{year}"
        for year in ("%y", "%Y")
        for mark in "/.-"
        for first, second in (("%d", "%m"), ("%m", "%d"))
    ),
    *(f"%y{mark}%m{mark}%d" for mark in "-/."),
    *("%d-%b-%y", "%d-%b-%Y", "%d %b %Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y"),
]
_TIMES = (
    " %H:%M",
    " %H:%M:%S%.f",
    "T%H:%M:%S%.f",
    "T%H:%M:%S%.f%#z",
    " %H:%M:%S%.f%#z",
    " %I:%M %p",
    " %I:%M:%S %p",
    "T%H:%M",
)
_FIRST_SECOND, _YEAR_1000, _LAST_SECOND = (
    np.array(["0001", "1000", "10000"], "datetime64[s]").astype(np.int64).tolist()
)
_DATE_START = r"^(\d{1,4}[-/. ]\w{1,9}[-/. ]\d{2,4}|\p{L}{3,9} \d\d?, \d{4})"


def parse_exactly(values: pl.Series, notation: str) -> Floats:
    """Each value as seconds since 1970; NaN where it does not have this format."""
    text = pl.lit(values).str.strip_chars()
    moments = pl.select(text.str.to_datetime(notation, strict=False, time_unit="ms", cache=False))
    seconds = moments.to_series().to_physical().cast(pl.Float64).to_numpy() / 1000
    is_date = (seconds >= _FIRST_SECOND) & (seconds < _LAST_SECOND)
    # A format with %Y also reads 08-11-16, as the year 8.
    early = np.flatnonzero(seconds < _YEAR_1000)
    if len(early):
        is_date[early] &= contains(values[early], r"\d{4}").to_numpy()
    return np.where(is_date, seconds, np.nan)


@cache
def is_date_format(notation: str) -> bool:
    try:
        parse_exactly(pl.Series(["1"]), notation)
    except pl.exceptions.PolarsError:
        return False
    return "%" in notation


def in_one_century(days: Floats) -> Floats:
    """Put dates that were written with two-digit years into the most compact span of years.

    The parser reads such years as 1970 to 2069. Dates after the widest gap move back a century.
    """
    known = np.unique(days[~np.isnan(days)])
    if len(known) < 2:
        return days
    century = 100 * DAYS_A_YEAR
    gaps = np.diff(known, append=known[0] + century)
    return np.where(days > known[gaps.argmax()], days - century, days)


def within_calendar(seconds: Floats) -> Floats:
    """Clip times, in seconds since 1970, to the years 1000 to 9999."""
    return seconds.clip(_YEAR_1000, _LAST_SECOND - SECONDS_A_DAY)


def date_notations(sample: pl.Series) -> list[str]:
    """Return the date formats worth trying: those punctuated like some of the sampled values."""
    days = sample.str.replace(TIME_OF_DAY, "")
    marks = set(days.str.replace_all(r"[[:alnum:]]+", "_"))
    fitting = [day for day in _DAYS if re.sub("%.", "_", day) in marks]
    times = _TIMES if (days != sample).any() else ()
    return [day + time for time in ("", *times) for day in fitting]


def usual_date_notations(sample: Tally) -> list[str]:
    """Like `date_notations`, but there are none unless most of the sample starts as dates do."""
    size = len(sample.texts)
    are_dates = sample.has_share(_DATE_START, (size // 2 + 1) / size)
    return date_notations(sample.series) if are_dates else []


def with_marks_in(texts: Collection[str], notations: list[str]) -> list[str]:
    """Leave out the formats whose colons, T or AM no text has, since to fail is slow."""
    colons, letters = max(text.count(":") for text in texts), "".join(texts).upper()
    return [
        one
        for one in notations
        if one.count(":") <= colons
        and ("T" not in one or "T" in letters)
        and ("%p" not in one or "M" in letters)
    ]
