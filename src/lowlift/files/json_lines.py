"""JSON Lines: an object on each line. A change touches only the bytes of its value."""

import json
import re
from codecs import BOM_UTF8
from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from functools import cached_property
from itertools import chain, islice
from typing import IO, Any, NamedTuple

import numpy as np
import polars as pl

from lowlift.arrays import Flags, Ints
from lowlift.errors import LowliftError
from lowlift.files.forms import Form
from lowlift.files.header import check_width
from lowlift.files.json_objects import ObjectLine, json_string
from lowlift.files.origin import Origin
from lowlift.files.outlines import LinesOutline, former_outline
from lowlift.files.source import Source
from lowlift.files.typed.parsing import NUMBER_TYPES, typed_if_exact
from lowlift.table import Column, Edits
from lowlift.table.dataset import Dataset
from lowlift.table.draft import RESTORED, Draft, DraftColumn

BATCH_LINES = 50_000
MOST_SPARSE_CELLS, SPARSE_SHARE = 20_000_000, 0.01
TYPES = ("absent", "null", "text", "number", "boolean", "nested")
_SPELT = "json:"  # starts a cell's type that is its very spelling, such as json:2.0
_ABSENT = object()
_TYPE_CODES = {object: 0, type(None): 1, str: 2, int: 3, Decimal: 3, bool: 4, list: 5, dict: 5}
_INFINITIES = {name: Decimal(name) for name in ("Infinity", "-Infinity")}  # NaN is a blank.
_DECODER = json.JSONDecoder(parse_float=Decimal, parse_constant=_INFINITIES.get)
_JSON_TYPES: dict[str | None, str] = {"integer": "number", "number": "number", "boolean": "boolean"}
_BARE = {"number": r"-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?", "boolean": "true|false"}


class _JsonOutline(LinesOutline, tag="JSON Lines"):
    pass


class JsonLinesSource(Source):
    """Each key is a column. A row's number is that of its line."""

    form = Form.JSON_LINES
    first_number = 1

    def __init__(self, origin: Origin) -> None:
        self._file = origin
        texts: dict[str, list[pl.Series]] = defaultdict(list)
        types: dict[str, list[Any]] = defaultdict(list)
        blank_lines: list[int] = []
        height, members, records = 0, 0, self._records(blank_lines)
        while batch := list(islice(records, BATCH_LINES)):
            keys = dict.fromkeys([*texts, *(key for record in batch for key in record)])
            members += sum(map(len, batch))
            _check_size(len(keys), height + len(batch), members, origin.name)
            for key in keys:
                if key not in texts:  # The earlier lines lack it.
                    texts[key].append(pl.repeat("", height, eager=True))
                    types[key].append(np.zeros(height, np.int8))
                values = [record.get(key, _ABSENT) for record in batch]
                texts[key].append(self._as_text(values))
                types[key].append(np.array([_TYPE_CODES[type(one)] for one in values], np.int8))
            height += len(batch)
        columns = [Column.from_text(pl.concat(parts)) for parts in texts.values()]
        super().__init__(origin, list(texts), columns, np.array(blank_lines, np.int64))
        self._types = [np.concatenate(parts) for parts in types.values()]
        nested = TYPES.index("nested")
        self.unjudged_columns = [at for at, own in enumerate(self._types) if nested in own]

    def _records(self, blank_lines: list[int]) -> Iterator[dict[str, Any]]:
        for number, line in enumerate(self._file.lines(), 1):
            try:
                text = line.decode().removeprefix("\ufeff")
                record = _DECODER.decode(text) if text.strip() else _ABSENT
            except ValueError, RecursionError:
                record = None
            if isinstance(record, dict):
                yield record
            elif record is _ABSENT:
                blank_lines.append(number)
            else:
                raise LowliftError(f"{self._file.name}: line {number} is no JSON object in UTF-8")

    def _as_text(self, values: list[Any]) -> pl.Series:
        try:
            return pl.Series(
                [one if type(one) is str else _text(one) for one in values], dtype=pl.String
            )
        except UnicodeEncodeError:
            raise LowliftError(
                f"{self._file.name} has half of a surrogate pair in a text"
            ) from None

    def cell_types(self, rows: Ints, columns: Ints) -> pl.Series:
        """Name each value's type, or give its spelling if its text and type do not tell that."""
        numbers, kinds = self.row_numbers(rows).tolist(), self._kinds(rows, columns)
        wanted = set(numbers)
        lines = enumerate(islice(self._file.lines(), max(wanted, default=0)), 1)
        texts = {number: line.decode() for number, line in lines if number in wanted}
        for index, (number, at) in enumerate(zip(numbers, columns.tolist(), strict=True)):
            if spelling := ObjectLine(texts[number]).spelling(self.header[at]):
                usual = _spelled(_text_of(spelling), kinds[index], like="")
                kinds[index] = kinds[index] if spelling == usual else _SPELT + spelling
        return pl.Series(kinds, dtype=pl.String)

    def column_type(self, at: int) -> str:
        """Every column is logged, since the order of the keys may change with the first lines."""
        return "JSON"

    def retyped_rows(self, draft: Draft, column: DraftColumn) -> Ints:
        return draft.rows[self._are_retyped(draft, column)]

    def outline(self, draft: Draft) -> _JsonOutline | None:
        if draft.height == self.height:
            return None
        (last,) = deque(self._file.lines(), maxlen=1)
        return _JsonOutline(self.gaps.tolist(), ends_open=not last.endswith(b"\n"))

    def _kinds(self, rows: Ints, columns: Ints) -> list[str]:
        cells = zip(rows.tolist(), columns.tolist(), strict=True)
        return [TYPES[self._types[column][row]] for row, column in cells]

    def _edited_polars(self, edits: Edits) -> pl.DataFrame:
        return self._finished_polars(self._as_draft(edits))

    def _finished_polars(self, draft: Draft) -> pl.DataFrame:
        """Return the table as text, except for columns of numbers or of booleans."""
        columns = []
        for series, column in zip(super()._finished_polars(draft), draft.columns, strict=True):
            if column.origin is not None and not column.type and series.dtype == pl.String:
                kinds = {TYPES[code] for code in np.unique(self._types[column.origin])}
                if (kinds := kinds - {"absent", "null"}) == {"number"}:
                    series = typed_if_exact(series, NUMBER_TYPES)
                elif kinds == {"boolean"}:
                    series = typed_if_exact(series, [pl.Boolean()])
            columns.append(series)
        return pl.DataFrame(columns)

    def _as_draft(self, edits: Edits) -> Draft:
        draft = Draft.of(Dataset.from_table(self.table), edits)
        kinds = pl.Series(edits.cell_types(), dtype=pl.String)
        for at, rows, _ in edits.by_column() if edits.types else ():
            own = kinds.clear(self.height).scatter(rows, kinds.filter(edits.columns == at))
            column = draft.columns[at]
            draft = draft.with_column(column.name, replace(column, former_cell_types=own))
        return draft

    def _write_as(self, form: Form, edits: Edits, stream: IO[bytes]) -> None:
        self._write_draft(form, self._as_draft(edits), stream)

    def _write_draft(self, form: Form, draft: Draft, stream: IO[bytes]) -> None:
        if form is not self.form:
            return super()._write_draft(form, draft, stream)
        if self._file.read(3) == BOM_UTF8:
            stream.write(BOM_UTF8)
        keys = self.header_of(draft)
        renamed: dict[str, str | None] = dict.fromkeys(self.header)
        changes: dict[int, list[tuple[int, _Value]]] = defaultdict(list)
        for at, column in enumerate(draft.columns):
            if column.origin is not None:
                renamed[self.header[column.origin]] = keys[at]
            for row, value in self._new_values(draft, column):
                changes[row].append((at, value))
        renamed = {old: new for old, new in renamed.items() if old != new}
        for place, line in self._lines_of(draft):
            if place is not None and (renamed or place in changes):
                record = ObjectLine(line, model=self._model)
                record.rename(renamed)
                for at, value in changes.get(place, ()):
                    record.set(keys, at, value.spelled(like=line))
                line = record.text()
            stream.write(line.encode())
        return None

    def _lines_of(self, draft: Draft) -> Iterator[tuple[int | None, str]]:
        """Each line that stays, with its row in the draft. A restored row has an empty object."""
        former = former_outline(draft, _JsonOutline)
        numbers = self.line_numbers(draft, former).tolist()
        is_restored, removed = draft.rows == RESTORED, set(self.row_numbers(draft.removed_rows))
        lines = (line.decode().removeprefix("\ufeff") for line in self._file.lines())
        row = 0
        for number, line in enumerate(chain([""], lines)):
            is_followed = row < draft.height and numbers[row] == number
            if is_followed and not is_restored[row]:
                yield row, line
                row += 1
            elif number not in removed:
                yield None, line
            while row < draft.height and numbers[row] == number:
                end = self._model.end or "\n"
                if line and not line.endswith("\n"):
                    yield None, (line := end)
                is_open = row == draft.height - 1 and former and former.ends_after(draft)
                yield row, "{}" + end * (not is_open)
                row += 1

    @cached_property
    def _model(self) -> ObjectLine:
        """The first line with keys, like which restored rows are written."""
        lines = (line.decode().removeprefix("\ufeff") for line in self._file.lines())
        return ObjectLine(next(line for line in lines if '"' in line))

    def _new_values(self, draft: Draft, column: DraftColumn) -> Iterator[tuple[int, _Value]]:
        is_new = self.changed_rows(draft, column) | self._are_retyped(draft, column)
        logged = column.former_cell_types
        if logged is not None:
            is_new |= logged.is_not_null().to_numpy()
        if not len(rows := np.flatnonzero(is_new)):
            return
        usual, olds = ("null", _JSON_TYPES.get(column.type, "text")), ["text"] * len(rows)
        if column.origin is not None and not column.type:
            usual = self._usual_types(column.origin)
            olds = self._kinds(draft.rows[rows], np.full(len(rows), column.origin))
        if self._would_vanish(draft, column):
            usual = "null", usual[1]
        kinds = [None] * len(rows) if logged is None else logged.gather(rows)
        texts = draft.cells_of(column).text(rows)
        for row, text, kind, old in zip(rows.tolist(), texts, kinds, olds, strict=True):
            yield row, _Value(text, kind, _type_for(text, old, usual))

    def _are_retyped(self, draft: Draft, column: DraftColumn) -> Flags:
        is_retyped = np.zeros(draft.height, np.bool_)
        if column.origin is not None and column.type:
            kinds = ("absent", "null", _JSON_TYPES.get(column.type, "text"))
            types, cells = self._types[column.origin][draft.rows], draft.cells_of(column)
            is_retyped = ~np.isin(types, list(map(TYPES.index, kinds)))
            is_retyped |= (types == TYPES.index("text")) & (cells.values == "").to_numpy()[
                cells.codes
            ]
        is_retyped[0] |= self._would_vanish(draft, column)
        return is_retyped

    def _would_vanish(self, draft: Draft, column: DraftColumn) -> bool:
        """Whether no line might have the column's key, unless the first is given a null."""
        if column.origin is None or column.former_type:
            return False
        is_held = self._types[column.origin][draft.rows] != TYPES.index("absent")
        if (is_held & ~self.changed_rows(draft, column)).any():
            return False
        return bool((draft.cells_of(column).values == "").all())

    def _usual_types(self, at: int) -> tuple[str, str]:
        """The commonest type of the column's blank cells, and that of its others."""
        column, types = self.table.columns[at], self._types[at]
        is_blank = (column.values == "").to_numpy()[column.codes]
        blank, other = (
            Counter(types[own].tolist()).most_common(1) for own in (is_blank, ~is_blank)
        )
        return TYPES[blank[0][0]] if blank else "null", TYPES[other[0][0]] if other else "text"


def _check_size(keys: int, lines: int, members: int, name: str) -> None:
    check_width(keys, name)
    if keys * lines > max(MOST_SPARSE_CELLS, members / SPARSE_SHARE):
        raise LowliftError(f"{name} is no table: its lines share few of their {keys:,} keys")


def _text_of(spelling: str) -> str:
    value = _DECODER.decode(spelling)
    return value if isinstance(value, str) else _text(value)


def _text(value: Any) -> str:
    if value is None or value is _ABSENT:
        return ""
    is_number = type(value) in (int, Decimal)
    # As in any typed table, a whole float has no ".0".
    return (
        str(value).removesuffix(".0")
        if is_number
        else json.dumps(value, ensure_ascii=False, default=float)
    )


def _type_for(text: str, old: str, usual: tuple[str, str]) -> str:
    """Choose a new text's JSON type: the column's usual one, the cell's `old` one, or else text.

    The first that fits the text is taken. A blank gets the usual type of the column's blanks.
    """
    blank, other = usual
    if not text:
        return blank
    for kind in (other, old):
        if kind == "text" or _fits(text, kind):
            return kind
    return "text"


class _Value(NamedTuple):
    """A new text, with the type that an undo's log gives it, or else the `fitting` type."""

    text: str
    logged: str | None
    fitting: str

    def spelled(self, like: str) -> str | None:
        """Its JSON, or None if its key is to be absent."""
        text, logged, kind = self
        if logged in TYPES:
            kind, like = logged, ""
        elif logged and logged.startswith(_SPELT):
            with suppress(ValueError):  # A spreadsheet may have altered the log.
                if _text_of(spelling := logged.removeprefix(_SPELT)) == text:
                    return spelling
        return None if kind == "absent" and not text else _spelled(text, kind, like)


def _fits(text: str, kind: str) -> bool:
    """Whether a text is, as it stands, JSON of a type other than text."""
    if kind == "nested" and text.startswith(("[", "{")):
        with suppress(ValueError, RecursionError):
            return _text_of(text) == text
    return kind in _BARE and bool(re.fullmatch(_BARE[kind], text))


def _spelled(text: str, kind: str, like: str) -> str:
    """Write a text as a JSON value, with the optional escapes that the JSON in `like` has."""
    if not text and kind != "text":
        return "null"
    if _fits(text, kind):
        return text
    return json_string(text, like)
