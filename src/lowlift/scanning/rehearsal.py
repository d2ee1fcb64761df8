"""A few calls that compile the kernels which a scan needs last, for a second process to make.

They are in the order in which a scan needs them, and reach no other kernel.
"""

from fractions import Fraction

import numpy as np

from lowlift.evidence.combinations.mixture import Mixture
from lowlift.mining import Query, Search
from lowlift.runtime.resources import Resources
from lowlift.table.dataset import Block, Dataset
from lowlift.table.shards import LocalShards


def rehearse() -> None:
    rows = np.array([[0, 2], [1, 3]] * 8, np.int32)
    codes = rows[:, 0].copy()
    dataset = Dataset(
        ["a", "b"], [], [np.bincount(codes)] * 2, LocalShards([Block(0, [codes] * 2)])
    )
    search = Search(dataset, Query(Fraction(1, 2), slack=1), Resources(threads=1))
    search.index.holders(search.run().items)

    Mixture.fit(dataset, rows).log_chance(rows)
