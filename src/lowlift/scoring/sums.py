"""Sums by key that are the same however their terms are ordered or divided into batches."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from lowlift.arrays import Floats, Ints

_UNITS = 2.0**32  # to a weight of 1. Whole numbers add up exactly, in any order.


class Sums(NamedTuple):
    keys: Ints  # in ascending order
    units: Ints

    @classmethod
    def of(cls, keys: Ints, weights: ArrayLike = 1) -> Sums:
        return cls._added(keys, np.rint(np.multiply(weights, _UNITS)).astype(np.int64))

    @classmethod
    def merged(cls, parts: Iterable[Sums]) -> Sums:
        first, *others = parts
        if not others:
            return first
        return cls._added(*map(np.concatenate, zip(first, *others, strict=True)))

    @classmethod
    def _added(cls, keys: Ints, units: Ints) -> Sums:
        distinct, key_of = np.unique(keys, return_inverse=True)
        totals = np.zeros(len(distinct), np.int64)
        np.add.at(totals, key_of, units)
        return cls(distinct, totals)

    @property
    def total(self) -> float:
        return int(self.units.sum()) / _UNITS

    def at(self, wanted: Ints) -> Floats:
        """The sum for each wanted key, which is 0 if it has no terms."""
        places = np.searchsorted(self.keys, wanted).clip(max=len(self.keys) - 1)
        return self.units[places] * (self.keys[places] == wanted) / _UNITS
