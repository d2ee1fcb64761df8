"""Working out the delimiter and the header from the start of the text."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np

from lowlift.errors import LowliftError
from lowlift.files.delimited.records import Dialect, RecordBlock, split_blocks
from lowlift.files.header import HEAD_ROWS, Header, Row, check_width, find_header
from lowlift.options import ReadOptions

# In a tie the comma loses, because it is the one that also occurs in numbers and prose.
DELIMITER_NAMES = {"\t": "tab", ";": "semicolon", "|": "bar", ",": "comma"}
_ALIASES = {name: delimiter for delimiter, name in DELIMITER_NAMES.items()} | {"\\t": "\t"}
_DECLARATION = re.compile(rb'("?)sep=([^\r\n"\x80-\xff])\1[,;\t]*[\r\n]', re.IGNORECASE)
_HEAD_BYTES, _MOST_HEAD_BYTES = 2**13, 2**24
_JSON_OBJECT = re.compile(r'\s*\{\s*"[^"]*"\s*:')
_ONE_WORD = re.compile(r"[\w.-]+")


class Layout(NamedTuple):
    """The start of a file, split by the chosen delimiter, and the header that was found in it."""

    head: RecordBlock
    header: Header

    def line_end(self) -> str:
        """That of the first data row, or else of the row above it."""
        stops = self.head.bounds[self.head.firsts + self.head.widths] - 1
        stops = stops[stops < self.head.size][: self.header.rows_above_data + 1]
        found = (
            re.match(rb"\r\n?|\n", self.head.text[stops[-1] : self.head.size])
            if len(stops)
            else None
        )
        return found[0].decode() if found else "\n"

    def header_text(self) -> str:
        head, above = self.head, self.header.rows_above_data
        first, stop = head.firsts[above - self.header.height], head.firsts[above - 1]
        return head.text[head.span(first, stop + head.widths[above - 1] - first)].decode()


def find_layout(
    chunks: Iterator[bytes], name: str, options: ReadOptions, backslashes: bool
) -> tuple[Layout, Iterator[bytes]]:
    """Find the delimiter and the header. Also return the chunks, rewound to their start."""
    seen, size = [next(chunks, b"")], _HEAD_BYTES
    declared = _DECLARATION.match(seen[0])
    given = _given_delimiter(options) or (declared[2].decode() if declared else None)
    wanted = HEAD_ROWS + max(0, options.get("header_row") or 0)
    while True:
        while sum(map(len, seen)) <= size and (chunk := next(chunks, None)) is not None:
            seen.append(chunk)
        text = b"".join(seen)
        last = len(text) <= size
        head = _split_head(text[:size], given, backslashes, last)
        enough = np.count_nonzero(~head.blank & ~head.commented) >= wanted
        if enough or last or head.ends_at_bad_quote or size > _MOST_HEAD_BYTES:
            break
        size *= 4
    rows = head.rows(wanted + int(np.count_nonzero(head.blank | head.commented)))
    if declared and rows:
        rows[0] = [""]
    if not any(map(any, rows)) and head.rest:
        list(split_blocks([text], head.dialect, name))  # Raises, naming what broke the first row.
    header = _find_header(head, rows, name, options)
    if _JSON_OBJECT.match(header.names[0]):
        raise LowliftError(f"{name} looks like JSON Lines, but is not UTF-8 with only objects")
    if any("\0" in one for one in header.names):
        raise LowliftError(f"{name} has NUL bytes in its header; it is binary, or needs `encoding`")
    # Several words may be the names of columns that something else divides.
    if len(header.names) == 1 and not given and not _ONE_WORD.fullmatch(header.names[0]):
        raise LowliftError(
            f"{name} has a single column: no comma, semicolon, tab or bar divides its header; "
            "give `delimiter`"
        )
    if not given and head.dialect.delimiter in ";|":
        header.notes.append(f"took {head.dialect.delimiter!r} as the delimiter (`delimiter`)")
    return Layout(head, header), chain(seen, chunks)


def _given_delimiter(options: ReadOptions) -> str | None:
    if (given := options.get("delimiter")) is None:
        return None
    delimiter = _ALIASES.get(given, given)
    if len(delimiter) != 1 or not delimiter.isascii() or delimiter in '"\r\n\0':
        raise LowliftError(f"the delimiter must be one ASCII character or 'tab', not {given!r}")
    return delimiter


def _split_head(text: bytes, given: str | None, backslashes: bool, last: bool) -> RecordBlock:
    """Split the text by the delimiter that puts the most lines into rows of one width.

    In a tie, the delimiter whose first such row comes earliest wins.
    """
    present = [given] if given else [each for each in DELIMITER_NAMES if each.encode() in text]
    dialects = [Dialect(delimiter, backslashes) for delimiter in present or [","]]
    if b'\\"' in text:  # Misread escapes could hide the true delimiter.
        dialects += [dialect._replace(backslashes=True) for dialect in dialects]
    blocks = [RecordBlock(text, dialect=dialect, last=last) for dialect in dialects]
    delimiter = max(blocks, key=_agreement).dialect.delimiter
    head = next(block for block in blocks if block.dialect.delimiter == delimiter)
    head.check_dialect()
    return head


def _agreement(block: RecordBlock) -> tuple[int, int]:
    width = _usual_width(block)
    agreeing = np.flatnonzero((block.widths == width) & ~block.blank)
    if width > 1:
        # Other delimiters make a row of each line of a quoted cell, even of one that is cut off.
        cut_off = 0 if block.has_unclosed_quote else block.rest.count(b"\n")
        return int(block.lines[agreeing].sum()) + cut_off, -int(agreeing[0])
    # The delimiter of a single column shows only in the cells that are quoted for it. Another must
    # then divide half of the rows to win.
    return len(agreeing) // 2, -len(block.widths)


def _usual_width(block: RecordBlock) -> int:
    divided = (block.widths > 1) & ~block.blank
    plain = divided & ~block.commented
    widths = block.widths[plain if plain.any() else divided]
    # The first row with the commonest width wins a tie.
    return int(widths[np.bincount(widths)[widths].argmax()]) if len(widths) else 1


def _find_header(head: RecordBlock, rows: list[Row], name: str, options: ReadOptions) -> Header:
    """Find the header, and fit it to rows that differ by trailing delimiters or R's row names."""
    width = _usual_width(head)
    if b"\0" in head.text[: head.size]:
        rows = [[cell.strip("\0") for cell in row] for row in rows]
    header = find_header(rows, width, name, options)
    names, above = header.names, header.rows_above_data
    check_width(len(names), name)
    if len(names) == width:
        return header
    body = [index for index in range(above, len(rows)) if len(rows[index]) == width]
    body = [index for index in body if not head.blank[index]]
    if len(names) > width and not any(names[width:]):
        names = names[:width]
    elif len(names) + 1 == width and not any(rows[index][-1] for index in body):
        names = [*names, ""]  # Every row ends with a delimiter.
    elif len(names) + 1 == width and _has_r_row_names(head, body):
        names = ["", *names]
    return header._replace(names=names)


def _has_r_row_names(head: RecordBlock, body: list[int]) -> bool:
    """Whether each row starts with a quoted number: the unnamed column of R's write.table."""
    firsts = [head.text[head.span(head.firsts[index])] for index in body]
    return len(set(firsts)) == len(firsts) and all(re.fullmatch(rb'"\d+"', each) for each in firsts)
