"""What every detector gives: patterns, and the suspect cells of each."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import polars as pl

from lowlift.table import Edits

LEAST_LISTED = 0.3  # Typos and groups list no cell that they suspect less.
CELL = ("row", "column")
CELLS = pl.Schema(
    {
        "row": pl.Int64,
        "column": pl.Int64,
        "suggestion": pl.String,
        "effect": pl.String,
        "confidence": pl.Float64,
        "pattern": pl.Int64,
        "reason": pl.String,
        "donor_row": pl.Int64,
    }
)


@dataclass(frozen=True, eq=False)
class Pattern:
    """One thing that is odd about the table, in words, with the columns that it involves.

    `items` are the odd values by column, where the pattern has any, and `seen` counts their rows.
    """

    kind: str
    text: str
    columns: tuple[str, ...]
    items: Mapping[str, str] = field(default_factory=dict)
    seen: int | None = None
    expected: float | None = None


@dataclass(frozen=True)
class Candidates:
    """`cells` gives rows and columns by position, and each cell's pattern by its index."""

    patterns: list[Pattern]
    cells: pl.DataFrame

    @classmethod
    def of(cls, patterns: list[Pattern], **cells: Any) -> "Candidates":
        """Cells from sequences or constants. A cell's reason is by default its pattern's text."""
        size = len(cells["row"])
        if not size:
            return cls.none()
        frame = pl.DataFrame({name: _series(cells.get(name), size, name) for name in CELLS})
        texts = pl.Series([pattern.text for pattern in patterns], dtype=pl.String)
        effect = pl.when(pl.col("suggestion").is_not_null()).then("effect")
        reason = pl.col("reason").fill_null(texts.gather(frame["pattern"]))
        return cls(patterns, frame.with_columns(effect, reason))

    @classmethod
    def none(cls) -> "Candidates":
        return cls([], pl.DataFrame(schema=CELLS))

    @classmethod
    def concatenate(cls, parts: Iterable["Candidates"]) -> "Candidates":
        patterns: list[Pattern] = []
        cells = []
        for part in (one for one in parts if len(one.cells)):
            cells.append(part.cells.with_columns(pl.col("pattern") + len(patterns)))
            patterns += part.patterns
        return cls(patterns, pl.concat(cells, how="diagonal")) if cells else cls.none()


def _series(given: Any, size: int, name: str) -> pl.Series:
    if isinstance(given, np.ndarray | pl.Series | Sequence) and not isinstance(given, str):
        return pl.Series(given).cast(CELLS[name])
    return pl.Series([given], dtype=CELLS[name]).new_from_index(0, size)


def as_edits(cells: pl.DataFrame) -> Edits:
    return Edits(cells["row"].to_numpy(), cells["column"].to_numpy(), cells["suggestion"].to_list())
