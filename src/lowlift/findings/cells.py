"""Suspect cells with their patterns: the form that findings have throughout a scan."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import ClassVar, Self

import numpy as np
import polars as pl

from lowlift.findings.patterns import Pattern
from lowlift.table import Edits

CELL = ("row", "column")
WHOLE_ROW = -1
"""The `column` of a finding that is about a row, and about no one cell of it."""

IS_CELL = pl.col("column") != WHOLE_ROW
SUSPECT_CELL = pl.Schema(
    {
        "row": pl.Int64,  # a position, as `column` is
        "column": pl.Int64,
        "suggestion": pl.String,
        "pattern": pl.Int64,  # an index into `patterns`
        "reason": pl.String,  # null means that the pattern's text is the reason
        "donor_row": pl.Int64,
        "linked": pl.Int64,  # how many cells of this row and pattern must change together
        "effect": pl.String,  # null where it depends on the measurements
        "verdict": pl.String,  # null where the scorer is to weigh the evidence
    }
)


@dataclass(frozen=True)
class SuspectCells:
    """Some cells or rows, and the patterns that they belong to.

    Each stage of a scan has a subclass, whose `SCHEMA` says what is known of the cells by then.
    """

    SCHEMA: ClassVar[pl.Schema] = SUSPECT_CELL

    patterns: list[Pattern]
    cells: pl.DataFrame

    def __post_init__(self) -> None:
        cells, columns = self.cells, self._columns(self.cells)
        if cells.columns != columns:
            cells = cells[columns]
        if cells.dtypes[: len(self.SCHEMA)] != self.SCHEMA.dtypes():
            raise TypeError(f"{type(self).__name__} cannot hold {cells.schema}")
        object.__setattr__(self, "cells", cells)

    def _columns(self, cells: pl.DataFrame) -> list[str]:
        return self.SCHEMA.names()

    @classmethod
    @cache  # Most detectors find nothing in most columns, and even an empty frame is slow to make.
    def none(cls) -> Self:
        return cls([], cls.SCHEMA.to_frame())

    @classmethod
    def concatenate(cls, parts: Iterable[Self]) -> Self:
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

    def with_cells(self, cells: pl.DataFrame) -> Self:
        return type(self)(self.patterns, cells)

    def filter(self, *tests: pl.Expr) -> Self:
        return self.with_cells(self.cells.filter(tests)) if self else self

    def without(self, others: pl.DataFrame, *also_equal: str) -> Self:
        """Those that are not in the same cell as one of the `others`."""
        on = [*CELL, *also_equal]
        return self.with_cells(self.cells.join(others, on=on, how="anti", maintain_order="left"))

    def has_pattern(self, flags: Iterable[bool]) -> pl.Expr:
        """An expression for whether a cell's pattern is among those flagged."""
        return pl.col("pattern").is_in(np.flatnonzero(list(flags)).tolist())


def as_edits(cells: pl.DataFrame) -> Edits:
    return Edits(cells["row"].to_numpy(), cells["column"].to_numpy(), cells["suggestion"].to_list())
