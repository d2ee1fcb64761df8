"""Floors and caps on the scorer's confidences, for evidence that it may misjudge."""

import numpy as np

from lowlift.arrays import Flags, Floats, Ints
from lowlift.evidence.arithmetic import best_in_each
from lowlift.scoring.features import Features

EXCEPTION_CONFIDENCE = 0.6  # the cap for a possible exception, so that it is listed but not changed
CONTRADICTION_CONFIDENCE = 0.5  # the floor for a plain contradiction
MANY_SIGNS, MANY_SPLIT_GROUPS, MANY_SIGNS_CONFIDENCE = 4, 20, 0.85
TYPO_HABIT, ERRORS_EXPLAIN = 0.0005, 0.3  # a share of all cells, and of a rare combination's rows
LARGE_GROUP, RARE_DISSENT = 20, 0.05
TEMPERED_SLOPE, TEMPERED_ODDS = 0.5, 0.6
LONE_MOVE = 0.5  # the cap for misplaced cells in a single row
STARK_LIFT, STARK_CONFIDENCE, CLEAR_BLAME = 0.004, 0.9, 0.8
LEAST_PURITY, MOST_ROWS, LEAST_EXPECTED_SHARE = 0.97, 10, 0.03
FIRM_ERROR_RATE, FEWEST_BACKERS = 0.005, 3


def bounded(confidences: Floats, rows: Ints, features: Features) -> Floats:
    """Return the confidences with the floors and caps applied.

    A row with a plain contradiction gets at least one cell at the floor. A cell that may be a
    legitimate exception is capped.
    """
    confidences = np.where(_lacks_precedent(features), _tempered(confidences), confidences)
    is_outnumbered = _has_many_signs(features) | _breaks_firm_dependencies(features)
    confidences[is_outnumbered] = confidences[is_outnumbered].clip(MANY_SIGNS_CONFIDENCE)
    blamed = _starkly_blamed(confidences, rows, features)
    confidences[blamed] = confidences[blamed].clip(STARK_CONFIDENCE)

    is_plain = _is_in_rare_pair(features) | _is_lone_dissent(features)
    explained_rows = rows[confidences >= CONTRADICTION_CONFIDENCE]
    plain = np.flatnonzero(is_plain & ~np.isin(rows, explained_rows))
    likeliest = plain[best_in_each(rows[plain], confidences[plain])]
    confidences[likeliest] = CONTRADICTION_CONFIDENCE

    is_excused = _shows_an_exception(features)
    return np.where(is_excused, confidences.clip(max=EXCEPTION_CONFIDENCE), confidences)


def _lacks_precedent(features: Features) -> Flags:
    """Whether one valid value would become another, in a table that shows no habit of errors.

    Such a cell looks just like a planted error, but in real tables is often a true exception.
    """
    is_valid = (features["held_is_missing"] == 0) & ~(features["garbled"] > 0)
    has_precedent = (
        (features["table_typos"] > np.log(TYPO_HABIT))
        | (features["blame"] > ERRORS_EXPLAIN)
        | ~np.isnan(features["vote_margin"])
        | (
            (features["group_backing"] > np.log(LARGE_GROUP))
            & (features["dependency_error_rate"] < np.log(RARE_DISSENT))
        )
    )
    return is_valid & ~has_precedent


def _tempered(confidences: Floats) -> Floats:
    odds = (confidences / (1 - confidences)) ** TEMPERED_SLOPE * TEMPERED_ODDS
    return np.minimum(confidences, odds / (1 + odds))


def _has_many_signs(features: Features) -> Flags:
    """Whether several rare combinations meet in the cell, and one other value resolves them."""
    return (
        (features["itemsets"] >= MANY_SIGNS)
        & (features["blame"] > 0.9)
        & (features["mixture_cell_share"] > 0.9)
        & (features["itemset_has_range"] == 0)
        & (features["held_is_missing"] == 0)
    )


def _breaks_firm_dependencies(features: Features) -> Flags:
    """Whether two large groups agree against the cell, in a column whose errors are scattered."""
    split_groups = features["dependency_split_groups"] * np.exp(features["dependency_groups"])
    return (
        (features["groups_for"] >= 2)
        & (features["groups_with_held"] == 0)
        & (features["group_backing"] > np.log(LARGE_GROUP))
        & (features["group_purity"] >= 0.9)
        & (features["key_broken"] < 0.5)
        & (features["dependency_error_rate"] < np.log(0.02))
        & (split_groups >= MANY_SPLIT_GROUPS)
        & ~(features["others_at_an_end"] > 0.2)
        & (features["held_is_missing"] == 0)
    )


def bounded_alone(confidences: Floats, features: Features, kind: str) -> Floats:
    """For the candidates with a forest of their own, where real tables differ from planted ones."""
    if kind == "misplaced":  # A row that no other is like may just be odd.
        return np.where(features["alike_moves"] == 0, confidences.clip(max=LONE_MOVE), confidences)
    if kind == "relation":  # Unrelated numbers are often in order by chance.
        is_plain = (features["is_date"] == 1) | (features["are_bounds"] == 1)
        return np.where(
            (features["is_order"] == 1) & ~is_plain, _tempered(confidences), confidences
        )
    return confidences


def is_blame_in_doubt(confidences: Floats, features: Features) -> Flags:
    """Whether a cell has only the floor of a surely wrong row, whose error may be elsewhere."""
    is_at_floor = _is_stark(features) & (confidences == STARK_CONFIDENCE)
    return is_at_floor & ~(features["mixture_cell_share"] > CLEAR_BLAME)


def _starkly_blamed(confidences: Floats, rows: Ints, features: Features) -> Ints:
    """The likeliest cell of each row that holds a stark contradiction."""
    stark = np.flatnonzero(_is_stark(features))
    is_clear = features["mixture_cell_share"][stark] > CLEAR_BLAME
    return stark[best_in_each(rows[stark], confidences[stark] + is_clear)]


def _is_stark(features: Features) -> Flags:
    """Few training tables are long enough to show a lift this low."""
    return _is_in_rare_pair(features) & (features["itemset_lift"] <= np.log(STARK_LIFT))


def _is_in_rare_pair(features: Features) -> Flags:
    """Whether the cell is in a rare pair of common categories, where one predicts the other."""
    return (
        (features["itemset_size"] == 2)
        & (features["itemset_has_range"] == 0)
        & (features["single_purity"] >= LEAST_PURITY)
        & (features["itemset_support"] <= np.log(MOST_ROWS))
        & (features["itemset_expected_share"] >= np.log(LEAST_EXPECTED_SHARE))
        & (features["itemset_has_blank"] == 0)
    )


def _is_lone_dissent(features: Features) -> Flags:
    """Whether the cell is its group's only violation of a nearly exact functional dependency."""
    return (
        (features["dependency_error_rate"] <= np.log(FIRM_ERROR_RATE))
        & (features["group_purity"] == 1)
        & (features["group_backing"] >= np.log1p(FEWEST_BACKERS))
        & (features["key_broken"] < 0.5)  # Otherwise the determinant is the likelier error.
        & ~(features["others_at_an_end"] > 0.2)  # Otherwise values change over time.
        & (features["held_is_missing"] == 0)
    )


def _shows_an_exception(features: Features) -> Flags:
    """Whether the cell's violation of a dependency is one of a systematic set.

    Only a person can tell a legitimate exception from an error that was made in bulk.
    """
    is_explained = (features["explanation_certainty"] > 0.75) & (
        features["explanation_strength"] > np.log(12)
    )
    # Many groups fall back on one and the same value, such as the head office.
    is_fallback = (
        (features["dissent_with_held"] > 0.5)
        & (features["held_is_usual_elsewhere"] == 1)
        & (features["groups_for"] == 1)
    )
    return (is_explained | is_fallback) & np.isnan(features["vote_margin"])
