"""Small calculations that several detectors share."""

import numpy as np

from lowlift.arrays import Floats, Ints


def best_in_each(groups: Ints, strength: Floats) -> Ints:
    """The strongest entry of each group, in the order of the groups."""
    order = np.lexsort([-strength, groups])
    return order[np.unique(groups[order], return_index=True)[1]]


def shuffled(count: int) -> Ints:
    """The numbers below `count`, in a random order that is always the same."""
    return np.random.default_rng(0).permutation(count)


def chance_from_odds(log_odds: Floats) -> Floats:
    return 1 / (1 + np.exp(-np.clip(log_odds, -30, 30)))


def log_tail_bound(seen: Ints | Floats, expected: Floats) -> Floats:
    """The logarithm of a bound on the chance of a count so far from the one expected."""
    return seen - expected + seen * np.log(expected / np.maximum(seen, 1))
