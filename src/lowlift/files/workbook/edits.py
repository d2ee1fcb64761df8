"""Deciding whether an edit's text goes into a sheet as text, a number, a date or a boolean."""

import re
from collections.abc import Callable, Iterator
from enum import IntEnum
from typing import NamedTuple

import numpy as np
import polars as pl

from lowlift.arrays import Ints
from lowlift.table import Column


class Shape(IntEnum):
    """What a text looks like. A `MOMENT` is a date, a time or a duration."""

    TEXT = 0
    NUMBER = 1
    MOMENT = 2
    BOOLEAN = 3


# These match only the spellings that reading a sheet gives. 007 stays text, to keep its zeros.
_PATTERNS = {
    Shape.NUMBER: r"0|-?([1-9][0-9]{0,14}|(0|[1-9][0-9]*)\.[0-9]*[1-9]|[1-9](\.[0-9]+)?e-[0-9]+)",
    Shape.MOMENT: r"\d{4}-\d\d-\d\d|(\d{4}-\d\d-\d\d \d\d|-?\d\d+):\d\d:\d\d(\.\d+)?",
    Shape.BOOLEAN: "true|false",
}
_ANY_SHAPE = re.compile("|".join(f"(?P<{shape.name}>{one})" for shape, one in _PATTERNS.items()))


class CellEdit(NamedTuple):
    """A new text for the cell at `row` (from 1) and `column` (from 0) of a sheet.

    `model` is the row whose cell in this column lends its type. That cell holds the same text if
    `model_holds_text`, and otherwise a text of the same `Shape`.
    """

    column: int
    row: int
    text: str
    shape: int
    keeps_shape: bool  # whether the old text had the same shape
    model: int
    model_holds_text: bool
    type: str | None = None  # the type that an undo restores, as `Sheet.type_of` names it


def plan_edits(
    column: Column, place: int, rows: Ints, texts: pl.Series, row_numbers: Callable[[Ints], Ints]
) -> Iterator[CellEdit]:
    """Plan the edits to the column at `place`. A shape that the column lacks is written as text."""
    changed = column.text(rows) != texts
    rows, texts = rows[changed.to_numpy()], texts.filter(changed)
    held, shapes = shapes_of(column.values), shapes_of(texts)
    shapes[~np.isin(shapes, held)] = Shape.TEXT
    keeps_shape = held[column.codes[rows]] == shapes
    commonest = [int((column.counts * (held == shape)).argmax()) for shape in Shape]
    typical = column.rows_holding(column.values.gather(commonest))
    donors = column.rows_holding(texts)
    models = np.select([donors >= 0, keeps_shape], [donors, rows], typical[shapes])
    details = (shapes, keeps_shape, row_numbers(models), donors >= 0)
    each = zip(
        row_numbers(rows).tolist(), texts, *(array.tolist() for array in details), strict=True
    )
    return (CellEdit(place, *edit) for edit in each)


def shape_of(text: str) -> Shape:
    found = _ANY_SHAPE.fullmatch(text)
    return Shape[found.lastgroup] if found and found.lastgroup else Shape.TEXT


def shapes_of(texts: pl.Series) -> Ints:
    matches = [texts.str.contains(f"^({pattern})$").to_numpy() for pattern in _PATTERNS.values()]
    return np.select(matches, list(_PATTERNS), Shape.TEXT)
