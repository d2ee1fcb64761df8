"""Prose: long texts."""

from typing import Self

import numpy as np

from lowlift.domains.cells import Cells
from lowlift.domains.domain import Domain

LONG_TEXT = 60  # characters


class Prose(Domain, frozen=True, tag="prose"):
    """Titles, descriptions and comments."""

    @classmethod
    def recognise(cls, cells: Cells) -> Self | None:
        length = np.average(cells.values.str.len_chars().to_numpy(), weights=cells.counts)
        return cls() if length > LONG_TEXT else None
