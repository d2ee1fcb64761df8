"""The steps that rewrite cells in place. A scan can learn them, and repeat them in any order."""

from collections.abc import Iterable, Sequence
from typing import ClassVar, NamedTuple

import polars as pl

from lowlift.domains.column import ProfiledColumn
from lowlift.steps.changes import Changes
from lowlift.steps.drafts import profiled, remarking_on, with_corrected_cells
from lowlift.steps.step import ColumnStep
from lowlift.table.coded import CodedTexts
from lowlift.table.dataset import Dataset
from lowlift.table.draft import Draft
from lowlift.text.rewritings import Rewriting

type Corrections = Sequence[tuple[str, str]]
"""Texts of one column, each with what a person has made of it."""


class Fix(ColumnStep, frozen=True):
    """A step that rewrites the cells of one column in place."""

    is_respelling: ClassVar[bool] = False  # It changes how a value is written, and not its meaning.
    quotes_cells: ClassVar[bool] = False  # Its fields hold words from the table.
    is_conversion: ClassVar[bool] = False  # It parses a value, so two of its kind may disagree.

    def run(self, draft: Draft) -> Draft:
        if self.other_columns:
            return self._run_by_row(draft)
        cells = draft.cells(self.column)
        changes = self.changes(cells.values, cells.values)
        for fault, is_doubted, _ in changes.doubts:
            draft = remarking_on(draft, cells, is_doubted, f"left {{}} with {fault}")
        if not changes.sure.count():
            return draft
        return with_corrected_cells(draft, self.column, cells.rewritten(changes.sure))

    def _run_by_row(self, draft: Draft) -> Draft:
        names = list(dict.fromkeys([self.column, *self.other_columns]))
        changes = self.row_changes(*profiled(draft, names))
        for (at,), own in changes.partition_by("column", as_dict=True).items():
            cells = draft.cells(names[at])
            new = CodedTexts.of(own["suggestion"])
            draft = with_corrected_cells(draft, names[at], cells.edited(own["row"].to_numpy(), new))
        return draft

    def rewritten(self, texts: pl.Series) -> pl.Series:
        """Return the new texts, with null for each text that the step leaves or doubts.

        Parameters
        ----------
        texts : Series
            Some of the column's texts. A step that depends on a row's other cells changes none.
        """
        return self.changes(texts, texts).sure

    def changes(self, texts: pl.Series, witnesses: pl.Series) -> Changes:
        """Return the changes that are sure, and those that a person must judge.

        Parameters
        ----------
        texts : Series
            Some of the column's texts.
        witnesses : Series
            The column's texts before any change. They show how to read one such as 03/04/2024.
        """
        return self._changes(texts, witnesses).without_unchanged(texts)

    def rewriting(self, old: str, new: str) -> Rewriting | None:
        """What a change of its does, if that is safe only in some domains.

        Parameters
        ----------
        old, new : str
            A text, and what the step makes of it.
        """
        return None

    @property
    def other_columns(self) -> tuple[str, ...]:
        """The other columns that it reads or writes."""
        return ()

    def row_changes(self, dataset: Dataset, columns: Sequence[ProfiledColumn]) -> pl.DataFrame:
        """If it has `other_columns`, the changes: `row`, `column`, `suggestion` and `effect`."""
        raise NotImplementedError

    @classmethod
    def guess(cls, column: str, corrections: Corrections) -> Iterable[Program]:
        """The programs with such a step that might explain some of a person's corrections."""
        return ()

    def _changes(self, texts: pl.Series, witnesses: pl.Series) -> Changes:
        """A step that never has doubts needs only `_rewrite`."""
        return Changes(self._rewrite(texts))

    def _rewrite(self, texts: pl.Series) -> pl.Series:
        return texts


class Program(NamedTuple):
    """A sequence of steps, and how many different corrections it must explain to be adopted.

    One that could do harm, or fit by chance, needs several.
    """

    steps: tuple[Fix, ...]
    examples_needed: int = 1


def rewritten(texts: pl.Series, steps: Iterable[Fix]) -> pl.Series:
    """Apply the steps in turn, and return all the texts, changed or not."""
    for step in steps:
        texts = step.rewritten(texts).fill_null(texts)
    return texts


def only(is_changed: pl.Series, new: pl.Series) -> pl.Series:
    """Keep the new texts where `is_changed`, and put null elsewhere."""
    return new.set(~is_changed.fill_null(False), None)
