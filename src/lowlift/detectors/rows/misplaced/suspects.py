"""The rows with two or more odd cells, and how well their texts would fit other columns."""

from collections import Counter
from functools import cache
from typing import NamedTuple

import numpy as np
import polars as pl

from lowlift.arrays import Flags, Floats, Ints
from lowlift.detectors.rows.misplaced.fit import MOST_SKETCHED, ColumnModel, odd_values
from lowlift.detectors.rows.misplaced.oddest import oddest_rows
from lowlift.evidence.profiled import ProfiledTable
from lowlift.text.shapes import sketches_of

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

    @classmethod
    def beside(cls, fits: list[Fit]) -> Fit:
        gains, is_known, is_plain = map(np.column_stack, zip(*fits, strict=True))
        return cls(gains, is_known, is_plain)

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
        self._models, is_odd = self._model_columns()
        most = max(MOST_CELLS // len(is_odd), FEWEST_ROWS)
        self.rows, self.is_cut_short = oddest_rows(table, is_odd, most)
        self.items = dataset.take(self.rows)
        self.is_odd = np.concatenate(is_odd)[self.items]
        self.is_blank = table.missing[self.items]

        distinct, places = np.unique(self.items, return_inverse=True)
        self._distinct_texts = dataset.texts_of(distinct)
        self._texts = self._distinct_texts.to_numpy()[places]
        sketches, numbers = np.unique(sketches_of(self._distinct_texts), return_inverse=True)
        self._sketches = numbers[places]
        # These two are indexed by column and sketch.
        self._as_new = np.array([one.chances_as_new(sketches.tolist()) for one in self._models])
        self._classes = np.array([one.class_shares(sketches.tolist()) for one in self._models])
        self._rows_by_text = cache(self._count_texts)
        as_new = self._as_new[np.arange(len(is_odd)), self._sketches]
        self.own = np.log((dataset.supports[self.items] - 1) / dataset.height + as_new)

    def texts(self, place: int) -> list[str]:
        return list(self._texts[place])

    def fit(self, places: Ints, source: int, target: int) -> Fit:
        """Measure how the texts in column `source` of some rows would fit column `target`."""
        known, sketches = self._rows_by_text(target), self._sketches[places, source]
        rows = np.array([known.get(text, 0) for text in self._texts[places, source]])
        chances = rows / self.table.dataset.height + self._as_new[target, sketches]
        gains = np.log(chances) - self.own[places, target]
        own_rows = self.table.dataset.supports[self.items[places, source]]
        is_known = rows >= KNOWN_ROWS
        is_plain = is_known & (rows >= 5 * own_rows)
        is_plain |= (self._classes[source, sketches] < FOREIGN_SHARE) & (
            self._classes[target, sketches] > USUAL_SHARE
        )
        is_plain &= ~self.is_blank[places, source]
        if is_plain.any() and self._share_values(source, target):
            is_plain[:] = False
        # A free text fits one column about as well as another.
        return Fit(np.where(is_plain, gains, gains.clip(max=1)), is_known, is_plain)

    def _count_texts(self, at: int) -> dict[str, int]:
        column = self.table.columns[at]
        is_few = len(column.values) < 200
        codes = (
            slice(None)
            if is_few
            else column.values.is_in(self._distinct_texts.implode()).arg_true().to_numpy()
        )
        return dict(zip(column.values[codes].to_list(), column.counts[codes].tolist(), strict=True))

    def _share_values(self, first: int, second: int) -> bool:
        """Whether two columns draw on one set, as a first and a second colour do."""
        ones, others = (Counter(self.table.columns[at].sample) for at in (first, second))
        return (ones & others).total() > SHARED_SET * min(ones.total(), others.total())

    def _model_columns(self) -> tuple[list[ColumnModel], list[Flags]]:
        """Each column's model and its odd values. One pass makes all the sketches, for speed."""
        dataset, sample = self.table.dataset, self._sample
        is_sketched = [len(values) <= MOST_SKETCHED for values in dataset.values]
        parts = [
            values if is_sketched[at] else dataset.texts_of(sample[:, at])
            for at, values in enumerate(dataset.values)
        ]
        sketches, start = sketches_of(pl.concat(parts)), 0
        models, is_odd = [], []
        for at, part in enumerate(parts):
            own = sketches.slice(start, len(part))
            start += len(part)
            sampled = own.gather(sample[:, at] - dataset.offsets[at]) if is_sketched[at] else own
            models.append(ColumnModel.of(self.table.columns[at], sampled.to_list()))
            is_odd.append(odd_values(models[-1], own if is_sketched[at] else None))
        return models, is_odd
