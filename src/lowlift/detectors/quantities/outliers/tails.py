"""How far each value lies from the bulk of the others, and whether a gap parts it from them."""

import numpy as np

from lowlift.arrays import Flags, Floats, Ints

MOST_BEYOND = 0.4  # the share of rows that may lie beyond a gap
FEW_BEYOND = 0.05
ORDINARY_SURPRISE = np.log(1.5)
# In a long tail, the 95th percentile is at least this many times the median. In a column that runs
# down to zero, the 20th percentile is this many times the 5th; an even spread gives 4.
LONG_TAIL, DOWN_TO_ZERO = 3.0, 2.5
TAIL_MEASURES = ("distance", "gap", "local_gap", "beyond_share", "beyond_rows", "reach", "further")


def measure_tails(values: Floats, counts: Ints) -> dict[str, Floats]:
    """Measure how extreme each value is. Values may repeat or be unsorted, and NaN gives NaN.

    `distance` is from the median, in spreads on that `side`. `further` is the share of rows at
    least as far out. `gap` is the widest gap between the value and the median, relative to the
    range of the values inside it, and `local_gap` is that gap relative to the last few values
    before it. `reach` is the distance at which the gap starts. `beyond_rows` and `beyond_share`
    count the rows outside it.
    """
    found = {name: np.full(len(values), np.nan) for name in (*TAIL_MEASURES, "side")}
    known = np.flatnonzero(~np.isnan(values) & (counts > 0))
    distinct, at = np.unique(values[known], return_inverse=True)
    if len(distinct) < 3:
        return found
    rows = np.bincount(at, counts[known]).astype(np.int64)
    high = _upper_tail(distinct, rows)
    low = _upper_tail(-distinct[::-1], rows[::-1])[:, ::-1]
    is_high = high[0] > 0
    for name, above, below in zip(TAIL_MEASURES, high, low, strict=True):
        found[name][known] = np.where(is_high, above, below)[at]
    found["side"][known] = np.where(is_high, 1, -1)[at]
    return found


def _upper_tail(values: Floats, rows: Ints) -> Floats:
    """The TAIL_MEASURES of sorted, distinct values. They mean something only above the median."""
    total = rows.sum()
    further = rows[::-1].cumsum()[::-1]
    first, lower, median, upper, top = values[
        np.searchsorted(rows.cumsum(), total * np.array([0.02, 0.25, 0.5, 0.75, 0.9]))
    ]
    steps = np.diff(values, prepend=values[0])
    resolution = np.quantile(steps[1:], 0.25, method="lower")
    spread = max(min(top - median, 3 * (upper - median)), (median - lower) / 2, resolution)
    before = values - steps
    gaps = steps / np.maximum(before - first, resolution) * (further <= MOST_BEYOND * total)
    gaps *= before > first  # One common value has no range to compare a gap with.
    # Many rows that trail away behind a gap are a tail, and no cluster of their own.
    middle_beyond = values[np.searchsorted(-further, -further / 2) - 1]
    gaps *= (further <= FEW_BEYOND * total) | (steps >= middle_beyond - values)
    # The place of the widest gap at or below each value.
    places = np.arange(len(values))
    widest = np.maximum.accumulate(places * (gaps == np.maximum.accumulate(gaps)))
    recent = before - values[(places - 4).clip(0)]
    return np.array(
        [
            (values - median) / spread,
            gaps[widest],
            (steps / np.maximum(recent, resolution))[widest],
            further[widest] / total,
            further[widest],
            (before[widest] - median) / spread,
            further / total,
        ]
    )


def tail_surprise(values: Floats, counts: Ints) -> Floats:
    """The log of how many times more rows reach each high value than a power law would give.

    The law is fitted between the 80th and 95th percentiles of the positive values. Lower values
    give NaN.
    """
    surprise = np.full(len(values), np.nan)
    start, stop = _percentiles(values, counts, [80, 95])
    if not stop > start:
        return surprise
    high = np.flatnonzero((values > stop) & (counts > 0))
    distinct, at = np.unique(values[high], return_inverse=True)
    reaching = np.bincount(at, counts[high])[::-1].cumsum()[::-1] / counts[values > 0].sum()
    exponent = np.log(0.2 / 0.05) / np.log(stop / start)
    surprise[high] = (np.log(reaching / 0.05) + exponent * np.log(distinct / stop))[at]
    return surprise


def is_ordinary_by_ratio(
    values: Floats, counts: Ints, logs: dict[str, Floats], surprise: Floats
) -> Flags:
    """Whether each value only ends a long tail, or a spread that runs down to zero.

    `logs` are the tail measures of the values' logarithms.
    """
    lowest, low, median, high = _percentiles(values, counts, [5, 20, 50, 95])
    is_near = (logs["distance"] < 2) & (logs["gap"] < 0.1)
    is_in_tail = (high >= LONG_TAIL * median) & ~(surprise > ORDINARY_SURPRISE)
    is_above, is_below = logs["side"] > 0, logs["side"] < 0
    return (is_above & (is_near | is_in_tail)) | (is_below & (low >= DOWN_TO_ZERO * lowest))


def magnitudes(values: Floats, counts: Ints) -> float:
    """The powers of ten that the sizes of most values span."""
    low, high = _percentiles(abs(values), counts, [5, 95])
    return float(np.log10(high / low))


def _percentiles(values: Floats, counts: Ints, percents: list[int]) -> Floats:
    """Of the rows with a positive value; NaN if there are none."""
    is_kept = (values > 0) & (counts > 0)
    if not is_kept.any():
        return np.full(len(percents), np.nan)
    return np.percentile(values[is_kept], percents, weights=counts[is_kept], method="inverted_cdf")
