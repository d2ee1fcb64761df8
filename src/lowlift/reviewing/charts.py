"""The small chart of a column: a histogram of its numbers or dates, or its commonest values."""

import msgspec
import numpy as np

from lowlift.arrays import Ints
from lowlift.domains.column import ProfiledColumn

BINS = 40
COMMONEST = 3


class Histogram(msgspec.Struct):
    counts: list[int]
    labels: list[str]  # the least value, the median and the greatest


def histogram(column: ProfiledColumn) -> tuple[Histogram, Ints] | None:
    """The histogram and the bin of each of the column's values, if it has any quantity."""
    domain, quantities = column.profile.domain, column.parsed
    if not (is_known := np.isfinite(quantities)).any():
        return None
    known, rows = quantities[is_known], column.counts[is_known]
    # The scale is linear near the median and logarithmic far from it, or an outlier would squeeze
    # all the usual values into one bin.
    lower, middle, upper = np.quantile(known, [0.1, 0.5, 0.9], weights=rows, method="inverted_cdf")
    scaled = np.arcsinh((quantities - middle) / ((upper - lower) / 2 or 1.0))
    counts, edges = np.histogram(scaled[is_known], BINS, weights=rows)
    bins = (np.searchsorted(edges, scaled, side="right") - 1).clip(0, BINS - 1)
    labels = [domain.spell(one) for one in (known.min(), middle, known.max())]
    return Histogram(counts.tolist(), labels), bins


def commonest(column: ProfiledColumn) -> list[tuple[str, int]]:
    """A few of the values that repeat, with their rows."""
    repeated = np.flatnonzero(column.known_counts > 1)
    codes = repeated[np.argsort(-column.counts[repeated], kind="stable")[:COMMONEST]]
    return list(zip(column.values.gather(codes), column.counts[codes].tolist(), strict=True))
