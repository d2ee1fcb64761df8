"""What every kind of evidence gives: patterns, and the suspect cells of each."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from lowlift.arrays import Codes, Flags, Floats, Ints
from lowlift.table.dataset import Dataset

NO_SUGGESTION = -1
LEAST_LISTED = 0.3  # Spelling and groups list no cell that they suspect less.
CELLS = pl.Schema(
    {
        "row": pl.Int64,
        "column": pl.Int64,
        "suggested_item": pl.Int32,
        "confidence": pl.Float64,
        "pattern": pl.Int64,
        "reason": pl.String,
        "donor_row": pl.Int64,
    }
)


@dataclass(frozen=True)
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
class Evidence:
    """`cells` gives rows and columns by position, and each cell's pattern by its index."""

    patterns: list[Pattern]
    cells: pl.DataFrame

    @classmethod
    def of(
        cls, patterns: list[Pattern], reason: Sequence[str] | None = None, **cells: Any
    ) -> "Evidence":
        """Cells from arrays or constants. A cell's reason is by default its pattern's text."""
        size = len(cells["row"])
        frame = pl.DataFrame(
            {name: np.broadcast_to(value, size).copy() for name, value in cells.items()}
        )
        texts = pl.Series([pattern.text for pattern in patterns], dtype=pl.String)
        reasons = (
            texts.gather(frame["pattern"]) if reason is None else pl.Series(reason, dtype=pl.String)
        )
        donors = "donor_row" if "donor_row" in cells else None
        return cls(
            patterns,
            frame.with_columns(reason=reasons, donor_row=donors).select(CELLS.names()).cast(CELLS),
        )

    @classmethod
    def of_items(
        cls,
        dataset: Dataset,
        patterns: list[Pattern],
        items: Codes,
        suggested: Codes,
        confidence: Floats,
    ) -> "Evidence":
        """One pattern for each item, with every cell that holds the item."""
        rows, at = dataset.rows_with(items)
        return cls.of(
            patterns,
            row=rows,
            column=dataset.columns_of(items)[at],
            suggested_item=suggested[at],
            confidence=confidence[at],
            pattern=at,
        )

    @classmethod
    def concatenate(cls, parts: Iterable["Evidence"]) -> "Evidence":
        patterns: list[Pattern] = []
        cells = [pl.DataFrame(schema=CELLS)]
        for part in parts:
            cells.append(part.cells.with_columns(pl.col("pattern") + len(patterns)))
            patterns += part.patterns
        return cls(patterns, pl.concat(cells, rechunk=True))


class Suspects(NamedTuple):
    """Values that may stand for more common ones, their *anchors*, with the log odds of that."""

    values: Codes
    anchors: Codes
    log_odds: Floats
    shares: Floats  # of this anchor, among all that are near

    @classmethod
    def of(cls, values: Ints, anchors: Ints, log_odds: Floats, shares: Floats) -> "Suspects":
        return cls(values.astype(np.int32), anchors.astype(np.int32), log_odds, shares)

    @classmethod
    def concatenate(cls, parts: Iterable["Suspects"]) -> "Suspects":
        none = cls(np.empty(0, np.int32), np.empty(0, np.int32), np.empty(0), np.empty(0))
        return cls(*(np.concatenate(part) for part in zip(none, *parts, strict=True)))

    def shifted(self, offset: int) -> "Suspects":
        return self._replace(values=self.values + offset, anchors=self.anchors + offset)

    def where(self, chosen: Flags) -> "Suspects":
        values, anchors, log_odds, shares = self
        return Suspects(values[chosen], anchors[chosen], log_odds[chosen], shares[chosen])


def best_in_each(groups: Ints, strength: Floats) -> Ints:
    """The strongest entry of each group, in the order of the groups."""
    order = np.lexsort([-strength, groups])
    return order[np.unique(groups[order], return_index=True)[1]]


def sample_rows(height: int, most: int) -> Ints:
    """Rows in a shuffled order that is always the same."""
    return np.random.default_rng(0).choice(height, min(most, height), replace=False)


def chance_from_odds(log_odds: Floats) -> Floats:
    return 1 / (1 + np.exp(-np.clip(log_odds, -30, 30)))
