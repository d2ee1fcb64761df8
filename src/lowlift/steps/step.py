"""What every step can do. Each kind of step has a file beside this one."""

from collections.abc import Iterable, Sequence
from typing import ClassVar, NamedTuple

import msgspec
import polars as pl

from lowlift.domains.column import ProfiledColumn
from lowlift.errors import LowliftError
from lowlift.phrases import shown
from lowlift.steps.changes import Changes
from lowlift.table.dataset import Dataset
from lowlift.text.rewritings import Rewriting

type Corrections = Sequence[tuple[str, str]]
"""Texts of one column, each with what a person has made of it."""


class Step(
    msgspec.Struct, frozen=True, tag_field="do", forbid_unknown_fields=True, omit_defaults=True
):
    """A change to a table that can be shown, applied, stored and replayed.

    A scan proposes steps, examples and decisions teach them, and a person may write them. The kinds
    are the classes of `lowlift.steps`, such as `Trim`, `ReformatDates` and `Rename`.

    Attributes
    ----------
    column : str
        The column's name.

    Examples
    --------
    >>> from lowlift.steps import Recase
    >>> step = Recase("city", "upper")
    >>> step.action, step.describe()
    ('case', 'city: write in upper case')
    """

    column: str

    is_respelling: ClassVar[bool] = False  # It changes how a value is written, and not its meaning.
    quotes_cells: ClassVar[bool] = False  # Its fields hold words from the table.
    is_conversion: ClassVar[bool] = False  # It parses a value, so two of its kind may disagree.

    def __post_init__(self) -> None:
        if needed := self._lacks():
            raise LowliftError(f"the step {self.action!r} for {self.column!r} needs {needed}")

    @property
    def action(self) -> str:
        """The name of its kind in a rules file, such as trim or date."""
        return str(self.__struct_config__.tag)

    def describe(self) -> str:
        """Put the step in words."""
        return f"{shown(self.column)}: {self._words()}"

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

    def _words(self) -> str:
        raise NotImplementedError

    def _changes(self, texts: pl.Series, witnesses: pl.Series) -> Changes:
        """A step that never has doubts needs only `_rewrite`."""
        return Changes(self._rewrite(texts))

    def _rewrite(self, texts: pl.Series) -> pl.Series:
        return texts

    def _lacks(self) -> str | None:
        """What is wrong with the fields, as the end of the sentence "The step needs ..."."""
        return None


class Program(NamedTuple):
    """A sequence of steps, and how many different corrections it must explain to be adopted.

    One that could do harm, or fit by chance, needs several.
    """

    steps: tuple[Step, ...]
    examples_needed: int = 1


def rewritten(texts: pl.Series, steps: Iterable[Step]) -> pl.Series:
    """Apply the steps in turn, and return all the texts, changed or not."""
    for step in steps:
        texts = step.rewritten(texts).fill_null(texts)
    return texts


def only(is_changed: pl.Series, new: pl.Series) -> pl.Series:
    """Keep the new texts where `is_changed`, and put null elsewhere."""
    return new.set(~is_changed.fill_null(False), None)
