"""Making edits, which are text, in typed columns.

An edited column is a selection from the old one followed by the values that it lacked, so a text
that the column already holds gets exactly that cell's value, whatever its type.
"""

import sys
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from lowlift.arrays import Ints
from lowlift.errors import LowliftError
from lowlift.files.typed.parsing import parse_value
from lowlift.files.typed.text import pandas_as_polars, pandas_text
from lowlift.table import Edits, Table


class ColumnEdit(NamedTuple):
    position: int
    name: str
    selection: Ints
    new_texts: list[str]

    def refusal(self, text: str, dtype: object) -> LowliftError:
        value = repr(text) if text else "an empty cell"
        return LowliftError(f"column {self.name!r} is of type {dtype}, which cannot hold {value}")


def closed_columns(dtypes: Iterable[pl.DataType | None]) -> list[int]:
    """The columns whose types cannot be given a new text."""
    closed = (pl.Enum, pl.Object, pl.Binary, pl.List, pl.Array, pl.Struct)
    return [at for at, dtype in enumerate(dtypes) if isinstance(dtype, closed)]


def pandas_dtype(series: Any) -> pl.DataType | None:
    """The Polars type that limits what a pandas column takes. Unordered categories can grow."""
    if isinstance(series.dtype, sys.modules["pandas"].CategoricalDtype):
        return None if _can_grow(series.dtype) else pl.Enum([])
    typed = pandas_as_polars(series.head(1000))
    return None if typed is None else typed.dtype


def _can_grow(dtype: Any) -> bool:
    return not dtype.ordered and dtype.categories.inferred_type == "string"


def column_edits(table: Table, edits: Edits) -> Iterator[ColumnEdit]:
    for position, rows, texts in edits.by_column():
        column = table.columns[position]
        donors = column.rows_holding(texts)
        is_new = donors < 0
        donors[is_new] = table.height + np.arange(is_new.sum())
        changed = (column.text(rows) != texts).to_numpy()
        selection = np.arange(table.height)
        selection[rows[changed]] = donors[changed]
        yield ColumnEdit(position, column.name, selection, texts.filter(is_new).to_list())


def edit_polars(frame: pl.DataFrame, table: Table, edits: Edits) -> pl.DataFrame:
    columns = frame.get_columns()
    for edit in column_edits(table, edits):
        series = columns[edit.position]
        if edit.new_texts:
            series = pl.concat([series, _parsed(edit, series.dtype)])
        columns[edit.position] = series.gather(edit.selection)
    return pl.DataFrame(dict(zip(frame.columns, columns, strict=True)))


def edit_arrow(frame: Any, table: Table, edits: Edits) -> Any:
    pyarrow = sys.modules["pyarrow"]
    for edit in column_edits(table, edits):
        field, values = frame.field(edit.position), frame.column(edit.position)
        if "" in edit.new_texts and not field.nullable:
            raise edit.refusal("", f"{field.type} not null")
        # Arrow cannot select from string views, so they pass through plain strings.
        working = pyarrow.large_string() if field.type == pyarrow.string_view() else field.type
        chunks = values.cast(working).chunks
        if edit.new_texts:
            chunks.append(_parsed_arrow(edit, working))
        values = pyarrow.chunked_array(chunks).take(edit.selection).cast(field.type)
        frame = frame.set_column(edit.position, field, values)
    return frame


def edit_pandas(frame: Any, table: Table, edits: Edits) -> Any:
    pandas, frame = sys.modules["pandas"], frame.copy()
    for edit in column_edits(table, edits):
        series = frame.iloc[:, edit.position]
        if isinstance(series.dtype, pandas.CategoricalDtype) and _can_grow(series.dtype):
            series = series.cat.add_categories(
                sorted({*edit.new_texts} - {"", *series.cat.categories})
            )
        if edit.new_texts:
            series = pandas.concat([series, _parsed_pandas(edit, series)], ignore_index=True)
        frame.isetitem(edit.position, series.take(edit.selection).set_axis(frame.index))
    return frame


def _parsed_arrow(edit: ColumnEdit, arrow_type: Any) -> Any:
    pyarrow = sys.modules["pyarrow"]
    plain = arrow_type.value_type if pyarrow.types.is_dictionary(arrow_type) else arrow_type
    values = _parsed(edit, pl.Series(pyarrow.array([], plain)).dtype)
    try:
        values = (
            values.to_arrow().cast(plain)
            if any(edit.new_texts)
            else pyarrow.nulls(len(values), plain)
        )
        return (values if plain == arrow_type else values.dictionary_encode()).cast(arrow_type)
    except pyarrow.ArrowException:
        raise edit.refusal(edit.new_texts[0], arrow_type) from None


def _parsed_pandas(edit: ColumnEdit, series: Any) -> Any:
    pandas, dtype = sys.modules["pandas"], series.dtype
    if isinstance(dtype, pandas.CategoricalDtype):
        names = pandas_text(dtype.categories.to_series()).to_list()
        codes = {name: code for code, name in enumerate(names)} | {"": -1}
        if unknown := [text for text in edit.new_texts if text not in codes]:
            raise edit.refusal(unknown[0], "category")
        return pandas.Series(
            pandas.Categorical.from_codes([codes[text] for text in edit.new_texts], dtype=dtype)
        )
    if "" in edit.new_texts and isinstance(dtype, np.dtype) and dtype.kind in "iub":
        raise edit.refusal("", dtype)
    typed = pandas_as_polars(series)
    values = _parsed(edit, pl.String() if typed is None or typed.dtype == pl.Null else typed.dtype)
    try:
        exact = values.to_arrow().to_pylist()  # Unlike Polars, this keeps nanoseconds.
        return pandas.Series(exact, dtype=dtype)
    except (ValueError, TypeError, NotImplementedError):
        raise edit.refusal(edit.new_texts[0], dtype) from None


def _parsed(edit: ColumnEdit, dtype: pl.DataType) -> pl.Series:
    if dtype in (pl.String, pl.Categorical):
        return pl.Series([text or None for text in edit.new_texts], dtype=dtype)
    values = {text: parse_value(text, dtype) for text in dict.fromkeys(edit.new_texts)}
    for text, value in values.items():
        if text and value.has_nulls():
            raise edit.refusal(text, dtype)
    return pl.concat([values[text] for text in edit.new_texts])
