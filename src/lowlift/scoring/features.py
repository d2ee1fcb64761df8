"""Features: the named numbers from which a forest scores a candidate.

Code that measures features declares their names beside it. Whatever reads them gets every declared
one and no other, so a misspelt name is an error on either side.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from lowlift.arrays import Floats

Features = Mapping[str, Floats]
"""For each name, a number for every candidate, or NaN where it was not measured."""

FeatureNames = tuple[str, ...]


def declare(names: str) -> FeatureNames:
    """The names of some features, from a text in which spaces separate them."""
    return tuple(names.split())


def as_declared(measured: Features, declared: Sequence[str], size: int) -> dict[str, Floats]:
    """Return all the declared features of `size` candidates, given those that were measured."""
    if undeclared := measured.keys() - declared:
        raise KeyError(f"features were measured, but not declared: {', '.join(sorted(undeclared))}")
    unmeasured = np.broadcast_to(np.nan, size)
    return {name: measured.get(name, unmeasured) for name in declared}
