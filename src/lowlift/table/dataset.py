"""A coded table whose rows may lie in this process or on a cluster.

The engine never touches rows directly. It sends functions to the shards and adds up what they
return, so the same code serves both places.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl

from lowlift.arrays import Codes, Ints
from lowlift.errors import LowliftError
from lowlift.phrases import nearest
from lowlift.table import Table
from lowlift.table.codes import count_codes, find_flagged, recode
from lowlift.table.encoding import find_codes
from lowlift.table.places import places_by_column
from lowlift.table.shards import LocalShards, Shards


class Block(NamedTuple):
    """A shard of consecutive rows: the position of its first row, and each column's codes."""

    start: int
    codes: list[Codes]

    @property
    def height(self) -> int:
        return len(self.codes[0])

    def owns(self, rows: Ints) -> Ints:
        """Return the indexes into `rows` of the rows that lie in this block."""
        return np.flatnonzero((rows >= self.start) & (rows < self.start + self.height))


@dataclass(frozen=True, eq=False)
class Dataset:
    """Each column's name, distinct values and their counts, and the blocks that hold the codes.

    An *item* is an integer for a value of a column: its code plus the column's offset. If the first
    column has 3 values, they are items 0 to 2, and the second column's start at 3.

    `withheld` names the columns whose texts stay on a cluster's workers. Each has one placeholder
    value here, and maps to a function that fetches the true texts of given rows.
    """

    names: list[str]
    values: list[pl.Series]
    counts: list[Ints]
    blocks: Shards[Block]
    withheld: Mapping[str, Callable[[Ints], pl.Series]] = frozendict()

    @classmethod
    def from_table(cls, table: Table) -> Dataset:
        return cls(
            table.names,
            [column.values for column in table.columns],
            [column.counts for column in table.columns],
            LocalShards([Block(0, [column.codes for column in table.columns])]),
        )

    @cached_property
    def height(self) -> int:
        return int(self.counts[0].sum())

    @cached_property
    def offsets(self) -> Codes:
        """Each column's first item, followed by the total number of items."""
        return np.cumsum([0, *map(len, self.counts)], dtype=np.int32)

    @cached_property
    def supports(self) -> Ints:
        """How many rows hold each item."""
        return np.concatenate(self.counts)

    @cached_property
    def item_texts(self) -> pl.Series:
        """Each item's text. It shares its memory with the columns' values."""
        texts = self.values[0].clone()
        for values in self.values[1:]:
            texts.append(values)
        return texts

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {name: at for at, name in enumerate(self.names)}

    def position(self, name: str) -> int:
        at = self._positions.get(name)
        return position_among(self.names, name) if at is None else at

    def chance_of_agreeing(self, column: int) -> float:
        """The chance that two rows have the same value in the column."""
        return float(((self.counts[column] / self.height) ** 2).sum())

    def columns_of(self, items: Codes) -> Ints:
        """Each item's column; padding of -1 stays -1."""
        return np.searchsorted(self.offsets, items, side="right") - 1

    def texts_of(self, items: Codes) -> pl.Series:
        return self.item_texts[items]

    def named(self, itemsets: Codes) -> list[dict[str, str]]:
        """Turn each itemset, a row of items padded with -1, into a dict from column to value."""
        items = np.unique(itemsets[itemsets >= 0])
        names = [self.names[column] for column in self.columns_of(items)]
        pairs = dict(
            zip(
                items.tolist(), zip(names, self.texts_of(items).to_list(), strict=True), strict=True
            )
        )
        # The padding has no pair.
        return [dict(filter(None, map(pairs.get, row))) for row in itemsets.tolist()]

    def take(self, rows: Ints, columns: Sequence[int] | None = None) -> Codes:
        """The items of some rows, as a matrix: in the given columns, or in all."""
        columns = range(len(self.names)) if columns is None else columns
        items = np.empty((len(rows), len(columns)), np.int32)
        if not len(rows):  # On a cluster, asking would be a round trip.
            return items
        for owned, codes in self.blocks.map(_take, rows, columns):
            items[owned] = codes + self.offsets[np.asarray(columns)]
        return items

    def column_items(self, rows: Ints, column: int) -> Codes:
        """The items that some rows have in one column."""
        return self.take(rows, [column])[:, 0]

    def rows_with(self, items: Codes) -> tuple[Ints, Ints]:
        """Find the rows that hold any of these distinct items.

        Return the rows, grouped by the item's column, and beside each the item's index in `items`.
        """
        found, columns = [np.empty((2, 0), np.int64)], self.columns_of(items)
        for column, own in places_by_column(columns):
            places = np.full(len(self.counts[column]), -1, np.int32)
            places[items[own] - self.offsets[column]] = own
            found += self.blocks.map(_rows_with, column, places)
        rows, at = np.concatenate(found, axis=1)
        return rows, at

    def rows_like(self, cells: Mapping[str, str]) -> Ints:
        """The rows that hold all these texts, which are given by column name."""
        columns = [self.position(name) for name in cells]
        codes = np.concatenate(
            [
                find_codes(self.values[at], pl.Series([text]))
                for at, text in zip(columns, cells.values(), strict=True)
            ]
        )
        if codes.min() < 0:
            return np.empty(0, np.int64)
        items = self.offsets[columns] + codes
        rows, _ = self.rows_with(items[:1])
        return rows[(self.take(rows, columns) == items).all(axis=1)]

    def column_text(self, rows: Ints, column: int) -> pl.Series:
        """The text that some rows have in one column."""
        if fetch := self.withheld.get(self.names[column]):
            return fetch(rows)
        return self.values[column].gather(self.column_items(rows, column) - self.offsets[column])

    def cell_items(self, rows: Ints, columns: Ints) -> Codes:
        """The item of the cell in `rows[i]` and `columns[i]`."""
        items: Codes = self.offsets[:-1][columns]
        if len(rows):
            for owned, codes in self.blocks.map(_take_cells, rows, columns):
                items[owned] += codes
        return items

    def cell_texts(self, rows: Ints, columns: Ints) -> pl.Series:
        return self.texts_of(self.cell_items(rows, columns))

    def rows_text(self, rows: Ints) -> pl.DataFrame:
        """The text of some whole rows."""
        columns = zip(self.names, self.values, (self.take(rows) - self.offsets[:-1]).T, strict=True)
        texts = {name: values.gather(codes) for name, values, codes in columns}
        return pl.DataFrame(texts | {name: fetch(rows) for name, fetch in self.withheld.items()})

    def of_items(self, items: Codes) -> Dataset:
        """Build an in-process dataset from a matrix of items, keeping this one's item numbers."""
        supports = count_codes(items.ravel(), int(self.offsets[-1]))
        block = Block(0, list(np.subtract(items.T, self.offsets[:-1, None], order="C")))
        counts = np.split(supports, self.offsets[1:-1])
        return Dataset(self.names, self.values, counts, LocalShards([block]))

    def with_items(self, rows: Ints, items: Codes) -> Dataset:
        """Return a copy with `items[i]` written into row `rows[i]`. No cell may be named twice."""
        columns = self.columns_of(items)
        olds, news = (
            one - self.offsets[columns] for one in (self.cell_items(rows, columns), items)
        )
        counts = list(self.counts)
        for column, cells in places_by_column(columns):
            counts[column] = counts[column].copy()
            np.subtract.at(counts[column], olds[cells], 1)
            np.add.at(counts[column], news[cells], 1)
        blocks = self.blocks.derive(_overwrite, rows, columns, news)
        return replace(self, counts=counts, blocks=blocks)

    def recoded(
        self, recodings: dict[int, tuple[Codes, pl.Series]], keep_others: bool = False
    ) -> Dataset:
        """Return a dataset in which some columns' values are mapped to new ones, such as bins.

        `recodings` gives, by column, the new code for each old code, and the new values. The other
        columns are dropped unless `keep_others` is set.
        """
        values, counts = list(self.values), list(self.counts)
        for column, (codes, labels) in recodings.items():
            values[column] = labels
            counts[column] = np.bincount(codes, counts[column], len(labels)).astype(np.int64)
        kept = list(range(len(self.names)) if keep_others else recodings)
        new_codes = {column: codes for column, (codes, _) in recodings.items()}
        return Dataset(
            [self.names[column] for column in kept],
            [values[column] for column in kept],
            [counts[column] for column in kept],
            self.blocks.derive(_recode, kept, new_codes),
            self.withheld if keep_others else {},
        )


def position_among(names: list[str], name: str) -> int:
    """Return the index of a column, or raise an error that suggests the nearest name."""
    if name in names:
        return names.index(name)
    raise LowliftError(f"there is no column {name!r}; the nearest is {nearest(name, names)!r}")


def _take(block: Block, rows: Ints, columns: Sequence[int]) -> tuple[Ints, Codes]:
    owned = block.owns(rows)
    local = rows[owned] - block.start
    return owned, np.column_stack([block.codes[at][local] for at in columns])


def _take_cells(block: Block, rows: Ints, columns: Ints) -> tuple[Ints, Codes]:
    owned = block.owns(rows)
    local, codes = rows[owned] - block.start, np.empty(len(owned), np.int32)
    for column, cells in places_by_column(columns[owned]):
        codes[cells] = block.codes[column][local[cells]]
    return owned, codes


def _rows_with(block: Block, column: int, places: Codes) -> Ints:
    rows = find_flagged(block.codes[column], places >= 0)
    return np.stack([rows + block.start, places[block.codes[column][rows]]])


def _overwrite(block: Block, rows: Ints, columns: Ints, new_codes: Codes) -> Block:
    owned = block.owns(rows)
    codes = list(block.codes)
    for column, own in places_by_column(columns[owned]):
        cells = owned[own]
        codes[column] = codes[column].copy()
        codes[column][rows[cells] - block.start] = new_codes[cells]
    return Block(block.start, codes)


def _recode(block: Block, kept: list[int], new_codes: dict[int, Codes]) -> Block:
    codes = list(block.codes)
    for column, new in new_codes.items():
        if not np.array_equal(new, np.arange(len(new))):
            codes[column] = recode(codes[column], new)
    return Block(block.start, [codes[column] for column in kept])
