"""Codes: texts with digits, in a few fixed formats."""

import re
from collections import Counter
from typing import Self

from lowlift.domains.cells import Cells
from lowlift.domains.domain import Domain
from lowlift.text.rewritings import Proof, Rewriting
from lowlift.text.shapes import mask_of

MOST_MASKS, LONGEST_CODE = 6, 40
MASKED_SHARE = 0.9
FEWEST_CODES = 10
_HAS_WORD = r"\pL\p{Ll}{2} | \pL\p{Ll}{2}"  # as in Room 12 and 7 Oak St


class Codes(Domain, frozen=True, tag="codes"):
    """Codes such as INV-0042. Those of digits alone are `DigitCodes`."""

    proofs = Domain.proofs | {
        Rewriting.FORMAT: Proof.TEXT,
        Rewriting.KNOWN_VALUE: Proof.TEXT,
        Rewriting.CASE: Proof.MAJORITY,
        Rewriting.TYPO: Proof.WITNESS,
    }

    @classmethod
    def recognise(cls, cells: Cells) -> Self | None:
        if not usual_masks(cells.tally.texts, len(cells.values)):
            return None
        return None if cells.has_share(_HAS_WORD, 0.5) else cls()


def usual_masks(sample: list[str], distinct_values: int) -> list[str]:
    """Return the few masks that cover nearly all of a column of codes, or [] for other columns."""
    if distinct_values < FEWEST_CODES:
        return []
    counts = Counter(map(mask_of, sample))
    masks = [
        mask
        for mask, rows in counts.most_common(MOST_MASKS)
        if "9" in mask and len(mask) <= LONGEST_CODE and rows > 0.02 * len(sample)
    ]
    is_covered = sum(counts[mask] for mask in masks) >= MASKED_SHARE * len(sample)
    is_amount = any(re.search("[$€£¥₹%]|9,999", mask) for mask in masks)
    return masks if is_covered and not is_amount else []
