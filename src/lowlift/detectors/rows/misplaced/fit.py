"""How well a text would fit a column, judged by the column's values and their shapes."""

import re
from collections import Counter
from typing import NamedTuple

import numpy as np
import polars as pl

from lowlift.arrays import Codes, Flags, Floats
from lowlift.domains.column import ProfiledColumn
from lowlift.domains.profiles import Role
from lowlift.table.encoding import sorted_codes
from lowlift.text.shapes import sketches_of

ODD_SHARE = 0.03
MOST_SKETCHED = 100_000  # In a column with more values, a cell is odd only if it is blank.
NEW_TEXT_CHANCE = 0.001  # the probability of one particular unseen text, given its sketch
UNSEEN_SKETCH, UNSEEN_CLASS = 0.004, 0.0002
_WHOLE = re.compile("#9+")


class Sketches(NamedTuple):
    """Some distinct sketches, and what the models ask of each."""

    names: list[str]
    classes: list[str]  # a *class* is a number's sign and size, or how a text starts
    are_whole: Flags  # whether it is that of a whole number

    @classmethod
    def of(cls, texts: pl.Series) -> tuple[Sketches, Codes]:
        """The sketches of the texts, and the index of each text's among them."""
        distinct, codes = sorted_codes(sketches_of(texts))
        names = distinct.to_list()
        classes = [name if name.startswith("#") else name[:1].lower() for name in names]
        are_whole = np.array([bool(_WHOLE.fullmatch(name)) for name in names], np.bool_)
        return cls(names, classes, are_whole), codes


class ColumnModel(NamedTuple):
    """What a column's cells look like, for estimating the probability of a text in it."""

    sketches: dict[str, float]  # the share of the cells with each sketch
    classes: dict[str, float]  # the share of the filled cells in each class
    novelty: float  # the probability that a row holds a value that no other row has

    @classmethod
    def of(cls, column: ProfiledColumn, sketches: Sketches, sampled: Codes) -> ColumnModel:
        by_sketch, by_class = Counter[str](), Counter[str]()
        for at, rows in Counter(sampled.tolist()).items():
            by_sketch[sketches.names[at]] = rows
            if sketches.names[at]:
                by_class[sketches.classes[at]] += rows
        novelty = (np.sum(column.counts == 1) + 0.5) / column.counts.sum()
        return cls(_shares(by_sketch), _shares(by_class), novelty)

    def class_shares(self, sketches: Sketches) -> Floats:
        return np.array([self.classes.get(one, 0.0) for one in sketches.classes])

    def chances_as_new(self, sketches: Sketches) -> Floats:
        """The chance of a text with each sketch, if no other row has that text."""
        shares = np.array([self.sketches.get(one, 0.0) for one in sketches.names])
        unseen = np.where(self.class_shares(sketches) > 0.01, UNSEEN_SKETCH, UNSEEN_CLASS)
        return self.novelty * NEW_TEXT_CHANCE * np.where(shares > 0, shares, unseen)


def _shares(counts: Counter[str]) -> dict[str, float]:
    total = counts.total()
    return {key: rows / total for key, rows in counts.items()}


def rare_sketches(column: ProfiledColumn, sketches: Sketches, sampled: Codes) -> Flags:
    """Flag the sketches that few of the column's sampled cells have."""
    shares = np.bincount(sampled, minlength=len(sketches.names)) / len(sampled)
    return (shares <= ODD_SHARE / 2) & ~(column.is_serial & sketches.are_whole)


def odd_values(column: ProfiledColumn, has_rare_sketch: Flags | bool) -> Flags:
    """Flag the rare values that are blank, have a rare sketch, or are very rare categories."""
    is_rare = column.counts <= ODD_SHARE * column.counts.sum()
    is_odd = column.is_missing | has_rare_sketch
    if column.profile.role is Role.CATEGORY:
        typical_rows = (column.counts**2).sum() / column.counts.sum()
        is_odd |= column.counts <= typical_rows / 5
    return is_odd & is_rare
