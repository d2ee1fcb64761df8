"""The scorer: one forest scores each candidate alone, and a second corrects for its rivals."""

import json
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Protocol

import numpy as np

from lowlift.arrays import Floats, Ints
from lowlift.scoring.rivals import Places, rival_features
from lowlift.scoring.trees import Features, Forest
from lowlift.table.pairs import pair_keys

HIGHEST_CONFIDENCE = 0.995
HOPELESS_LOG_ODDS = -7.0  # Below this, the second pass could not make a finding, so it is skipped.


class Scorer(Protocol):
    def confidences(
        self, places: Places, features: Features, suggestions: list[str | None]
    ) -> Floats:
        """Return the probability that each cell is wrong and its suggestion, if any, is right."""

    def confidences_apart(self, kind: str, features: Features) -> Floats:
        """Like `confidences`, for a kind of evidence with its own forest, such as outliers."""


@dataclass(frozen=True)
class FittedScorer:
    """The forests of the first and second pass, and one for each kind that is scored apart."""

    alone: Forest
    among_rivals: Forest
    apart: dict[str, Forest]

    def confidences_apart(self, kind: str, features: Features) -> Floats:
        chances = 1 / (1 + np.exp(-self.apart[kind].log_odds(features)))
        return chances.clip(max=HIGHEST_CONFIDENCE)

    def confidences(
        self, places: Places, features: Features, suggestions: list[str | None]
    ) -> Floats:
        first = self.alone.log_odds(features)
        rivals = rival_features(places, features, first)
        log_odds = first.copy()
        is_open = first > HOPELESS_LOG_ODDS
        open_ones = {name: values[is_open] for name, values in {**features, **rivals}.items()}
        log_odds[is_open] += self.among_rivals.log_odds(open_ones)
        return _exclusive(places.rows, places.columns, 1 / (1 + np.exp(-log_odds)))


def _exclusive(rows: Ints, columns: Ints, chances: Floats) -> Floats:
    """Scale down each cell's probabilities to a sum of at most 1, since it has one true value."""
    _, cells = np.unique(pair_keys(rows, columns), return_inverse=True)
    return (chances / np.bincount(cells, chances).clip(1)[cells]).clip(max=HIGHEST_CONFIDENCE)


@cache
def shipped_scorer() -> FittedScorer:
    stored = json.loads((files(__package__) / "model.json").read_bytes())
    forests = {name: Forest.from_json(forest) for name, forest in stored.items()}
    return FittedScorer(forests.pop("alone"), forests.pop("among_rivals"), forests)
