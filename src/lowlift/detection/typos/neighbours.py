"""Rare values that are a few keystrokes from a much more common one.

True values have neighbours too. So a suspect is weighed by the kind of edit, and by how many of
the column's rare values are near a common one and how many are not.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import polars as pl

from lowlift.arrays import Codes, Floats, Ints
from lowlift.detection.arithmetic import best_in_each
from lowlift.detection.typos.edits import nearby, neighbour_risk

ANCHOR_ROWS = 5
MOST_COMPARISONS = 5_000_000
RARE_RATIO = 20
EDIT_CHANCE = 0.01


class Neighbours(NamedTuple):
    """Values that may stand for more common ones, their *anchors*, with the log odds of that."""

    values: Codes
    anchors: Codes
    log_odds: Floats
    shares: Floats  # of this anchor, among all that are near

    @classmethod
    def concatenate(cls, parts: Iterable["Neighbours"]) -> "Neighbours":
        none = cls(np.empty(0, np.int32), np.empty(0, np.int32), np.empty(0), np.empty(0))
        return cls(*(np.concatenate(part) for part in zip(none, *parts, strict=True)))

    def shifted(self, offset: int) -> "Neighbours":
        return self._replace(values=self.values + offset, anchors=self.anchors + offset)


def find_neighbours(values: pl.Series, counts: Ints, least_ratio: int) -> Neighbours:
    rare = np.flatnonzero((counts > 0) & (counts * least_ratio <= counts.max()))
    codes, anchors, shares = _nearest_anchors(values, counts, rare, least_ratio)
    risks = np.array(list(map(neighbour_risk, values.gather(codes), values.gather(anchors))))
    # Random typos seldom repeat, unless the value has many. One that does stands on its own.
    siblings = np.bincount(anchors)[anchors]
    is_scattered = counts[codes] <= siblings
    typos = np.where(is_scattered, np.sum(is_scattered & (risks < 1)).clip(1), 1)
    rarity = (counts[anchors] / counts[codes] / RARE_RATIO).clip(max=1) ** (2 - is_scattered)
    log_odds = np.log(typos * rarity / (risks * (1 + _as_rare(counts, rare, codes))))
    log_odds = np.where(risks < 1, log_odds, log_odds.clip(max=0))
    return Neighbours(codes.astype(np.int32), anchors.astype(np.int32), log_odds, shares)


def _nearest_anchors(
    values: pl.Series, counts: Ints, rare: Ints, least_ratio: int
) -> tuple[Ints, Ints, Floats]:
    """The rare values that have anchors, the likeliest anchor of each, and its share among them."""
    common = np.flatnonzero(counts >= max(ANCHOR_ROWS, least_ratio))
    common = common[np.argsort(-counts[common], kind="stable")][
        : MOST_COMPARISONS // (len(rare) + 1)
    ]
    texts = (values.gather(some).to_list() for some in (rare[: None if len(common) else 0], common))
    first, second, distances = nearby(*texts)
    codes, anchors = rare[first], common[second]
    ratios = counts[anchors] / counts[codes]
    # A typo that repeats is no anchor for other typos.
    is_usable = (ratios >= least_ratio) & ~np.isin(anchors, codes[ratios >= 50])
    weights = (counts[anchors] * EDIT_CHANCE**distances)[is_usable]
    codes, anchors = codes[is_usable], anchors[is_usable]
    best = best_in_each(codes, weights)
    return codes[best], anchors[best], weights[best] / np.bincount(codes, weights)[codes[best]]


def _as_rare(counts: Ints, rare: Ints, suspects: Ints) -> Ints:
    """For each suspect, how many values are about as rare and near no common value."""
    others, own = np.sort(counts[np.setdiff1d(rare, suspects)]), counts[suspects]
    return np.searchsorted(others, 4 * own, side="right") - np.searchsorted(others, own / 4)
