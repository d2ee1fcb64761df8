"""Adjusting the confidence of findings by a person's answers on similar findings."""

import numpy as np
import polars as pl

from lowlift.arrays import Floats, Ints
from lowlift.findings.topics import TAUGHT
from lowlift.scoring.scorer import HIGHEST_CONFIDENCE

# Findings that agree in these columns share a shift in log odds, with a normal prior of this
# standard deviation.
SPREADS = {
    ("topic",): 1.5,
    ("topic", "column"): 2.0,
    ("pattern",): 2.0,
    ("column", "value", "suggestion"): 2.0,
}
ROUNDS = 30


def shifted_by_answers(cells: pl.DataFrame) -> Floats:
    """Return the confidences, adjusted by a logistic regression on the answered findings.

    The old log odds are the offset, and the shifts in `SPREADS` are the coefficients.
    """
    old = cells["confidence"].to_numpy()
    is_scanned = (cells["kind"] != TAUGHT).to_numpy()
    answered = np.flatnonzero(cells["is_right"].is_not_null().to_numpy() & is_scanned)
    if not len(answered):
        return old
    outcomes = cells["is_right"].gather(answered).to_numpy().astype(np.float64)
    levels = [(_numbers(cells, columns), spread) for columns, spread in SPREADS.items()]
    shifts = [np.zeros(len(cells) + 1) for _ in levels]
    bounded = old.clip(0.01, HIGHEST_CONFIDENCE)
    log_odds = np.log(bounded / (1 - bounded))
    fitted = log_odds[answered]
    for _ in range(ROUNDS):
        for shift, (numbers, spread) in zip(shifts, levels, strict=True):
            own, chances = numbers[answered], _chances(fitted)
            slope = np.bincount(own, outcomes - chances, len(shift)) - shift / spread**2
            bend = np.bincount(own, chances * (1 - chances), len(shift)) + 1 / spread**2
            step = (slope / bend).clip(-1, 1)
            shift += step
            fitted = fitted + step[own]
    total = np.sum([shift[numbers] for shift, (numbers, _) in zip(shifts, levels, strict=True)], 0)
    new = _chances(log_odds + total).clip(max=HIGHEST_CONFIDENCE)
    return np.where(is_scanned & (total != 0), new, old)


def _numbers(cells: pl.DataFrame, columns: tuple[str, ...]) -> Ints:
    """The same number for the findings that agree in these columns."""
    firsts = cells.with_row_index("place").select(pl.first("place").over(columns))
    return firsts.to_series().to_numpy().astype(np.int64)


def _chances(log_odds: Floats) -> Floats:
    return 1 / (1 + np.exp(-log_odds))
