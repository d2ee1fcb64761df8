"""What the domains have in common whose every character counts, as in a URL."""

from typing import ClassVar, Self

from lowlift.domains.cells import Cells
from lowlift.domains.domain import Domain


class Verbatim(Domain, frozen=True):
    """Texts that are written for a program, and are told by a regular expression."""

    pattern: ClassVar[str]
    # It is safer to take words for such texts than the reverse, so a minority of cells will do.
    least_share: ClassVar[float] = 0.3

    @classmethod
    def recognise(cls, cells: Cells) -> Self | None:
        return cls() if cells.has_share(cls.pattern, cls.least_share) else None
