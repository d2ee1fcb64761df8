"""A delimited text file, read a block at a time."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from operator import call
from typing import IO

import numpy as np
import polars as pl

from lowlift.arrays import Codes, Flags, Ints
from lowlift.files.delimited.decoding import Text
from lowlift.files.delimited.layout import find_layout
from lowlift.files.delimited.quoting import Quoting
from lowlift.files.delimited.records import Block, Coded, row_error, split_blocks
from lowlift.files.delimited.splicing import spliced
from lowlift.files.export import Form
from lowlift.files.header import Header
from lowlift.files.origin import Origin
from lowlift.files.source import Source
from lowlift.options import ReadOptions
from lowlift.table import Column, Edits
from lowlift.table.encoding import FEW_TEXTS


class DelimitedSource(Source):
    first_number = 1

    def __init__(self, origin: Origin, options: ReadOptions, threads: int | None) -> None:
        self._text = Text(origin, options.get("encoding"))
        self._layout, chunks = find_layout(self._text.chunks(), origin.name, options)
        header, self._delimiter = self._layout.header, self._layout.head.delimiter
        # Whatever divides the cells of a .csv, writing it to another .csv keeps it.
        named_csv = origin.path is None or ".csv" in origin.path.name.lower()
        self.form = Form.TSV if self._delimiter == "\t" and not named_csv else Form.CSV
        blocks = split_blocks(chunks, self._delimiter, origin.name)
        columns, skipped = _read_columns(blocks, header, origin.name, threads)
        while len(columns) > 1 and _is_padding(header.names[len(columns) - 1], columns[-1]):
            columns.pop()
        super().__init__(origin, header.names[: len(columns)], columns, skipped)
        self.notes += header.notes
        if not options.get("encoding") and self._text.encoding not in (None, "utf-8"):
            self.notes.append(f"took the encoding to be {self._text.encoding} (--encoding)")

    def _write_as(self, form: Form, edits: Edits, stream: IO[bytes]) -> None:
        if form is not self.form and (form, self._delimiter) != (Form.TSV, "\t"):
            return super()._write_as(form, edits, stream)
        blocks = split_blocks(self._text.chunks(), self._delimiter, self.name)
        by_number = edits._replace(rows=self.row_numbers(edits.rows))
        return stream.writelines(
            self._text.encoded(spliced(blocks, by_number, Quoting(self._layout)))
        )


def _is_padding(name: str, column: Column) -> bool:
    """Whether a last column is only a delimiter at the end of each line."""
    return not name and column.values.head(2).to_list() == [""]


class _ColumnPieces:
    """A column as each block's distinct texts, one after another, and codes into those."""

    def __init__(self) -> None:
        self.texts, self.codes, self.count = bytearray(), bytearray(), 0

    def add(self, codes: Codes, count: int, texts: bytes) -> None:
        self.codes += (codes + self.count).data
        self.texts += texts
        self.count += count

    def merged(self) -> Column:
        if self.count <= FEW_TEXTS:
            texts = pl.Series(self.texts.decode().split("\0"), dtype=pl.String)
        else:
            texts = pl.Series([self.texts.decode()]).str.split("\0")[0]
        self.texts.clear()
        return Column.from_codes("", texts.head(self.count), np.frombuffer(self.codes, np.int32))


def _read_columns(
    blocks: Iterable[Block], header: Header, name: str, threads: int | None
) -> tuple[list[Column], Ints]:
    """The columns, and the numbers of the rows that hold no data."""
    width = len(header.names)
    pieces = [_ColumnPieces() for _ in range(width)]
    skipped = []

    def coding_jobs() -> Iterator[Callable[[], Coded]]:
        for block in blocks:
            holds_data = block.data_records(header.rows_above_data)
            _check_widths(block, holds_data, width, name)
            skipped.append(np.flatnonzero(~holds_data) + block.first_number)
            yield partial(block.coded, block.firsts[holds_data], width)

    jobs = coding_jobs()
    for codes, counts, texts in map(call, jobs) if threads == 1 else _on_second_thread(jobs):
        for index, column in enumerate(pieces):
            column.add(codes[index], counts.item(index), texts[index])
    # Each column's pieces are let go as soon as it is whole.
    return [pieces.pop(0).merged() for _ in range(width)], np.concatenate(skipped)


def _on_second_thread(jobs: Iterable[Callable[[], Coded]]) -> Iterator[Coded]:
    """Code blocks while the next ones are read and split, which takes about as long."""
    running: deque[Future[Coded]] = deque()
    with ThreadPoolExecutor(1) as pool:
        for job in jobs:
            running.append(pool.submit(job))
            if len(running) > 2:
                yield running.popleft().result()
        yield from (future.result() for future in running)


def _check_widths(block: Block, holds_data: Flags, width: int, name: str) -> None:
    ragged = holds_data & (block.widths != width)
    if ragged.any():
        index = int(ragged.argmax())
        found = int(block.widths[index])
        record = block.text[block.span(block.firsts[index], found)]
        problem = f"has {found} field{'s' * (found > 1)} where the header has {width}"
        raise row_error(name, block.first_number + index, record, problem)
