"""Text cut into records, a block at a time."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain, pairwise

import numpy as np

from lowlift.arrays import Codes, Flags, Ints
from lowlift.errors import LowliftError
from lowlift.files.delimited import kernels

MAX_ROW_BYTES = 16 * 2**20

Coded = tuple[Codes, Ints, list[bytes]]
"""By column: some records' codes, the number of distinct texts, and those texts, NUL-ended."""


class RecordBlock:
    """The complete records at the start of some text. `rest` is the text after them.

    `firsts` gives each record's first cell, `widths` its number of cells, and `bounds` each cell's
    offset. `first_number` is the first record's row number. `last` says that the file ends here.
    """

    def __init__(self, *parts: bytes, delimiter: str, last: bool, first_number: int = 1) -> None:
        self.delimiter, self.first_number = delimiter, first_number
        line_end = b"\n" if last and not b"".join(parts).endswith(b"\n") else b""
        self.text = b"".join((*parts, line_end, kernels.PADDING))
        self._data = np.frombuffer(self.text, np.uint8)
        length = sum(map(len, parts))
        self.size = min(self._split(length + len(line_end)), length)
        self.rest = self.text[self.size : length]

    def _split(self, size: int) -> int:
        """Find the records, and return how many bytes they take."""
        marks = np.empty(size, np.uint32)
        marks = marks[: kernels.find_marks(self._data, size, ord(self.delimiter), marks)]
        self.bounds = np.empty(2 * len(marks) + 1, np.uint32)
        firsts, blank = np.empty(len(marks) + 1, np.int64), np.empty(len(marks), np.bool_)
        count, self.ends_at_bad_quote = kernels.split_records(
            self._data, size, marks, ord(self.delimiter), self.bounds, firsts, blank
        )
        self.firsts, self.blank = firsts[:count], blank[:count]
        self.widths = firsts[1 : count + 1] - self.firsts - 1
        return int(self.bounds[firsts[count]])

    def __len__(self) -> int:
        return len(self.firsts)

    @cached_property
    def commented(self) -> Flags:
        return np.equal(self._data[self.bounds[self.firsts]], ord("#"))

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
        return self._joined_texts(cells)[0].decode().split("\0")[:-1]

    def coded(self, firsts: Ints, width: int) -> Coded:
        """Dictionary-encode the records whose first cells are `firsts`."""
        height = len(firsts)
        words = np.ndarray(len(self._data) - 7, "<u8", self._data, strides=(1,))
        slots = np.full(2 << height.bit_length(), -1, np.int32)
        keys, examples = np.empty(4 * height, np.uint64), np.empty(width * height, np.int64)
        codes, counts = np.empty((width, height), np.int32), np.empty(width, np.int64)
        kernels.code_cells(words, self.bounds, firsts, slots, keys, examples, codes, counts)
        texts, starts = self._joined_texts(examples[: counts.sum()])
        cuts = [0, *starts[np.cumsum(counts)].tolist()]
        return codes, counts, [texts[start:stop] for start, stop in pairwise(cuts)]

    def _joined_texts(self, cells: Ints) -> tuple[bytes, Ints]:
        texts, starts = np.empty(len(self._data), np.uint8), np.empty(len(cells) + 1, np.int64)
        kernels.copy_texts(self._data, self.bounds, cells, texts, starts)
        return texts[: starts[-1]].tobytes(), starts


def split_blocks(chunks: Iterable[bytes], delimiter: str, name: str) -> Iterator[RecordBlock]:
    """Cut all of the text into blocks, or say which row is broken."""
    rest, number = b"", 1
    for chunk in chain(filter(None, chunks), [b""]):
        if not chunk and not rest:
            return
        block = RecordBlock(rest, chunk, delimiter=delimiter, last=not chunk, first_number=number)
        yield block
        rest, number = block.rest, number + len(block)
        if block.ends_at_bad_quote or (rest and not chunk):
            raise row_error(
                name, number, rest, "has a quote that is not closed at the end of its cell"
            )
        if len(rest) > MAX_ROW_BYTES:
            problem = f"has an unclosed quote, or is over the limit of {MAX_ROW_BYTES >> 20} MiB"
            raise row_error(name, number, rest, problem)


def row_error(name: str, number: int, record: bytes, problem: str) -> LowliftError:
    start = record[:40].splitlines()[0].decode(errors="ignore")
    return LowliftError(f"{name}: row {number} {problem}; it starts {start!r}")
