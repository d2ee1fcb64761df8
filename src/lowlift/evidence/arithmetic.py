"""Small calculations that several detectors share."""

import numpy as np

from lowlift.arrays import Floats, Ints


def best_in_each(groups: Ints, strength: Floats) -> Ints:
    """Return the index of the strongest entry of each group, in the order of the groups."""
    distinct, group_of = np.unique(groups, return_inverse=True)
    tops, best = np.full(len(distinct), -np.inf), np.full(len(distinct), len(groups))
    strength = np.fmax(strength, -np.inf)  # NaN is the weakest.
    np.maximum.at(tops, group_of, strength)
    leading = np.flatnonzero(strength == tops[group_of])
    np.minimum.at(best, group_of[leading], leading)
    return best


def shuffled(count: int) -> Ints:
    """The numbers below `count`, in a random order that is always the same."""
    return np.random.default_rng(0).permutation(count)


def threshold_for(strengths: Floats, most: int, sizes: Ints | None = None) -> float:
    """Return the lowest threshold that at most `most` of the strengths exceed.

    With `sizes`, each entry counts as that many rows.
    """
    if sizes is not None:
        most = int(np.searchsorted(sizes[np.argsort(-strengths)].cumsum(), most, side="right"))
    return float(-np.partition(-strengths, most)[most]) if most < len(strengths) else -np.inf
