"""Reading dates with their times of day and their zones."""

import re
from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

import numpy as np
import polars as pl

from lowlift.domains.cells import PARSED_SHARE, Cells
from lowlift.domains.dates.centuries import in_centuries
from lowlift.domains.dates.days import read_days
from lowlift.domains.dates.formats import SECONDS_A_DAY, TIME_OF_DAY, parse_exactly
from lowlift.domains.dates.orders import order_of
from lowlift.domains.dates.readings import read_time
from lowlift.domains.headings import has_word
from lowlift.table.encoding import sorted_codes

SERIALS = "excel"
"""In place of a format: days as a spreadsheet counts them."""

MOMENT = pl.Datetime("us")
_FIRST_SERIAL, _LAST_SERIAL = 61, 2_958_465  # Before March 1900, spreadsheets disagree.
_SERIAL_OF_1970 = (date(1970, 1, 1) - date(1899, 12, 30)).days
_ZONE = r" ?(?:Z|UTC|GMT|(?:UTC|GMT)?[-+][01]\d(?::?[0-5]\d)?)$"
_HOURS = r"^ \d\d?:\d\d ?-\d\d:\d\d$"  # 10:00-11:00 has no zone.


class Moments(NamedTuple):
    moments: pl.Series  # as the clock showed them; null if a text was not read
    offsets: pl.Series  # minutes ahead of UTC; null without a zone
    lacks_order: pl.Series
    lacks_century: pl.Series


def read_moments(texts: pl.Series, notation: str = "", years: Sequence[int] = ()) -> Moments:
    """Read trimmed texts. Those that fit a given notation are read by it, and the rest as usual."""
    if not notation:
        return _in_any_format(texts, "", years)
    given = _from_serials(texts) if notation == SERIALS else _by_notation(texts, notation)
    is_given = given.is_not_null()
    rest = _in_any_format(texts.set(is_given, ""), order_of(notation), years)
    moments = in_centuries(given.fill_null(rest.moments), is_given & ("%y" in notation), years)
    has_zones = re.search(r"%[:#]*z|%\+", notation)
    return Moments(
        moments,
        rest.offsets.set(is_given, 0) if has_zones else rest.offsets,
        rest.lacks_order,
        rest.lacks_century | (is_given & moments.is_null()),
    )


def are_dates(cells: Cells) -> bool:
    """Whether most cells are dates in some format, be their order or century in doubt."""
    is_headed = has_word(cells.name, "date")
    if not is_headed and not cells.has_share(r"\d\D.*\d", PARSED_SHARE):
        return False  # Eight digits may be any number.
    found = read_moments(cells.sample)
    is_date = found.moments.is_not_null() | found.lacks_order | found.lacks_century
    # Versions such as 3.7.14 read as dates too, but do not reach the end of a month.
    is_version = cells.has_share(r"^\d\d?\.\d\d?\.\d\d$", PARSED_SHARE)
    is_version &= not (is_headed or cells.share_matching(r"\b(?:2[89]|3[01])\."))
    return is_date.sum() >= PARSED_SHARE * len(is_date) and not is_version


def _by_notation(texts: pl.Series, notation: str) -> pl.Series:
    moments = texts.str.to_datetime(notation, strict=False, time_unit="us")
    is_unfit = pl.Series(np.isnan(parse_exactly(texts, notation)))
    return moments.dt.replace_time_zone(None).set(is_unfit, None)


def _from_serials(texts: pl.Series) -> pl.Series:
    serials = texts.cast(pl.Float64, strict=False)
    serials = serials.set(~serials.is_between(_FIRST_SERIAL, _LAST_SERIAL).fill_null(False), None)
    seconds = ((serials - _SERIAL_OF_1970) * SECONDS_A_DAY).round().cast(pl.Int64)
    return (seconds * 1_000_000).cast(MOMENT)


def _in_any_format(texts: pl.Series, order: str, years: Sequence[int]) -> Moments:
    """Days and times repeat far more than their pairs do, so each is read by itself."""
    cut = pl.col("text").str.find(TIME_OF_DAY).fill_null(pl.col("text").str.len_bytes())
    parts = texts.to_frame("text").with_columns(cut=cut)
    day_texts, day_codes = sorted_codes(parts.select(pl.col("text").str.head("cut")).to_series())
    time_texts, time_codes = sorted_codes(parts.select(pl.col("text").str.slice("cut")).to_series())
    days = read_days(day_texts.str.strip_chars_end(", "), order, years)
    clocks, offsets = _clocks(time_texts)
    moments = days.days.cast(MOMENT).gather(day_codes) + clocks.gather(time_codes)
    doubts = (one.gather(day_codes) for one in (days.lacks_order, days.lacks_century))
    return Moments(moments, offsets.gather(time_codes), *doubts)


def _clocks(texts: pl.Series) -> tuple[pl.Series, pl.Series]:
    """The time since midnight, and the zone's offset, of what follows each day."""
    zones = texts.str.extract(_ZONE, 0).set(texts.str.contains(_HOURS), None)
    if zones.count():
        texts = texts.str.strip_suffix(zones.fill_null(""))
    times = texts.str.slice(1).str.to_time("%H:%M:%S%.f", strict=False)
    odd = times.is_null().arg_true()
    read = [read_time(text or " 0:00") for text in texts.gather(odd)]
    nanoseconds = times.scatter(odd, pl.Series(read, dtype=pl.Time)).cast(pl.Int64)
    is_too_fine = (nanoseconds % 1000 != 0).fill_null(False)
    clocks = (nanoseconds.set(is_too_fine, None) // 1000).cast(pl.Duration("us"))
    digits = zones.str.replace_all(r"\D", "").str.pad_end(4, "0").cast(pl.Int64)
    signs = 1 - 2 * zones.str.contains("-", literal=True).cast(pl.Int64)
    return clocks, signs * (digits // 100 * 60 + digits % 100)
