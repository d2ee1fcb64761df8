"""Whether another cell explains why some rows are odd, as type=refund explains a minus."""

import numpy as np

from lowlift.arrays import Codes, Floats, Ints
from lowlift.domains.profiles import Role
from lowlift.evidence.profiled import ProfiledTable


def explained_shares(table: ProfiledTable, at: int, items: Codes, sides: Ints) -> Floats:
    """Return how well a value in a column other than `at` explains each odd row, from 0 to 1.

    That is the highest share of a value's rows that are odd in the same way. `items` holds the odd
    rows, and `sides` gives each a 0 or 1 for the way that it is odd, such as low or high.
    """
    others = [
        place
        for place, profile in enumerate(table.profiles)
        if place != at and profile.role in (Role.CATEGORY, Role.NAME)
    ]
    labels = items[:, others].astype(np.int64)
    _, places, counts = np.unique(
        2 * labels + sides[:, None], return_inverse=True, return_counts=True
    )
    fellows = counts[places].reshape(labels.shape)
    certainty = fellows / table.dataset.supports[labels]
    # One row shows nothing, unless its value is a rare category.
    is_category = np.array([table.profiles[place].role is Role.CATEGORY for place in others], bool)
    return (certainty * ((fellows > 1) | is_category)).max(axis=1, initial=0)
