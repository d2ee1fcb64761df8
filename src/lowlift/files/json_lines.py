"""JSON Lines: an object on each line. A change touches only the bytes of its value."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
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
TYPES = ("absent", "null", "text", "number", "boolean", "nested")
_ABSENT = object()
_TYPE_CODES = {object: 0, type(None): 1, str: 2, int: 3, Decimal: 3, bool: 4, list: 5, dict: 5}
_DECODER = json.JSONDecoder(parse_float=Decimal, parse_constant=lambda _: None)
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
        height, records = 0, self._records(blank_lines)
        while batch := list(islice(records, BATCH_LINES)):
            for key in dict.fromkeys([*texts, *(key for record in batch for key in record)]):
                if key not in texts:  # The earlier lines lack it.
                    texts[key].append(pl.repeat("", height, eager=True))
                    types[key].append(np.zeros(height, np.int8))
                    check_width(len(texts), origin.name)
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
        cells = zip(rows.tolist(), columns.tolist(), strict=True)
        return pl.Series(
            [TYPES[self._types[column][row]] for row, column in cells], dtype=pl.String
        )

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
        olds = self.cell_types(edits.rows, edits.columns)
        changes = defaultdict(list)
        for number, at, text, old, wanted in zip(
            self.row_numbers(edits.rows).tolist(),
            edits.columns.tolist(),
            edits.texts,
            olds,
            edits.cell_types(),
            strict=True,
        ):
            kind = wanted if wanted in TYPES else _type_for(text, old, usual[at])
            changes[number].append((self.header[at], text, kind))
        for number, line in enumerate(self._file.lines(), 1):
            for change in changes.get(number, ()):
                line = _with_value(line.decode(), *change).encode()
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


def _with_value(line: str, key: str, text: str, kind: str) -> str:
    """Return the line with one key's value replaced, added or removed, and all else as it was."""
    is_bare = kind in _BARE and re.fullmatch(_BARE[kind], text)
    value = text if is_bare else json.dumps(text, ensure_ascii="\\u" in line)
    if not text and kind != "text":
        value = "null"
    members = list(_members(line))
    for place in reversed(range(len(members))):
        name, start, stop = members[place]
        if name == key and kind == "absent" and not text and place:
            return line[: members[place - 1][2]] + line[stop:]
        if name == key and kind == "absent" and not text and len(members) == 1:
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
