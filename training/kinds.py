"""How each kind of evidence with a forest of its own is learned."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from lowlift.arrays import Flags, Floats
from lowlift.scoring.features import FeatureNames, Features, declare
from training.planting import junk, names, quantities
from training.planting.planter import Plant


class Kind(NamedTuple):
    """The errors to plant for a kind of evidence, and how to fit its forest."""

    plants: Sequence[Plant]
    copies: int = 2  # of each table, with errors
    trees: int = 60
    real_weight: float = 15.0  # of a labelled candidate of a real table
    is_calibrated: bool = True
    # Candidates that agree in these columns count as one, as a value in many rows does.
    alike_in: tuple[str, ...] = ("column", "held", "suggestion")
    raising: FeatureNames = ()  # The confidence can only rise with these,
    lowering: FeatureNames = ()  # and only fall with these.
    # Given the features and which candidates are right, how much each counts. A copy has one kind
    # of error but all the table's true oddities, so wrong candidates mostly count for less. Those
    # that look just like a fault of the public table itself have no truth, and do not count.
    weigh: Callable[[Features, Flags], Floats] = lambda _, is_right: np.ones(len(is_right))


def _weigh_names(features: Features, is_right: Flags) -> Floats:
    by_identifier = features["by_identifier"] == 1
    is_exact = features["by_letters"] + features["by_words"] + features["by_standard"] > 0
    is_own_fault = (
        (is_exact | (by_identifier & (features["way_share"] < 0.1)))
        & (features["is_reordered"] == 0)
        & ~(features["dependents_differing"] > 0)
    )
    # Few tables have a code for each name.
    return np.where(is_right, 1 + 10 * by_identifier, 0.5 * ~is_own_fault)


def _weigh_outliers(features: Features, is_right: Flags) -> Floats:
    # A correction may be applied unseen, so a wrong one counts in full.
    is_correction, is_own_fault = features["suggests"] == 1, features["log_distance"] > 7
    return np.where(is_right | is_correction, 1, 0.4 * ~is_own_fault)


def _weigh_relations(features: Features, is_right: Flags) -> Floats:
    is_date = features["is_date"] == 1
    is_own_fault = is_date & (features["broken_share"] < np.log(0.015))
    return np.where(is_right, 1, 0.5 * ~is_own_fault) * (1 + 5 * is_date)  # Few have two dates.


KINDS = {
    "name": Kind(
        [names.other_names],
        trees=120,
        raising=declare("""
            dependents_shared exact_share by_letters by_words by_standard same_consonants
            designator_share
        """),
        lowering=declare("dependents_differing links lesser_zipf in_marks"),
        real_weight=8,
        weigh=_weigh_names,
    ),
    "outlier": Kind(
        [
            quantities.far_values,
            quantities.lost_signs,
            quantities.extra_digits,
            quantities.shifted_decimal_marks,
            quantities.wrong_centuries,
            quantities.second_units,
            quantities.zeros_for_missing,
        ],
        copies=3,
        trees=120,
        raising=declare("distance gap log_distance log_gap deviation deviation_gap tail_surprise"),
        lowering=declare("is_borne_out explained partner_agrees"),
        real_weight=40,
        weigh=_weigh_outliers,
    ),
    "relation": Kind(
        [quantities.broken_relations],
        alike_in=("row", "column", "suggestion"),
        raising=declare("is_date sharpness usual_sharpness"),
        lowering=declare("broken_share one_sided"),
        is_calibrated=False,  # One line would not fit both chance orders and exact sums.
        weigh=_weigh_relations,
    ),
    "junk": Kind(
        [junk.junk_categories, junk.junk_codes, junk.rare_categories],
        copies=3,
        real_weight=20,
        lowering=declare("zipf"),
    ),
    "misplaced": Kind(
        [junk.exchanged_cells, junk.exchanged_cells, junk.shifted_rows, junk.joined_cells],
        trees=40,
        real_weight=3,
        alike_in=("row", "pattern"),
        raising=declare("gain plain_cells alike_moves"),
        is_calibrated=False,  # Nearly all its labels are of lone moves, which have a cap instead.
        weigh=lambda _, is_right: np.where(is_right, 1.0, 2.0),
    ),
}
