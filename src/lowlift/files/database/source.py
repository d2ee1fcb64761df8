"""A table in a database. Its rows are numbered from 0, in the order of its primary key."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import IO

import numpy as np
import polars as pl

from lowlift.arrays import Ints
from lowlift.errors import LowliftError
from lowlift.files import export
from lowlift.files.database.drafts import DatabaseOutline, Definition, ScriptPlanner
from lowlift.files.database.engine import Fetched, types_by_nulls
from lowlift.files.database.reading import read_database
from lowlift.files.database.script import Cell, Changes, Update, script
from lowlift.files.database.typed_engine import parsed_moments
from lowlift.files.forms import Form
from lowlift.files.header import check_width
from lowlift.files.typed.parsing import NUMBER_TYPES, typed_if_exact
from lowlift.files.typed.sources import TypedSource
from lowlift.phrases import shown
from lowlift.table import Column, Edits
from lowlift.table.draft import CellType, Draft, DraftColumn
from lowlift.table.places import places_by_column
from lowlift.urls import file_of, name_of


class DatabaseSource(TypedSource):
    """A database table, or a query's result. Changes are written as a script of updates.

    With both a `table` and a `query`, the query is read, and the script updates the table.
    """

    form = Form.SQL

    def __init__(
        self, url: str, table: str | None, query: str | None, key: str | None, threads: int | None
    ) -> None:
        self._engine, self._found, self._target, layout, fetched = read_database(url, table, query)
        self.layout, self.is_query, self.dialect = layout, bool(query), self._engine.dialect
        self._read = partial(read_database, url, None)
        header = [one.name for one in fetched]
        self.dtypes = [one.dtype for one in fetched]
        self._types = [one.types for one in fetched]
        with ThreadPoolExecutor(min(threads or 2, 2)) as pool:
            columns = list(pool.map(Column.from_text, (one.text for one in fetched)))
        name = f"{name_of(url)} ({table or 'query'})"
        check_width(len(header), name)
        super().__init__(None, header, columns, name=name)
        self.path = file_of(url)
        self.unjudged_columns = [
            at for at, one in enumerate(fetched) if one.types is not None and one.dtype == pl.Object
        ]
        has_own_key = layout.primary_key and set(layout.primary_key) <= set(header)
        self.key_columns = layout.primary_key if has_own_key else [key] if key else []
        self._locks = layout.locks()
        self._locks |= dict.fromkeys(self.key_columns, "the column is the table's key")

    def locks(self, rows: Ints, columns: Ints) -> pl.Series:
        return pl.Series([self._locks.get(name) for name in self.header], dtype=pl.String).gather(
            columns
        )

    def as_stored(self, at: int, texts: pl.Series) -> pl.Series:
        held = self.table.columns[at].values
        new = texts.filter(~texts.is_in(held.implode()) & (texts != "")).unique()
        return texts.replace(new, self._stored(at, new).text) if len(new) else texts

    def _stored(self, at: int, texts: pl.Series) -> Fetched:
        column = Fetched(self.header[at], texts, self.dtypes[at], self._types[at])
        return self._engine.stored(texts, column, self.layout.declared_types.get(column.name, ""))

    def cell_types(self, rows: Ints, columns: Ints) -> pl.Series:
        found = pl.Series(dtype=pl.String).clear(len(rows))
        for at, own in places_by_column(columns):
            if (types := self._types[at]) is not None:
                found.scatter(own, types.gather(rows[own]).cast(pl.String))
        return found

    def has_type(self, at: int, type: CellType) -> bool:
        """Whether a column's values are already of a type. Whole numbers fit any numbers."""
        dtype = self.dtypes[at]
        if (types := self._types[at]) is not None:
            allowed = {
                "text": {"text"},
                "integer": {"number", "real"},
                "number": {"number", "real"},
            }
            return set(types.unique()) <= allowed.get(type, set()) | {"null"}
        if type in ("integer", "number"):
            return dtype.is_numeric()
        fitting: dict[CellType, list[object]] = {
            "boolean": [pl.Boolean],
            "date": [pl.Date, pl.Datetime],
            "datetime": [pl.Datetime],
        }
        return dtype in fitting.get(type, [])

    def fitting_texts(self, texts: pl.Series) -> pl.Series:
        """Return the texts that a new column of text can hold, and null for the others."""
        types = types_by_nulls(texts, "text")
        return self._engine.stored(texts, Fetched("", texts, pl.String(), types), "TEXT").text

    def _finished_polars(self, draft: Draft) -> pl.DataFrame:
        columns = (self._finished_column(draft, one) for one in draft.columns)
        return pl.DataFrame(dict(zip(self.names_read_back(draft), columns, strict=True)))

    def _finished_column(self, draft: Draft, column: DraftColumn) -> pl.Series:
        values = export.typed(draft.cells_of(column), column.type)
        if column.origin is None or column.type:
            return values
        return _typed(values, self.dtypes[column.origin], self._types[column.origin])

    def _edited_polars(self, edits: Edits) -> pl.DataFrame:
        texts = super()._edited_polars(edits)
        return pl.DataFrame(map(_typed, texts, self.dtypes, self._types, strict=True))

    def _write_as(self, form: Form, edits: Edits, stream: IO[bytes]) -> None:
        if form is not Form.SQL:
            return super()._write_as(form, edits, stream)
        return self._write_script(lambda: Changes(self._updates(edits)), stream)

    def _write_draft(self, form: Form, draft: Draft, stream: IO[bytes]) -> None:
        if form is not Form.SQL:
            return super()._write_draft(form, draft, stream)
        return self._write_script(ScriptPlanner(self, draft).changes, stream)

    def _write_script(self, changes: Callable[[], Changes], stream: IO[bytes]) -> None:
        if self._found is None:
            raise LowliftError("a script needs the table to update: give `table` with the `query`")
        if self._found.is_view:
            raise LowliftError(
                f"{self.name} is a view, through which a script could change keys unseen; "
                "give the `table` beneath it, and choose its rows with a `query`"
            )
        if not self.key_columns:
            raise LowliftError(f"{self.name} has no primary key to guard the updates; give `key`")
        for line in script(self.dialect, self.target, self._found.name, changes()):
            stream.write(f"{line}\n".encode())

    @property
    def target(self) -> str:
        """The table's name, quoted for SQL."""
        assert self._target
        return self._target

    def texts_of(self, query: str) -> pl.DataFrame:
        """Connect again, and read a query's result."""
        return pl.DataFrame({one.name: one.text.fill_null("") for one in self._read(query).columns})

    def outline(self, draft: Draft) -> DatabaseOutline:
        kept, types = {one.origin for one in draft.columns}, self.layout.declared_types
        return DatabaseOutline(
            {
                name: Definition(types[name], self.dtypes[at] == pl.Object)
                for at, name in enumerate(self.header)
                if at not in kept and name in types
            }
        )

    def _updates(self, edits: Edits) -> list[Update]:
        rows = np.unique(edits.rows)
        keys = [
            self.script_cells(rows, self.table.names.index(name)) for name in self.checked_key(rows)
        ]
        updates = {
            row: Update([own[at] for own in keys], [], []) for at, row in enumerate(rows.tolist())
        }
        wanted = np.array(edits.cell_types(), object)
        for at, own_rows, texts in edits.by_column():
            usual = self.new_types(at, texts)
            olds, kinds = self.script_cells(own_rows, at), wanted[edits.columns == at]
            for row, old, text, kind in zip(own_rows.tolist(), olds, texts, kinds, strict=True):
                updates[row].olds.append(old)
                updates[row].news.append(
                    old._replace(text=text, type=kind or (usual[text] if text else "null"))
                )
        return list(updates.values())

    def checked_key(self, rows: Ints) -> Sequence[str]:
        """Return the key's columns, after checking that they identify each of these rows."""
        if lacking := [name for name in self.key_columns if name not in self.table.names]:
            raise LowliftError(f"there is no column {lacking[0]!r}")
        for at in map(self.table.names.index, self.key_columns):
            if at in self.unjudged_columns:
                raise LowliftError(f"a script cannot name rows by the bytes in {self.header[at]!r}")
        keys = pl.DataFrame(
            {
                name: self.table.columns[self.table.names.index(name)].text()
                for name in self.key_columns
            }
        )
        is_bad = keys.is_duplicated() | keys.select(pl.any_horizontal(pl.all() == "")).to_series()
        if len(bad := keys[rows].filter(is_bad.gather(rows))):
            cells = ", ".join(
                f"{shown(name)}={shown(text)}" for name, text in bad.row(0, named=True).items()
            )
            raise LowliftError(f"{cells} does not name one row of {self.name}, so it is no key")
        return self.key_columns

    def script_cells(self, rows: Ints, at: int) -> list[Cell]:
        types = self.cell_types(rows, np.full(len(rows), at))
        is_odd = self.dtypes[at] == pl.Object
        texts = self.table.columns[at].text(rows)
        return [Cell(self.header[at], *cell, is_odd) for cell in zip(texts, types, strict=True)]

    def new_types(self, at: int, texts: pl.Series) -> dict[str, str | None]:
        """The type that each text takes in a column: text, if another would change its spelling."""
        new = texts.filter(texts != "").unique()
        if self._types[at] is None or (stored := self._stored(at, new)).types is None:
            return dict.fromkeys(new)
        cells = zip(new, stored.text, stored.types, strict=True)
        return {text: kind if text == read_back else "text" for text, read_back, kind in cells}


def _typed(text: pl.Series, dtype: pl.DataType, types: pl.Series | None) -> pl.Series:
    """Give a column its type if that holds all its values; in SQLite, going by its cells' types."""
    if types is not None:
        kinds = set(types.unique()) - {"null"}
        return typed_if_exact(text, NUMBER_TYPES) if kinds and kinds <= {"number", "real"} else text
    if dtype in (pl.Datetime, pl.Time):
        typed = parsed_moments(text, dtype)
    elif dtype.is_float():
        typed = text.cast(dtype, strict=False)
    elif isinstance(dtype, pl.Decimal):
        places = text.str.extract(r"\.(\d+)").str.len_bytes().fill_null(0).to_numpy().max()
        scale = max(dtype.scale, int(places))
        typed = text.cast(pl.Decimal(38, scale), strict=False) if scale <= 38 else text
    else:
        return typed_if_exact(text, [dtype])
    return typed if typed.null_count() == text.null_count() else text
