"""Putting new cells into the text, so that putting the old ones back restores every byte.

A cell keeps its quotes, or its lack of them. But if the old text needed its quotes, they do not
show the writer's habit, and the first rows of the file decide.
"""

from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from lowlift.arrays import Ints
from lowlift.files.delimited.decoding import Splice
from lowlift.files.delimited.quoting import Quoting
from lowlift.files.delimited.records import RecordBlock
from lowlift.table import Edits


class _Change(NamedTuple):
    record: int
    column: int
    old: str
    new: str


def spliced(blocks: Iterable[RecordBlock], edits: Edits, quoting: Quoting) -> Iterator[Splice]:
    """The text of the blocks with the edits made. Here `edits.rows` are row numbers."""
    order = np.lexsort((edits.columns, edits.rows))
    numbers = edits.rows[order]
    for block in blocks:
        start, stop = np.searchsorted(numbers, block.first_number + np.array([0, len(block)]))
        yield from _edited_block(block, _changes(block, edits, order[start:stop]), quoting)


def _changes(block: RecordBlock, edits: Edits, chosen: Ints) -> Iterator[_Change]:
    records, columns = edits.rows[chosen] - block.first_number, edits.columns[chosen]
    olds = block.texts(block.firsts[records] + columns)
    news = [edits.texts[index] for index in chosen.tolist()]
    for change in map(_Change, records.tolist(), columns.tolist(), olds, news, strict=True):
        if change.new != change.old:
            yield change


def _edited_block(
    block: RecordBlock, changes: Iterable[_Change], quoting: Quoting
) -> Iterator[Splice]:
    copied = 0
    for record, group in groupby(changes, key=attrgetter("record")):
        for cell, new in _new_cells(block, record, group, quoting):
            yield Splice(block.text[copied : cell.start], block.text[cell], new)
            copied = cell.stop
    yield Splice(block.text[copied : block.size])


def _new_cells(
    block: RecordBlock, record: int, changes: Iterable[_Change], quoting: Quoting
) -> list[tuple[slice, bytes]]:
    """Where each changed cell of a record lies, and what is written there."""
    text, first = block.text, block.firsts.item(record)
    span = block.span(first, block.widths.item(record))
    kept_by_quotes = quoting.is_blank(text[span].replace(b'"', b""))
    cells, pieces, copied = [], [], span.start
    for _, column, old, new in changes:
        cell = block.span(first + column)
        if text[cell] == old.encode():
            # A quote within a bare cell, as in 5" nail, shows a writer that leaves such cells bare.
            is_bare = '"' in old and quoting.may_be_bare(new)
            written = new.encode() if is_bare else quoting.spelled(new, quoted=False)
        elif (inner := text[cell].strip(b" ")) != text[cell]:
            written = text[cell].replace(inner, quoting.spelled(new, quoted=True))
        else:
            is_forced = kept_by_quotes or quoting.forces_quotes(old)
            written = quoting.spelled(new, not is_forced or quoting.is_habit(column, new))
        cells.append((cell, written))
        pieces += [text[copied : cell.start], written]
        copied = cell.stop
    if quoting.is_blank(b"".join([*pieces, text[copied : span.stop]])):
        cells[-1] = cell, quoting.spelled(new, quoted=True)  # A blank row would be skipped.
    return cells
