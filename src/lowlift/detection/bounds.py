"""Rules above the scorer, for evidence that a person should see and the scorer may misjudge."""

from collections import defaultdict

import numpy as np

from lowlift.arrays import Flags, Floats
from lowlift.detection.arithmetic import best_in_each
from lowlift.detection.hypotheses import Hypotheses, Measurements

EXCEPTION_CONFIDENCE = 0.6  # at most, so that the cell is listed and not changed
CONTRADICTION_CONFIDENCE = 0.5  # at least
STARK_LIFT, STARK_CONFIDENCE = 0.004, 0.8
LEAST_PURITY, MOST_ROWS, LEAST_EXPECTED_SHARE = 0.97, 10, 0.03
FIRM_ERROR_RATE, FEWEST_BACKERS = 0.005, 3


def bounded(confidences: Floats, hypotheses: Hypotheses, features: Measurements) -> Floats:
    """Raise the likeliest cell of each plain contradiction, and lower what may be an exception."""
    confidences = confidences.copy()
    features = defaultdict(hypotheses.unmeasured, features)
    is_in_rare_pair = _is_in_rare_pair(features)
    # Few training tables are long enough to show a lift this low.
    is_stark = is_in_rare_pair & (features["itemset_lift"] <= np.log(STARK_LIFT))
    is_blamed = is_stark & (features["mixture_cell_share"] > 0.8)
    confidences[is_blamed] = confidences[is_blamed].clip(STARK_CONFIDENCE)

    is_plain = is_in_rare_pair | _is_lone_dissent(hypotheses, features)
    explained_rows = hypotheses.rows[confidences >= CONTRADICTION_CONFIDENCE]
    plain = np.flatnonzero(is_plain & ~np.isin(hypotheses.rows, explained_rows))
    likeliest = plain[best_in_each(hypotheses.rows[plain], confidences[plain])]
    confidences[likeliest] = CONTRADICTION_CONFIDENCE

    is_excused = _shows_an_exception(features)
    return np.where(is_excused, confidences.clip(max=EXCEPTION_CONFIDENCE), confidences)


def _is_in_rare_pair(features: Measurements) -> Flags:
    """Whether the cell is in a rare pair of common categories, one of which fixes the other."""
    return (
        (features["itemset_size"] == 2)
        & (features["itemset_has_range"] == 0)
        & (features["single_purity"] >= LEAST_PURITY)
        & (features["itemset_support"] <= np.log(MOST_ROWS))
        & (features["itemset_expected_share"] >= np.log(LEAST_EXPECTED_SHARE))
        & (features["itemset_has_blank"] == 0)
    )


def _is_lone_dissent(hypotheses: Hypotheses, features: Measurements) -> Flags:
    """Whether the cell alone differs in its group, under a dependency that hardly ever breaks."""
    return (
        (features["dependency_error_rate"] <= np.log(FIRM_ERROR_RATE))
        & (features["group_purity"] == 1)
        & (features["group_backing"] >= np.log1p(FEWEST_BACKERS))
        & (features["key_broken"] < 0.5)  # Or else the key is the likelier error.
        & ~(features["others_at_an_end"] > 0.2)  # Then the values change over time.
        & ~hypotheses.is_blank
    )


def _shows_an_exception(features: Measurements) -> Flags:
    """Whether the dissent is systematic. Only a person can tell a custom from a block of errors."""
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
