"""The century of a year that was written with two digits."""

from collections.abc import Sequence
from datetime import date

import numpy as np
import polars as pl

from lowlift.arrays import Flags, Ints

RECENT_YEARS = 50
YEARS_AHEAD = 10  # how far a year in the future may lie beyond the known ones
LEAST_SLACK = 15  # A span that is longer by so few years is as likely.
_FIRST_YEARS = np.arange(1700, 2001)  # of the spans of a hundred years that are tried


def full_years_in(texts: pl.Series) -> Ints:
    """The first and last of the years that the texts write with four digits, but for strays."""
    years = texts.str.extract(r"\b((?:1[7-9]|20)\d\d)\b").drop_nulls().cast(pl.Int64).to_numpy()
    return np.percentile(years, [1, 99], method="nearest") if len(years) else years


def with_centuries(short: Ints, known: Ints) -> tuple[Ints, Flags]:
    """Return the likeliest full year for each of the distinct short ones, and whether it is sure.

    The years are put in the most compact span that has the `known` years too. A year is sure if
    all spans that are nearly as compact agree on it.
    """
    now = date.today().year
    if not len(known):  # With nothing else to go by, 19 is 2019, but 55 may be anything.
        past = np.sort(now - (now - short) % 100)
        known = past[past > now - RECENT_YEARS][-1:]
    choices = _FIRST_YEARS[:, None] + (short - _FIRST_YEARS[:, None]) % 100
    spans = np.ptp(np.hstack([choices, np.tile(known, (len(choices), 1))]), axis=1)
    slack = max((100 - spans.min()) / 2, LEAST_SLACK)
    choices = choices[spans <= spans.min() + slack]
    is_in_reach = choices <= max(now, known.max(initial=0) + YEARS_AHEAD)
    # Take the latest of the choices that have the fewest years out of reach.
    best = len(choices) - 1 - is_in_reach.sum(axis=1)[::-1].argmax()
    return choices[best], (choices == choices[best]).all(axis=0) & is_in_reach[best]


def in_centuries(moments: pl.Series, is_short: pl.Series, known: Sequence[int]) -> pl.Series:
    """Move the flagged dates to the century that the others suggest; null where it is in doubt."""
    if not is_short.any():
        return moments
    full = full_years_in(moments.filter(~is_short).dt.year().cast(pl.String))
    at = is_short.arg_true()
    short = moments.gather(at)
    moved, is_sure = to_centuries(short, short.dt.year(), np.array([*known, *full], np.int64))
    return moments.clone().scatter(at, moved.set(~is_sure, None))


def to_centuries(moments: pl.Series, years: pl.Series, known: Ints) -> tuple[pl.Series, pl.Series]:
    """Move dates to their likeliest centuries, given all their column's short `years`.

    Also return whether each century is sure.
    """
    parsed, years = moments.dt.year(), years.drop_nulls().unique()
    full, is_sure = with_centuries(years.to_numpy().astype(np.int64) % 100, known)
    shifts = parsed.replace_strict(years, full, default=None) - parsed
    moved = moments.to_frame("at").select(pl.col("at").dt.offset_by(pl.format("{}y", shifts)))
    is_same_day = moved["at"].dt.day() == moments.dt.day()  # 1900 had no 29 February.
    return (
        moved.select(pl.when(is_same_day).then("at")).to_series(),
        parsed.replace_strict(years, is_sure, default=None),
    )
