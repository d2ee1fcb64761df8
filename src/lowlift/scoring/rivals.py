"""Features for the second scoring pass, made from the first scores of the other candidates.

An odd row usually has one error, so its candidates are *rivals*. A column's errors tend to be
alike, so its candidates support each other.
"""

from typing import NamedTuple

import numpy as np
import polars as pl

from lowlift.arrays import Flags, Floats, Ints
from lowlift.scoring.features import Features, as_declared, declare
from lowlift.scoring.sums import Sums
from lowlift.table.pairs import pair_keys

RIVAL_FEATURES = declare("""
    first_score rivals_in_cell rivals_in_row rival_witness share_of_row table_error_rate
    table_errors column_error_rate column_errors column_mean_score suggested_error_rate
    held_error_rate alike_changes alike_mean_score
""")
_KEPT_IN_VOTES = declare("""
    vote_margin vote_record vote_backing rows columns held_rows suggested_rows held_is_missing
""")


class Places(NamedTuple):
    """The cell of each candidate, and the values and columns that it involves."""

    rows: Ints
    columns: Ints
    held: Ints  # an id of the current value, equal for equal texts in one column
    suggested: Ints  # an id of the suggested value, numbered like `held`
    witnesses: Ints  # the other columns that give the most evidence for it, padded with -1


class Rivals(NamedTuple):
    """All the candidates of some rows, measured."""

    cells: pl.DataFrame  # `at` is each one's index among the candidates that were found
    measured: Features
    places: Places

    @property
    def features(self) -> Features:
        """What the forests read: little of what was measured, if sources have voted on the cell.

        The user has said that they should agree, so signs of a true exception do not count.
        """
        is_voted, measured = ~np.isnan(self.measured["vote_margin"]), self.measured
        if not is_voted.any():
            return measured
        blanked = {name: np.where(is_voted, np.nan, values) for name, values in measured.items()}
        return blanked | {name: measured[name] for name in _KEPT_IN_VOTES}


class Totals(NamedTuple):
    """The first pass's chances, and the candidates, summed over the whole table."""

    by_column: Sums
    confident_by_column: Sums
    count_by_column: Sums
    by_held: Sums
    by_suggested: Sums
    by_change: Sums
    count_by_change: Sums

    @classmethod
    def of(cls, places: Places, log_odds: Floats) -> Totals:
        return cls(*(Sums.of(*term) for term in _terms(places, chances_of(log_odds))))

    @classmethod
    def merged(cls, parts: list[Totals]) -> Totals:
        return cls(*map(Sums.merged, zip(*parts, strict=True)))


def chances_of(log_odds: Floats) -> Floats:
    return 1 / (1 + np.exp(-log_odds))


def _terms(places: Places, chances: Floats) -> list[tuple[Ints, Floats | Flags | int]]:
    """Each candidate's key and weight in each of the `Totals`."""
    changes = pair_keys(places.held, places.suggested)
    return [
        (places.columns, chances),
        (places.columns, chances > 0.5),
        (places.columns, 1),
        (places.held, chances),
        (places.suggested, chances),
        (changes, chances),
        (changes, 1),
    ]


def rival_features(
    places: Places, features: Features, log_odds: Floats, totals: Totals
) -> dict[str, Floats]:
    """Summarise for each candidate the `log_odds` of others in its cell, row, column and table."""
    chances, cells = chances_of(log_odds), pair_keys(places.rows, places.columns)
    by_cell = Sums.of(cells, chances)
    in_cell = (by_cell.at(cells) - chances).clip(0)
    in_row = (Sums.of(places.rows, chances).at(places.rows) - chances).clip(0)
    by_witness = [by_cell.at(pair_keys(places.rows, one)) for one in places.witnesses.T]
    in_column, confident_in_column, count_in_column, with_held, with_suggested, in_change, alike = (
        (sums.at(keys) - own).clip(0)
        for sums, (keys, own) in zip(totals, _terms(places, chances), strict=True)
    )
    height, width = np.exp(features["rows"]), features["columns"]
    measured = {
        "first_score": log_odds,
        "rivals_in_cell": in_cell,
        "rivals_in_row": in_row - in_cell,
        "rival_witness": np.max(by_witness, axis=0),
        "share_of_row": chances / (chances + in_row),
        "table_error_rate": np.log((totals.by_column.total - chances + 0.1) / (height * width)),
        "table_errors": np.log1p(totals.confident_by_column.total - (chances > 0.5)),
        "column_error_rate": np.log((in_column + 0.1) / height),
        "column_errors": np.log1p(confident_in_column),
        "column_mean_score": in_column / (count_in_column + 1),
        "suggested_error_rate": np.log(with_suggested + 0.1) - features["suggested_rows"],
        "held_error_rate": np.log(with_held + 0.1) - features["held_rows"],
        "alike_changes": np.log1p(alike),
        "alike_mean_score": in_change / (alike + 1),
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
