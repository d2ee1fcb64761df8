"""Gathering blocks of records into coded columns, without ever holding all of the text."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from itertools import chain
from operator import call
from typing import NamedTuple

import numpy as np
import polars as pl

from lowlift.arrays import Codes, Ints
from lowlift.files.delimited.records import TEXT_END, Coded, RecordBlock, split_texts
from lowlift.files.header import Header
from lowlift.table import Column
from lowlift.table.codes import recode
from lowlift.table.encoding import FEW_TEXTS, sorted_few

_PENDING_BYTES = 2**21
_MOST_BLOCKS = 4  # the most coded blocks that may wait to be gathered


class Body(NamedTuple):
    """The coded columns, and the numbers of the rows that hold no data or have another width."""

    columns: list[Column]
    skipped: Ints
    ragged: Ints
    ragged_widths: Ints


def read_body(blocks: Iterable[RecordBlock], header: Header, threads: int | None) -> Body:
    width = len(header.names)
    pieces = [_ColumnPieces() for _ in range(width)]
    skipped, ragged, ragged_widths = [], [], []

    def coding_jobs() -> Iterator[Callable[[], Coded]]:
        for block in blocks:
            holds_data = block.data_records(header.rows_above_data)
            is_ragged = holds_data & (block.widths != width)
            ragged.append(np.flatnonzero(is_ragged) + block.first_number)
            ragged_widths.append(block.widths[is_ragged])
            skipped.append(np.flatnonzero(~holds_data) + block.first_number)
            yield partial(block.coded, holds_data, width)

    jobs = coding_jobs()
    for codes, counts, texts in map(call, jobs) if threads == 1 else _on_second_thread(jobs):
        for index, column in enumerate(pieces):
            column.add(codes[index], counts.item(index), texts[index])
    if threads == 1 or all(column.is_small for column in pieces):
        columns = [column.merged() for column in pieces]
    else:
        with ThreadPoolExecutor(2) as pool:
            columns = list(pool.map(_ColumnPieces.merged, pieces))
    return Body(columns, *map(np.concatenate, (skipped, ragged, ragged_widths)))


def _on_second_thread(jobs: Iterator[Callable[[], Coded]]) -> Iterator[Coded]:
    """Run the coding jobs on a second thread, while this one reads and splits the next blocks.

    When the second thread falls behind, this one runs a job too. Results come in order.
    """
    running: deque[Future[Coded]] = deque()
    first, second = next(jobs), next(jobs, None)
    if second is None:
        yield first()
        return
    with ThreadPoolExecutor(1) as pool:
        for job in chain([first, second], jobs):
            if sum(not future.done() for future in running) < 2:
                running.append(pool.submit(job))
            else:
                running.append(Future())
                running[-1].set_result(job())
            while running and (running[0].done() or len(running) > _MOST_BLOCKS):
                yield running.popleft().result()
        yield from (future.result() for future in running)


class _ColumnPieces:
    """A column being read: the distinct texts of each block in turn, and codes into them."""

    def __init__(self) -> None:
        self._texts: list[pl.Series] = []
        self._pending, self._codes, self._count = bytearray(), bytearray(), 0

    def add(self, codes: Codes, count: int, texts: bytes) -> None:
        codes += self._count
        self._codes += codes.data
        self._pending += texts
        self._count += count
        if len(self._pending) > _PENDING_BYTES:
            self._texts.append(self._take_pending())

    @property
    def is_small(self) -> bool:
        return self._count <= FEW_TEXTS

    def merged(self) -> Column:
        """Build the column, releasing the pieces so that both are not in memory for long."""
        if self.is_small and not self._texts:
            values, new_codes = sorted_few(split_texts(self._pending))
            if len(values) < len(self._codes) // 4:  # Some value repeats.
                return Column("", values, recode(np.frombuffer(self._codes, np.int32), new_codes))
        pieces, codes = [*self._texts, self._take_pending()], self._codes
        self._texts, self._codes = [], bytearray()
        texts = pl.concat(pieces) if len(pieces) > 1 else pieces[0]
        return Column.from_codes("", texts, np.frombuffer(codes, np.int32))

    def _take_pending(self) -> pl.Series:
        joined, self._pending = self._pending, bytearray()
        if b"\0" in joined:
            return pl.Series(split_texts(joined))
        # Polars splits faster, but only at a valid character.
        pieces: pl.Series = pl.Series([joined.replace(TEXT_END, b"\0").decode()]).str.split("\0")[0]
        return pieces.head(-1)
