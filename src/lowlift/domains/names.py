"""Names: short texts of many different values."""

from typing import Self

from lowlift.domains.cells import Cells
from lowlift.domains.domain import Domain


class Names(Domain, frozen=True, tag="names"):
    """Names of people, places or things, and any other text that no domain recognises."""

    @classmethod
    def recognise(cls, cells: Cells) -> Self:
        return cls()
