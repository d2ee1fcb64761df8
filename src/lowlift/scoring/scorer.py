"""The scorer: one forest scores each candidate alone, and a second corrects for its rivals."""

import json
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from typing import Protocol

import numpy as np
import polars as pl

from lowlift.arrays import Floats, Ints
from lowlift.findings.cells import SuspectCells
from lowlift.scoring.features import Features
from lowlift.scoring.rivals import Places, rival_features
from lowlift.scoring.trees import Forest
from lowlift.table.pairs import pair_keys

MODEL = files(__package__) / "model.json"
FIRST_PASS, SECOND_PASS = "first_pass", "second_pass"
HIGHEST_CONFIDENCE = 0.995
HOPELESS_LOG_ODDS = -7.0  # Below this, the second pass could not make a finding, so it is skipped.


class Scorer(Protocol):
    """Gives the probability that each cell is wrong and that its suggestion, if any, is right."""

    def among_rivals(self, found: SuspectCells, features: Features, places: Places) -> Floats:
        """For candidates that compete to explain the same cells."""

    def by_own_forest(self, found: SuspectCells, features: Features, kind: str) -> Floats:
        """For a kind of evidence that has features of its own, such as outliers."""

    def by_rule(self, found: SuspectCells, rules: pl.Series) -> Floats:
        """For candidates that a rule has judged, by the rule's name. NaN for an untried rule."""


@dataclass(frozen=True)
class FittedScorer:
    """Has a forest for each of the two passes over rivals, and one for each other kind."""

    forests: dict[str, Forest]
    precisions: dict[str, float] = field(default_factory=dict)  # of each rule, on real tables

    @classmethod
    def from_json(cls, model: bytes) -> FittedScorer:
        stored = json.loads(model)
        forests = {name: Forest.from_json(forest) for name, forest in stored["forests"].items()}
        return cls(forests, stored["precisions"])

    def by_rule(self, found: SuspectCells, rules: pl.Series) -> Floats:
        return rules.replace_strict(
            self.precisions, default=np.nan, return_dtype=pl.Float64
        ).to_numpy()

    def by_own_forest(self, found: SuspectCells, features: Features, kind: str) -> Floats:
        chances = 1 / (1 + np.exp(-self.forests[kind].log_odds(features)))
        return chances.clip(max=HIGHEST_CONFIDENCE)

    def among_rivals(self, found: SuspectCells, features: Features, places: Places) -> Floats:
        first = self.forests[FIRST_PASS].log_odds(features)
        rivals = rival_features(places, features, first)
        log_odds = first.copy()
        at = np.flatnonzero(first > HOPELESS_LOG_ODDS)
        open_ones = {name: values[at] for name, values in {**features, **rivals}.items()}
        log_odds[at] += self.forests[SECOND_PASS].log_odds(open_ones)
        return _exclusive(places.rows, places.columns, 1 / (1 + np.exp(-log_odds)))


def _exclusive(rows: Ints, columns: Ints, chances: Floats) -> Floats:
    """Scale down each cell's probabilities to a sum of at most 1, since it has one true value."""
    _, cells = np.unique(pair_keys(rows, columns), return_inverse=True)
    return (chances / np.bincount(cells, chances).clip(1)[cells]).clip(max=HIGHEST_CONFIDENCE)


@cache
def shipped_scorer() -> FittedScorer:
    return FittedScorer.from_json(MODEL.read_bytes())
