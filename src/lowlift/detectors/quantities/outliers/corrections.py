"""Correcting an outlier by undoing a common typing error, such as a shifted decimal mark."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl

from lowlift.arrays import Floats
from lowlift.domains.column import ProfiledColumn
from lowlift.domains.numbers.grammar import read

ERRORS = ("a lost or stray minus", "a wrong century", "a shifted decimal mark", "an extra digit")
SIGN, CENTURY, DECIMAL_MARK, DIGIT = range(4)


class Correction(NamedTuple):
    text: str
    error: int  # its place in ERRORS


def plain_corrections(
    column: ProfiledColumn, texts: list[str], low: Floats, high: Floats
) -> list[Correction | None]:
    """For each text, the correction that brings it into its expected range, if just one does."""
    tried = [
        (at, one) for at, text in enumerate(texts) for one in _corrections(column, text.strip())
    ]
    domain = column.profile.domain
    quantities = domain.parse(pl.Series([one.text for _, one in tried], dtype=pl.String))
    quantities = quantities / domain.scale
    places = np.array([at for at, _ in tried], np.int64)
    fitting: list[dict[float, Correction]] = [{} for _ in texts]
    # If the expected range comes near zero, a value of the other sign may well be true.
    is_off_zero = (low * high > 0) & (abs(high - low) < 20 * np.minimum(abs(low), abs(high)))
    for place in np.flatnonzero((quantities >= low[places]) & (quantities <= high[places])):
        at, correction = tried[place]
        if correction.error == SIGN and not is_off_zero[at]:
            continue
        fitting[at].setdefault(quantities[place], correction)
    return [_the_one(list(found.values())) for found in fitting]


def _the_one(fitting: list[Correction]) -> Correction | None:
    """Return the only fitting correction, or None. A sign or a century beats the other errors."""
    simplest = [one for one in fitting if one.error in (SIGN, CENTURY)] or fitting
    return simplest[0] if len(simplest) == 1 else None


def _corrections(column: ProfiledColumn, text: str) -> Iterator[Correction]:
    if year := re.search(r"(?<![\d.,:])\d\d(?=\d\d(?![\d:]))", text):
        for century in {"19", "20"} - {year[0]} if holds_years(column) else ():
            yield Correction(text[: year.start()] + century + text[year.end() :], CENTURY)
    style = column.number_style
    held = style and read(text, style.grammar.decimal_mark)
    if not style or not held or held.exponent or held.multiple:
        return
    number = held.exact
    yield Correction(style.write(-number), SIGN)
    for places in (-6, -5, -4, -3, -2, -1, 1, 2, 3):
        shifted = number.scaleb(places)
        if -int(shifted.normalize().as_tuple().exponent) <= style.decimals:
            yield Correction(style.write_rounded(shifted), DECIMAL_MARK)
    for at in range(len(held.whole)):
        shorter = held.whole[:at] + held.whole[at + 1 :]
        if re.fullmatch(r"0|[1-9]\d*", shorter):
            yield Correction(style.write(held._replace(whole=shorter).exact), DIGIT)


def holds_years(column: ProfiledColumn) -> bool:
    middle = column.sample[len(column.sample) // 2].strip()
    return column.profile.domain.is_date or bool(re.fullmatch(r"(19|20)\d\d", middle))
