"""The rows in which contexts are counted, and which contexts each column is counted in."""

from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

import numpy as np

from lowlift.arrays import Codes, Floats, Ints
from lowlift.domains.profiles import Role
from lowlift.evidence.agreement import measure_agreement
from lowlift.evidence.contexts.counting import Rows, Tally, find_dissent
from lowlift.evidence.profiled import ProfiledTable

MOST_VISITS = 40_000_000  # rows × targets × contexts
MOST_COUNTS = 1 << 22
MOST_SINGLES, MOST_PAIRED = 30, 12
REPEATED_SHARE = 0.2


class ContextFit(NamedTuple):
    """The results of `find_dissent` for one target column."""

    contexts: Codes  # pairs of indexes into the reference's columns
    concentrations: Floats
    odds: Floats
    best: Codes


@dataclass(frozen=True, eq=False)
class CountedRows:
    """The part of a table in which contexts are counted.

    `rows` holds its codes. `positions` and `columns` say which of the table's rows and columns
    those are.
    """

    table: ProfiledTable
    positions: Ints
    columns: Ints
    rows: Rows

    @classmethod
    def of(cls, table: ProfiledTable, judged: Ints | None = None) -> CountedRows:
        """Take all rows or, from a long table, a sample followed by the other `judged` rows."""
        dataset, sampled = table.dataset, table.settings.context_limits.sampled_rows
        positions = np.arange(dataset.height) if is_counted_whole(table) else table.sample[:sampled]
        counted = len(positions)
        if judged is not None:
            positions = np.append(positions, np.setdiff1d(judged, positions))
        columns = np.array(_repeating_columns(table, counted), np.int64)
        items = dataset.take(positions)[:, columns]
        codes = np.ascontiguousarray((items - dataset.offsets[columns]).T)
        return cls(
            table,
            positions,
            columns,
            Rows(codes, np.diff(dataset.offsets)[columns].astype(np.int64), counted),
        )

    def fit(self, target: int, with_pairs: bool) -> ContextFit:
        counts = self.table.dataset.counts[self.columns[target]]
        contexts = self._contexts(target, with_pairs)
        shares = counts / counts.sum()
        height = len(self.positions)
        found = np.zeros(len(contexts)), np.zeros((height, 2)), np.zeros((height, 2, 4), np.int32)
        find_dissent(
            self.rows, target, contexts, shares, Tally.fitting(self.rows, target, contexts), *found
        )
        return ContextFit(contexts, *found)

    def _contexts(self, target: int, with_pairs: bool) -> Codes:
        """Choose the target's contexts: the most related columns alone, and then in pairs."""
        related = self.table.cached(measure_agreement).association[
            self.columns[target], self.columns
        ]
        least = np.sort(related)[-MOST_SINGLES - 1 :][0]
        best = np.flatnonzero(related >= least)
        best = best[np.argsort(-related[best], kind="stable")]
        ranked = best[best != target][:MOST_SINGLES].tolist()
        affordable = max(MOST_VISITS // (self.rows.counted * len(self.columns)), 6)
        singles = [(at, at) for at in ranked[: min(MOST_SINGLES, affordable)]]
        paired = min(MOST_PAIRED, int((2 * max(affordable - len(singles), 0)) ** 0.5))
        pairs = combinations(ranked[:paired], 2) if with_pairs else ()
        contexts = np.array([*singles, *pairs], np.int32).reshape(-1, 2)
        # Skip contexts with too many groups: each has few rows, and dependencies cover those that
        # matter.
        return contexts[self.rows.groups_in(contexts) * self.rows.values[target] <= MOST_COUNTS]


def is_counted_whole(table: ProfiledTable) -> bool:
    return table.dataset.height * len(table.columns) <= table.settings.context_limits.most_cells


def _repeating_columns(table: ProfiledTable, height: int) -> list[int]:
    return [
        at
        for at, column in enumerate(table.columns)
        if column.profile.role not in (Role.KEY, Role.IGNORED)
        and 1 < len(column.counts) < height
        and column.counts[column.counts > 2].sum() >= REPEATED_SHARE * table.dataset.height
    ]


def fit_contexts(table: ProfiledTable) -> tuple[CountedRows, list[ContextFit]]:
    """Every target's fit, for a table that is counted whole."""
    reference = table.cached(CountedRows.of)
    targets = range(len(reference.columns) if len(reference.columns) > 1 else 0)
    fits = table.resources.map("Comparing rows", lambda at: reference.fit(at, True), targets)
    return reference, list(fits)
