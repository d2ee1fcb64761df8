"""Abbreviations: many labels of a few letters each, such as the codes of countries."""

from typing import Self

from lowlift.domains.cells import Cells
from lowlift.domains.domain import Domain
from lowlift.text.rewritings import Proof, Rewriting

SHORT_SHARE = 0.8
FEWEST_LABELS = 5  # Fewer may be words, as yes and no are.


class Abbreviations(Domain, frozen=True, tag="abbreviations"):
    """Labels such as IT, NO and CAN. Each is a letter away from another, so a typo is a guess."""

    proofs = Domain.proofs | {
        Rewriting.KNOWN_VALUE: Proof.TEXT,
        Rewriting.CASE: Proof.MAJORITY,
        Rewriting.TYPO: Proof.PERSON,
    }

    @classmethod
    def recognise(cls, cells: Cells) -> Self | None:
        are_short = cells.has_share(r"^\p{LC}{1,3}$", SHORT_SHARE)
        return cls() if are_short and cells.values_covering(0.95) >= FEWEST_LABELS else None
