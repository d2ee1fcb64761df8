"""Dropping rows."""

from typing import Literal

import numpy as np
import polars as pl

from lowlift.domains.counters import is_counter
from lowlift.domains.stray_rows import find_strays
from lowlift.errors import LowliftError
from lowlift.phrases import counted, some_values
from lowlift.steps.drafts import equality_codes, lack_all, profiled
from lowlift.steps.formulas import lack_of_condition, rows_meeting
from lowlift.steps.step import Step, Texts
from lowlift.table.draft import Draft, whole_column
from lowlift.table.encoding import are_repeated


class DropDuplicates(Step, frozen=True, tag="drop duplicates"):
    """Of the rows that are equal in the columns `by`, or in all but `ignore`, keeps one."""

    by: Texts = ()
    ignore: Texts = ()
    keep: Literal["first", "last"] = "first"

    def _words(self) -> str:
        other = "an earlier" if self.keep == "first" else "a later"
        within = f" in {some_values(self.by, 5)}" * bool(self.by)
        return f"drop the rows that repeat {other} one{within}{_but_for(self.ignore)}"

    def _lacks(self) -> str | None:
        return None if self.keep in ("first", "last") else "'keep' as first or last"

    def run(self, draft: Draft) -> Draft:
        names = _compared(draft, self.by, self.ignore)
        row = pl.struct(pl.all())
        is_kept = row.is_first_distinct() if self.keep == "first" else row.is_last_distinct()
        codes = equality_codes(draft, names)
        rows = np.flatnonzero(are_repeated(codes.hash_rows().to_numpy()))  # the few to compare
        is_copy = np.zeros(draft.height, np.bool_)
        is_copy[rows] = ~codes[rows].select(is_kept).to_series().to_numpy()
        if self.by:  # Two members with no e-mail address are not one member.
            is_copy &= ~lack_all(draft, names)
        return draft.without_rows(is_copy)


class DropEmpty(Step, frozen=True, tag="drop empty"):
    """Drops the rows that hold nothing, but perhaps in a counter or in the columns to `ignore`."""

    ignore: Texts = ()

    def _words(self) -> str:
        return f"drop the rows that are empty{_but_for(self.ignore)}"

    def run(self, draft: Draft) -> Draft:
        names = _compared(draft, (), self.ignore)
        contents = [name for name in names if not _counts_rows(draft, name)]
        return draft.without_rows(lack_all(draft, contents or names))


class DropStray(Step, frozen=True, tag="drop stray"):
    """Drops the rows that repeat the header, or that hold totals."""

    def _words(self) -> str:
        return "drop repeated headers and rows of totals"

    def run(self, draft: Draft) -> Draft:
        dataset, columns = profiled(draft)
        header = [
            one.name if one.origin is None else draft.dataset.names[one.origin]
            for one in draft.columns
        ]
        strays = find_strays(dataset, columns, header)
        is_stray = np.zeros(draft.height, np.bool_)
        is_stray[np.concatenate([strays.headers, strays.totals, strays.bare_totals])] = True
        if len(left := np.setdiff1d(strays.likely_totals, strays.bare_totals)):
            draft = draft.remarking(f"left {counted(len(left), 'row')} that may be totals", left[0])
        return draft.without_rows(is_stray)


class DropRows(Step, frozen=True, tag="drop rows"):
    """Drops the rows in which an SQL condition is true."""

    where: str

    def _words(self) -> str:
        return f"drop the rows where {self.where}"

    def _lacks(self) -> str | None:
        return lack_of_condition(self.where)

    def run(self, draft: Draft) -> Draft:
        return draft.without_rows(rows_meeting(draft, self.where))


def _compared(draft: Draft, names: Texts, ignored: Texts) -> list[str]:
    if not (chosen := draft.chosen(names, ignored)):
        raise LowliftError("every column is ignored")
    return chosen


def _counts_rows(draft: Draft, name: str) -> bool:
    """Judged in the input, since the rows that earlier steps dropped have left gaps."""
    origin = draft.column(name).origin
    return origin is not None and is_counter(whole_column(draft.dataset, origin))


def _but_for(ignored: Texts) -> str:
    return f", but for {some_values(ignored)}" * bool(ignored)
