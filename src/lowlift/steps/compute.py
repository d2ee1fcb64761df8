"""Working a column out from others."""

import numpy as np

from lowlift.steps.formulas import computed, lack_of_condition, mistake_in, rows_meeting
from lowlift.steps.step import ColumnStep
from lowlift.table.draft import Draft


class Compute(ColumnStep, frozen=True, tag="compute"):
    """Writes an SQL `formula` into a new or an old column, in the rows that meet any `where`."""

    formula: str
    where: str = ""

    def _words(self) -> str:
        return f"compute as {self.formula}" + f", where {self.where}" * bool(self.where)

    def _lacks(self) -> str | None:
        if mistake := mistake_in(self.formula):
            return f"a 'formula' in SQL: {mistake}"
        return lack_of_condition(self.where) if self.where else None

    def run(self, draft: Draft) -> Draft:
        cells, type = computed(draft, self.formula)
        if self.where:
            # The column must exist then: a new name is far likelier a slip.
            rows = np.flatnonzero(rows_meeting(draft, self.where))
            edited = draft.cells(self.column).edited(rows, cells.take(rows))
            return draft.with_cells(self.column, edited)
        if self.column in draft.names:
            return draft.with_cells(self.column, cells, type)
        return draft.with_new_column(self.column, cells, type)
