"""Filling missing cells from other rows."""

import numpy as np
import polars as pl

from lowlift.arrays import Flags
from lowlift.phrases import counted, some_values
from lowlift.steps.drafts import are_missing, equality_codes, lack_all
from lowlift.steps.step import ColumnStep, Texts
from lowlift.table.coded import CodedTexts
from lowlift.table.draft import Draft


class FillDown(ColumnStep, frozen=True, tag="fill down"):
    """Gives a blank the last value above it, among the rows that agree in any columns `by`."""

    by: Texts = ()

    def _words(self) -> str:
        return "fill blanks from above" + f", within each {some_values(self.by)}" * bool(self.by)

    def run(self, draft: Draft) -> Draft:
        cells = draft.cells(self.column)
        is_blank = (cells.values.str.strip_chars() == "").to_numpy()[cells.codes]
        donors = pl.int_range(draft.height, eager=True).set(pl.Series(is_blank), None)
        if self.by:
            groups = equality_codes(draft, self.by)
            above = pl.col("donor").forward_fill().over(groups.columns)
            donors = groups.with_columns(donor=donors).select(above).to_series()
        else:
            donors = donors.forward_fill()
        return _filled(draft, self.column, cells, is_blank, donors)


class FillFromGroup(ColumnStep, frozen=True, tag="fill from group"):
    """Gives a missing cell the value of the rows that agree with it in `by`, if they have one."""

    by: Texts

    def _words(self) -> str:
        return f"fill in from the rows with the same {some_values(self.by)}"

    def _lacks(self) -> str | None:
        return None if self.by and self.column not in self.by else "'by' as other columns"

    def run(self, draft: Draft) -> Draft:
        cells = draft.cells(self.column)
        is_lacking = are_missing(cells.values)[cells.codes]
        has_group = ~np.any([lack_all(draft, [name]) for name in self.by], axis=0)
        is_donor = pl.lit(pl.Series(~is_lacking & has_group))
        groups = equality_codes(draft, self.by)
        donated = groups.with_columns(
            value=pl.when(is_donor).then(equality_codes(draft, [self.column]).to_series()),
            donor=pl.when(is_donor).then(pl.int_range(draft.height)),
        )
        donors, is_disputed = donated.select(
            pl.col("donor").min().over(groups.columns),
            (pl.col("value").min() != pl.col("value").max()).over(groups.columns).fill_null(False),
        )
        if len(left := np.flatnonzero(is_lacking & is_disputed.to_numpy())):
            text = f"left {counted(len(left), 'cell')} whose group has several values"
            draft = draft.remarking(text, left[0])
        return _filled(draft, self.column, cells, is_lacking, donors.set(is_disputed, None))


def _filled(draft: Draft, name: str, cells: CodedTexts, is_open: Flags, donors: pl.Series) -> Draft:
    """Give each open cell the text of its donor row, if it has one."""
    rows = np.flatnonzero(is_open & donors.is_not_null().to_numpy())
    taken = np.arange(draft.height)
    taken[rows] = donors.gather(rows).to_numpy()
    return draft.with_cells(name, cells.take(taken), draft.column(name).type)
