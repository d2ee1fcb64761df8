"""Applying edits, which are text, to typed columns.

The texts that a column lacks are parsed and appended to it, and the edited column is then gathered
from that by index. So a text that the column already holds gets exactly that cell's value, whatever
its type.
"""

import re
import sys
from collections.abc import Callable, Iterator
from datetime import date, datetime, time
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np
import polars as pl
lazy import pyarrow

from lowlift.arrays import Ints
from lowlift.errors import LowliftError
from lowlift.files.typed.parsing import parse_value
from lowlift.files.typed.text import pandas_as_polars, pandas_text
from lowlift.table import Edits, Table

# How undo gets a value of its old class back from its text, in a column of objects.
_CLASSES: dict[str | None, Callable[[str], object]] = {
    "str": str,
    "NoneType": lambda _: None,
    "bool": lambda text: text == "true",
    **dict.fromkeys(["int", "int64", "int32"], int),
    **dict.fromkeys(["float", "float64", "float32"], lambda text: float(text or "nan")),
    "Decimal": Decimal,
    "date": date.fromisoformat,
    "time": time.fromisoformat,
    "datetime": datetime.fromisoformat,
    "Timestamp": lambda text: sys.modules["pandas"].Timestamp(text),
}


class ColumnEdit(NamedTuple):
    """The edits to one column: append `new_texts`, and then take the cells at `selection`."""

    position: int
    name: str
    selection: Ints
    new_texts: list[str]

    def refusal(self, text: str, dtype: object) -> LowliftError:
        value = repr(text) if text else "an empty cell"
        return LowliftError(f"column {self.name!r} is of type {dtype}, which cannot hold {value}")


def pandas_dtype(series: Any) -> pl.DataType:
    """Return the Polars type that says which texts a pandas column can take.

    Unordered categories of text can be added to, so they take any.
    """
    if isinstance(series.dtype, sys.modules["pandas"].CategoricalDtype):
        return pl.String() if _can_grow(series.dtype) else pl.Object()
    typed = pandas_as_polars(series.head(1000) if series.dtype != object else series)
    return pl.String() if typed is None or typed.dtype == pl.Null else typed.dtype


def arrow_dtype(field: Any) -> pl.DataType | None:
    """Return an Arrow field's Polars type, or None if Polars lacks it or would read it wrongly."""
    if re.search("decimal256|interval|union|run_end|list_view|extension", str(field.type)):
        return None
    try:
        return pl.DataFrame(pyarrow.Table.from_batches([], pyarrow.schema([field]))).dtypes[0]
    except pl.exceptions.PolarsError, pl.exceptions.PanicException:
        return None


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
        series = columns[edit.position].alias("")  # Polars may take a name for a pattern.
        if edit.new_texts:
            series = pl.concat([series, _parsed(edit, series.dtype)])
        columns[edit.position] = series.gather(edit.selection)
    return pl.DataFrame(dict(zip(frame.columns, columns, strict=True)))


def edit_arrow(frame: Any, table: Table, edits: Edits) -> Any:
    for edit in column_edits(table, edits):
        field, values = frame.field(edit.position), frame.column(edit.position)
        if "" in edit.new_texts and not field.nullable:
            raise edit.refusal("", f"{field.type} not null")
        # Arrow cannot select from views, so they pass through the plain types.
        plain = {"string_view": pyarrow.large_string(), "binary_view": pyarrow.large_binary()}
        working = plain.get(str(field.type), field.type)
        chunks = values.cast(working).chunks
        if edit.new_texts:
            chunks.append(_parsed_arrow(edit, field.with_type(working)))
        selection = pl.Series(edit.selection).to_arrow()  # A NumPy array would import pandas.
        values = pyarrow.chunked_array(chunks).take(selection).cast(field.type)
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
    for row, at, text, kind in zip(
        edits.rows, edits.columns, edits.texts, edits.cell_types(), strict=True
    ):
        if kind in _CLASSES and frame.dtypes.iloc[at] == np.dtype(object):
            frame.iat[row, at] = _CLASSES[kind](text)
    return frame


def _parsed_arrow(edit: ColumnEdit, field: Any) -> Any:
    arrow_type = field.type
    plain = arrow_type.value_type if pyarrow.types.is_dictionary(arrow_type) else arrow_type
    dtype = arrow_dtype(field)
    if dtype != pl.Enum:  # Only its field says which values an enum allows.
        dtype = arrow_dtype(pyarrow.field("", plain))
    values = _parsed(edit, dtype or pl.Object())
    values = values.cast(pl.String) if dtype == pl.Enum else values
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
    if isinstance(dtype, pandas.ArrowDtype):
        values = _parsed_arrow(edit, pyarrow.field("", dtype.pyarrow_dtype))
        return pandas.Series(pandas.arrays.ArrowExtensionArray(values))
    if "" in edit.new_texts and isinstance(dtype, np.dtype) and dtype.kind in "iub":
        raise edit.refusal("", dtype)
    typed = pandas_as_polars(series)
    values = _parsed(edit, pl.String() if typed is None or typed.dtype == pl.Null else typed.dtype)
    try:
        exact = values.to_arrow().to_pylist()  # Unlike Polars, this keeps nanoseconds.
        return pandas.Series(exact, dtype=dtype)
    except ValueError, TypeError, NotImplementedError:
        raise edit.refusal(edit.new_texts[0], dtype) from None


def _parsed(edit: ColumnEdit, dtype: pl.DataType) -> pl.Series:
    if dtype in (pl.String, pl.Categorical):
        return pl.Series([text or None for text in edit.new_texts], dtype=dtype)
    values = {text: parse_value(text, dtype) for text in dict.fromkeys(edit.new_texts)}
    for text, value in values.items():
        if text and value.has_nulls():
            raise edit.refusal(text, dtype)
    return pl.concat([values[text] for text in edit.new_texts])
