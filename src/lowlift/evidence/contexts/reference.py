"""The rows in which contexts are counted, and which contexts each column is counted in."""

from dataclasses import dataclass, field, replace
from itertools import combinations
from threading import local
from typing import NamedTuple

import numpy as np

from lowlift.arrays import Codes, Floats, Ints
from lowlift.domains.profiles import Role
from lowlift.evidence.agreement import Agreement, measure_agreement
from lowlift.evidence.arithmetic import threshold_for
from lowlift.evidence.contexts.counting import MOST_CASES, Rows, Tally, find_dissent
from lowlift.evidence.profiled import ProfiledTable

MOST_VISITS = 40_000_000  # rows × targets × contexts
MOST_SINGLES, MOST_PAIRED = 30, 12
REPEATED_SHARE = 0.2
LEAST_ODDS = 2.0
MOST_SHARE, ALWAYS_ALLOWED = 0.1, 600  # dissenting cells, as a share of the rows


class ContextFit(NamedTuple):
    """The results of `find_dissent` for one target column."""

    contexts: Codes  # pairs of indexes into the reference's columns
    concentrations: Floats
    # The rest is about dissenting cells. One column makes the plainer reason, so pairs come last.
    rows: Ints
    odds: Floats
    best: Codes

    def above(self, least_odds: float) -> ContextFit:
        kept = self.odds > least_odds
        return self._replace(rows=self.rows[kept], odds=self.odds[kept], best=self.best[kept])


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
    # Measured ahead, since a thread that fits a target would wait for threads that wait for it.
    agreement: Agreement
    _scratch: local = field(default_factory=local, init=False)

    @classmethod
    def of(cls, table: ProfiledTable) -> CountedRows:
        """Take all rows or, from a long table, a sample."""
        dataset, sampled = table.dataset, table.settings.context_limits.sampled_rows
        positions = np.arange(dataset.height) if is_counted_whole(table) else table.sample[:sampled]
        columns = np.array(_repeating_columns(table, len(positions)), np.int64)
        items = dataset.take(positions)[:, columns]
        codes = np.ascontiguousarray((items - dataset.offsets[columns]).T)
        return cls(
            table,
            positions,
            columns,
            Rows(codes, np.diff(dataset.offsets)[columns].astype(np.int64)),
            table.cached(measure_agreement),
        )

    def borrowed(self) -> CountedRows:
        """A copy to count with, so that the cached one does not keep every thread's tally alive."""
        return replace(self)

    def fit(self, target: int, with_pairs: bool, least_odds: float = np.inf) -> ContextFit:
        counts = self.table.dataset.counts[self.columns[target]]
        contexts = self._contexts(target, with_pairs)
        shares = counts / counts.sum()
        height = len(self.positions)
        concentrations = np.zeros(len(contexts))
        odds, best = np.zeros((height, 2)), np.empty((height, 2, 4), np.int32)
        find_dissent(
            self.rows, target, contexts, shares, least_odds, self._tally, concentrations, odds, best
        )
        is_pair, rows = np.nonzero(odds.T > 0)
        return ContextFit(contexts, concentrations, rows, odds[rows, is_pair], best[rows, is_pair])

    @property
    def _tally(self) -> Tally:
        """One for each thread, since fresh memory costs as much as the counting."""
        if not hasattr(self._scratch, "tally"):
            self._scratch.tally = Tally.fitting(self.rows)
        return self._scratch.tally

    def _contexts(self, target: int, with_pairs: bool) -> Codes:
        """Choose the target's contexts: the most related columns alone, and then in pairs."""
        related = self.agreement.association(self.columns[target])[self.columns]
        least = np.sort(related)[-MOST_SINGLES - 1 :][0]
        best = np.flatnonzero(related >= least)
        best = best[np.argsort(-related[best], kind="stable")]
        ranked = best[best != target][:MOST_SINGLES].tolist()
        affordable = max(MOST_VISITS // (len(self.positions) * len(self.columns)), 6)
        singles = [(at, at) for at in ranked[: min(MOST_SINGLES, affordable)]]
        paired = min(MOST_PAIRED, int((2 * max(affordable - len(singles), 0)) ** 0.5))
        pairs = combinations(ranked[:paired], 2) if with_pairs else ()
        contexts = np.array([*singles, *pairs], np.int32).reshape(-1, 2)
        # Skip contexts with too many groups: each has few rows, and dependencies cover those that
        # matter.
        return contexts[self.rows.groups_in(contexts) * self.rows.values[target] <= MOST_CASES]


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
    """Every target's fit with the table's strongest dissent, for a table that is counted whole."""
    reference = table.cached(CountedRows.of)
    counting = reference.borrowed()
    targets = range(len(reference.columns) if len(reference.columns) > 1 else 0)
    most = ALWAYS_ALLOWED + int(MOST_SHARE * table.dataset.height)
    fits, strongest, least = [], np.empty(0), LEAST_ODDS

    def fit_above_bar(target: int) -> ContextFit:
        # The bar only rises, so it does not matter when a thread reads it.
        return counting.fit(target, True, least)

    for fit in table.resources.map("Comparing rows", fit_above_bar, targets):
        strongest = np.append(strongest[strongest > least], fit.odds)
        least = max(threshold_for(strongest, most), least)
        fits.append(fit.above(least))
    return reference, [fit.above(least) for fit in fits]
