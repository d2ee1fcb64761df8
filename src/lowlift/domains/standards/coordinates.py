"""Latitudes and longitudes, in decimal degrees."""

from typing import ClassVar, Self

import numpy as np

from lowlift.domains.cells import PARSED_SHARE, Cells
from lowlift.domains.headings import has_word
from lowlift.domains.numbers.plain import Numbers

FULL_CIRCLE = 360
# Such a column holds a part of a coordinate, or something about one.
_OTHER_WORDS = "min|minutes?|sec|seconds?|error|diff|delta|accuracy|precision|uncertainty"


class Coordinates(Numbers, frozen=True):
    """Numbers alone do not show that they are degrees, so the column's name must say so."""

    headings: ClassVar[str]
    limit: ClassVar[int]

    @classmethod
    def recognise(cls, cells: Cells) -> Self | None:
        if not has_word(cells.name, cls.headings) or has_word(cells.name, _OTHER_WORDS):
            return None
        domain = super().recognise(cells)
        if domain is None:
            return None
        degrees = domain.parse(cells.sample)
        are_degrees = (np.abs(degrees) <= FULL_CIRCLE) & (degrees % 1 > 0)
        return domain if are_degrees.mean() >= PARSED_SHARE else None


class Latitudes(Coordinates, frozen=True, tag="latitudes"):
    """Degrees north of the equator."""

    headings = r"lat|\w*latitud[eo]?|breitengrad"
    limit = 90


class Longitudes(Coordinates, frozen=True, tag="longitudes"):
    """Degrees east of Greenwich."""

    headings = r"lon|lng|long(?=\d*$)|\w*longitud[eo]?|längengrad"
    limit = 180
