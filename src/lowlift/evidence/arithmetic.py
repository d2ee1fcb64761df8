"""Small calculations that several detectors share."""

import numpy as np

from lowlift.arrays import Floats, Ints


def best_in_each(groups: Ints, strength: Floats) -> Ints:
    """Return the index of the strongest entry of each group, in the order of the groups."""
    order = np.lexsort([-strength, groups])
    return order[np.unique(groups[order], return_index=True)[1]]


def shuffled(count: int) -> Ints:
    """The numbers below `count`, in a random order that is always the same."""
    return np.random.default_rng(0).permutation(count)


def threshold_for(strengths: Floats, most: int, sizes: Ints | None = None) -> float:
    """Return the lowest threshold that at most `most` of the strengths exceed.

    With `sizes`, each entry counts as that many rows.
    """
    order = np.argsort(-strengths)
    allowed = most if sizes is None else np.searchsorted(sizes[order].cumsum(), most, side="right")
    return float(strengths[order[allowed]]) if allowed < len(order) else -np.inf
