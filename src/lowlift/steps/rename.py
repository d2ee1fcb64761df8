"""Turning some values of a column into another."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import polars as pl
from msgspec import field
from msgspec.structs import force_setattr, replace

from lowlift.domains.column import ProfiledColumn
from lowlift.phrases import in_rows_with, shown, some_values
from lowlift.steps.effects import effect_of
from lowlift.steps.fix import Fix
from lowlift.steps.step import Texts
from lowlift.table.dataset import Dataset


class Rename(Fix, frozen=True, tag="rename"):
    """A step that turns some values of a column into another.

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

    olds: Texts = field(name="from")
    new: str = field(name="to")
    where: frozendict[str, str] = frozendict()

    quotes_cells = True

    def __post_init__(self) -> None:
        super().__post_init__()
        force_setattr(self, "where", frozendict(self.where) or frozendict())

    @property
    def other_columns(self) -> tuple[str, ...]:
        """The columns of `where`."""
        return tuple(self.where)

    def _words(self) -> str:
        return f"write {shown(self.new)} for {some_values(self.olds)}{in_rows_with(self.where)}"

    def _rewrite(self, texts: pl.Series) -> pl.Series:
        return texts if self.where else texts.replace(list(set(self.olds)), self.new)

    def row_changes(self, dataset: Dataset, columns: Sequence[ProfiledColumn]) -> pl.DataFrame:
        """The changes in the rows that have the cells of `where`."""
        at, rows = dataset.position(self.column), dataset.rows_like(self.where)
        held = pl.DataFrame({"row": rows, "value": dataset.column_text(rows, at)})
        effects = {old: effect_of(columns[at], old, self.new) for old in self.olds}
        return held.filter(pl.col("value").is_in(self.olds)).select(
            "row", column=at, suggestion=pl.lit(self.new), effect=pl.col("value").replace(effects)
        )


def renames_for(column: str, changes: Iterable[tuple[str, str]]) -> list[Rename]:
    """The fewest renames that turn each first text into its second."""
    olds_by_new = defaultdict(set)
    for old, new in changes:
        olds_by_new[new].add(old)
    return [Rename(column, tuple(sorted(olds_by_new[new])), new) for new in sorted(olds_by_new)]


def merged(steps: Iterable[Fix]) -> list[Fix]:
    """Drop repeated steps, and join the renames that give the same value in the same rows."""
    olds: dict[Fix, dict[str, None]] = defaultdict(dict)
    for step in steps:
        if isinstance(step, Rename):
            olds[replace(step, olds=())] |= dict.fromkeys(step.olds)
        else:
            olds[step] = {}
    return [replace(step, olds=tuple(own)) if own else step for step, own in olds.items()]
