"""JSON Lines: an object on each line. A change touches only the bytes of its value."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal
from itertools import islice
from typing import IO, Any

import numpy as np
import polars as pl

from lowlift.arrays import Ints
from lowlift.errors import LowliftError
from lowlift.files.forms import Form
from lowlift.files.header import check_width
from lowlift.files.origin import Origin
from lowlift.files.source import Source
from lowlift.files.typed.parsing import NUMBER_TYPES, typed_if_exact
from lowlift.table import Column, Edits

BATCH_LINES = 50_000
MOST_SPARSE_CELLS, SPARSE_SHARE = 20_000_000, 0.01
TYPES = ("absent", "null", "text", "number", "boolean", "nested")
_SPELT = "json:"  # starts a cell's type that is its very spelling, such as json:2.0
_ABSENT = object()
_TYPE_CODES = {object: 0, type(None): 1, str: 2, int: 3, Decimal: 3, bool: 4, list: 5, dict: 5}
_INFINITIES = {name: Decimal(name) for name in ("Infinity", "-Infinity")}  # NaN is a blank.
_DECODER = json.JSONDecoder(parse_float=Decimal, parse_constant=_INFINITIES.get)
_BEFORE_KEY, _BEFORE_VALUE = re.compile(r"\s*[{,]\s*(?=\")"), re.compile(r"\s*:\s*")
_BARE = {"number": r"-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?", "boolean": "true|false"}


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
            if spelling := _spelling(texts[number], self.header[at]):
                usual = _spelled(_text_of(spelling), kinds[index], like="")
                kinds[index] = kinds[index] if spelling == usual else _SPELT + spelling
        return pl.Series(kinds, dtype=pl.String)

    def _kinds(self, rows: Ints, columns: Ints) -> list[str]:
        cells = zip(rows.tolist(), columns.tolist(), strict=True)
        return [TYPES[self._types[column][row]] for row, column in cells]

    def _edited_polars(self, edits: Edits) -> pl.DataFrame:
        """Return the edited table as text, except for columns of numbers or of booleans."""
        columns = []
        for text, types in zip(super()._edited_polars(edits), self._types, strict=True):
            kinds = {TYPES[code] for code in np.unique(types)} - {"absent", "null"}
            if kinds == {"number"}:
                text = typed_if_exact(text, NUMBER_TYPES)
            elif kinds == {"boolean"}:
                text = typed_if_exact(text, [pl.Boolean()])
            columns.append(text)
        return pl.DataFrame(columns)

    def _write_as(self, form: Form, edits: Edits, stream: IO[bytes]) -> None:
        if form is not self.form:
            return super()._write_as(form, edits, stream)
        usual = {at: self._usual_types(at) for at in np.unique(edits.columns).tolist()}
        olds = self._kinds(edits.rows, edits.columns)
        changes = defaultdict(list)
        for number, at, text, old, wanted in zip(
            self.row_numbers(edits.rows).tolist(),
            edits.columns.tolist(),
            edits.texts,
            olds,
            edits.cell_types(),
            strict=True,
        ):
            key = self.header[at]
            changes[number].append((key, text, wanted, _type_for(text, old, usual[at])))
        for number, line in enumerate(self._file.lines(), 1):
            for change in changes.get(number, ()):
                line = _changed(line.decode(), *change).encode()
            stream.write(line)
        return None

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
        if kind == "text" or (kind in _BARE and re.fullmatch(_BARE[kind], text)):
            return kind
    return "text"


def _changed(line: str, key: str, text: str, logged: str | None, fitting: str) -> str:
    """Give a key a new text: as an undo's log has it, or else in the `fitting` type."""
    if logged in TYPES:
        return _with_value(line, key, _spelled(text, logged, like=""), logged == "absent")
    if logged and logged.startswith(_SPELT):
        spelling = logged.removeprefix(_SPELT)
        with suppress(ValueError):  # A spreadsheet may have altered the log.
            if _text_of(spelling) == text:
                return _with_value(line, key, spelling, is_absent=False)
    return _with_value(line, key, _spelled(text, fitting, like=line), fitting == "absent")


def _spelled(text: str, kind: str, like: str) -> str:
    """Write a text as a JSON value, with the optional escapes that the JSON in `like` has."""
    if not text and kind != "text":
        return "null"
    if kind in _BARE and re.fullmatch(_BARE[kind], text):
        return text
    string = json.dumps(text, ensure_ascii="\\u" in like)
    return string.replace("/", "\\/") if "\\/" in like else string


def _spelling(line: str, key: str) -> str | None:
    return {name: line[start:stop] for name, start, stop in _members(line)}.get(key)


def _with_value(line: str, key: str, value: str, is_absent: bool) -> str:
    """Return the line with one key's value replaced, added or removed, and all else as it was."""
    is_removed = is_absent and value == "null"
    members = list(_members(line))
    for place in reversed(range(len(members))):
        name, start, stop = members[place]
        if name == key and is_removed and place:
            return line[: members[place - 1][2]] + line[stop:]
        if name == key and is_removed and len(members) == 1:
            return line[: line.index("{") + 1] + line[stop:]
        if name == key:
            return line[:start] + value + line[stop:]
    end = members[-1][2] if members else line.index("{") + 1
    comma, colon = (", ", ": ") if '": ' in line else (",", ":")
    return f"{line[:end]}{comma * bool(members)}{json.dumps(key)}{colon}{value}{line[end:]}"


def _members(line: str) -> Iterator[tuple[str, int, int]]:
    """Each key, and where its value starts and stops."""
    stop = line.index("{")
    while before := _BEFORE_KEY.match(line, stop):
        key, after = _DECODER.raw_decode(line, before.end())
        colon = _BEFORE_VALUE.match(line, after)
        assert colon  # The line was read as JSON before.
        _, stop = _DECODER.raw_decode(line, colon.end())
        yield key, colon.end(), stop
