"""What every detector returns: suspect cells, and the patterns that explain them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from lowlift.arrays import Floats
from lowlift.findings.patterns import Pattern
from lowlift.table import Edits

CELL = ("row", "column")
CELLS = pl.Schema(
    {
        "row": pl.Int64,
        "column": pl.Int64,
        "suggestion": pl.String,
        "pattern": pl.Int64,
        "reason": pl.String,  # null means that the pattern's text is the reason
        "donor_row": pl.Int64,
        "linked": pl.Int64,  # how many cells of this row and pattern must change together
        "effect": pl.String,  # null where it depends on the measurements
        "verdict": pl.String,  # only from a detector that judges by rule
    }
)
_NO_CELLS = pl.DataFrame(schema=CELLS)


@dataclass(frozen=True)
class Candidates:
    """Suspect cells, each perhaps with a suggestion, and the patterns that they belong to.

    `cells` has the schema `CELLS`, with rows and columns as positions and `pattern` as an index
    into `patterns`. A detector adds its own measurements as further columns.
    """

    patterns: list[Pattern]
    cells: pl.DataFrame

    @classmethod
    def of(cls, patterns: list[Pattern], **cells: Any) -> Candidates:
        """Build candidates from the columns of `cells`, each given as a sequence or a constant."""
        size = len(cells["row"])
        if not size:
            return cls.none()
        names = dict.fromkeys([*CELLS, *cells])
        return cls(patterns, pl.DataFrame([_series(name, cells.get(name), size) for name in names]))

    @classmethod
    def none(cls) -> Candidates:
        return cls([], _NO_CELLS.clone())

    @classmethod
    def concatenate(cls, parts: Iterable[Candidates]) -> Candidates:
        patterns: list[Pattern] = []
        cells = []
        for part in filter(None, parts):
            numbers = part.cells["pattern"] + len(patterns)
            cells.append(
                part.cells.clone().replace_column(part.cells.get_column_index("pattern"), numbers)
            )
            patterns += part.patterns
        return cls(patterns, pl.concat(cells, how="diagonal")) if cells else cls.none()

    def __len__(self) -> int:
        return len(self.cells)

    @property
    def measurements(self) -> dict[str, Floats]:
        return {one.name: one.to_numpy() for one in self.cells if one.name not in CELLS}

    def with_cells(self, cells: pl.DataFrame) -> Candidates:
        return Candidates(self.patterns, cells)


def _series(name: str, given: Any, size: int) -> pl.Series:
    dtype = CELLS.get(name, pl.Float64())
    if isinstance(given, np.ndarray | pl.Series | Sequence) and not isinstance(given, str):
        return pl.Series(name, given).cast(dtype)
    return pl.Series(name, [given], dtype=dtype).new_from_index(0, size)


def as_edits(cells: pl.DataFrame) -> Edits:
    return Edits(cells["row"].to_numpy(), cells["column"].to_numpy(), cells["suggestion"].to_list())
