"""Arrow's types and values as text for a log, from which an undo gets them back exactly.

What has no plain name is spelt in Arrow's own stream format, which holds only data.
"""

import base64
import zlib
from contextlib import suppress
from typing import Any

lazy import pyarrow

SPELT = "arrow:"
EMPTY_TEXT, NOT_A_NUMBER = "text", "NaN"  # the types of blank cells that are not null
BLANK_VALUES = {EMPTY_TEXT: "", "str": "", NOT_A_NUMBER: float("nan")}


def spelled(table: Any) -> str:
    with pyarrow.ipc.new_stream(content := pyarrow.BufferOutputStream(), table.schema) as writer:
        # A table with no rows would write no batch, and so no dictionary.
        whole = [one.combine_chunks() for one in table.columns]
        writer.write_batch(pyarrow.record_batch(whole, schema=table.schema))
    return SPELT + base64.b64encode(zlib.compress(content.getvalue())).decode()


def unspelled(text: str) -> Any:
    """The table that `spelled` was given, or None if the text is no such spelling."""
    with suppress(ValueError, TypeError, OSError, zlib.error, pyarrow.ArrowException):
        content = zlib.decompress(base64.b64decode(text.removeprefix(SPELT)))
        table = pyarrow.ipc.open_stream(content).read_all()
        table.validate(full=True)
        return table if table.num_columns else None
    return None


def as_column(values: Any, field: Any = None) -> Any:
    """A table of one column, which unlike an array has a field."""
    field = pyarrow.field("", values.type) if field is None else field.with_name("")
    return pyarrow.Table.from_arrays([values], schema=pyarrow.schema([field]))


def type_name(column: Any) -> str:
    """Name the type of a table's one column. An ordered dictionary is part of the type."""
    field = column.field(0)
    if field.nullable and not field.metadata and _aliased(str(field.type)) == field.type:
        return str(field.type)
    if getattr(field.type, "ordered", False):
        return spelled(as_column(column[0].combine_chunks()[:0], field))
    return spelled(as_column(pyarrow.nulls(0, field.type), field))


def empty_column(name: str) -> Any:
    """A table of one column with no rows, of a named type; or None if the name is not Arrow's."""
    if name.startswith(SPELT):
        return None if (column := unspelled(name)) is None else column[:0]
    return None if (type := _aliased(name)) is None else as_column(pyarrow.nulls(0, type))


def exact_value(kind: str) -> Any:
    """The array of one value that a cell's logged type stands for."""
    if kind in BLANK_VALUES:
        return pyarrow.array([BLANK_VALUES[kind]])
    if (table := unspelled(kind)) is None or len(table) != 1:
        raise ValueError(f"{kind[:20]} spells no value")
    return table[0].combine_chunks()


def _aliased(name: str) -> Any:
    with suppress(ValueError):
        return pyarrow.type_for_alias(name)
    return None
