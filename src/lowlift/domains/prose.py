"""Prose: long texts."""

from typing import Self

from lowlift.domains.cells import Cells
from lowlift.domains.words import WORDY_SHARE, Words

_WORDS = r"\pL{2} \pL{2}"


class Prose(Words, frozen=True, tag="prose"):
    """Titles, descriptions and comments."""

    @classmethod
    def recognise(cls, cells: Cells) -> Self | None:
        has_sentences = cells.are_long and cells.has_share(_WORDS, WORDY_SHARE)
        return cls() if has_sentences else None
