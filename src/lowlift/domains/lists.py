"""Lists: several items in one cell."""

from typing import Self

import numpy as np

from lowlift.domains.cells import Cells
from lowlift.domains.codes import usual_masks
from lowlift.domains.numbers.grammar import DECIMAL_MARKS, EXTRAS, Grammar
from lowlift.domains.verbatim import Verbatim
from lowlift.text.searching import contains

_NUMBERS = r"^\d+([ ,;]+\d+)+$"
NUMBER_LISTS_SHARE = 0.1


class Lists(Verbatim, frozen=True, tag="lists"):
    """Texts such as red;green, a|b||c and 13 1056 7. An empty slot may have a meaning."""

    # The items are short, since prose has semicolons too.
    pattern = r"\S\t+\S|^[^;|]{0,30}((;|\||///)[^;|]{0,30})+$|^[^\s,]+(,[^\s,]*\pL[^\s,]*)+$"

    @classmethod
    def recognise(cls, cells: Cells) -> Self | None:
        return cls() if _list_numbers(cells) else super().recognise(cells)


def _list_numbers(cells: Cells) -> bool:
    """Whether many cells can only be several numbers. Then 607 754 is two as well."""
    if not cells.has_share(_NUMBERS, NUMBER_LISTS_SHARE):
        return False
    lists = cells.sample.filter(contains(cells.sample, _NUMBERS))
    least = max(NUMBER_LISTS_SHARE * len(cells.sample), 2)
    if len(lists) < least or usual_masks(cells.tally.texts, len(cells.values)):
        return False
    unread = np.all(
        [np.isnan(Grammar(mark, EXTRAS).parse(lists)) for mark in DECIMAL_MARKS], axis=0
    )
    return bool(unread.sum() >= least)
