"""Emptying the cells that only stand for a missing value."""

import numpy as np
import polars as pl

from lowlift.domains.missing import is_missing
from lowlift.phrases import some_values
from lowlift.steps.drafts import are_missing
from lowlift.steps.formulas import lack_of_condition, rows_meeting
from lowlift.steps.step import Step, Texts
from lowlift.table.coded import CodedTexts
from lowlift.table.draft import Draft


class SetMissing(Step, frozen=True, tag="set missing"):
    """Empties the `values`, in any letter case, in the rows that meet `where`.

    With neither, it empties the usual markers, such as NULL. With no `columns`, it does so in all.
    """

    columns: Texts = ()
    values: Texts = ()
    where: str = ""

    def _words(self) -> str:
        what = some_values(self.values) or ("the cell" if self.where else "markers such as NULL")
        condition = f", where {self.where}" * bool(self.where)
        return f"{some_values(self.columns) or 'every column'}: empty {what}{condition}"

    def _lacks(self) -> str | None:
        if self.where and not (self.columns or self.values):
            return "'columns' or 'values' beside its 'where'"
        return lack_of_condition(self.where) if self.where else None

    def run(self, draft: Draft) -> Draft:
        is_met = rows_meeting(draft, self.where) if self.where else None
        for name in draft.chosen(self.columns):
            cells = draft.cells(name)
            is_emptied = self._are_emptied(cells.values) & (cells.values != "")
            if is_met is not None:
                rows = np.intersect1d(cells.rows_where(is_emptied), np.flatnonzero(is_met), True)
                blanks = CodedTexts(pl.Series([""]), np.zeros(len(rows), np.int32))
                cells = cells.edited(rows, blanks)
            else:
                cells = cells.rewritten(cells.values.set(is_emptied, ""))
            if is_emptied.any():
                draft = draft.with_cells(name, cells, draft.column(name).type)
        return draft

    def _are_emptied(self, values: pl.Series) -> pl.Series:
        if self.values:
            return pl.Series(is_missing(values, self.values))
        return pl.Series(np.ones(len(values), np.bool_) if self.where else are_missing(values))
