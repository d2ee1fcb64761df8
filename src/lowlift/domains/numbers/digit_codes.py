"""Numbers that are labels, such as postcodes and serial numbers."""

from typing import Self

import numpy as np
import polars as pl

from lowlift.arrays import Floats, Ints
from lowlift.domains.cells import Cells
from lowlift.domains.numbers.plain import Numbers
from lowlift.text.searching import contains

FEWEST_SERIALS = 26
LONG_CODE_DIGITS = 7
_DIGITS = r"^\d+$"


class DigitCodes(Numbers, frozen=True, tag="digit codes"):
    """Whole numbers whose size means nothing. They are told by their width and how they repeat."""

    is_quantity = False

    @classmethod
    def recognise(cls, cells: Cells) -> Self | None:
        if not cells.has_share(_DIGITS, 0.5):
            return None
        digits = cells.sample.filter(contains(cells.sample, _DIGITS))
        domain = super().recognise(cells) if len(digits) > len(cells.sample) / 2 else None
        return domain if domain and _are_codes(cells, digits, domain.parse(cells.sample)) else None


def _are_codes(cells: Cells, digits: pl.Series, numbers: Floats) -> bool:
    """`numbers` is the parsed sample, and `digits` those of its texts that have nothing else."""
    widths = np.bincount(digits.str.len_bytes().to_numpy())
    width = widths.argmax() * (widths.max() > 0.85 * len(numbers))
    is_round = digits.str.ends_with("00").sum() > len(digits) / 2
    # Amounts repeat about as often as chance has it. Codes repeat far less, or far more.
    seen, by_chance = _repeats(numbers, cells.counts)
    is_long = width >= LONG_CODE_DIGITS and not is_round
    if not seen and cells.rows >= FEWEST_SERIALS and (cells.is_first or by_chance > 5):
        return True
    is_planned = seen > 2 * by_chance + 3 or 10 * seen + 5 < by_chance
    is_planned |= bool(np.ptp(np.nanpercentile(numbers, [25, 75])) < np.nanmedian(numbers) / 100)
    is_fixed = is_long or (width > 4 and is_planned and not is_round)
    return bool(is_fixed or contains(digits, r"^0\d\d").any())


def _repeats(sample: Floats, counts: Ints) -> tuple[float, float]:
    """Return the number of pairs of rows with equal numbers, and the number expected by chance.

    The expectation assumes amounts that are spread smoothly over their range.
    """
    low, high = np.nanpercentile(sample, [25, 75])
    by_chance = float(counts.sum()) ** 2 / 2 / (2.2 * (high - low) + 1)
    return float((counts * (counts - 1)).sum() / 2), float(by_chance)
