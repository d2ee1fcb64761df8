"""How far each value lies from the bulk of the others, and whether a gap parts it from them."""

import numpy as np

from lowlift.arrays import Floats, Ints

MOST_BEYOND = 0.4  # the share of rows that may lie beyond a gap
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
