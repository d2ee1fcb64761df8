"""Findings that a person has rejected, and telling them again in a later scan."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

import msgspec
import numpy as np
import polars as pl

from lowlift.arrays import Flags, Ints
from lowlift.constraints import Constraint
from lowlift.errors import LowliftError
from lowlift.findings.cells import CELL, IS_CELL, SUSPECT_CELL, WHOLE_ROW
from lowlift.findings.patterns import Pattern
from lowlift.findings.topics import (
    IS_ABOUT_VALUE,
    RESPELLING_TOPICS,
    TAUGHT,
    TOPICS,
    topic_of_change,
)
from lowlift.phrases import in_rows_with, shown, some_values
from lowlift.table.dataset import Dataset
from lowlift.text.folding import folded, spaced

CHANGE = (*CELL, "suggestion")
CHANGE_SCHEMA = pl.Schema({name: SUSPECT_CELL[name] for name in CHANGE})

# Stray spaces make it no other value, unless they are all that the change is about.
_BARE_VALUE = (
    pl.when(spaced(pl.col("value")) == spaced(pl.col("suggestion")))
    .then("value")
    .otherwise(spaced(pl.col("value")))
)


class Rejection(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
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
    to : str or None
        If given, only those that suggest this text, whichever detector or step they come from.
    """

    column: str
    values: tuple[str, ...] = ()
    where: Mapping[str, str] = frozendict()
    kind: str | None = None
    columns: tuple[str, ...] = msgspec.field(name="with", default=())
    to: str | None = None

    def __post_init__(self) -> None:
        msgspec.structs.force_setattr(self, "where", frozendict(self.where))

    def require_complete(self) -> None:
        """Refuse a rejection, as a person wrote it, that could never match."""
        if not self.values and (not self.kind or self.where):
            needs = "needs 'values', or a 'kind' with no 'where'"
            raise LowliftError(f"a rejection for {self.column!r} {needs}")
        if self.to is not None and (self.kind or self.columns):
            raise LowliftError(
                f"a rejection for {self.column!r} with 'to' takes no 'kind' or 'with'"
            )
        if self.kind and self.kind not in TOPICS:
            kinds = ", ".join(TOPICS)
            raise LowliftError(f"a rejected kind must be one of {kinds}, not {self.kind!r}")

    def bears_on(self, constraint: Constraint) -> bool:
        """Whether it excuses the rows that it names from a constraint: with no `values`, all."""
        names = constraint.column_names
        if not constraint.is_excusable or self.column not in names or self.to is not None:
            return False
        if self.where:
            return True
        if self.kind and self.kind != constraint.evidence:
            return False
        # A value that is right in itself may still be wrong beside other cells.
        return len(names) == 1 if self.values else set(self.columns) <= set(names)

    def describe(self) -> str:
        if not self.values:
            beside = f" with {some_values(self.columns)}" if self.columns else ""
            return f"{shown(self.column)}: raise no findings on {self.kind}{beside}"
        if self.to is not None:
            change = f"{shown(self.to)} for {some_values(self.values)}{in_rows_with(self.where)}"
            return f"{shown(self.column)}: never write {change}"
        return (
            f"{shown(self.column)}: leave {some_values(self.values)}{in_rows_with(self.where)}"
            + f", as to {self.kind}" * bool(self.kind)
        )


def is_rejected(
    cells: pl.DataFrame, patterns: list[Pattern], dataset: Dataset, rejections: Iterable[Rejection]
) -> pl.Series:
    """Whether a rejection covers each finding. They must have `kind`, `topic` and `value`."""
    rejections = [one for one in rejections if one.column in dataset.names]
    tests = [_is_refused_change(cells, dataset, [one for one in rejections if one.to is not None])]
    rejections = [one for one in rejections if one.to is None]
    for kind in {one.kind for one in rejections}:
        own = [one for one in rejections if one.kind == kind]
        is_named = _is_named(cells, patterns, dataset, own)
        tests.append(is_named & _has_topic(kind) if kind else is_named)
    return cells.select(pl.any_horizontal(tests).fill_null(False)).to_series()


def _has_topic(topic: str) -> pl.Expr:
    if topic not in RESPELLING_TOPICS:
        return pl.col("topic") == topic
    # A group or a name may propose the very change of spaces or case that a respeller would.
    return topic_of_change(pl.col("kind").is_in(["spelling", "group", "name"])) == topic


def _is_refused_change(
    cells: pl.DataFrame, dataset: Dataset, rejections: list[Rejection]
) -> pl.Expr:
    """An expression for whether a finding makes a change that a rejection names by its `to`."""
    lines = [
        (dataset.position(one.column), value, one.to)
        for one in rejections
        if not one.where
        for value in one.values
    ]
    schema = {"column": pl.Int64, "value": pl.String, "suggestion": pl.String}
    change = pl.struct("column", "suggestion", old=_BARE_VALUE)
    refused = pl.DataFrame(lines, schema, orient="row").select(change).to_series()
    by_row = [one for one in rejections if one.where]
    rows, columns = (cells[name].to_numpy() for name in CELL)
    is_in_row = are_excused(dataset, rows, columns, by_row, cells["suggestion"])
    return change.is_in(refused.implode()) | pl.lit(pl.Series(is_in_row))


def with_rows_named_by(column: int, cells: pl.DataFrame, dataset: Dataset) -> pl.DataFrame:
    """Put each finding about a row on one of its cells, since that is how a rejection names it."""
    places = cells.select(~IS_CELL).to_series().arg_true()
    texts = dataset.column_text(cells["row"].gather(places).to_numpy(), column)
    return cells.with_columns(
        pl.col("column").replace(WHOLE_ROW, column), cells["value"].clone().scatter(places, texts)
    )


def _is_named(
    cells: pl.DataFrame, patterns: list[Pattern], dataset: Dataset, rejections: list[Rejection]
) -> pl.Expr:
    """An expression for whether any of the rejections covers a finding, whatever its topic."""
    rows, columns = (cells[name].to_numpy() for name in CELL)
    bare = [
        (dataset.position(one.column), value)
        for one in rejections
        if not one.where
        for value in one.values
    ]
    values = pl.DataFrame(bare, {"column": pl.Int64, "value": pl.String}, orient="row")
    # A value that is right in itself may still be wrong in some row.
    is_doubt = IS_ABOUT_VALUE | pl.col("kind").is_in([TAUGHT, "outlier"])
    by_row = [one for one in rejections if one.where]
    tests = [
        pl.lit(pl.Series(are_excused(dataset, rows, columns, by_row))),
        *(
            pl.struct("column", value=value).is_in(values.to_struct().implode()) & is_doubt
            for value in (pl.col("value"), _BARE_VALUE)
        ),
    ]
    for one in rejections:
        if not one.values:
            involving = [set(one.columns) <= set(pattern.columns) for pattern in patterns]
            is_own = pl.col("pattern").is_in(np.flatnonzero(involving).tolist())
            tests.append(is_own & (pl.col("column") == dataset.position(one.column)))
    return pl.any_horizontal(tests)


def are_excused(
    dataset: Dataset,
    rows: Ints,
    columns: Ints,
    rejections: Sequence[Rejection],
    suggestions: pl.Series | None = None,
) -> Flags:
    """Whether each cell has one of a rejection's `values`, in a row that matches its `where`.

    Spaces and letter case are ignored, so that a rejection still matches after the row is cleaned.
    Given `suggestions`, the cell's must also be the rejection's `to`.
    """
    by_names: dict[tuple[str, ...], list[tuple[str | None, ...]]] = defaultdict(list)
    for one in rejections:
        if one.values and one.where.keys() <= set(dataset.names):
            by_names[one.column, *one.where] += [
                (value, *one.where.values(), one.to) for value in one.values
            ]
    is_excused = np.zeros(len(rows), np.bool_)
    for names, lines in by_names.items():
        own = np.flatnonzero(columns == dataset.position(names[0]))
        texts = dataset.rows_text(rows[own])
        held = pl.DataFrame({str(at): texts[name] for at, name in enumerate(names)})
        held = held.with_columns(
            to=pl.lit(None, pl.String) if suggestions is None else suggestions.gather(own)
        )
        known = pl.DataFrame(lines, held.schema, orient="row")
        held_rows, known_rows = (
            one.select(folded(pl.exclude("to")), "to").to_struct() for one in (held, known)
        )
        is_excused[own] |= held_rows.is_in(known_rows.implode()).to_numpy()
    return is_excused
