"""Finding, comparing and copying the cells of UTF-8 text.

No CSV library tells where a cell's bytes lie, which a repair that touches nothing else must know.
Reading uses the same positions, so the two cannot disagree, and makes no string for a repeated cell.
Cell `i` is `data[bounds[i] : bounds[i + 1] - 1]`. Indexes are unsigned, which Numba does not wrap.
"""

import numpy as np
from numpy import uint64 as u64
from numpy.typing import NDArray

from lowlift.arrays import Codes, Flags, Ints, Words
from lowlift.jit import helper, kernel

Bytes = NDArray[np.uint8]
Offsets = NDArray[np.uint32]

QUOTE, CR, LF, SPACE, TAB = b'"\r\n \t'
PADDING = bytes(16)
"""Follows the text, so that two whole words can be loaded at any cell."""

_MULTIPLIER = u64(0x9E3779B97F4A7C15)
_LOW_BYTES = np.array([(1 << 8 * count) - 1 for count in range(9)], np.uint64)


@kernel
def find_marks(data: Bytes, size: int, is_mark: Bytes, marks: Offsets) -> int:
    """List where delimiters, quotes and line ends are, with no branch to mispredict."""
    count = u64(0)
    for position in range(size):
        marks[count] = position
        count += u64(is_mark[data[u64(position)]])
    return int(count)


@helper
def _skip_quoted(data: Bytes, marks: Offsets, index: int) -> tuple[int, bool]:
    """The mark after the closing quote, and whether the quotes hold a delimiter or line end."""
    holds_separator = False
    while index < len(marks):
        position = marks[index]
        index += 1
        if data[position] != QUOTE:
            holds_separator = True
        elif data[position + 1] == QUOTE:
            index += 1
        else:
            break
    return index, holds_separator


@helper
def _is_blank(data: Bytes, start: int, stop: int, delimiter: int) -> bool:
    while start < stop and (data[start] == delimiter or data[start] == SPACE or data[start] == TAB):
        start += 1
    return start == stop


@kernel
def split_records(
    data: Bytes,
    size: int,
    marks: Offsets,
    delimiter: int,
    bounds: Offsets,
    firsts: Ints,
    blank: Flags,
) -> tuple[int, bool]:
    """Fill in each complete record's first cell. Return their count, and if a bad quote ended them.

    A quote is special only at the start of a cell. Text after the closing quote makes the cell
    literal ("Big" Al), unless that leaves in doubt where the cell ends.
    """
    index = records = cell = 0
    bounds[0] = firsts[0] = 0
    while index < len(marks):
        position = np.int64(marks[u64(index)])
        byte = data[u64(position)]
        index += 1
        if byte == delimiter:
            cell += 1
            bounds[u64(cell)] = position + 1
        elif byte == QUOTE:
            if position == bounds[cell]:
                index, holds_separator = _skip_quoted(data, marks, index)
                if holds_separator and index < len(marks) and marks[index] != marks[index - 1] + 1:
                    return records, True
        elif byte == LF or position + 1 < size:  # A last CR may be half of a CRLF.
            blank[records] = _is_blank(data, np.int64(bounds[firsts[records]]), position, delimiter)
            crlf = byte == CR and data[position + 1] == LF
            bounds[cell + 1] = position + 1
            bounds[cell + 2] = position + 1 + crlf
            index += crlf
            cell += 2
            records += 1
            firsts[records] = cell
    return records, False


@helper
def _word(words: Words, start: int, offset: int, length: int) -> np.uint64:
    """Eight bytes of a cell, with zeros past its end."""
    left = length - offset
    left = 8 if left > 8 else left
    return u64(words[u64(start + offset)] & _LOW_BYTES[u64(0 if left < 0 else left)])


@helper
def _same_tail(words: Words, start: int, other: int, length: int) -> bool:
    offset = 16
    while offset < length and _word(words, start, offset, length) == _word(
        words, other, offset, length
    ):
        offset += 8
    return offset >= length


@kernel
def code_cells(
    words: Words,
    bounds: Offsets,
    firsts: Ints,
    slots: Codes,
    keys: Words,
    examples: Ints,
    codes: Codes,
    counts: Ints,
) -> None:
    """Code each column's cells by first appearance, and list a cell for each code in `examples`.

    `words[i]` is the eight bytes from position i. `slots` is a hash table, full of -1 and sized a
    power of two, that all columns use in turn: entries of earlier columns count as free.
    """
    total, mask = 0, u64(len(slots) - 1)
    for column in range(len(counts)):
        base = total
        for row in range(len(firsts)):
            cell = firsts[u64(row)] + column
            start = np.int64(bounds[u64(cell)])
            length = np.int64(bounds[u64(cell + 1)]) - 1 - start
            low, high = _word(words, start, 0, length), _word(words, start, 8, length)
            mixed, offset = (low * _MULTIPLIER + high) * _MULTIPLIER, 16
            while offset < length:
                mixed = (
                    mixed ^ (mixed >> u64(32)) ^ _word(words, start, offset, length)
                ) * _MULTIPLIER
                offset += 8
            slot = ((mixed ^ (mixed >> u64(32))) * _MULTIPLIER >> u64(40)) & mask
            while slots[slot] >= base:
                code = u64(slots[slot] - base)
                if (
                    keys[code, 0] == low
                    and keys[code, 1] == high
                    and keys[code, 2] == u64(length)
                    and (
                        length <= 16
                        or _same_tail(words, start, np.int64(bounds[examples[slots[slot]]]), length)
                    )
                ):
                    break
                slot = (slot + u64(1)) & mask
            else:
                keys[total - base, 0], keys[total - base, 1] = low, high
                keys[total - base, 2] = length
                slots[slot], examples[total] = total, cell
                total += 1
            codes[u64(column), u64(row)] = slots[slot] - base
        counts[column] = total - base


@helper
def _is_quoted(data: Bytes, start: int, stop: int) -> bool:
    if data[start] != QUOTE:
        return False
    position = start + 1
    while position < stop - 1 and (data[position] != QUOTE or data[position + 1] == QUOTE):
        position += 1 + (data[position] == QUOTE)
    return position == stop - 1


@kernel
def copy_texts(data: Bytes, bounds: Offsets, cells: Ints, texts: Bytes, starts: Ints) -> None:
    """Copy the cells without their quoting, each followed by a zero byte."""
    size = starts[0] = 0
    for index in range(len(cells)):
        position, stop = np.int64(bounds[cells[index]]), np.int64(bounds[cells[index] + 1]) - 1
        quoted = _is_quoted(data, position, stop)
        position, stop = position + quoted, stop - quoted
        while position < stop:
            byte = texts[u64(size)] = data[u64(position)]
            size += 1
            position += 1 + (quoted and byte == QUOTE)
        texts[size] = 0
        size += 1
        starts[index + 1] = size
