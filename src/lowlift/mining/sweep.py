"""What each of several thresholds would find, from one mining run at the highest."""

from bisect import bisect_left
from collections.abc import Sequence
from fractions import Fraction

import numpy as np
import polars as pl

from lowlift.mining.index import Holders
from lowlift.mining.itemsets import Itemsets
from lowlift.mining.splits import is_low


def sweep_table(
    found: Itemsets, holders: Holders, height: int, taus: Sequence[Fraction]
) -> pl.DataFrame:
    forbidden = [is_low(found.support, found.product, height, tau) for tau in taus]
    return pl.DataFrame(
        {
            "tau": [float(tau) for tau in taus],
            "itemsets": [int(chosen.sum()) for chosen in forbidden],
            "dirty_rows": [
                len(np.unique(holders.rows[chosen[holders.itemsets]])) for chosen in forbidden
            ],
            "support_bound": [support_bound(height, tau) for tau in taus],
        }
    )


def support_bound(height: int, tau: Fraction) -> int:
    """The most rows that a forbidden itemset can hold (the paper's Proposition 9)."""

    def is_too_many(support: int) -> bool:
        return 4 * height * support > tau * (height + support) ** 2

    return bisect_left(range(height + 1), True, key=is_too_many) - 1
