"""Writing dates in another format."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import product

import numpy as np
import polars as pl
from msgspec import field

from lowlift.domains.dates.formats import date_notations, is_date_format, parse_exactly
from lowlift.phrases import shown
from lowlift.steps.step import Corrections, Program, Step, only


class ReformatDates(Step, frozen=True, tag="date"):
    """`old` and `new` are formats for `strftime`, such as %d/%m/%Y."""

    old: str = field(name="from")
    new: str = field(name="to")

    is_respelling = True

    def _words(self) -> str:
        return f"rewrite dates from {shown(self.old)} to {shown(self.new)}"

    def _lacks(self) -> str | None:
        if _can_write(self.old) and _can_write(self.new):
            return None
        return "'from' and 'to' as date formats such as %Y-%m-%d"

    def _rewrite(self, texts: pl.Series) -> pl.Series:
        seconds = pl.Series(parse_exactly(texts, self.old), nan_to_null=True)
        moments = (seconds * 1000).round().cast(pl.Int64).cast(pl.Datetime("ms"))
        written = moments.dt.strftime(self.new)
        # Rewrite a date only if the new format loses neither its time of day nor its century.
        is_whole = pl.Series(parse_exactly(written.fill_null(""), self.new)) == seconds
        # 03/04/2020 may fit both formats. Read it in the old one only if some text fits just the
        # old format, and none fits just the new one.
        fits_old = seconds.is_not_null()
        as_new = pl.Series(parse_exactly(texts, self.new))
        fits_new = as_new.is_not_nan()
        are_all_old = (fits_old & ~fits_new).any() and not (fits_new & ~fits_old).any()
        is_same_day = as_new == seconds
        return only(is_whole & (are_all_old | ~fits_new | is_same_day), written)

    @classmethod
    def guess(cls, column: str, corrections: Corrections) -> Iterator[Program]:
        for old, new in corrections:
            olds, news = _readings(old), _readings(new)
            alike = [(one, other) for one, other in product(olds, news) if olds[one] == news[other]]
            # 03/03/2014 does not show which part is the day.
            for first, second in alike if len({first for first, _ in alike}) == 1 else ():
                for padded in (second, re.sub("%([dm])", r"%-\1", second)):
                    if _can_write(first) and _can_write(padded):
                        yield Program((cls(column, first, padded),))


@cache
def _can_write(notation: str) -> bool:
    try:
        pl.Series([0], dtype=pl.Datetime("ms")).dt.strftime(notation)
    except pl.exceptions.PolarsError:
        return False
    return is_date_format(notation)


@cache
def _readings(text: str) -> dict[str, float]:
    """The seconds that the text stands for, in each format that it fits."""
    if len(re.findall(r"\d+", text)) < 2:
        return {}
    texts = pl.Series([text])
    readings = {notation: parse_exactly(texts, notation)[0] for notation in date_notations(texts)}
    return {notation: seconds for notation, seconds in readings.items() if not np.isnan(seconds)}
