"""Reading days in all the formats that a column mixes."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from lowlift.domains.cells import SAMPLE_VALUES
from lowlift.domains.dates.centuries import in_centuries
from lowlift.domains.dates.formats import date_notations, parse_exactly
from lowlift.domains.dates.orders import (
    PROOFS_OF_OTHER_ORDER,
    PROOFS_OF_OWN_ORDER,
    is_proven,
    order_of,
)
from lowlift.domains.dates.readings import read_day
from lowlift.domains.dates.style import as_days

ORDERS = ("dmy", "mdy", "ymd")
_YEAR_LAST = ["dmy", "mdy"]
_IS_DATE = pl.coalesce(ORDERS).is_not_null()
_SHORT_YEARS, _PACKED_YEARS = range(2000, 2100), range(1900, 2100)


class Days(NamedTuple):
    days: pl.Series  # null if a text is no date, or is in doubt
    lacks_order: pl.Series
    lacks_century: pl.Series


def read_days(texts: pl.Series, given_order: str = "", years: Sequence[int] = ()) -> Days:
    """Read distinct texts. `years` are some that the column is known to span."""
    readings = _readings(texts)
    is_date = readings.select(_IS_DATE).to_series()
    days = _by_format(readings.with_columns(text=texts), given_order)
    is_short = days.is_not_null() & ~texts.str.contains("[0-9]{4}")
    dated = in_centuries(days, is_short, years)
    return Days(dated, is_date & days.is_null(), days.is_not_null() & dated.is_null())


def _readings(texts: pl.Series) -> pl.DataFrame:
    """The day that each text is in each order of fields. A short year is put after 2000."""
    found = {order: pl.Series(dtype=pl.Date).extend_constant(None, len(texts)) for order in ORDERS}
    for notation in date_notations(texts.gather_every(len(texts) // SAMPLE_VALUES + 1)):
        if "%Y" in notation:
            order = order_of(notation)
            found[order] = found[order].fill_null(as_days(parse_exactly(texts, notation)))
    unread = pl.DataFrame(found).select(~_IS_DATE).to_series().arg_true()
    odd = [
        dict(read_day(text, _PACKED_YEARS if text.isalnum() else _SHORT_YEARS).days)
        for text in texts.gather(unread)
    ]
    for order, days in found.items():
        days.scatter(unread, pl.Series([one.get(order) for one in odd], dtype=pl.Date))
    return pl.DataFrame(found)


def _by_format(readings: pl.DataFrame, given: str) -> pl.Series:
    """Settle the order for each format by itself, since each may come from another program."""
    days = _agreed(readings, ORDERS)
    form = pl.col("text").str.replace("[0-9]{4}", "Y").str.replace_all("[0-9]+", "")
    is_open = _IS_DATE & ~pl.col("text").str.contains("^[0-9]{4}|[A-Za-z]")
    groups = readings.with_row_index("at").filter(is_open).with_columns(form=form)
    own_order = given
    for place, group in enumerate(sorted(groups.partition_by("form"), key=len, reverse=True)):
        orders = _fitting_orders(group, given)
        if place and not given and orders in (["dmy"], ["mdy"]):
            orders = orders if is_proven(orders[0], _proofs(group), own_order) else _YEAR_LAST
        own_order = own_order or "".join(orders)
        days = days.scatter(group["at"], _agreed(group, orders))
    return days


def _agreed(readings: pl.DataFrame, orders: Sequence[str]) -> pl.Series:
    """Each text's day, if it is the same in all of these orders that the text fits."""
    earliest, latest = pl.min_horizontal(orders), pl.max_horizontal(orders)
    return readings.select(pl.when(earliest == latest).then(earliest)).to_series()


def _proofs(group: pl.DataFrame) -> Counter[str]:
    either = group.select(pl.coalesce(_YEAR_LAST)).to_series().count()
    return +Counter(dmy=either - group["mdy"].count(), mdy=either - group["dmy"].count())


def _fitting_orders(group: pl.DataFrame, given: str) -> list[str]:
    """The orders that a format's texts may have. One that is given is never overruled."""
    shown = _proofs(group)
    if given in ORDERS:
        fits = set(shown) <= {given} if given in _YEAR_LAST else not group[given].has_nulls()
        return [given] if fits else _YEAR_LAST
    orders = [*shown] or _YEAR_LAST
    if group["ymd"].has_nulls():
        return orders
    # One text such as 31/02/21 is a slip, where many such as 99/12/25 have the year first.
    years = group.select(pl.coalesce(_YEAR_LAST).dt.year()).to_series()
    if years.null_count() >= max(min(PROOFS_OF_OWN_ORDER, len(group)), len(group) / 10):
        return ["ymd"]
    # Days that are mistaken for years scatter the dates over decades.
    first, last = (np.ptp(one.drop_nulls().to_numpy()) for one in (group["ymd"].dt.year(), years))
    if first >= last:
        return orders
    is_clear = len(group) >= PROOFS_OF_OTHER_ORDER and 2 * first < last
    return ["ymd"] if is_clear else [*orders, "ymd"]
