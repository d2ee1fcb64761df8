"""Numbers, dates and missing markers, as people spell them.

A *notation* is how one column spells its quantities: "." or "," for the decimal mark, or a date
format for `strptime`.
"""

import re
from collections.abc import Collection, Iterable
from datetime import UTC, datetime, timedelta

import numpy as np
import polars as pl

from lowlift.arrays import Flags, Floats, Ints
from lowlift.errors import LowliftError

MISSING_MARKERS = ("", "?", "n/a", "na", "n.a.", "#n/a", "<na>", "null", "nan", "-", "--", "\\n")
DECIMAL_MARKS = (".", ",")
SAMPLE_VALUES = 400
FEW_VALUES = 3000  # Up to this many values, a Python loop is faster than Polars.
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


def is_missing(values: pl.Series, markers: Collection[str]) -> Flags:
    """Return whether each value is blank or a marker, ignoring case and surrounding spaces."""
    folded = {"", *(marker.strip().lower() for marker in markers)}
    if len(values) <= FEW_VALUES:
        return np.array([text.strip().lower() in folded for text in values.to_list()], np.bool_)
    is_short = values.str.len_bytes() <= max(map(len, folded))
    short = np.flatnonzero((is_short | values.str.contains(r"^\s|\s$")).to_numpy())
    missing = np.zeros(len(values), np.bool_)
    stripped = values.gather(short).str.strip_chars()
    missing[short] = stripped.str.to_lowercase().is_in(folded).to_numpy()
    return missing


def parse(values: pl.Series, notation: str) -> Floats:
    """Each value as a number, or as seconds since 1970; NaN where it is not one.

    An ISO date may come with or without its time, as a timestamp at midnight does.
    """
    quantities = parse_exactly(values, notation)
    if notation in ISO_NOTATIONS and len(unread := np.flatnonzero(np.isnan(quantities))):
        other = ISO_NOTATIONS[notation == ISO_NOTATIONS[0]]
        quantities[unread] = parse_exactly(values.gather(unread), other)
    return quantities


def parse_exactly(values: pl.Series, notation: str) -> Floats:
    """Like `parse`, but an ISO date must have its time if and only if the notation has one."""
    text = values.str.strip_chars()
    if notation in DECIMAL_MARKS:
        group = r"[ \u{a0}\u{202f}'" + ("," if notation == "." else ".") + "]"
        is_grouped = text.str.contains(rf"^[-+]?[1-9]\d{{0,2}}({group}\d{{3}})+(\{notation}\d+)?$")
        if is_grouped.any():
            text = text.str.replace_all(group, "").zip_with(is_grouped, text)
        if notation == ",":
            text = text.str.replace(".", "x", literal=True).str.replace(",", ".", literal=True)
        numbers = text.cast(pl.Float64, strict=False).to_numpy()
        return np.where(np.isfinite(numbers), numbers, np.nan)
    moments = text.str.to_datetime(notation, strict=False, time_unit="ms")
    seconds = moments.dt.epoch("ms").cast(pl.Float64).to_numpy() / 1000
    is_date = (seconds >= _FIRST_SECOND) & (seconds < _LAST_SECOND)
    # A format with %Y also reads 08-11-16, as the year 8.
    early = np.flatnonzero(seconds < _YEAR_1000)
    if len(early):
        is_date[early] &= text.gather(early).str.contains(r"\d{4}").to_numpy()
    return np.where(is_date, seconds, np.nan)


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


def sample_by_rows(values: pl.Series, counts: Ints) -> pl.Series:
    """Return a sample of the column's cells, in which a value appears in proportion to its rows."""
    # Unique values are in row order, so choose by hash, which ignores that order.
    if len(values) > SAMPLE_VALUES and counts.max() == 1:
        hashes = np.where(counts > 0, values.hash().to_numpy(), np.iinfo(np.uint64).max)
        size = min(SAMPLE_VALUES, int(counts.sum()))
        # Nearly always, the few hashes under this bound are enough.
        low = np.flatnonzero(hashes < np.uint64(2**64 * min(4 * size / len(values), 0.5)))
        low = low if len(low) > size else np.arange(len(hashes))
        chosen = low[np.argpartition(hashes[low], size)[:size]]
        return values.gather(chosen).sort()
    rows = np.linspace(1, int(counts.sum()), min(SAMPLE_VALUES, int(counts.sum())))
    return values.gather(np.searchsorted(counts.cumsum(), rows))


def guess_notation(values: pl.Series, counts: Ints) -> tuple[str, float]:
    """Return the notation that parses the most cells, and the share of cells that can be parsed.

    For dates, the share also counts cells in other date formats.
    """
    values = sample_by_rows(values, counts).str.strip_chars()
    if not values.str.contains(r"\d").any():
        return DECIMAL_MARKS[0], 0.0
    are_dates = values.str.contains(_DATE_START).sum() > len(values) / 2
    notations = date_notations(values) if are_dates else []
    readings = {one: parse_exactly(values, one) for one in notations or DECIMAL_MARKS}
    shares = {one: float(np.mean(~np.isnan(read))) for one, read in readings.items()}
    best = max(shares, key=shares.__getitem__)
    if "%y" in best and shares[best]:
        # 08-11-16 has three readings. Take the one with the least spread, since days mistaken for
        # years scatter the dates over decades.
        tied = (one for one in shares if shares[one] == shares[best])
        best = min(tied, key=lambda one: round(np.nanstd(readings[one]) / SECONDS_A_YEAR))
    if best in DECIMAL_MARKS:
        return best, shares[best]
    return best, float(np.mean(np.any(~np.isnan(list(readings.values())), axis=0)))


def date_notations(sample: pl.Series) -> list[str]:
    """Return the date formats worth trying: those punctuated like some of the sampled values."""
    days = sample.str.replace(TIME_OF_DAY, "")
    marks = set(days.str.replace_all(r"[[:alnum:]]+", "_"))
    fitting = [day for day in _DAYS if re.sub("%.", "_", day) in marks]
    times = _TIMES if (days != sample).any() else ()
    return [day + time for time in ("", *times) for day in fitting]


def spell(quantity: float, notation: str) -> str:
    """Format a quantity independently of any locale, as a plain number or an ISO date."""
    if notation in DECIMAL_MARKS:
        return f"{quantity:.15g}"
    moment = datetime(1970, 1, 1) + timedelta(seconds=quantity)
    return moment.isoformat(" ").removesuffix(" 00:00:00")


def parse_edges(
    column: str, edges: Iterable[float | str], as_dates: bool, noun: str = "bin edges"
) -> list[float]:
    """Convert the user's bin edges, which are numbers or ISO dates, to numbers or seconds."""
    try:
        if as_dates:
            return [
                datetime.fromisoformat(str(edge)).replace(tzinfo=UTC).timestamp() for edge in edges
            ]
        return [float(edge) for edge in edges]
    except ValueError:
        kind = "dates such as 2020-12-31" if as_dates else "numbers"
        raise LowliftError(f"the {noun} of {column!r} must be {kind}") from None
