"""Features for the second scoring pass, made from the first scores of the other candidates.

An odd row usually has one error, so its candidates are *rivals*. A column's errors tend to be
alike, so its candidates support each other.
"""

from typing import NamedTuple

import numpy as np

from lowlift.arrays import Flags, Floats, Ints
from lowlift.scoring.features import Features, as_declared, declare
from lowlift.table.pairs import pair_keys

RIVAL_FEATURES = declare("""
    first_score rivals_in_cell rivals_in_row rival_witness share_of_row table_error_rate
    table_errors column_error_rate column_errors column_mean_score suggested_error_rate
    held_error_rate alike_changes alike_mean_score
""")


class Places(NamedTuple):
    """The cell of each candidate, and the values and columns that it involves."""

    rows: Ints
    columns: Ints
    held: Ints  # an id of the current value, equal for equal texts in one column
    suggested: Ints  # an id of the suggested value, numbered like `held`
    witnesses: Ints  # the other columns that give the most evidence for it, padded with -1


def rival_features(places: Places, features: Features, log_odds: Floats) -> dict[str, Floats]:
    """Summarise for each candidate the `log_odds` of others in its cell, row, column and table."""
    chances = 1 / (1 + np.exp(-log_odds))
    cells, rows = _Peers(pair_keys(places.rows, places.columns)), _Peers(places.rows)
    columns, changes = _Peers(places.columns), _Peers(pair_keys(places.held, places.suggested))
    in_cell, in_row = cells.others_sum(chances), rows.others_sum(chances)
    in_column, alike = columns.others_sum(chances), changes.others_sum(np.ones(len(chances)))
    by_witness = [cells.sum_at(chances, pair_keys(places.rows, one)) for one in places.witnesses.T]
    height, width = np.exp(features["rows"]), features["columns"]
    is_confident = (chances > 0.5).astype(np.float64)
    measured = {
        "first_score": log_odds,
        "rivals_in_cell": in_cell,
        "rivals_in_row": in_row - in_cell,
        "rival_witness": np.max(by_witness, axis=0),
        "share_of_row": chances / (chances + in_row),
        "table_error_rate": np.log((chances.sum() - chances + 0.1) / (height * width)),
        "table_errors": np.log1p(is_confident.sum() - is_confident),
        "column_error_rate": np.log((in_column + 0.1) / height),
        "column_errors": np.log1p(columns.others_sum(is_confident)),
        "column_mean_score": in_column / (columns.others_sum(np.ones(len(chances))) + 1),
        "suggested_error_rate": np.log(_Peers(places.suggested).others_sum(chances) + 0.1)
        - features["suggested_rows"],
        "held_error_rate": np.log(_Peers(places.held).others_sum(chances) + 0.1)
        - features["held_rows"],
        "alike_changes": np.log1p(alike),
        "alike_mean_score": changes.others_sum(chances) / (alike + 1),
    }
    return as_declared(measured, RIVAL_FEATURES, len(chances))


def outweighed(places: Places, chances: Floats) -> Flags:
    """Flag the less likely change where two cells of a row are each the evidence against the other.

    If city and postcode disagree, changing either settles it, so only one may be changed.
    """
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


class _Peers:
    """The candidates, grouped by a key."""

    def __init__(self, keys: Ints) -> None:
        self._keys, self._key_of = np.unique(keys, return_inverse=True)

    def others_sum(self, weights: Floats) -> Floats:
        """Return for each candidate the total weight of the others with the same key."""
        return (np.bincount(self._key_of, weights)[self._key_of] - weights).clip(0)

    def sum_at(self, weights: Floats, wanted: Ints) -> Floats:
        """Return for each wanted key the total weight of the candidates that have it."""
        places = np.searchsorted(self._keys, wanted).clip(max=len(self._keys) - 1)
        return np.bincount(self._key_of, weights)[places] * (self._keys[places] == wanted)
