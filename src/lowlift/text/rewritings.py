"""The ways in which a text may be rewritten unasked, and what must show that each is safe."""

from enum import IntEnum, StrEnum, auto


class Rewriting(StrEnum):
    """Each value completes the sentence "The two texts differ in ..."."""

    TRIMMING = "the spaces around them"
    BYTES = "how their characters are stored"
    SPACING = "the spaces within them"
    ESCAPES = "escapes"
    FORMAT = "their format"
    KNOWN_VALUE = "the spelling of a value that the rules know"
    STOCK_WORD = "the spelling of a word that many values have"
    CAPITALS = "being in capitals"
    CASE = "letter case"
    ACCENTS = "accents"
    PUNCTUATION = "punctuation"
    TYPO = "a few letters"


class Proof(IntEnum):
    """What must show that two texts mean the same. Each asks for more than the one before."""

    TEXT = auto()  # The texts themselves.
    TWIN = auto()  # The column has the new text too, and no other column tells the two apart.
    MAJORITY = auto()  # The column's values repeat, and the new text is the clear winner.
    WITNESS = auto()  # The rows that share another cell with this one have the new text.
    PERSON = auto()  # Nothing in a table is enough, but the change is worth suggesting.


type Proofs = frozendict[Rewriting, Proof]
