"""A typed column in each library, and the few things that a recipe and its undo ask of one."""

import json
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Self

import numpy as np
import polars as pl
lazy import pyarrow

from lowlift.arrays import Flags, Ints
from lowlift.files.typed import spelling
from lowlift.files.typed.editing import (
    CLASSES,
    ColumnEdit,
    arrow_dtype,
    arrow_rows,
    edited_arrow,
    edited_pandas,
    edited_polars,
    pandas_dtype,
)
from lowlift.files.typed.text import pandas_as_polars, pandas_text, value_text

# A type's name is Arrow's, and then perhaps one of these and the library's own name for it.
_IN_PANDAS, _IN_POLARS = " in pandas ", " in Polars "
_WIDE_INTEGERS = {"Int128": pl.Int128, "UInt128": pl.UInt128}  # Arrow has none.
_JSON = "json:"


class TypedColumn(ABC):
    def __init__(self, values: Any) -> None:
        self.values = values

    @classmethod
    @abstractmethod
    def of(cls, series: pl.Series) -> Self: ...

    @classmethod
    @abstractmethod
    def empty(cls, type_name: str) -> Self | None:
        """A column with no rows, if the name is of a type that this library has."""

    @property
    @abstractmethod
    def dtype(self) -> pl.DataType:
        """The type that says which texts it can take: Object if only the library can tell."""

    @abstractmethod
    def are_null(self) -> Flags: ...

    @abstractmethod
    def edited(self, edit: ColumnEdit) -> Self: ...

    @abstractmethod
    def cast_like(self, other: Self) -> Self: ...

    @abstractmethod
    def as_polars(self) -> pl.Series | None: ...

    @abstractmethod
    def as_arrow(self, rows: Ints | None = None) -> Any:
        """Some rows, or the type alone, as a table of one column. Raises if Arrow lacks it."""

    def type_name(self) -> str:
        try:
            return spelling.type_name(self.as_arrow())
        except failures():
            return "object"

    def is_alike(self, other: Self) -> bool:
        """Whether the two types hold the same values."""
        return self.dtype == other.dtype and (
            self.dtype != pl.Object or self.type_name() == other.type_name()
        )

    def classes(self, rows: Ints) -> list[str | None] | None:
        """For a column of Python objects, the `cell_types`; None for a value that has none."""
        return None

    def are_exact(self, kinds: pl.Series, is_blank: Flags) -> Flags:
        """Flag the cells' logged types that say more than the cells' texts."""
        is_exact = kinds.is_in(list(spelling.BLANK_VALUES)) & pl.Series(is_blank)
        return (is_exact | kinds.str.starts_with(spelling.SPELT)).fill_null(False).to_numpy()


def failures() -> tuple[type[BaseException], ...]:
    """What the libraries raise for a value that a type cannot hold."""
    own = pl.exceptions.PolarsError, pl.exceptions.PanicException, pyarrow.ArrowException
    return ValueError, TypeError, OverflowError, NotImplementedError, *own


def _empty_arrow(type_name: str) -> Any:
    return spelling.empty_column(type_name.partition(" in ")[0])


class PolarsColumn(TypedColumn):
    def __init__(self, values: pl.Series) -> None:
        super().__init__(values.alias(""))  # Polars may take a name for a pattern.

    @classmethod
    def of(cls, series: pl.Series) -> Self:
        return cls(series)

    @classmethod
    def empty(cls, type_name: str) -> Self | None:
        if wide := _WIDE_INTEGERS.get(type_name.partition(_IN_POLARS)[2]):
            return cls(pl.Series(dtype=wide))
        if (column := _empty_arrow(type_name)) is None or arrow_dtype(column.field(0)) is None:
            return None
        return cls(pl.DataFrame(column).to_series())

    @property
    def dtype(self) -> pl.DataType:
        dtype: pl.DataType = self.values.dtype
        return dtype

    def are_null(self) -> Flags:
        return np.asarray(self.values.is_null())

    def edited(self, edit: ColumnEdit) -> Self:
        exact = [pl.Series(spelling.exact_value(kind)).cast(self.dtype) for kind, _ in edit.exact]
        return type(self)(edited_polars(self.values, edit, exact))

    def cast_like(self, other: Self) -> Self:
        return self

    def as_polars(self) -> pl.Series:
        series: pl.Series = self.values
        return series

    def as_arrow(self, rows: Ints | None = None) -> Any:
        if self.dtype == pl.Object:
            raise TypeError("Arrow would hold only the objects' addresses")
        return (self.values.clear() if rows is None else self.values[rows]).to_frame().to_arrow()

    def type_name(self) -> str:
        if str(self.dtype) in _WIDE_INTEGERS:
            return f"integer{_IN_POLARS}{self.dtype}"
        return super().type_name()


class ArrowColumn(TypedColumn):
    """Its values are a table of one column. `is_opaque` says that Polars would misread them."""

    def __init__(self, values: Any, is_opaque: bool = False) -> None:
        super().__init__(values)
        self._is_opaque = is_opaque

    @classmethod
    def of(cls, series: pl.Series) -> Self:
        return cls(PolarsColumn(series).values.to_frame().to_arrow())

    @classmethod
    def empty(cls, type_name: str) -> Self | None:
        return None if (column := _empty_arrow(type_name)) is None else cls(column)

    @property
    def dtype(self) -> pl.DataType:
        return (None if self._is_opaque else arrow_dtype(self.values.field(0))) or pl.Object()

    def are_null(self) -> Flags:
        return np.asarray(pl.Series(self.values[0].is_null()))

    def edited(self, edit: ColumnEdit) -> Self:
        field = self.values.field(0)
        exact = [spelling.exact_value(kind) for kind, _ in edit.exact]
        values = edited_arrow(field, self.values[0], edit, exact)
        return type(self)(spelling.as_column(values, field), self._is_opaque)

    def cast_like(self, other: Self) -> Self:
        field = other.values.field(0)
        if self.values[0].null_count and not field.nullable:
            raise ValueError("the column must have no nulls")
        values = self.values[0]
        values = values if values.type == field.type else values.cast(field.type)
        return type(self)(spelling.as_column(values, field), self._is_opaque)

    def is_alike(self, other: Self) -> bool:
        return bool(self.values[0].type == other.values[0].type) or super().is_alike(other)

    def as_polars(self) -> pl.Series | None:
        return None if self.dtype == pl.Object else pl.DataFrame(self.values).to_series()

    def as_arrow(self, rows: Ints | None = None) -> Any:
        values = self.values[0] if rows is None else arrow_rows(self.values[0], rows)
        return spelling.as_column(values, self.values.field(0))


class PandasColumn(TypedColumn):
    @classmethod
    def of(cls, series: pl.Series) -> Self:
        """Integers and truth values stay so, even with nulls."""
        converted = series.alias("").to_pandas()
        if series.has_nulls() and (series.dtype.is_integer() or series.dtype == pl.Boolean):
            nullable = "boolean" if series.dtype == pl.Boolean else "Int64"
            dtype = sys.modules["pandas"].api.types.pandas_dtype(nullable)
            converted = series.to_arrow().to_pandas(types_mapper=lambda _: dtype)
        return cls(converted)

    @classmethod
    def empty(cls, type_name: str) -> Self | None:
        pandas, name = sys.modules["pandas"], type_name.partition(_IN_PANDAS)[2]
        column = _empty_arrow(type_name)
        with suppress(*failures()):
            if column is not None and name.endswith("[pyarrow]"):
                return cls(pandas.Series(dtype=pandas.ArrowDtype(column[0].type)))
            if column is not None and name.endswith("category"):
                categories = spelling.unspelled(type_name.partition(_IN_PANDAS)[0])[0].to_pandas()
                dtype = pandas.CategoricalDtype(categories.rename(None), name != "category")
                return cls(pandas.Series(dtype=dtype))
            if name:
                return cls(pandas.Series(dtype=name))
            if column is not None:
                return cls(column[0].to_pandas())
        return None

    @property
    def _holds_objects(self) -> bool:
        return bool(self.values.dtype == np.dtype(object))

    @property
    def dtype(self) -> pl.DataType:
        is_foreign = not self._holds_objects and pandas_as_polars(self.values.head(1000)) is None
        return pl.Object() if is_foreign else pandas_dtype(self.values)

    def are_null(self) -> Flags:
        return np.asarray(self.values.isna())

    def edited(self, edit: ColumnEdit) -> Self:
        exact = []
        if edit.exact:
            values = [_as_object(*cell) for cell in edit.exact]
            exact.append(sys.modules["pandas"].Series(values, dtype=self.values.dtype))
        if self.dtype == pl.Object and edit.new_texts:  # It may round a text, as a period does.
            alone = edit._replace(selection=np.arange(len(edit.new_texts)))
            texts = pandas_text(edited_pandas(self.values.head(0), alone)).fill_null("")
            if texts.to_list() != edit.new_texts:
                raise edit.refusal(edit.new_texts[0], self.values.dtype)
        return type(self)(edited_pandas(self.values, edit, exact))

    def cast_like(self, other: Self) -> Self:
        if self.values.dtype.name != "category":
            return type(self)(self.values.astype(other.values.dtype))
        categories = other.values.cat.categories
        if not self.values.dropna().isin(categories).all():
            raise ValueError("the column has other categories")
        return type(self)(self.values.cat.set_categories(categories, other.values.cat.ordered))

    def is_alike(self, other: Self) -> bool:
        return bool(self.values.dtype.name == other.values.dtype.name)

    def as_polars(self) -> pl.Series | None:
        return pandas_as_polars(self.values)

    def as_arrow(self, rows: Ints | None = None) -> Any:
        values = self.values.head(0) if rows is None else self.values.iloc[rows]
        if self._holds_objects and rows is None:
            return ArrowColumn.of(pl.Series(dtype=pandas_dtype(self.values))).values
        return spelling.as_column(pyarrow.array(values, from_pandas=True))

    def type_name(self) -> str:
        dtype = self.values.dtype
        if dtype.name == "category":  # Its Arrow name is a column of the categories.
            with suppress(*failures()):
                name = spelling.spelled(spelling.as_column(pyarrow.array(dtype.categories.array)))
                return f"{name}{_IN_PANDAS}{'ordered ' * dtype.ordered}category"
        return f"{super().type_name()}{_IN_PANDAS}{dtype}"

    def classes(self, rows: Ints) -> list[str | None] | None:
        return list(map(_class_of, self.values.iloc[rows])) if self._holds_objects else None

    def are_exact(self, kinds: pl.Series, is_blank: Flags) -> Flags:
        is_exact = super().are_exact(kinds, is_blank)
        if not self._holds_objects:
            return is_exact
        is_named = kinds.is_in(list(CLASSES)) | kinds.str.starts_with(_JSON)
        return is_exact | np.asarray(is_named.fill_null(False))


def _class_of(value: object) -> str | None:
    """Name a value's class if that and its text restore it, or else spell it."""
    if type(value) is str:
        return "str"
    text = "" if sys.modules["pandas"].isna(value) is True else value_text(value)
    spellers: tuple[Callable[[], str], ...] = (
        lambda: type(value).__name__,
        lambda: _JSON + json.dumps(value),
        lambda: spelling.spelled(spelling.as_column(pyarrow.array([value]))),
    )
    for spell in spellers:
        with suppress(KeyError, *failures()):
            restored = _as_object(kind := spell(), text)
            if type(restored) is type(value) and (not text or repr(restored) == repr(value)):
                return kind
    return None


def _as_object(kind: str, text: str) -> object:
    if kind in CLASSES:
        return CLASSES[kind](text)
    if kind.startswith(_JSON):
        return json.loads(kind.removeprefix(_JSON))
    value = spelling.exact_value(kind)
    is_of_pandas = getattr(value.type, "extension_name", "").startswith("pandas.")
    return value.to_pandas()[0] if is_of_pandas else value[0].as_py()
