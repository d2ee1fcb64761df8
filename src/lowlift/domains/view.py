"""The table as it is mined: categories, bins, and one item for all missing values."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from lowlift.arrays import Codes, Ints
from lowlift.domains.profiles import Combination, Profile
from lowlift.table.dataset import Dataset
from lowlift.table.editing import find_items


@dataclass(frozen=True, eq=False)
class View:
    """A dataset recoded for mining, with the maps between its items and the original ones.

    `source` is the original and `dataset` the recoded one. `recodings` has the result of
    `Profile.recoding` for each mined column, by its position in the source.
    """

    source: Dataset
    profiles: list[Profile]
    recodings: dict[int, tuple[Codes, pl.Series]]

    @classmethod
    def of(cls, source: Dataset, profiles: list[Profile]) -> View:
        mined = (at for at, profile in enumerate(profiles) if profile.is_mined)
        return cls(source, profiles, {at: profiles[at].recoding(source.values[at]) for at in mined})

    def edited(self, rows: Ints, items: Codes) -> View:
        if not len(rows):
            return self
        return View(self.source.with_items(rows, items), self.profiles, self.recodings)

    @cached_property
    def columns(self) -> Ints:
        return np.array(list(self.recodings), np.int64)

    @cached_property
    def dataset(self) -> Dataset:
        return self.source.recoded(self.recodings)

    @cached_property
    def exact_items(self) -> Codes:
        """For each mined item, the source item to write for it, or -1 if no one value will do.

        A bin of several values has -1.
        """
        exact = []
        for column, (codes, labels) in self.recodings.items():
            counts, profile = self.source.counts[column], self.profiles[column]
            by_count = np.argsort(counts, kind="stable")
            commonest = np.full(len(labels), -1)
            commonest[codes[by_count]] = by_count
            is_alone = np.bincount(codes, counts > 0, len(labels)) == 1
            if profile.is_binned:
                is_alone[1:-2] |= np.isin(profile.edges, profile.exact)
                is_alone[-1] = False
            # A change may write a missing marker over a category, but never over an amount.
            is_exact = (commonest >= 0) & np.where(
                (labels == "").to_numpy(), not profile.is_binned, is_alone
            )
            exact.append(np.where(is_exact, commonest + self.source.offsets[column], -1))
        return np.concatenate(exact).astype(np.int32)

    def mined_items(self, items: Codes) -> Codes:
        """Map items of the source to mined items, with -1 for a column that is not mined."""
        mined = np.full(len(items), -1, np.int32)
        columns = self.source.columns_of(items)
        for at, (column, (codes, _)) in enumerate(self.recodings.items()):
            own = columns == column
            mined[own] = codes[items[own] - self.source.offsets[column]] + self.dataset.offsets[at]
        return mined

    def itemsets_of(self, combinations: Sequence[Combination]) -> tuple[Codes, Ints]:
        """Convert combinations to padded itemsets, skipping any with a label that the table lacks.

        Also returns the indexes of the combinations that were converted.
        """
        places = {name: at for at, name in enumerate(self.dataset.names)}
        pairs = list({pair for one in combinations for pair in one.items() if pair[0] in places})
        columns = np.array([places[name] for name, _ in pairs], np.int64)
        labels = pl.Series([label for _, label in pairs], dtype=pl.String)
        found = find_items(self.dataset, columns, labels).tolist()
        known = {pair: item for pair, item in zip(pairs, found, strict=True) if item >= 0}
        at = [index for index, one in enumerate(combinations) if one.items() <= known.keys()]
        itemsets = np.full((len(at), max([2, *map(len, combinations)])), -1, np.int32)
        for itemset, index in zip(itemsets, at, strict=True):
            items = sorted(known[pair] for pair in combinations[index].items())
            itemset[: len(items)] = items
        return itemsets, np.array(at, np.int64)
