"""How well a text would fit a column, judged by the column's values and their shapes."""

from collections import Counter
from typing import NamedTuple

import numpy as np
import polars as pl

from lowlift.arrays import Flags, Floats
from lowlift.domains.column import ProfiledColumn
from lowlift.domains.profiles import Role
from lowlift.text.searching import contains

ODD_SHARE = 0.03
MOST_SKETCHED = 100_000  # In a column with more values, a cell is odd only if it is blank.
NEW_TEXT_CHANCE = 0.001  # the probability of one particular unseen text, given its sketch
UNSEEN_SKETCH, UNSEEN_CLASS = 0.004, 0.0002


def _class_of(sketch: str) -> str:
    """Coarsen a sketch to a *class*: a number's sign and size, or how a text starts."""
    return sketch if sketch.startswith("#") else sketch[:1].lower()


class ColumnModel(NamedTuple):
    """What a column's cells look like, for estimating the probability of a text in it."""

    column: ProfiledColumn
    sketches: dict[str, float]  # the share of the cells with each sketch
    classes: dict[str, float]  # the share of the filled cells in each class
    novelty: float  # the probability that a row holds a value that no other row has

    @classmethod
    def of(cls, column: ProfiledColumn, sampled_sketches: list[str]) -> ColumnModel:
        sketches = Counter(sampled_sketches)
        classes = Counter(map(_class_of, filter(None, sampled_sketches)))
        shares = (
            {key: rows / one.total() for key, rows in one.items()} for one in (sketches, classes)
        )
        novelty = (np.sum(column.counts == 1) + 0.5) / column.counts.sum()
        return cls(column, next(shares), next(shares), novelty)

    def class_shares(self, sketches: list[str]) -> Floats:
        return np.array([self.classes.get(_class_of(one), 0) for one in sketches])

    def chances_as_new(self, sketches: list[str]) -> Floats:
        """The chance of a text with each sketch, if no other row has that text."""
        shares = np.array([self.sketches.get(one, 0) for one in sketches])
        unseen = np.where(self.class_shares(sketches) > 0.01, UNSEEN_SKETCH, UNSEEN_CLASS)
        return self.novelty * NEW_TEXT_CHANCE * np.where(shares > 0, shares, unseen)


def odd_values(model: ColumnModel, sketches: pl.Series | None) -> Flags:
    """Flag the rare values that are blank, have a rare sketch, or are very rare categories."""
    column = model.column
    is_rare = column.counts <= ODD_SHARE * column.counts.sum()
    is_odd = column.is_missing.copy()
    if sketches is not None:
        usual = [sketch for sketch, share in model.sketches.items() if share > ODD_SHARE / 2]
        is_usual = sketches.is_in(usual) | (column.is_serial & contains(sketches, "^#9+$"))
        is_odd |= ~is_usual.to_numpy()
    if column.profile.role is Role.CATEGORY:
        typical_rows = (column.counts**2).sum() / column.counts.sum()
        is_odd |= column.counts <= typical_rows / 5
    return is_odd & is_rare
