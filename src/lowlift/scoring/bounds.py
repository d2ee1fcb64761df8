"""Floors and caps on the scorer's confidences, for evidence that it may misjudge."""

import numpy as np

from lowlift.arrays import Flags, Floats, Ints
from lowlift.evidence.arithmetic import best_in_each
from lowlift.scoring.features import Features
from lowlift.scoring.hypotheses import Hypotheses

EXCEPTION_CONFIDENCE = 0.6  # the cap for a possible exception, so that it is listed but not changed
CONTRADICTION_CONFIDENCE = 0.5  # the floor for a plain contradiction
STARK_LIFT, STARK_CONFIDENCE, CLEAR_BLAME = 0.004, 0.9, 0.8
LEAST_PURITY, MOST_ROWS, LEAST_EXPECTED_SHARE = 0.97, 10, 0.03
FIRM_ERROR_RATE, FEWEST_BACKERS = 0.005, 3


def bounded(confidences: Floats, hypotheses: Hypotheses, features: Features) -> Floats:
    """Return the confidences with the floors and caps applied.

    A row with a plain contradiction gets at least one cell at the floor. A cell that may be a
    legitimate exception is capped.
    """
    confidences = confidences.copy()
    blamed = _starkly_blamed(confidences, hypotheses, features)
    confidences[blamed] = confidences[blamed].clip(STARK_CONFIDENCE)

    is_plain = _is_in_rare_pair(features) | _is_lone_dissent(hypotheses, features)
    explained_rows = hypotheses.rows[confidences >= CONTRADICTION_CONFIDENCE]
    plain = np.flatnonzero(is_plain & ~np.isin(hypotheses.rows, explained_rows))
    likeliest = plain[best_in_each(hypotheses.rows[plain], confidences[plain])]
    confidences[likeliest] = CONTRADICTION_CONFIDENCE

    is_excused = _shows_an_exception(features)
    return np.where(is_excused, confidences.clip(max=EXCEPTION_CONFIDENCE), confidences)


def is_blame_in_doubt(confidences: Floats, features: Features) -> Flags:
    """Whether a cell has only the floor of a surely wrong row, whose error may be elsewhere."""
    is_at_floor = _is_stark(features) & (confidences == STARK_CONFIDENCE)
    return is_at_floor & ~(features["mixture_cell_share"] > CLEAR_BLAME)


def _starkly_blamed(confidences: Floats, hypotheses: Hypotheses, features: Features) -> Ints:
    """The likeliest cell of each row that holds a stark contradiction."""
    stark = np.flatnonzero(_is_stark(features))
    is_clear = features["mixture_cell_share"][stark] > CLEAR_BLAME
    return stark[best_in_each(hypotheses.rows[stark], confidences[stark] + is_clear)]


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


def _is_lone_dissent(hypotheses: Hypotheses, features: Features) -> Flags:
    """Whether the cell is its group's only violation of a nearly exact functional dependency."""
    return (
        (features["dependency_error_rate"] <= np.log(FIRM_ERROR_RATE))
        & (features["group_purity"] == 1)
        & (features["group_backing"] >= np.log1p(FEWEST_BACKERS))
        & (features["key_broken"] < 0.5)  # Otherwise the determinant is the likelier error.
        & ~(features["others_at_an_end"] > 0.2)  # Otherwise values change over time.
        & ~hypotheses.is_blank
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
