"""Applying edits, which are text, to typed columns.

The texts that a column lacks are parsed and appended to it, and the edited column is then gathered
from that by index. So a text that the column already holds gets exactly that cell's value, whatever
its type.
"""

import re
import sys
from collections.abc import Callable, Iterator, Sequence
from datetime import date, datetime, time
from decimal import Decimal
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import polars as pl
lazy import pyarrow

from lowlift.arrays import Ints
from lowlift.errors import LowliftError
from lowlift.files.typed.parsing import parse_exactly, parse_value
from lowlift.files.typed.text import pandas_as_polars, pandas_text
from lowlift.table import Edits, Table

# How undo gets a value of its old class back from its text, in a column of objects.
CLASSES: dict[str | None, Callable[[str], object]] = {
    "str": str,
    "NoneType": lambda _: None,
    "bool": lambda text: text == "true",
    "NAType": lambda _: sys.modules["pandas"].NA,
    "NaTType": lambda _: sys.modules["pandas"].NaT,
    "int": int,
    "int64": np.int64,
    "int32": np.int32,
    "float": lambda text: float(text or "nan"),
    "float64": lambda text: np.float64(text or "nan"),
    "float32": lambda text: np.float32(text or "nan"),
    "Decimal": Decimal,
    "date": date.fromisoformat,
    "time": time.fromisoformat,
    "datetime": datetime.fromisoformat,
    "Timestamp": lambda text: sys.modules["pandas"].Timestamp(text),
}


class ColumnEdit(NamedTuple):
    """The edits to one column: append `new_texts`, and then take the cells at `selection`.

    An undo also appends the `exact` values that a log gives by their types and texts.
    """

    position: int
    name: str
    selection: Ints
    new_texts: list[str]
    exact: Sequence[tuple[str, str]] = ()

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
        # Polars may take a name for a pattern.
        columns[edit.position] = edited_polars(columns[edit.position].alias(""), edit)
    return pl.DataFrame(dict(zip(frame.columns, columns, strict=True)))


def edited_polars(
    series: pl.Series, edit: ColumnEdit, exact: Sequence[pl.Series] = ()
) -> pl.Series:
    parsed = [_parsed(edit, series.dtype)] if edit.new_texts else []
    return pl.concat([series, *parsed, *exact]).gather(edit.selection)


def edit_arrow(frame: Any, table: Table, edits: Edits) -> Any:
    for edit in column_edits(table, edits):
        field = frame.field(edit.position)
        values = edited_arrow(field, frame.column(edit.position), edit)
        frame = frame.set_column(edit.position, field, values)
    return frame


def edited_arrow(field: Any, values: Any, edit: ColumnEdit, exact: Sequence[Any] = ()) -> Any:
    if "" in edit.new_texts and not field.nullable:
        raise edit.refusal("", f"{field.type} not null")
    parsed = [_parsed_arrow(edit, field)] if edit.new_texts else []
    exact = [one if one.type == field.type else one.cast(field.type) for one in exact]
    whole = pyarrow.chunked_array([*values.chunks, *parsed, *exact], field.type)
    return arrow_rows(whole, edit.selection)


def arrow_rows(values: Any, rows: Ints) -> Any:
    # Arrow cannot select from views, so they pass through the plain types.
    plain = {"string_view": pyarrow.large_string(), "binary_view": pyarrow.large_binary()}
    if working := plain.get(str(values.type)):
        return arrow_rows(values.cast(working), rows).cast(values.type)
    try:
        return values.take(pl.Series(rows).to_arrow())  # A NumPy array would import pandas.
    except pyarrow.ArrowNotImplementedError:
        runs = np.split(rows, np.flatnonzero(np.diff(rows) != 1) + 1)
        pieces = (values.slice(run[0], len(run)).chunks for run in runs if len(run))
        return pyarrow.chunked_array(list(chain.from_iterable(pieces)), values.type)


def edit_pandas(frame: Any, table: Table, edits: Edits) -> Any:
    frame = frame.copy()
    for edit in column_edits(table, edits):
        series = edited_pandas(frame.iloc[:, edit.position], edit)
        frame.isetitem(edit.position, series.set_axis(frame.index))
    for row, at, text, kind in zip(
        edits.rows, edits.columns, edits.texts, edits.cell_types(), strict=True
    ):
        if kind in CLASSES and frame.dtypes.iloc[at] == np.dtype(object):
            frame.iat[row, at] = CLASSES[kind](text)
    return frame


def edited_pandas(series: Any, edit: ColumnEdit, exact: Sequence[Any] = ()) -> Any:
    pandas = sys.modules["pandas"]
    if isinstance(series.dtype, pandas.CategoricalDtype) and _can_grow(series.dtype):
        series = series.cat.add_categories(sorted({*edit.new_texts} - {"", *series.cat.categories}))
    parsed = [_parsed_pandas(edit, series)] if edit.new_texts else []
    if parsed or exact:
        more = [one.astype(series.dtype) for one in exact]
        series = pandas.concat([series, *parsed, *more], ignore_index=True)
    return series.take(edit.selection)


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
    texts = pl.Series(edit.new_texts, dtype=pl.String)
    if (parsed := parse_exactly(texts, dtype)) is not None:
        return parsed
    values = {text: parse_value(text, dtype) for text in dict.fromkeys(edit.new_texts)}
    for text, value in values.items():
        if text and value.has_nulls():
            raise edit.refusal(text, dtype)
    return pl.concat([values[text] for text in edit.new_texts])
