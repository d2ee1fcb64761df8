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
from lowlift.errors import LowliftError
from lowlift.files.delimited.quoting import Quoting
from lowlift.files.delimited.records import RecordBlock
from lowlift.table import Edits


class _Change(NamedTuple):
    record: int
    column: int
    old: str
    new: str


def spliced(blocks: Iterable[RecordBlock], edits: Edits, quoting: Quoting) -> Iterator[bytes]:
    """The text of the blocks with the edits made. Here `edits.rows` are row numbers."""
    order = np.lexsort((edits.columns, edits.rows))
    numbers = edits.rows[order]
    for block in blocks:
        start, stop = np.searchsorted(numbers, block.first_number + np.array([0, len(block)]))
        yield _edited_block(block, _changes(block, edits, order[start:stop]), quoting)


def _changes(block: RecordBlock, edits: Edits, chosen: Ints) -> Iterator[_Change]:
    records, columns = edits.rows[chosen] - block.first_number, edits.columns[chosen]
    olds = block.texts(block.firsts[records] + columns)
    news = [edits.texts[index] for index in chosen.tolist()]
    for change in map(_Change, records.tolist(), columns.tolist(), olds, news, strict=True):
        if "\0" in change.new:
            raise LowliftError(f"a text file cannot hold the NUL character in {change.new!r}")
        if change.new != change.old:
            yield change


def _edited_block(block: RecordBlock, changes: Iterable[_Change], quoting: Quoting) -> bytes:
    pieces, copied = [], 0
    for record, group in groupby(changes, key=attrgetter("record")):
        span = block.span(block.firsts.item(record), block.widths.item(record))
        pieces += [block.text[copied : span.start], _edited_record(block, span, group, quoting)]
        copied = span.stop
    return b"".join([*pieces, block.text[copied : block.size]])


def _edited_record(
    block: RecordBlock, span: slice, changes: Iterable[_Change], quoting: Quoting
) -> bytes:
    text, pieces, copied = block.text, [], span.start
    kept_by_quotes = quoting.is_blank(text[span].replace(b'"', b""))
    for record, column, old, new in changes:
        cell = block.span(block.firsts.item(record) + column)
        quoted = text[cell] != old.encode()
        if quoted and (kept_by_quotes or quoting.forces_quotes(old)):
            quoted = quoting.is_habit(column, new)
        # A quote within a bare cell, as in 5" nail, shows a writer that leaves such cells bare.
        is_bare = '"' in old and text[cell] == old.encode() and quoting.may_be_bare(new)
        pieces += [
            text[copied : cell.start],
            new.encode() if is_bare else quoting.spelled(new, quoted),
        ]
        copied = cell.stop
    pieces.append(text[copied : span.stop])
    if quoting.is_blank(b"".join(pieces)):
        pieces[-2] = quoting.spelled(new, quoted=True)  # A blank row would be skipped.
    return b"".join(pieces)
