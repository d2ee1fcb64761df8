"""The one scorer: trees that weigh each candidate alone, and trees that weigh it against others."""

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
HOPELESS_LOG_ODDS = -7.0  # No rival's doing lifts a candidate from below this into the findings.


class Scorer(Protocol):
    def confidences(
        self, places: Places, features: Features, suggestions: list[str | None]
    ) -> Floats:
        """The chance that each candidate's cell is wrong, and that any suggestion is its value."""

    def confidences_apart(self, kind: str, features: Features) -> Floats:
        """The same, for a kind of evidence that has measurements of its own, such as outliers."""


@dataclass(frozen=True)
class FittedScorer:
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
    """A cell has one true value, so the chances of its candidates add up to 1 at most."""
    _, cells = np.unique(pair_keys(rows, columns), return_inverse=True)
    return (chances / np.bincount(cells, chances).clip(1)[cells]).clip(max=HIGHEST_CONFIDENCE)


@cache
def shipped_scorer() -> FittedScorer:
    stored = json.loads((files(__package__) / "model.json").read_bytes())
    forests = {name: Forest.from_json(forest) for name, forest in stored.items()}
    return FittedScorer(forests.pop("alone"), forests.pop("among_rivals"), forests)
