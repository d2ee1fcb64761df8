"""Telling which candidates are right about a table with planted errors."""

from functools import cache

import numpy as np

from lowlift.arrays import Floats
from lowlift.findings.cells import SuspectCells
from lowlift.scoring.scorer import FIRST_PASS
from training.planting.planter import Planter


class PlantedTruth:
    """Takes the planted errors for the only ones."""

    def __init__(self, planter: Planter) -> None:
        self._cells, self._truth, self._is_wrong = planter.cells, planter.truth, planter.is_wrong
        self.has_errors = bool(self._is_wrong.any())

    def are_right(self, found: SuspectCells, forest: str) -> Floats:
        is_same = _is_same_text if forest == FIRST_PASS else _is_same_number

        @cache
        def meanings(column: int) -> dict[str, str]:
            return dict(zip(self._cells[:, column], self._truth[:, column], strict=True))

        def is_right(row: int, column: int, suggestion: str | None) -> bool:
            true = self._truth[row, column]
            if forest == "name":  # A link between two names of a thing is right in both directions.
                return meanings(column).get(suggestion) == true
            if forest == "misplaced" or (forest == "relation" and suggestion is None):
                return self._is_wrong[row].any()
            return self._is_wrong[row, column] and (suggestion is None or is_same(suggestion, true))

        cells = found.cells["row", "column", "suggestion"].iter_rows()
        return np.array([is_right(*cell) for cell in cells], np.float64)


def _is_same_text(text: str, true: str) -> bool:
    """Case and spaces aside, since those are respelled before any candidate is weighed."""
    return text.lower().split() == true.lower().split()


def _is_same_number(text: str, true: str) -> bool:
    try:
        return bool(np.isclose(float(text), float(true), rtol=1e-4))
    except ValueError:
        return text == true
