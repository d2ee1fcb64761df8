"""Sequences: long runs of letters that are no words, as in DNA and proteins."""

from typing import Self

from lowlift.domains.cells import Cells
from lowlift.domains.verbatim import Verbatim
from lowlift.text.words import WordList, share_in_common_english

MOST_WORDS = 0.1


class Sequences(Verbatim, frozen=True, tag="sequences"):
    """Texts such as GATTACAGATTACA and CASSISSTGELFF."""

    pattern = r"^([A-Z*-]{7,}|[a-z*-]{7,})$"
    least_share = 0.6

    @classmethod
    def recognise(cls, cells: Cells) -> Self | None:
        if not (domain := super().recognise(cells)):
            return None
        # Typos are no words either, but are in few rows.
        texts = cells.tally.texts
        if share_in_common_english(texts) >= MOST_WORDS:  # This saves loading the long lists.
            return None
        return domain if WordList.fitting(set(texts)).share_known(texts) < MOST_WORDS else None
