"""Numbers and dates that stand for a missing value, such as 9999."""

import numpy as np

from lowlift.arrays import Floats, Ints
from lowlift.domains.domain import Domain

SENTINEL_NUMBERS = [
    -1.0,
    *(sign * (10.0**digits - 1) for sign in (1, -1) for digits in range(2, 13)),
]


SENTINEL_DAYS = [
    "0001-01-01",
    "1753-01-01",
    "1800-01-01",
    "1899-12-30",
    "1899-12-31",
    "1900-01-01",
    "1901-01-01",
    "1904-01-01",
    "1970-01-01",
    "2099-12-31",
    "2999-12-31",
    "9999-01-01",
    "9999-12-31",
]


def find_sentinels(quantities: Floats, domain: Domain) -> Ints:
    """Return the indexes of the values that are sentinels.

    A value counts if it is a well-known placeholder, and either lies far from the other values or
    is negative where many others are not.
    """
    are_dates = domain.is_date
    marks = domain.parse_bounds("", SENTINEL_DAYS) if are_dates else SENTINEL_NUMBERS
    is_marked = np.isin(quantities, marks)
    rest, marked = quantities[~is_marked & ~np.isnan(quantities)], quantities[is_marked]
    if len(rest) < 2:
        return np.empty(0, np.int64)
    # Among many values, leave out the outermost, which may be a total or another error.
    outer = int(len(rest) > 100)
    low, high = np.partition(rest, [outer, -1 - outer])[[outer, -1 - outer]]
    is_apart = np.maximum(low - marked, marked - high) > max(
        (high - low) / (8 if are_dates else 2), 2
    )
    is_apart &= (marked != -1) | (low >= 0)  # Beside other negative numbers, -1 is one more.
    return np.flatnonzero(is_marked)[is_apart | ((marked < 0) & (low >= 0) & (len(rest) > 20))]
