"""How a column writes its dates, beyond what is needed to parse them."""

import re
from itertools import product
from typing import NamedTuple

import numpy as np
import polars as pl

from lowlift.arrays import Floats
from lowlift.domains.dates.formats import SECONDS_A_DAY, TIME_OF_DAY, parse_exactly
from lowlift.domains.dates.orders import order_of


class DayStyle(NamedTuple):
    """A format for `strftime`, and the method of `str` that gives the month's letter case."""

    format: str
    case: str

    def write(self, days: pl.Series) -> pl.Series:
        # Days repeat, and a missing one becomes NaT.
        distinct, places = np.unique(days.to_numpy(), return_inverse=True)
        written = pl.Series(distinct).dt.strftime(self.format).to_list()
        texts = [text and getattr(text, self.case)() for text in written]
        return pl.Series(days.name, texts, pl.String)[places]

    @property
    def order(self) -> str:
        return order_of(self.format)


def as_days(seconds: Floats) -> pl.Series:
    return (
        pl.Series(np.floor(seconds / SECONDS_A_DAY), nan_to_null=True).cast(pl.Int32).cast(pl.Date)
    )


def day_style_of(sample: list[str], day_format: str) -> DayStyle:
    """Find the zero padding and style of month names that most cells use, which parsing ignores."""
    texts = pl.Series(sample).str.strip_chars().str.replace(TIME_OF_DAY, "")
    days = as_days(parse_exactly(texts, day_format))
    has_names = "%b" in day_format.lower()
    months = ["%b", "%B"] if has_names else ["%m", "%-m"]
    cases = ["title", "upper", "lower"] if has_names else ["title"]
    styles = [
        DayStyle(re.sub("%[bBm]", month, day_format).replace("%d", day), case)
        for day, month, case in product(["%d", "%-d"], months, cases)
    ]
    # Where no cell tells, day and month are padded alike.
    styles.sort(key=lambda style: style.format.count("%-") % 2)
    return max(styles, key=lambda style: (style.write(days) == texts).sum())
