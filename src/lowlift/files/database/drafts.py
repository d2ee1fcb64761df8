"""Turning a recipe's table, or its undo, into the changes of a script."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import polars as pl

from lowlift.arrays import Ints
from lowlift.errors import LowliftError
from lowlift.files.database.engine import Referrer
from lowlift.files.database.script import Alteration, Cell, Changes, Row, Update, row_test
from lowlift.files.outlines import Outline, former_outline
from lowlift.phrases import shown
from lowlift.sql_text import sql
from lowlift.table.draft import RESTORED, Draft, DraftColumn

if TYPE_CHECKING:
    from lowlift.files.database.source import DatabaseSource

# A log may have been edited, so only such a type goes from it into a script.
_PLAIN_TYPE = re.compile(r"[\w ]*(\(\d+(, ?-?\d+)?\))?[\w ]*(\[\])*", re.ASCII)
_LONGEST_POSTGRESQL_NAME = 63
_SQL_TYPES = {
    "text": "TEXT",
    "integer": "BIGINT",
    "number": "DOUBLE PRECISION",
    "boolean": "BOOLEAN",
    "date": "DATE",
    "datetime": "TIMESTAMP",
}
_SQLITE_CELL_TYPES = {"integer": "number", "number": "real"}  # It keeps the others as text.


class Definition(NamedTuple):
    type: str
    is_odd: bool  # as in `Cell`


class DatabaseOutline(Outline):
    removed_columns: dict[str, Definition]


class ScriptPlanner:
    """Whatever a script could not guard, or an undo not take back, is refused."""

    def __init__(self, source: DatabaseSource, draft: Draft) -> None:
        self._source, self._draft, self._layout = source, draft, source.layout
        self._former = former_outline(draft, DatabaseOutline)
        self._names = dict(zip(draft.columns, source.header_of(draft), strict=True))
        self._kept = {one.origin: one for one in draft.columns if one.origin is not None}
        self._dropped = [at for at in range(len(source.header)) if at not in self._kept]

    def changes(self) -> Changes:
        alteration, removed = self._alteration(), self._draft.removed_rows
        deletes = self._deletes(removed)
        demands = [*self._unreferred(removed), *self._dropped_as_read()]
        return Changes(self._updates(), deletes, self._inserts(), alteration, demands)

    def _refusal(self, fault: str) -> LowliftError:
        advice = "leave the step out, or write .csv or .parquet"
        return LowliftError(f"{self._source.name}: {fault}; {advice}")

    def _alteration(self) -> Alteration:
        header, layout = self._source.header, self._layout
        renamed = {header[at]: self._names[one] for at, one in self._kept.items()}
        alteration = Alteration(
            header,
            [header[at] for at in self._dropped],
            {old: new for old, new in renamed.items() if old != new},
            {
                name: self._definition(one).type
                for one, name in self._names.items()
                if one.origin is None
            },
        )
        if not alteration:
            return alteration
        if self._source.is_query:
            raise self._refusal("a script changes columns only of a table read with no `query`")
        if not layout.is_alterable:
            raise self._refusal(
                "a script cannot change its columns, since an index, view, trigger or other table "
                "depends on it"
            )
        for name in alteration.dropped:
            is_plain = name in layout.plain and name not in layout.locks()
            is_plain &= _PLAIN_TYPE.fullmatch(layout.declared_types[name]) is not None
            if not is_plain or name in self._source.key_columns:
                raise self._refusal(
                    f"a script cannot drop {shown(name)}, since a key, index or view depends on "
                    "it, or an undo could not restore its constraint, default or type"
                )
        self._check_names(alteration.after)
        return alteration

    def _check_names(self, names: list[str]) -> None:
        is_postgresql = self._source.dialect == "postgresql"
        lowered = [name.lower() for name in names]
        for name in names:
            if is_postgresql and len(name.encode()) > _LONGEST_POSTGRESQL_NAME:
                raise self._refusal(f"the name {shown(name)} is too long for PostgreSQL")
            if not is_postgresql and lowered.count(name.lower()) > 1:
                raise self._refusal(f"the database takes {shown(name)} for another column's name")

    def _definition(self, new: DraftColumn) -> Definition:
        if self._former is None:
            is_text = self._source.dialect == "sqlite" and new.type not in _SQLITE_CELL_TYPES
            return Definition("TEXT" if is_text else _SQL_TYPES[new.type or "text"], False)
        former = self._former.removed_columns.get(new.name)
        if former is None or not _PLAIN_TYPE.fullmatch(former.type):
            raise self._refusal(f"the log has no plain type for the column {shown(new.name)}")
        return former

    def _keys(self, rows: Ints, is_altered: bool = True) -> list[list[Cell]]:
        places = map(self._source.table.names.index, self._source.checked_key(rows))
        return self._as_read(rows, list(places), is_altered)

    def _as_read(self, rows: Ints, places: list[int], is_altered: bool = True) -> list[list[Cell]]:
        """Some cells of each row, with the names that they have after the alteration or before."""
        cells: list[list[Cell]] = [[] for _ in rows]
        for at in places:
            name = self._names[self._kept[at]] if is_altered else self._source.header[at]
            for own, cell in zip(cells, self._source.script_cells(rows, at), strict=True):
                if cell.type == "bytes":
                    raise self._refusal(f"an undo could not restore the bytes in {shown(name)}")
                own.append(cell._replace(column=name))
        return cells

    def _deletes(self, rows: Ints) -> list[Row]:
        if not len(rows):
            return []
        source, layout = self._source, self._layout
        if not layout.primary_key or layout.primary_key != source.key_columns:
            raise self._refusal("a script deletes rows only by a primary key, and none was read")
        if unread := [name for name in layout.declared_types if name not in source.header]:
            raise self._refusal(f"the `query` lacks {shown(unread[0])}, which an undo would need")
        others = [at for at in self._kept if source.header[at] not in source.key_columns]
        return list(map(Row, self._keys(rows), self._as_read(rows, others), strict=True))

    def _unreferred(self, rows: Ints) -> Iterator[str]:
        """Refuse to delete a row that another refers to, now or when the script runs."""
        source = self._source
        for referrer in self._layout.referrers if len(rows) else ():
            keys = self._keys(rows, is_altered=False)
            referred = f"{source.target} AS parent WHERE {_is_referred(referrer)}"
            held = source.texts_of(sql(t"SELECT {source.key_columns:name} FROM {referred:sql}"))
            in_use = set(held.rows())
            for key in keys:
                if tuple(cell.text for cell in key) in in_use:
                    row = ", ".join(f"{shown(one.column)}={shown(one.text)}" for one in key)
                    raise self._refusal(
                        f"a script cannot delete the row {row}, "
                        f"since a row of {referrer.table} refers to it"
                    )
                yield f"SELECT 1 + count(*) FROM {referred} AND {row_test(key, [], source.dialect)}"

    def _dropped_as_read(self) -> Iterator[str]:
        """A column is dropped only if the log has all of it."""
        if not self._dropped:
            return
        source = self._source
        rows = np.arange(source.height)
        yield f"SELECT CASE count(*) WHEN {source.height} THEN 1 END FROM {source.target}"
        keys = self._keys(rows, is_altered=False)
        for own in zip(keys, self._as_read(rows, self._dropped, is_altered=False), strict=True):
            yield f"SELECT count(*) FROM {source.target} WHERE {row_test(*own, source.dialect)}"

    def _updates(self) -> list[Update]:
        source, draft = self._source, self._draft
        changed: dict[int, list[tuple[Cell, Cell]]] = {}
        for column in draft.columns:
            self._check_type(column)
            places = np.flatnonzero(source.changed_rows(draft, column) & (draft.rows != RESTORED))
            rows, news = draft.rows[places], self._new_cells(column, places)
            if column.origin is None:
                olds = [cell._replace(text="", type="null") for cell in news]
            else:
                olds = [cell for (cell,) in self._as_read(rows, [column.origin])]
                locks = source.locks(rows, np.full(len(rows), column.origin)).drop_nulls()
                if len(locks):
                    raise self._refusal(f"{shown(column.name)} cannot change, since {locks[0]}")
            for row, old, new in zip(rows.tolist(), olds, news, strict=True):
                if old.text or new.text or new.type == "text":
                    changed.setdefault(row, []).append((old, new))
        rows = np.array(sorted(changed), np.int64)
        return [
            Update(key, *map(list, zip(*changed[row], strict=True)))
            for row, key in zip(rows.tolist(), self._keys(rows), strict=True)
        ]

    def _inserts(self) -> list[Row]:
        source, places = self._source, np.flatnonzero(self._draft.rows == RESTORED)
        rows = [Row([], []) for _ in places]
        for column in self._draft.columns:
            name = None if column.origin is None else source.header[column.origin]
            if name not in self._layout.generated:
                for row, cell in zip(rows, self._new_cells(column, places), strict=True):
                    (row.keys if name in source.key_columns else row.cells).append(cell)
        return rows

    def _check_type(self, column: DraftColumn) -> None:
        if column.origin is None or column.type is None:
            return
        if not self._source.has_type(column.origin, column.type):
            fault = f"a script cannot change the type of {shown(column.name)} to {column.type}"
            raise self._refusal(fault)

    def _new_cells(self, column: DraftColumn, places: Ints) -> list[Cell]:
        """The cells that a column gets in some of the draft's rows."""
        if not len(places):
            return []
        source, at, name = self._source, column.origin, self._names[column]
        texts = self._draft.cells_of(column).text(places)
        if self._former is None:
            texts = self._as_held(column, texts)
        if at is None:
            is_odd, kind = self._definition(column).is_odd, None
            if self._former is None and (
                source.dialect == "sqlite" or column.type in (None, "text")
            ):
                kind = _SQLITE_CELL_TYPES.get(column.type or "text", "text")
            usual = dict.fromkeys(texts, kind)
        else:
            is_odd, usual = source.dtypes[at] == pl.Object, source.new_types(at, texts)
        former = column.former_cell_types
        kinds = texts.clear(len(texts)) if former is None else former.gather(places)
        return [
            Cell(name, text, kind or (usual[text] if text else "null"), is_odd)
            for text, kind in zip(texts, kinds, strict=True)
        ]

    def _as_held(self, column: DraftColumn, texts: pl.Series) -> pl.Series:
        source, at = self._source, column.origin
        if at is None:
            held = source.fitting_texts(texts).set(texts == "", "")
        else:
            held = source.as_stored(at, texts)
            if source.header[at] in self._layout.required:
                held = held.set(texts == "", None)
        if len(unfit := texts.filter(held.is_null())):
            raise self._refusal(f"the column {shown(column.name)} cannot hold {shown(unfit[0])}")
        return held


def _is_referred(referrer: Referrer) -> str:
    pairs = zip(referrer.targets, referrer.columns, strict=False)
    test = " AND ".join(sql(t"parent.{target:name} = child.{own:name}") for target, own in pairs)
    return f"EXISTS (SELECT 1 FROM {referrer.table} AS child WHERE {test})"
