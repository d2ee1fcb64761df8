"""Text cut into records, a block at a time."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from lowlift.arrays import Flags, Ints
from lowlift.errors import LowliftError
from lowlift.files.delimited import kernels

MAX_ROW_BYTES = 2**30
TEXT_END = bytes([kernels.TEXT_END])


class Dialect(NamedTuple):
    delimiter: str
    backslashes: bool = False  # whether a quote within quotes is written \" rather than ""

    def as_numbers(self) -> tuple[int, bool]:
        return ord(self.delimiter), self.backslashes


class BackslashesFoundError(Exception):
    """The text escapes its quotes with backslashes, and must be read again in that dialect."""


class RecordBlock:
    """The complete records at the start of some text. `rest` is the text after them.

    `firsts` gives each record's first cell, `widths` its number of cells, and `bounds` each cell's
    offset. `first_number` is the first record's row number. `last` says that the file ends here.
    """

    def __init__(self, *parts: bytes, dialect: Dialect, last: bool, first_number: int = 1) -> None:
        self.dialect, self.first_number, self._last = dialect, first_number, last
        line_end = b"\n" if last and not b"".join(parts).endswith(b"\n") else b""
        self.text = b"".join((*parts, line_end, kernels.PADDING))
        self.data = np.frombuffer(self.text, np.uint8)
        length = sum(map(len, parts))
        self.size = min(self._split(length + len(line_end)), length)
        self.rest = self.text[self.size : length]

    def _split(self, size: int) -> int:
        """Find the records, and return how many bytes they take."""
        delimiter, backslashes = self.dialect.as_numbers()
        marks = np.empty(size + 1, np.uint32)
        marks = marks[: kernels.find_marks(self.data, size, delimiter, marks)]
        self.bounds = np.empty(2 * len(marks) + 1, np.uint32)
        firsts, blank = np.empty(len(marks) + 1, np.int64), np.empty(len(marks), np.bool_)
        count, self._stray_quotes, self.ends_at_bad_quote = kernels.split_records(
            self.data, size, marks, delimiter, backslashes, self.bounds, firsts, blank
        )
        self.firsts, self.blank = firsts[:count], blank[:count]
        self.widths = firsts[1 : count + 1] - self.firsts - 1
        return int(self.bounds[firsts[count]])

    def __len__(self) -> int:
        return len(self.firsts)

    @property
    def has_unclosed_quote(self) -> bool:
        return self.ends_at_bad_quote or (self._last and bool(self.rest))

    def check_dialect(self) -> None:
        """Raise if the quotes make more sense with backslashes as their escapes."""
        faults = self.has_unclosed_quote, self._stray_quotes
        if self.dialect.backslashes or not any(faults) or b'\\"' not in self.text:
            return
        dialect = self.dialect._replace(backslashes=True)
        other = RecordBlock(self.text[: self.size], self.rest, dialect=dialect, last=self._last)
        if (other.has_unclosed_quote, other._stray_quotes) < faults:
            raise BackslashesFoundError

    @cached_property
    def commented(self) -> Flags:
        return np.equal(self.data[self.bounds[self.firsts]], ord("#"))

    @property
    def lines(self) -> Ints:
        """How many lines each record takes."""
        breaks = np.flatnonzero(self.data[: self.size] == ord("\n"))
        breaks_before = np.searchsorted(breaks, self.bounds[self.firsts])
        return np.diff(breaks_before, append=len(breaks)).clip(1)

    def data_records(self, rows_above_data: int) -> Flags:
        """Flag the records that are neither blank nor among the file's first `rows_above_data`."""
        holds_data = ~self.blank
        holds_data[: max(0, rows_above_data + 1 - self.first_number)] = False
        return holds_data

    def span(self, first_cell: int, cells: int = 1) -> slice:
        return slice(self.bounds.item(first_cell), self.bounds.item(first_cell + cells) - 1)

    def rows(self, count: int) -> list[list[str]]:
        """The texts of the first records."""
        firsts, widths = self.firsts[:count], self.widths[:count]
        stops = np.cumsum(widths)
        cells = np.arange(widths.sum()) + np.repeat(firsts - stops + widths, widths)
        texts = self.texts(cells)
        return [texts[start:stop] for start, stop in pairwise([0, *stops.tolist()])]

    def texts(self, cells: Ints) -> list[str]:
        return split_texts(self.joined_texts(self.bounds, cells)[0])

    def evened(self, chosen: Flags, width: int) -> tuple[kernels.Offsets, Ints]:
        """Return bounds and first cells by which each `chosen` record has `width` cells.

        A short record gains empty cells. The last cell of a long one takes in the rest of its text.
        """
        firsts, widths = self.firsts[chosen], self.widths[chosen]
        ragged = np.flatnonzero(widths != width)
        if not len(ragged):
            return self.bounds, firsts
        bounds = self.bounds[: firsts[-1] + widths[-1] + 1]
        starts, stops = firsts[ragged], firsts[ragged] + widths[ragged]
        has_text = np.diff(bounds) > 1
        after_text = np.maximum.accumulate(has_text * np.arange(1, len(bounds)))
        cells = np.minimum(starts[:, None] + np.arange(width + 1), stops[:, None])
        cells[:, -1] = np.maximum(cells[:, -1], after_text[stops - 1])
        firsts[ragged] = len(bounds) + (width + 1) * np.arange(len(ragged))
        return np.concatenate([bounds, bounds[cells].ravel()]), firsts

    def joined_texts(self, bounds: kernels.Offsets, cells: Ints) -> tuple[bytes, Ints]:
        """The cells' texts, each followed by `TEXT_END`, and where each starts."""
        texts = np.empty(len(self.data) + len(cells), np.uint8)
        starts = np.empty(len(cells) + 1, np.int64)
        kernels.copy_texts(self.data, bounds, cells, self.dialect.backslashes, texts, starts)
        return texts[: starts[-1]].tobytes(), starts


def split_texts(joined: bytes | bytearray) -> list[str]:
    end = TEXT_END.decode(errors="surrogateescape")
    return joined.decode(errors="surrogateescape").split(end)[:-1]


def split_blocks(chunks: Iterable[bytes], dialect: Dialect, name: str) -> Iterator[RecordBlock]:
    """Cut all of the text into blocks, or say which row is broken."""
    rest, number, unread = b"", 1, filter(None, chunks)
    while (more := _take_over(unread, len(rest))) or rest:
        block = RecordBlock(rest, *more, dialect=dialect, last=not more, first_number=number)
        block.check_dialect()
        yield block
        rest, number = block.rest, number + len(block)
        if block.has_unclosed_quote:
            raise row_error(
                name, number, rest, "has a quote that is not closed at the end of its cell"
            )
        if len(rest) > MAX_ROW_BYTES:
            problem = f"has an unclosed quote, or is over the limit of {MAX_ROW_BYTES >> 30} GiB"
            raise row_error(name, number, rest, problem)


def _take_over(chunks: Iterator[bytes], size: int) -> list[bytes]:
    """Take chunks of over `size` bytes in all, so that a huge row is split only a few times."""
    taken = []
    while size >= 0 and (chunk := next(chunks, None)):
        taken.append(chunk)
        size -= len(chunk)
    return taken


def row_error(name: str, number: int, record: bytes, problem: str) -> LowliftError:
    start = record[:40].splitlines()[0].decode(errors="ignore")
    return LowliftError(f"{name}: row {number} {problem}; it starts {start!r}")
