"""What is known before a scan: from a rules file, from examples, or from a review."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import polars as pl

from lowlift.domains.profiles import Combination, Profile
from lowlift.phrases import name_items, shown
from lowlift.steps.text_steps import Step

ANSWERS = pl.Schema(
    {
        "row": pl.Int64,
        "column": pl.Int64,
        "value": pl.String,
        "truth": pl.String,
        # An "example", a person's "decision", or "assumed": what a review left as it was.
        "origin": pl.String,
    }
)
"""An *answer* says what one cell, given by position, should hold."""

VALUES_SHOWN = 3


def _some(values: Sequence[str]) -> str:
    more = f" and {len(values) - VALUES_SHOWN:,} more" * (len(values) > VALUES_SHOWN)
    return ", ".join(map(shown, values[:VALUES_SHOWN])) + more


def _where(cells: Mapping[str, str]) -> str:
    return f", where {name_items(cells)}" if cells else ""


class Rename(NamedTuple):
    """A saved fix that turns some values of a column into another.

    Attributes
    ----------
    column : str
        The column's name.
    olds : tuple of str
        The values to replace.
    new : str
        The value to write for them.
    where : mapping of str to str
        If not empty, the fix holds only in the rows that have these cells.
    """

    column: str
    olds: tuple[str, ...]
    new: str
    where: Mapping[str, str] = {}

    def describe(self) -> str:
        change = f"write {shown(self.new)} for {_some(self.olds)}"
        return f"{shown(self.column)}: {change}{_where(self.where)}"


class Rejection(NamedTuple):
    """Findings that a person has rejected, and that are not to be raised again.

    Attributes
    ----------
    column : str
        The column that the findings are about.
    values : tuple of str
        If not empty, only the findings about these values are rejected.
    where : mapping of str to str
        If not empty, only those in rows that have these cells.
    kind : str or None
        If given, only those of this kind.
    columns : tuple of str
        If not empty, only those that also involve these other columns.
    """

    column: str
    values: tuple[str, ...] = ()
    where: Mapping[str, str] = {}
    kind: str | None = None
    columns: tuple[str, ...] = ()

    def describe(self) -> str:
        if not self.values:
            beside = f" with {_some(self.columns)}" if self.columns else ""
            return f"{shown(self.column)}: raise no findings on {self.kind}{beside}"
        return (
            f"{shown(self.column)}: leave {_some(self.values)}{_where(self.where)}"
            + f", as to {self.kind}" * bool(self.kind)
        )


Lesson = Step | Rename | Rejection


@dataclass(frozen=True)
class Knowledge:
    """Everything that a scan is told in advance about its table."""

    profiles: Mapping[str, Profile] = frozendict()  # by column name
    impossible: Sequence[Combination] = ()  # combinations that are always errors
    legitimate: Sequence[Combination] = ()  # combinations that are correct, however rare
    # The labels of each mined column in the table that the rules came from.
    values: Mapping[str, Sequence[str]] = frozendict()
    lessons: Sequence[Lesson] = ()  # saved fixes and rejections
    answers: pl.DataFrame = field(default_factory=lambda: pl.DataFrame(schema=ANSWERS))

    @cached_property
    def legitimate_values(self) -> dict[str, set[str]]:
        """By column, the values that are right as they are spelt."""
        pairs = [pair for one in self.legitimate if len(one) == 1 for pair in one.items()]
        pairs += [(one.column, one.new) for one in self.lessons if isinstance(one, Rename)]
        values: dict[str, set[str]] = {}
        for name, value in pairs:
            values.setdefault(name, set()).add(value)
        return values

    @cached_property
    def given_answers(self) -> pl.DataFrame:
        """The answers that a person gave."""
        return self.answers.filter(pl.col("origin") != "assumed")
