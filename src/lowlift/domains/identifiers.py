"""Identifiers: labels of no fixed format, in which letter case may matter."""

from typing import Self

from lowlift.domains.cells import Cells
from lowlift.domains.verbatim import Verbatim
from lowlift.text.rewritings import Proof, Rewriting

SYMBOL_SHARE, HANDLE_SHARE = 0.8, 0.1


class Identifiers(Verbatim, frozen=True, tag="identifiers"):
    """Texts such as BRCA1, getName and x86_64, and symbols such as Co and CO."""

    pattern = r"^\S*(\d\S*\pL|\pL\S*\d|\p{Ll}{2}\p{Lu})\S*$"
    least_share = 0.5
    proofs = Verbatim.proofs | {Rewriting.FORMAT: Proof.TEXT, Rewriting.TYPO: Proof.WITNESS}

    @classmethod
    def recognise(cls, cells: Cells) -> Self | None:
        return cls() if _are_symbols(cells) or _are_handles(cells) else super().recognise(cells)


def _are_handles(cells: Cells) -> bool:
    """Whether the texts are single words, of which some have inner capitals, as packages do."""
    are_single = not cells.has_share(r"\s", HANDLE_SHARE)
    return are_single and cells.has_share(r"\p{Ll}{2}\p{Lu}", HANDLE_SHARE)


def _are_symbols(cells: Cells) -> bool:
    """Whether the texts have one or two letters, and letter case varies as a matter of course."""
    if not cells.has_share(r"^\pL{1,2}$", SYMBOL_SHARE):
        return False
    texts = cells.tally.texts
    styles = (str.isupper, str.islower, lambda text: len(text) > 1 and text.istitle())
    return max(sum(map(style, texts)) for style in styles) < SYMBOL_SHARE * len(texts)
