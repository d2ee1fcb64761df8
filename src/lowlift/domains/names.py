"""Names: short texts of many different values."""

from typing import Self

from lowlift.domains.cells import Cells
from lowlift.domains.words import Words, are_words


class Names(Words, frozen=True, tag="names"):
    """Names of people, places or things."""

    @classmethod
    def recognise(cls, cells: Cells) -> Self | None:
        return cls() if are_words(cells) else None
