"""Scoring findings against the truth."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
import polars as pl

BANDS = [0, 0.1, 0.3, 0.5, 0.7, 0.85, 0.95, 1.001]


class Repairs(NamedTuple):
    """Counts of cells. A fixed cell now holds its true value, and a damaged one no longer does."""

    wrong: int
    changed: int
    fixed: int
    damaged: int

    @classmethod
    def of(cls, judged: pl.DataFrame, wrong: int) -> Repairs:
        accepted = judged.filter("accept")
        return cls(
            wrong, len(accepted), int(accepted["is_right"].sum()), int(accepted["was_right"].sum())
        )

    @property
    def precision(self) -> float:
        return self.fixed / max(self.changed, 1)

    @property
    def recall(self) -> float:
        return self.fixed / max(self.wrong, 1)

    @property
    def f1(self) -> float:
        return 2 * self.fixed / max(self.changed + self.wrong, 1)


def judge(findings: pl.DataFrame, truth: pl.DataFrame) -> pl.DataFrame:
    """Findings on a dataframe, with whether the cell `was_right` and the suggestion `is_right`."""
    columns = findings["column"].cast(pl.Enum(truth.columns)).to_physical().to_numpy()
    true = pl.Series(
        truth.to_numpy()[findings["row"].to_numpy(), columns].tolist(), dtype=pl.String
    )
    return findings.with_columns(
        was_right=pl.col("value") == true, is_right=pl.col("suggestion").eq_missing(true)
    )


def average_precision(judged: pl.DataFrame, wrong: int) -> float:
    """Over the fills and replacements by falling confidence. A hit needs the right suggestion."""
    ranked = changes_of_meaning(judged).group_by("confidence").agg(pl.len(), pl.sum("is_right"))
    _, made, hits = ranked.sort("confidence", descending=True).to_numpy().T
    return float(np.sum(hits * hits.cumsum() / made.cumsum()) / max(wrong, 1))


def changes_of_meaning(judged: pl.DataFrame) -> pl.DataFrame:
    return judged.filter(pl.col("effect").is_in(["fill", "replace"]))


def calibration(judged: pl.DataFrame) -> list[list[object]]:
    """For each band of confidence: its suggestions, their mean confidence, and the share right."""
    rows = []
    for low, high in pairwise(BANDS):
        band = judged.filter(pl.col("confidence").is_between(low, high, closed="left"))
        rows.append(
            [f"{low} to {high:.2g}", len(band), band["confidence"].mean(), band["is_right"].mean()]
        )
    return rows
