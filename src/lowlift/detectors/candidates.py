"""What every detector returns."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
import polars as pl

from lowlift.arrays import Floats, Ints
from lowlift.findings.cells import SUSPECT_CELL, WHOLE_ROW, SuspectCells
from lowlift.findings.patterns import Pattern
from lowlift.phrases import counted
from lowlift.scoring.verdicts import Verdict


class Candidates(SuspectCells):
    """Suspect cells, each perhaps with a suggestion. They have no confidence yet.

    Columns beyond the schema are the detector's measurements, for the scorer.
    """

    SCHEMA = pl.Schema(
        {
            **SUSPECT_CELL,
            "needs_review": pl.Boolean(),  # The suggestion is a guess, however odd the cell is.
            "backing": pl.Int64(),  # the rows of the cell's group that hold the suggestion
            "group_size": pl.Int64(),
            "is_forbidden": pl.Boolean(),  # The cell is in a forbidden itemset.
            "is_impossible": pl.Boolean(),  # It is in one that a person has called impossible.
        }
    )

    def _columns(self, cells: pl.DataFrame) -> list[str]:
        return list(dict.fromkeys([*self.SCHEMA, *cells.columns]))

    @classmethod
    def of(cls, patterns: list[Pattern], **cells: Any) -> Candidates:
        """Build candidates from the columns of `cells`, each given as a sequence or a constant."""
        size = len(cells["row"])
        if not size:
            return cls.none()
        names = dict.fromkeys([*cls.SCHEMA, *cells])
        return cls(patterns, pl.DataFrame([_series(name, cells.get(name), size) for name in names]))

    @classmethod
    def of_rows(
        cls, rows: Ints, kind: str, fault: str, verdict: Verdict, **cells: Any
    ) -> Candidates:
        """Build candidates that are whole rows, all with the same `fault`."""
        text = f"{fault}: {counted(len(rows), 'row')}"
        pattern = Pattern(kind, text, (), seen=len(rows), scope="row")
        return cls.of([pattern], row=rows, column=WHOLE_ROW, pattern=0, verdict=verdict, **cells)

    @property
    def measurements(self) -> dict[str, Floats]:
        return {one.name: one.to_numpy() for one in self.cells if one.name not in self.SCHEMA}


@cache  # A series is quicker to repeat than to make.
def _null(name: str) -> pl.Series:
    return pl.Series(name, [None], Candidates.SCHEMA.get(name, pl.Float64()))


def _series(name: str, given: Any, size: int) -> pl.Series:
    if given is None:
        return _null(name).new_from_index(0, size)
    dtype = _null(name).dtype
    if isinstance(given, np.ndarray | pl.Series | Sequence) and not isinstance(given, str):
        return pl.Series(name, given).cast(dtype)
    return pl.Series(name, [given], dtype=dtype).new_from_index(0, size)
