"""The rows with two or more odd cells, and how well their texts would fit other columns."""

from collections import Counter
from functools import cache
from typing import NamedTuple

import numpy as np
import polars as pl

from lowlift.arrays import Codes, Flags, Floats, Ints
from lowlift.detectors.rows.misplaced.fit import (
    MOST_SKETCHED,
    ColumnModel,
    Sketches,
    odd_values,
    rare_sketches,
)
from lowlift.detectors.rows.misplaced.oddest import oddest_rows
from lowlift.evidence.profiled import ProfiledTable
from lowlift.table.dataset import Dataset
from lowlift.table.encoding import unsorted_codes
from lowlift.table.pairs import pair_keys

MOST_CELLS, FEWEST_ROWS = 30_000, 50
SAMPLE_ROWS = 500
KNOWN_ROWS = 3
SHARED_SET = 0.3  # Two columns whose samples overlap by more than this draw on one set of values.
# A class of texts is foreign to a column below the first share of its cells, and usual above the
# second.
FOREIGN_SHARE, USUAL_SHARE = 0.02, 0.2


class Fit(NamedTuple):
    """How well some texts would fit if they moved to another column."""

    gains: Floats  # the log probability of the text there, minus that of the text it would replace
    is_known: Flags  # whether that column has the text in several rows
    # Whether the text clearly belongs there: it is known there and much rarer in its own column, or
    # its class is usual there and foreign to its own.
    is_plain: Flags

    def part(self, index: int | tuple[int, slice]) -> Fit:
        return Fit(self.gains[index], self.is_known[index], self.is_plain[index])


class Suspects:
    """The rows with at least two odd cells, the oddest first, up to a limit.

    `items`, `is_odd`, `is_blank` and `own` are indexed by a row's *place* in `rows`, and by column.
    `own` is the log probability of each cell in its own column.
    """

    def __init__(self, table: ProfiledTable) -> None:
        self.table, dataset = table, table.dataset
        self._sample = dataset.take(table.sample[:SAMPLE_ROWS])
        models, is_odd = self._model_columns()
        most = max(MOST_CELLS // len(is_odd), FEWEST_ROWS)
        self.rows, self.is_cut_short = oddest_rows(table, is_odd, most)
        self.items = dataset.take(self.rows)
        self.is_odd = np.concatenate(is_odd)[self.items]
        self.is_blank = table.missing[self.items]

        distinct, places = np.unique(self.items, return_inverse=True)
        texts = dataset.texts_of(distinct)
        self._texts = texts.to_numpy()[places]
        sketches, numbers = Sketches.of(texts)
        self._sketches = numbers[places]
        # These two are indexed by column and sketch.
        self._as_new = np.array([one.chances_as_new(sketches) for one in models])
        self._classes = np.array([one.class_shares(sketches) for one in models])
        as_new = self._as_new[np.arange(len(is_odd)), self._sketches]
        self.own = np.log((dataset.supports[self.items] - 1) / dataset.height + as_new)
        self._holders = _Holders(dataset, texts)
        self._tally = cache(lambda at: Counter(table.columns[at].sample))

    def texts(self, place: int) -> list[str]:
        return list(self._texts[place])

    def fit(self, places: Ints, sources: Ints, targets: Ints) -> Fit:
        """Measure how the texts in columns `sources` of some rows would fit columns `targets`.

        The three arrays are broadcast together.
        """
        places, sources, targets = np.broadcast_arrays(places, sources, targets)
        dataset, items = self.table.dataset, self.items[places, sources]
        rows, sketches = self._holders.rows_like(items, targets), self._sketches[places, sources]
        chances = rows / dataset.height + self._as_new[targets, sketches]
        gains = np.log(chances) - self.own[places, targets]
        is_known = rows >= KNOWN_ROWS
        is_plain = is_known & (rows >= 5 * dataset.supports[items])
        is_plain |= (self._classes[sources, sketches] < FOREIGN_SHARE) & (
            self._classes[targets, sketches] > USUAL_SHARE
        )
        is_plain &= ~self.is_blank[places, sources]
        pairs = list(zip(sources[is_plain].tolist(), targets[is_plain].tolist(), strict=True))
        sharing = {pair for pair in set(pairs) if self._share_values(*pair)}
        is_plain[is_plain] = [pair not in sharing for pair in pairs]
        # A free text fits one column about as well as another.
        return Fit(np.where(is_plain, gains, gains.clip(max=1)), is_known, is_plain)

    def _share_values(self, first: int, second: int) -> bool:
        """Whether two columns draw on one set, as a first and a second colour do."""
        ones, others = self._tally(first), self._tally(second)
        shared = sum(min(ones[text], others[text]) for text in ones.keys() & others.keys())
        return shared > SHARED_SET * min(ones.total(), others.total())

    def _model_columns(self) -> tuple[list[ColumnModel], list[Flags]]:
        """Each column's model and its odd values. One pass makes all the sketches, for speed."""
        dataset, sample = self.table.dataset, self._sample
        is_sketched = [len(values) <= MOST_SKETCHED for values in dataset.values]
        parts = [
            values if is_sketched[at] else dataset.texts_of(sample[:, at])
            for at, values in enumerate(dataset.values)
        ]
        sketches, codes = Sketches.of(pl.concat(parts, rechunk=True))
        models, is_odd = [], []
        for at, own in enumerate(np.split(codes, np.cumsum(list(map(len, parts[:-1]))))):
            column = self.table.columns[at]
            sampled = own[sample[:, at] - dataset.offsets[at]] if is_sketched[at] else own
            models.append(ColumnModel.of(column, sketches, sampled))
            is_rare = is_sketched[at] and rare_sketches(column, sketches, sampled)[own]
            is_odd.append(odd_values(column, is_rare))
        return models, is_odd


class _Holders:
    """The columns that hold each of some texts."""

    def __init__(self, dataset: Dataset, texts: pl.Series) -> None:
        values = dataset.item_texts
        self._items = values.is_in(texts.implode()).arg_true().to_numpy().astype(np.int32)
        self._numbers = unsorted_codes(values.gather(self._items)).to_numpy().astype(np.int32)
        keys = pair_keys(self._numbers, dataset.columns_of(self._items))
        order = np.argsort(keys)
        self._keys, self._rows = keys[order], dataset.supports[self._items[order]]

    def rows_like(self, items: Codes, columns: Ints) -> Ints:
        """How many rows have the text of each item in the column that is given beside it."""
        keys = pair_keys(self._numbers[np.searchsorted(self._items, items)], columns)
        at = np.searchsorted(self._keys, keys).clip(max=len(self._keys) - 1)
        return np.where(self._keys[at] == keys, self._rows[at], 0)
