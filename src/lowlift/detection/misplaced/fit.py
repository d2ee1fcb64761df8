"""How well a text would fit a column, going by the column's values and their outlines."""

from collections import Counter
from typing import NamedTuple

import numpy as np
import polars as pl

from lowlift.arrays import Flags, Floats
from lowlift.columns.column import ProfiledColumn
from lowlift.columns.profiles import Role

ODD_SHARE = 0.03
MOST_OUTLINED = 100_000  # In a column with more values, a cell is odd only if it is blank.
NEW_TEXT_CHANCE = 0.001  # that a new value with the right outline is just this text
UNSEEN_OUTLINE, UNSEEN_CLASS = 0.004, 0.0002


def outlines_of(texts: pl.Series) -> pl.Series:
    """A number's sign and whole digits, or else a text's first runs of letters and digits."""
    text = pl.col("text").str.strip_chars().str.head(40)
    number = text.str.replace(r"[.,]\d+$", "").str.replace_all(r"\d", "9")
    words = (
        text.str.replace_all(r"\d+", "9")
        .str.replace_all(r"\pL{4,}", "W")
        .str.replace_all(r"[\pL&&[^W]]+W?", "w")
        .str.head(4)
    )
    is_number = text.str.contains(r"^-?\d+([.,]\d+)?$")
    outline = pl.when(is_number).then("#" + number).otherwise(words)
    return texts.alias("text").to_frame().select(outline).to_series()


def _class_of(outline: str) -> str:
    """Numbers are of one class if their sign and size are alike, and texts if they start alike."""
    return outline if outline.startswith("#") else outline[:1].lower()


class ColumnModel(NamedTuple):
    """The share of each outline, and of each class among the filled cells.

    `novelty` is the chance that a row has a value of its own.
    """

    column: ProfiledColumn
    outlines: dict[str, float]
    classes: dict[str, float]
    novelty: float

    @classmethod
    def of(cls, column: ProfiledColumn, sampled_outlines: list[str]) -> "ColumnModel":
        outlines = Counter(sampled_outlines)
        classes = Counter(map(_class_of, filter(None, sampled_outlines)))
        shares = (
            {key: rows / one.total() for key, rows in one.items()} for one in (outlines, classes)
        )
        novelty = (np.sum(column.counts == 1) + 0.5) / column.counts.sum()
        return cls(column, next(shares), next(shares), novelty)

    def class_shares(self, outlines: list[str]) -> Floats:
        return np.array([self.classes.get(_class_of(one), 0) for one in outlines])

    def chances_as_new(self, outlines: list[str]) -> Floats:
        """The chance of a text with each outline, if no other row has that text."""
        shares = np.array([self.outlines.get(one, 0) for one in outlines])
        unseen = np.where(self.class_shares(outlines) > 0.01, UNSEEN_OUTLINE, UNSEEN_CLASS)
        return self.novelty * NEW_TEXT_CHANCE * np.where(shares > 0, shares, unseen)


def odd_values(model: ColumnModel, outlines: pl.Series | None) -> Flags:
    """Which values are rare in a closed set, have a rare outline, or are a rare blank."""
    column = model.column
    is_rare = column.counts <= ODD_SHARE * column.counts.sum()
    is_odd = column.is_missing.copy()
    if outlines is not None:
        usual = [outline for outline, share in model.outlines.items() if share > ODD_SHARE / 2]
        is_usual = outlines.is_in(usual) | (column.is_serial & outlines.str.contains("^#9+$"))
        is_odd |= ~is_usual.to_numpy()
    if column.profile.role is Role.CATEGORY:
        typical_rows = (column.counts**2).sum() / column.counts.sum()
        is_odd |= column.counts <= typical_rows / 5
    return is_odd & is_rare
