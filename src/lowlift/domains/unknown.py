"""The domain of a column that no other recognises."""

from typing import Self

from lowlift.domains.cells import Cells
from lowlift.domains.domain import Domain


class Unknown(Domain, frozen=True, tag="unknown"):
    """Formulas, ranges and whatever else is not understood, and so is hardly touched."""

    @classmethod
    def recognise(cls, cells: Cells) -> Self:
        return cls()
