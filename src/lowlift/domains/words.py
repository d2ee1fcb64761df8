"""What the domains have in common whose values are words that people type."""

from lowlift.domains.cells import Cells
from lowlift.domains.domain import Domain
from lowlift.domains.verbatim import Verbatim
from lowlift.text.rewritings import Proof, Rewriting

WORDY_SHARE = 0.6
# Formulas and other notations have such signs. Words have none.
_WORDY = r"^[^=\\^{}\[\]|~]*\pL[^=\\^{}\[\]|~]*$"


class Words(Domain, frozen=True):
    """Texts in a language, where a slip of the hand makes another spelling and no other value."""

    proofs = Domain.proofs | {
        Rewriting.SPACING: Proof.TEXT,
        Rewriting.ESCAPES: Proof.TEXT,
        Rewriting.FORMAT: Proof.TEXT,
        Rewriting.KNOWN_VALUE: Proof.TEXT,
        Rewriting.STOCK_WORD: Proof.TEXT,
        Rewriting.CAPITALS: Proof.TWIN,
        Rewriting.CASE: Proof.MAJORITY,
        Rewriting.ACCENTS: Proof.MAJORITY,
        Rewriting.PUNCTUATION: Proof.MAJORITY,
        Rewriting.TYPO: Proof.MAJORITY,
    }

    def as_written(self, found: Domain) -> Domain:
        # Older rules call every text a category or a name.
        return found if isinstance(found, Verbatim) else self


def are_words(cells: Cells) -> bool:
    return cells.has_share(_WORDY, WORDY_SHARE)
