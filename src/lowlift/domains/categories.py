"""Categories: a few values, each in many rows."""

from typing import Self

from lowlift.domains.cells import Cells
from lowlift.domains.domain import Domain


class Categories(Domain, frozen=True, tag="categories"):
    """A few values that repeat, such as Private and Self-employed."""

    @classmethod
    def recognise(cls, cells: Cells) -> Self | None:
        return cls() if cells.have_few_values else None
