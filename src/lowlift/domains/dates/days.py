"""Reading days in all the formats that a column mixes."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from lowlift.domains.cells import SAMPLE_VALUES
from lowlift.domains.dates.centuries import in_centuries
from lowlift.domains.dates.formats import date_notations, parse_exactly
from lowlift.domains.dates.orders import PROOFS_OF_OTHER_ORDER, is_proven, order_of
from lowlift.domains.dates.readings import read_day
from lowlift.domains.dates.style import as_days

ORDERS = ("dmy", "mdy", "ymd")
_SHORT_YEARS, _PACKED_YEARS = range(2000, 2100), range(1900, 2100)


class Days(NamedTuple):
    days: pl.Series  # null if a text is no date, or is in doubt
    lacks_order: pl.Series
    lacks_century: pl.Series


def read_days(texts: pl.Series, given_order: str = "", years: Sequence[int] = ()) -> Days:
    """Read distinct texts. `years` are some that the column is known to span."""
    readings = _readings(texts)
    is_date = readings.select(pl.any_horizontal(pl.col(ORDERS).is_not_null())).to_series()
    first = pl.coalesce(ORDERS)
    days = readings.select(pl.when(_agree(ORDERS)).then(first)).to_series()
    if (is_date & days.is_null()).any():
        days = _by_format(days, readings.with_columns(text=texts), is_date, given_order)
    is_short = days.is_not_null() & ~texts.str.contains("[0-9]{4}")
    dated = in_centuries(days, is_short, years)
    return Days(dated, is_date & days.is_null(), days.is_not_null() & dated.is_null())


def _agree(orders: Sequence[str]) -> pl.Expr:
    return pl.min_horizontal(orders) == pl.max_horizontal(orders)


def _readings(texts: pl.Series) -> pl.DataFrame:
    """The day that each text is in each order of fields. A short year is put after 2000."""
    found = {order: pl.Series(dtype=pl.Date).extend_constant(None, len(texts)) for order in ORDERS}
    for notation in date_notations(texts.gather_every(len(texts) // SAMPLE_VALUES + 1)):
        if "%Y" in notation:
            order = order_of(notation)
            found[order] = found[order].fill_null(as_days(parse_exactly(texts, notation)))
    is_unread = pl.DataFrame(found).select(pl.coalesce(ORDERS).is_null()).to_series()
    unread = is_unread.arg_true()
    odd = [
        dict(read_day(text, _PACKED_YEARS if _is_packed(text) else _SHORT_YEARS).days)
        for text in texts.gather(unread)
    ]
    for order, days in found.items():
        days.scatter(unread, pl.Series([one.get(order) for one in odd], dtype=pl.Date))
    return pl.DataFrame(found)


def _is_packed(text: str) -> bool:
    return text.isalnum()


def _by_format(
    days: pl.Series, readings: pl.DataFrame, is_date: pl.Series, given: str
) -> pl.Series:
    """Settle the order for each format by itself, since each may come from another program."""
    form = pl.col("text").str.replace("[0-9]{4}", "Y").str.replace_all("[0-9]+", "")
    dates = readings.with_row_index("at").filter(is_date)
    numeric = dates.filter(~pl.col("text").str.contains("^[0-9]{4}|[A-Za-z]"))
    groups = numeric.with_columns(form=form).partition_by("form")
    own_order = given
    for place, group in enumerate(sorted(groups, key=len, reverse=True)):
        orders = _fitting_orders(group, given)
        if place and not given and len(orders) == 1:
            has_no_other = pl.sum_horizontal(pl.col("dmy", "mdy").is_not_null()) == 1
            shown = Counter({orders[0]: len(group.filter(has_no_other))})
            orders = orders if is_proven(orders[0], shown, own_order) else []
        own_order = own_order or "".join(orders)
        chosen = group.select(pl.when(_agree(orders or ORDERS)).then(pl.coalesce(orders or ORDERS)))
        days = days.scatter(group["at"], chosen.to_series())
    return days


def _fitting_orders(group: pl.DataFrame, given: str) -> list[str]:
    """The orders in which all of a format's texts are dates."""
    orders = [order for order in ORDERS if not group[order].has_nulls()]
    if given in orders:
        return [given]
    if "ymd" not in orders or len(orders) == 1:
        return orders
    # Days that are mistaken for years scatter the dates over decades.
    first, last = (np.ptp(group[order].dt.year().to_numpy()) for order in ("ymd", orders[0]))
    if first >= last:
        return orders[:-1]
    return ["ymd"] if len(group) >= PROOFS_OF_OTHER_ORDER and 2 * first < last else orders
