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
from lowlift.scoring.batches import Batches
from lowlift.scoring.features import Features
from lowlift.scoring.rivals import Rivals, Totals, chances_of, rival_features
from lowlift.scoring.trees import Forest
from lowlift.table.pairs import pair_keys

MODEL = files(__package__) / "model.json"
FIRST_PASS, SECOND_PASS = "first_pass", "second_pass"
HIGHEST_CONFIDENCE = 0.995
HOPELESS_LOG_ODDS = -7.0  # Below this, the second pass could not make a finding, so it is skipped.

Rated = tuple[Rivals, Floats]
"""A batch, with a number for each of its candidates."""


class Scorer(Protocol):
    """Gives the probability that each cell is wrong and that its suggestion, if any, is right."""

    def among_rivals(self, found: SuspectCells, batches: Batches[Rivals]) -> Batches[Rated]:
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
        return chances_of(self.forests[kind].log_odds(features)).clip(max=HIGHEST_CONFIDENCE)

    def among_rivals(self, found: SuspectCells, batches: Batches[Rivals]) -> Batches[Rated]:
        first = batches.derive(_first_pass, self.forests[FIRST_PASS])
        totals = Totals.merged(first.map(_totals))
        return first.derive(_second_pass, self.forests[SECOND_PASS], totals)


def _first_pass(batch: Rivals, forest: Forest) -> Rated:
    return batch, forest.log_odds(batch.features)


def _totals(rated: Rated) -> Totals:
    batch, log_odds = rated
    return Totals.of(batch.places, log_odds)


def _second_pass(rated: Rated, forest: Forest, totals: Totals) -> Rated:
    batch, first = rated
    places, features, log_odds = batch.places, batch.features, first.copy()
    features = {**features, **rival_features(places, features, first, totals)}
    at = np.flatnonzero(first > HOPELESS_LOG_ODDS)
    log_odds[at] += forest.log_odds({name: values[at] for name, values in features.items()})
    return batch, _exclusive(places.rows, places.columns, chances_of(log_odds))


def _exclusive(rows: Ints, columns: Ints, chances: Floats) -> Floats:
    """Scale down each cell's probabilities to a sum of at most 1, since it has one true value."""
    _, cells = np.unique(pair_keys(rows, columns), return_inverse=True)
    return (chances / np.bincount(cells, chances).clip(1)[cells]).clip(max=HIGHEST_CONFIDENCE)


@cache
def shipped_scorer() -> FittedScorer:
    return FittedScorer.from_json(MODEL.read_bytes())
