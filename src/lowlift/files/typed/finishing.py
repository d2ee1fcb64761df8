"""The typed columns of a recipe's table, and what an undo must be told of the input's cells."""

from contextlib import suppress
from typing import NamedTuple

import numpy as np
import polars as pl

from lowlift.arrays import Flags, Ints
from lowlift.errors import LowliftError
from lowlift.files import export
from lowlift.files.typed import spelling
from lowlift.files.typed.editing import ColumnEdit
from lowlift.files.typed.libraries import TypedColumn, failures
from lowlift.files.typed.parsing import parse_exactly, widened
from lowlift.table import Column
from lowlift.table.coded import CodedTexts
from lowlift.table.draft import CellType, Draft, DraftColumn


class Held(NamedTuple):
    """A column of the input, with its types and as text."""

    typed: TypedColumn
    texts: Column


def finished_column(
    library: type[TypedColumn],
    draft: Draft,
    column: DraftColumn,
    held: Held | None = None,
    is_changed: Flags | None = None,
) -> TypedColumn:
    """Give the cells the first type that holds them: the former, the input's, or a wider one.

    `is_changed` flags the rows that differ from those `held`.
    """
    former = library.empty(column.former_type) if column.former_type else None
    is_alike = bool(held and former and held.typed.is_alike(former))
    if former and not is_alike:
        with suppress(LowliftError, *failures()):
            return _built(former, draft, column)
    if held and is_changed is not None and _suits(column.type, held.typed.dtype):
        with suppress(LowliftError, *failures()):
            edited = _edited(held, is_changed, draft, column)
            return edited.cast_like(former) if former and is_alike else edited
    cells = draft.cells_of(column)
    if column.type or not held:
        return library.of(export.typed(cells, column.type))
    return library.of(widened(cells.values, held.typed.dtype).gather(cells.codes))


def _suits(type: CellType | None, dtype: pl.DataType) -> bool:
    """Whether a column already has the kind of type that a step asks for."""
    kinds = {
        "text": dtype in (pl.String, pl.Categorical, pl.Enum),
        "integer": dtype.is_integer(),
        "number": dtype.is_float() or dtype.is_decimal(),
        "boolean": dtype == pl.Boolean,
        "date": dtype == pl.Date,
        "datetime": dtype == pl.Datetime,
    }
    return type is None or kinds[type]


def _built(empty: TypedColumn, draft: Draft, column: DraftColumn) -> TypedColumn:
    nothing = Column("", pl.Series(dtype=pl.String), np.empty(0, np.int32))
    return _edited(Held(empty, nothing), np.ones(draft.height, np.bool_), draft, column)


def _edited(held: Held, is_changed: Flags, draft: Draft, column: DraftColumn) -> TypedColumn:
    """Gather the column from its own cells, its new texts, and the values that a log spells."""
    height, kinds = len(held.texts.codes), column.former_cell_types
    if kinds is None and not is_changed.any():
        is_whole = draft.height == height
        return held.typed if is_whole else held.typed.edited(ColumnEdit(0, "", draft.rows, []))
    cells, selection = draft.cells_of(column), draft.rows.copy()
    is_exact = np.zeros(draft.height, np.bool_)
    if kinds is not None:
        is_exact = held.typed.are_exact(kinds, (cells.values == "").to_numpy()[cells.codes])
    rows = np.flatnonzero(is_changed & ~is_exact)
    new = cells.take(rows)
    places, texts = _places(held, new.values)
    selection[rows] = places[new.codes]
    exact: dict[tuple[str, str], int] = {}
    if kinds is not None:
        rows = np.flatnonzero(is_exact)
        pairs = zip(kinds.gather(rows), cells.text(rows), strict=True)
        selection[rows] = [height + len(texts) + exact.setdefault(one, len(exact)) for one in pairs]
    return held.typed.edited(ColumnEdit(0, column.name, selection, texts.to_list(), list(exact)))


def _places(held: Held, texts: pl.Series) -> tuple[Ints, pl.Series]:
    """Where each text's value lies once those that are returned are appended to the column."""
    places, dtype = np.full(len(texts), -1), held.typed.dtype
    if parse_exactly(texts, dtype) is None:
        # What cannot be parsed, such as a list, may be copied from a cell that has it.
        if len(held.texts.codes):
            places = np.where(texts != "", held.texts.rows_holding(texts), -1)
        texts = texts.filter(places < 0)
        if dtype != pl.Object and parse_exactly(texts, dtype) is None:
            raise ValueError(f"{dtype} cannot hold the texts")
    places[places < 0] = len(held.texts.codes) + np.arange(len(texts))
    return places, texts


def are_unusual(held: Held, rows: Ints) -> Flags:
    """Flag the cells that their text and the column's type would not restore."""
    cells = CodedTexts(held.texts.values, held.texts.codes)
    is_blank = (cells.values == "").to_numpy()[cells.codes[rows]]
    if (classes := held.typed.classes(rows)) is not None:
        return np.asarray(np.array(classes, object) != np.where(is_blank, "NoneType", "str"))
    is_unusual = is_blank if _is_parsed_back(held.typed, cells, rows) else True
    return np.asarray(is_unusual & ~held.typed.are_null()[rows])


def _is_parsed_back(typed: TypedColumn, cells: CodedTexts, rows: Ints) -> bool:
    if (dtype := typed.dtype) == pl.String or dtype.is_integer() or dtype.is_float():
        return True
    texts = cells.take(rows).values
    with suppress(LowliftError, *failures()):
        if (empty := typed.empty(typed.type_name())) is not None:
            texts = _places(Held(empty, Column("", texts.clear(), cells.codes[:0])), texts)[1]
            texts = texts.filter(texts != "")
            empty.edited(ColumnEdit(0, "", np.arange(len(texts)), texts.to_list()))
            return True
    return False


def logged_types(held: Held, rows: Ints) -> pl.Series | None:
    """Name or spell each value that its text would not restore. Raise if one has no spelling."""
    typed, kinds = held.typed, pl.Series(dtype=pl.String).clear(len(rows))
    with suppress(*failures()):
        if (classes := typed.classes(rows)) is not None:
            if None in classes:
                raise TypeError("a value has no spelling")
            return pl.Series(classes, dtype=pl.String)
        if not len(places := np.flatnonzero(are_unusual(held, rows))):
            return None
        if typed.dtype in (pl.String, pl.Categorical):
            return kinds.scatter(places, spelling.EMPTY_TEXT)
        if typed.dtype.is_float():
            return kinds.scatter(places, spelling.NOT_A_NUMBER)
        values = typed.as_arrow(rows[places])
        return kinds.scatter(
            places, [spelling.spelled(values[at : at + 1]) for at in range(len(values))]
        )
    raise LowliftError(
        f"column {held.texts.name!r} has values that no log can hold, so the steps could not be "
        "undone; convert the column first, or do without the log"
    )
