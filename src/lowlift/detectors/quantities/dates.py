"""Dates in another format than their column's."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import date, time
from typing import NamedTuple

import numpy as np
import polars as pl

from lowlift.detectors.suspects import Suspect, by_column, one_pattern
from lowlift.domains import Dates
from lowlift.domains.column import ProfiledColumn
from lowlift.domains.dates.formats import SECONDS_A_DAY, TIME_OF_DAY, date_notations, parse_exactly
from lowlift.domains.dates.orders import is_proven
from lowlift.domains.dates.readings import Readings, read_day, read_time
from lowlift.domains.dates.style import DayStyle, as_days, day_style_of
from lowlift.scoring.verdicts import Verdict
from lowlift.steps import ReformatDates
from lowlift.text.rewritings import Rewriting

SPARE_YEARS = 5


class Choice(NamedTuple):
    day: date
    is_sure: bool


@by_column
def find_date_formats(column: ProfiledColumn) -> Iterator[Suspect]:
    if not isinstance(domain := column.profile.domain, Dates):
        return
    notation = domain.format
    day_format, *time_format = re.split("(?=[ T]%[HI])", notation, maxsplit=1)
    days = as_days(parse_exactly(column.texts, notation))
    # Versions such as 3.7.14 read as dates too, but do not reach the end of a month.
    is_bare = "%y" in day_format and "%m" in day_format
    if days.is_null().all() or (is_bare and not (days.dt.day() >= 28).any()):
        return
    style = day_style_of(column.sample, day_format)
    starts_right = pl.lit(column.texts).str.starts_with(pl.lit(style.write(days)))
    is_usual = pl.select(starts_right.fill_null(False)).to_series().to_numpy()
    odd = column.texts_by_code(np.flatnonzero(~is_usual & ~column.is_missing))
    parts = {code: re.split(f"(?={TIME_OF_DAY})", text, maxsplit=1) for code, text in odd.items()}
    choices = _choose_days({day for day, *_ in parts.values()}, style, days)
    lines = [
        (code, *choices[day], "".join(rest))
        for code, (day, *rest) in parts.items()
        if day in choices
    ]
    if not lines:
        return
    codes, chosen, are_sure, times = zip(*lines, strict=True)
    texts = _written(pl.Series(chosen), times, style, notation, "".join(time_format))
    # Two digits will do for a year only if none of the column's dates needs more.
    loses_century = domain.has_short_years and any(not 1970 <= day.year <= 2068 for day in chosen)
    sure: dict[int, str] = {}
    doubtful: dict[int, str] = {}
    for code, text, is_sure in zip(codes, texts, are_sure, strict=True):
        if text is not None and text != odd[code]:
            (sure if is_sure and not loses_century else doubtful)[code] = text
    steps = _steps(column, domain, sure, style.format + "".join(time_format))
    yield from one_pattern(
        column, "format", "dates in another format", sure, steps=steps, rewriting=Rewriting.FORMAT
    )
    fault = "dates whose order or century is in doubt"
    yield from one_pattern(column, "format", fault, doubtful, "replace", Verdict.LIKELY)


def _steps(
    column: ProfiledColumn, domain: Dates, sure: dict[int, str], usual: str
) -> list[ReformatDates]:
    """A step for each format in which all the odd dates that it fits were read."""
    olds, news = column.texts.gather(list(sure)), pl.Series(list(sure.values()), dtype=pl.String)
    meant, steps = parse_exactly(news, domain.format), []
    for notation in date_notations(olds) if sure and "%#z" not in usual else ():
        read = parse_exactly(olds, notation)
        fits = ~np.isnan(read)
        if fits.any() and (read == meant)[fits].all() and "%#z" not in notation:
            steps.append(ReformatDates(column.profile.name, notation, usual))
    return steps


def _choose_days(texts: set[str], style: DayStyle, usual: pl.Series) -> dict[str, Choice]:
    """Choose the likeliest day for each text that is a date, and say whether it is certain."""
    if not texts:
        return {}
    known_years = usual.dt.year().drop_nulls().to_numpy()
    first, last = np.percentile(known_years, [1, 99]).astype(int)
    years = range(first - SPARE_YEARS, last + SPARE_YEARS + 1)
    readings = {text: found for text in texts if (found := read_day(text, years)).days}
    proofs: dict[str, Counter[str]] = defaultdict(Counter)
    for found in readings.values():
        if len(found.days) == 1:
            proofs[found.format][found.days[0][0]] += 1
    own_format = read_day(style.write(usual.drop_nulls().head(1)).item(), years).format
    # A column with no day after the 12th does not show its own order.
    is_order_known = "%Y" in style.format[:2] or "%b" in style.format.lower()
    is_order_known |= bool((usual.dt.day() > 12).any())
    choices = {}
    for text, found in readings.items():
        shown = proofs[found.format]
        if found.format == own_format:
            order, day = _by_order(found, style.order)
            choices[text] = Choice(day, order == style.order and set(shown) <= {order})
        else:
            order, day = _by_order(
                found, max(sorted(shown), key=shown.__getitem__, default=style.order)
            )
            is_settled = is_proven(order, shown, style.order)
            rivals = {one for own, one in found.days if own == order or not is_settled}
            choices[text] = Choice(day, len(rivals) == 1 and is_order_known)
    return choices


def _by_order(found: Readings, order: str) -> tuple[str, date]:
    """Return the latest reading with this order of fields, or else the first reading of any."""
    return max((one for one in found.days if one[0] == order), default=found.days[0])


def _written(
    days: pl.Series, times: tuple[str, ...], style: DayStyle, notation: str, time_format: str
) -> list[str | None]:
    """Each day and time in the column's notation, or None where that would lose something."""
    written = style.write(days)
    clocks = pl.Series(list(map(read_time, times)), dtype=pl.Time)
    texts = written + pl.Series(times)
    if "%#z" not in time_format:
        rewritten = written + clocks.dt.strftime(time_format) if time_format else written
        seconds = pl.Series(parse_exactly(rewritten.fill_null(""), notation) % SECONDS_A_DAY)
        is_whole = (seconds == clocks.cast(pl.Int64) / 1e9) if time_format else clocks == time()
        needs_it = pl.Series(np.isnan(parse_exactly(texts, notation)))
        texts = rewritten.zip_with((needs_it & is_whole).fill_null(False), texts)
    is_kept = (as_days(parse_exactly(texts, notation)) == days).fill_null(False)
    return texts.set(~is_kept, None).to_list()
