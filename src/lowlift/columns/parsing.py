"""Numbers, dates and missing markers, as people spell them.

A *notation* is how one column spells its quantities: "." or "," for the decimal mark, or a date
format for `strptime`.
"""

from collections.abc import Collection, Iterable
from datetime import UTC, datetime, timedelta

import numpy as np
import polars as pl

from lowlift.arrays import Flags, Floats, Ints
from lowlift.errors import LowliftError

MISSING_MARKERS = ("", "?", "n/a", "na", "n.a.", "#n/a", "<na>", "null", "nan", "-", "--", "\\n")
DECIMAL_MARKS = (".", ",")
SAMPLE_VALUES = 400

_DAYS = [
    *(f"%Y{mark}%m{mark}%d" for mark in "-/."),
    *(
        f"{first}{mark}{second}{mark}{year}"
        for year in ("%y", "%Y")
        for mark in "/.-"
        for first, second in (("%d", "%m"), ("%m", "%d"))
    ),
    *("%d-%b-%y", "%d-%b-%Y", "%d %b %Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y"),
]
_TIMES = (
    " %H:%M",
    " %H:%M:%S%.f",
    "T%H:%M:%S%.f",
    "T%H:%M:%S%.f%#z",
    " %H:%M:%S%.f%#z",
    " %I:%M %p",
)
_DATE_START = r"^(\d{1,4}[-/. ]\w{1,9}[-/. ]\d{2,4}|\p{L}{3,9} \d\d?, \d{4})"


def is_missing(values: pl.Series, markers: Collection[str]) -> Flags:
    """Markers count in any letter case and with spaces around them. A blank always counts."""
    folded = {"", *(marker.strip().lower() for marker in markers)}
    short = np.flatnonzero((values.str.len_bytes() <= max(map(len, folded)) + 8).to_numpy())
    missing = np.zeros(len(values), np.bool_)
    stripped = values.gather(short).str.strip_chars()
    missing[short] = stripped.str.to_lowercase().is_in(folded).to_numpy()
    return missing


def parse(values: pl.Series, notation: str) -> Floats:
    """Each value as a number, or as seconds since 1970; NaN where it is not one."""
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
    return moments.dt.epoch("ms").cast(pl.Float64).to_numpy() / 1000


def sample_by_rows(values: pl.Series, counts: Ints) -> pl.Series:
    """Evenly drawn cells, so that the common values speak."""
    rows = np.linspace(1, counts.sum(), min(SAMPLE_VALUES, counts.sum()))
    return values.gather(np.searchsorted(counts.cumsum(), rows))


def guess_notation(values: pl.Series, counts: Ints) -> tuple[str, float]:
    """The notation that reads the most rows, and their share."""
    values = sample_by_rows(values, counts).str.strip_chars()
    notations = list(DECIMAL_MARKS)
    if not values.str.contains(r"\d").any():
        return notations[0], 0.0
    if values.str.contains(_DATE_START).sum() > len(values) / 2:
        times = _TIMES if values.str.contains(":").any() else ()
        notations += [day + time for time in ("", *times) for day in _DAYS]
    shares = [np.mean(~np.isnan(parse(values, one))) for one in notations]
    return notations[int(np.argmax(shares))], float(max(shares))


def spell(quantity: float, notation: str) -> str:
    """A quantity as it reads in any country: a plain number, or an ISO date."""
    if notation in DECIMAL_MARKS:
        return f"{quantity:.15g}"
    moment = datetime(1970, 1, 1) + timedelta(seconds=quantity)
    return moment.isoformat(" ").removesuffix(" 00:00:00")


def parse_edges(column: str, edges: Iterable[float | str], as_dates: bool) -> list[float]:
    """Bin edges as the user gives them: numbers, or ISO dates."""
    try:
        if as_dates:
            return [
                datetime.fromisoformat(str(edge)).replace(tzinfo=UTC).timestamp() for edge in edges
            ]
        return [float(edge) for edge in edges]
    except ValueError:
        kind = "dates such as 2020-12-31" if as_dates else "numbers"
        raise LowliftError(f"the bin edges of {column!r} must be {kind}") from None
