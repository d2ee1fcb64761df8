"""Categories: a few values, each in many rows."""

from typing import Self

from lowlift.domains.cells import Cells
from lowlift.domains.words import Words, are_words


class Categories(Words, frozen=True, tag="categories"):
    """A few values that repeat, such as Private and Self-employed."""

    @classmethod
    def recognise(cls, cells: Cells) -> Self | None:
        return cls() if cells.have_few_values and are_words(cells) else None
