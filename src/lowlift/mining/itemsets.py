"""Itemsets with the counts behind their lift."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lowlift.arrays import Codes, Flags, Floats, Ints


@dataclass(frozen=True)
class Itemsets:
    """Itemsets as the rows of `items`, each in column order and padded at the end with -1.

    A *split* divides an itemset into two parts. `product` is the least product of the two parts'
    supports over all splits, so `product / n` is the expected support. With a query's `slack`, each
    split's product is the most that it can become. `rarest_part` is the least support of any part.
    """

    items: Codes
    support: Ints
    product: Ints
    rarest_part: Ints

    @classmethod
    def concatenate(cls, groups: Sequence[Itemsets]) -> Itemsets:
        counts = [
            np.concatenate([np.empty(0, np.int64), *(getattr(one, name) for one in groups)])
            for name in ("support", "product", "rarest_part")
        ]
        return cls(stack_padded([one.items for one in groups]), *counts)

    def __len__(self) -> int:
        return len(self.support)

    def __getitem__(self, chosen: NDArray[Any] | slice) -> Itemsets:
        return Itemsets(*(getattr(self, field.name)[chosen] for field in fields(self)))

    @property
    def sizes(self) -> Ints:
        return np.count_nonzero(self.items >= 0, axis=1)

    def lift(self, height: int) -> Floats:
        """Return support over expected support. A support of 0 is taken as 1."""
        return height * np.maximum(self.support, 1) / self.product

    def sorted_by(self, score: Floats) -> Itemsets:
        """Lowest score first; ties go to the smaller itemset, then by column and value."""
        return self[np.lexsort([*self.items.T[::-1], self.sizes, score])]


def stack_padded(matrices: Sequence[Codes]) -> Codes:
    """Stack matrices of items, padding the narrow ones with -1."""
    width = max([2, *(matrix.shape[1] for matrix in matrices if len(matrix))])
    stacked = np.full((sum(map(len, matrices)), width), -1, np.int32)
    start = 0
    for matrix in filter(len, matrices):
        stacked[start : start + len(matrix), : matrix.shape[1]] = matrix
        start += len(matrix)
    return stacked


def is_among(itemsets: Codes, others: Codes) -> Flags:
    """Flag each itemset that equals one of the `others`."""
    both = stack_padded([others, itemsets])
    _, ids = np.unique(both.view(f"V{both.itemsize * both.shape[1]}").ravel(), return_inverse=True)
    return np.isin(ids[len(others) :], ids[: len(others)])


def without(itemsets: Codes, others: Codes) -> Codes:
    """Return the itemsets that are not among the `others`."""
    return itemsets[~is_among(itemsets, others)]
