"""Texts that read in two ways, such as `1,250` and `03/04/2024`, and what settles them."""

from typing import NamedTuple, Self

import numpy as np
import polars as pl

from lowlift.arrays import Floats
from lowlift.domains.cells import STRAY_SHARE
from lowlift.steps.changes import Changes


class Votes(NamedTuple):
    """How many texts can be read only as a step reads them, and how many only in a rival way."""

    own: int
    rival: int

    @classmethod
    def of(cls, own: Floats, rival: Floats) -> Self:
        """Count them from the texts as each way parses them, with NaN where it cannot."""
        fits_own, fits_rival = ~np.isnan(own), ~np.isnan(rival)
        return cls(int((fits_own & ~fits_rival).sum()), int((fits_rival & ~fits_own).sum()))


def against_rival(
    changes: Changes, rival: pl.Series, votes: Votes, fault: str, *, needs_proof: bool
) -> Changes:
    """List the texts for which a rival reading gives another result, unless the votes settle it.

    The step's own reading holds if the column does not contradict it. It also `needs_proof` if the
    rival is how the step itself writes, since the texts may then be right already.
    """
    is_contradicted = votes.rival > STRAY_SHARE * sum(votes)
    if not is_contradicted and (votes.own or not needs_proof):
        return changes
    likelier = rival if votes.rival > votes.own else changes.sure
    return changes.doubting(fault, rival != changes.sure, likelier)
