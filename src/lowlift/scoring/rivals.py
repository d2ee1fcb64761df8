"""What the first scores of all the other candidates say about each one.

A row's oddity has one cause, so its candidates compete. A column's errors tend to be alike, so they
support each other.
"""

from typing import NamedTuple

import numpy as np

from lowlift.arrays import Flags, Floats, Ints
from lowlift.scoring.trees import Features
from lowlift.table.pairs import pair_keys


class Places(NamedTuple):
    """Where each candidate is. `held` and `suggested` are equal for equal texts in one column."""

    rows: Ints
    columns: Ints
    held: Ints
    suggested: Ints
    witnesses: Ints  # the one or two other columns that speak most for it, padded with -1


def rival_features(places: Places, features: Features, log_odds: Floats) -> dict[str, Floats]:
    chances = 1 / (1 + np.exp(-log_odds))
    cells = pair_keys(places.rows, places.columns)
    in_cell = _others_sum(cells, chances)
    in_row = _others_sum(places.rows, chances)
    by_witness = [
        _sum_at(cells, chances, pair_keys(places.rows, one)) for one in places.witnesses.T
    ]
    height, width = np.exp(features["rows"]), features["columns"]
    changes = pair_keys(places.held, places.suggested)
    alike = _others_sum(changes, np.ones(len(chances)))
    is_confident = (chances > 0.5).astype(np.float64)
    return {
        "first_score": log_odds,
        "rivals_in_cell": in_cell,
        "rivals_in_row": in_row - in_cell,
        "rival_witness": np.max(by_witness, axis=0),
        "share_of_row": chances / (chances + in_row),
        "table_error_rate": np.log((chances.sum() - chances + 0.1) / (height * width)),
        "table_errors": np.log1p(is_confident.sum() - is_confident),
        "column_error_rate": np.log((_others_sum(places.columns, chances) + 0.1) / height),
        "column_errors": np.log1p(_others_sum(places.columns, is_confident)),
        "column_mean_score": _others_sum(places.columns, chances)
        / (_others_sum(places.columns, np.ones(len(chances))) + 1),
        "suggested_error_rate": np.log(_others_sum(places.suggested, chances) + 0.1)
        - features["suggested_rows"],
        "held_error_rate": np.log(_others_sum(places.held, chances) + 0.1) - features["held_rows"],
        "alike_changes": np.log1p(alike),
        "alike_mean_score": _others_sum(changes, chances) / (alike + 1),
    }


def outweighed(places: Places, chances: Floats) -> Flags:
    """Where two cells each rest on the other, the less likely change. Only one may be made."""
    is_outweighed = np.zeros(len(chances), np.bool_)
    at, side = np.nonzero(places.witnesses >= 0)
    own, other = places.columns[at], places.witnesses[at, side]
    _, both = np.unique(
        pair_keys(np.minimum(own, other), np.maximum(own, other)), return_inverse=True
    )
    pairs = pair_keys(places.rows[at], both)
    order = np.lexsort([own, -chances[at], pairs])
    leaders = order[np.searchsorted(pairs[order], pairs)]
    is_outweighed[at[own != own[leaders]]] = True
    return is_outweighed


def _others_sum(keys: Ints, weights: Floats) -> Floats:
    """For each entry, the weight of the others with its key."""
    return (_sum_at(keys, weights, keys) - weights).clip(0)


def _sum_at(keys: Ints, weights: Floats, wanted: Ints) -> Floats:
    distinct, at = np.unique(keys, return_inverse=True)
    places = np.searchsorted(distinct, wanted).clip(max=len(distinct) - 1)
    return np.bincount(at, weights)[places] * (distinct[places] == wanted)
