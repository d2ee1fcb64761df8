"""How well a text would fit a column, judged by the column's values and their shapes."""

from collections import Counter
from typing import NamedTuple

import numpy as np
import polars as pl

from lowlift.arrays import Flags, Floats
from lowlift.domains.column import ProfiledColumn
from lowlift.domains.profiles import Role

ODD_SHARE = 0.03
MOST_OUTLINED = 100_000  # In a column with more values, a cell is odd only if it is blank.
NEW_TEXT_CHANCE = 0.001  # the probability of one particular unseen text, given its outline
UNSEEN_OUTLINE, UNSEEN_CLASS = 0.004, 0.0002


def outlines_of(texts: pl.Series) -> pl.Series:
    """Return the *outline*, or rough shape, of each text.

    A number keeps its sign and the count of its whole digits: -12.5 gives `#-99`. Other texts keep
    their first few runs, as 9 for digits, W for a long word and w for a short one.
    """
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
    """Coarsen an outline to a *class*: a number's sign and size, or how a text starts."""
    return outline if outline.startswith("#") else outline[:1].lower()


class ColumnModel(NamedTuple):
    """What a column's cells look like, for estimating the probability of a text in it."""

    column: ProfiledColumn
    outlines: dict[str, float]  # the share of the cells with each outline
    classes: dict[str, float]  # the share of the filled cells in each class
    novelty: float  # the probability that a row holds a value that no other row has

    @classmethod
    def of(cls, column: ProfiledColumn, sampled_outlines: list[str]) -> ColumnModel:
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
    """Flag the rare values that are blank, have a rare outline, or are very rare categories."""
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
