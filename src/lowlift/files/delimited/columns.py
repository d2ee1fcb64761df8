"""Gathering blocks of records into coded columns, without ever holding all of the text."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, islice, pairwise
from typing import NamedTuple

import numpy as np
import polars as pl

from lowlift.arrays import Codes, Ints
from lowlift.files.delimited.dictionary import Dictionary
from lowlift.files.delimited.kernels import Offsets
from lowlift.files.delimited.records import TEXT_END, RecordBlock, split_texts
from lowlift.files.header import Header
from lowlift.table import Column
from lowlift.table.codes import recode
from lowlift.table.encoding import FEW_TEXTS, sorted_codes, sorted_few

PENDING_BYTES = 2**21
_MOST_BLOCKS = 3  # the most that may wait to be coded


class Body(NamedTuple):
    """The coded columns, and the numbers of the rows that hold no data or have another width."""

    columns: list[Column]
    skipped: Ints
    ragged: Ints
    ragged_widths: Ints


class _Rows(NamedTuple):
    """A block's records that hold data, all of one width."""

    block: RecordBlock
    bounds: Offsets
    firsts: Ints

    def texts_by_column(self, counts: Ints, cells: Ints) -> Iterator[tuple[int, bytes]]:
        """Each column that has some of the cells, by their `counts`, with those texts joined."""
        joined, starts = self.block.joined_texts(self.bounds, cells)
        columns = np.flatnonzero(counts)
        cuts = pairwise([0, *starts[np.cumsum(counts[columns])].tolist()])
        for column, (start, stop) in zip(columns.tolist(), cuts, strict=True):
            yield column, joined[start:stop]


def read_body(
    blocks: Iterable[RecordBlock], header: Header, stored_bytes: int, threads: int | None
) -> Body:
    width = len(header.names)
    skipped, ragged, ragged_widths = [], [], []

    def data_rows() -> Iterator[_Rows]:
        for block in blocks:
            holds_data = block.data_records(header.rows_above_data)
            is_ragged = holds_data & (block.widths != width)
            ragged.append(np.flatnonzero(is_ragged) + block.first_number)
            ragged_widths.append(block.widths[is_ragged])
            skipped.append(np.flatnonzero(~holds_data) + block.first_number)
            yield _Rows(block, *block.evened(holds_data, width))

    coder, texts = _Coder(width, stored_bytes), [_Texts() for _ in range(width)]
    for new_texts in (map if threads == 1 else _on_second_thread)(coder.add, data_rows()):
        for column, joined in new_texts:
            texts[column].add(joined)
    counts = coder.dictionary.counts.tolist()
    columns = list(map(_Texts.as_column, texts, counts, coder.codes, strict=True))
    return Body(columns, *map(np.concatenate, (skipped, ragged, ragged_widths)))


def _on_second_thread[Result](
    code: Callable[[_Rows], Result], blocks: Iterator[_Rows]
) -> Iterator[Result]:
    """Code the blocks in order, while this thread splits the next. One block needs no thread."""
    first = list(islice(blocks, 2))
    if len(first) < 2:
        yield from map(code, first)
        return
    with ThreadPoolExecutor(1) as pool:
        yield from pool.map(code, chain(first, blocks), buffersize=_MOST_BLOCKS)


class _Coder:
    """The codes of the rows so far, as a matrix with a line for each column."""

    def __init__(self, width: int, stored_bytes: int) -> None:
        self.dictionary, self._codes = Dictionary(width), np.empty((width, 0), np.int32)
        self._stored_bytes, self._read_bytes = stored_bytes, 0

    @property
    def codes(self) -> Codes:
        return self._codes[:, : self.dictionary.height]

    def add(self, rows: _Rows) -> Iterator[tuple[int, bytes]]:
        """Code the rows now. Their new texts are copied later, by the thread that takes them."""
        self._read_bytes += rows.block.size
        self._make_room(self.dictionary.height + len(rows.firsts))
        new = self.dictionary.code(rows.block.data, rows.bounds, rows.firsts, self._codes)
        return rows.texts_by_column(*new)

    def _make_room(self, height: int) -> None:
        """Guess the final height by the file's size, so that the codes need seldom be moved."""
        if height > self._codes.shape[1]:
            old, times = self.codes, self._stored_bytes / self._read_bytes
            times = 2 if times < 1 else times + (times - 1) / 4  # Under 1, the file is compressed.
            self._codes = np.empty((len(old), int(times * height)), np.int32)
            self._codes[:, : old.shape[1]] = old


class _Texts:
    """The text of each of a column's codes."""

    def __init__(self) -> None:
        self._pieces: list[pl.Series] = []
        self._pending = bytearray()

    def add(self, joined: bytes) -> None:
        self._pending += joined
        if len(self._pending) > PENDING_BYTES:
            self._pieces.append(self._take_pending())

    def as_column(self, count: int, codes: Codes) -> Column:
        """Sort the `count` texts, and renumber the codes in place."""
        if count == len(codes):  # Each row has a code of its own, but a text may still repeat.
            return Column.from_text(self._take_all())
        if count <= FEW_TEXTS and not self._pieces:
            values, new_codes = sorted_few(split_texts(self._pending))
        else:
            values, new_codes = sorted_codes(self._take_all())
        return Column("", values, recode(codes, new_codes, out=codes))

    def _take_all(self) -> pl.Series:
        pieces, self._pieces = [*self._pieces, self._take_pending()], []
        return pl.concat(pieces) if len(pieces) > 1 else pieces[0]

    def _take_pending(self) -> pl.Series:
        joined, self._pending = self._pending, bytearray()
        if len(joined) <= FEW_TEXTS or b"\0" in joined:
            return pl.Series(split_texts(joined))
        # Polars splits faster, but only at a valid character.
        pieces: pl.Series = pl.Series([joined.replace(TEXT_END, b"\0").decode()]).str.split("\0")[0]
        return pieces.head(-1)
