"""Finding, comparing, copying and replacing the cells of UTF-8 text.

No CSV library tells where a cell's bytes lie, which a repair that touches nothing else must know.
Reading uses the same positions, so the two cannot disagree, and makes no string for a repeated
cell.

Cell `i` is `data[bounds[i] : bounds[i + 1] - 1]`. Indexes are cast to unsigned, so that Numba skips
its test for negative ones.
"""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic
from numpy import uint64 as u64
from numpy.typing import NDArray

from lowlift.arrays import Codes, Flags, Ints, Words
from lowlift.runtime.bits import trailing_zeros
from lowlift.runtime.jit import helper, kernel

i64 = cast(Callable[[Any], int], np.int64)
Bytes = NDArray[np.uint8]
Offsets = NDArray[np.uint32]

QUOTE, CR, LF, SPACE, TAB, BACKSLASH, NUL = b'"\r\n \t\\\0'
TEXT_END = 0xFF
"""Follows each copied text. UTF-8 never has this byte."""
PADDING = bytes(64)
"""Follows the text, so that 64 bytes can be loaded from anywhere in it."""

CHANGE, DROP, ADD, ADD_LAST, NAME = range(5)
"""What to do at a record. A row is added after it; `ADD_LAST` leaves out the line end."""
UNCHANGED, NO_TEXT, QUOTE_TEXT, LINE_END_TEXT, HEADER_TEXT = range(-1, 4)
"""The codes of new texts start with these."""
NEEDS_QUOTES, QUOTED_BY_HABIT, MAY_BE_BARE, HAS_LINES, IS_BLANK = 1, 2, 4, 8, 16
"""The traits of a new text."""
QUOTED, AFTER_DELIMITER = 1, 2
"""The style in which a splice writes its text."""

ENTRY_WORDS = 4
"""The size of a dictionary's entry, but for its text's tail: the bytes after the first sixteen."""

_TAG, _LOW, _HIGH, _TAIL = map(u64, (1, 2, 3, ENTRY_WORDS))
_MULTIPLIER = u64(0x9E3779B97F4A7C15)
_KEPT_BYTES = np.array([(1 << 8 * max(count, 0)) - 1 for count in range(-8, 9)], np.uint64)


@intrinsic
def _matches(_context: Any, data: Any, start: Any, byte: Any) -> Any:
    """A bit for each of the 64 bytes from `start` that equals `byte`, by vector instructions."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        vector = ir.VectorType(ir.IntType(8), 64)
        first = context.make_array(data)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(first, [arguments[1]]), vector.as_pointer())
        one = builder.insert_element(vector(None), arguments[2], ir.IntType(32)(0))
        repeated = builder.shuffle_vector(one, one, ir.VectorType(ir.IntType(32), 64)(None))
        equal = builder.icmp_unsigned("==", builder.load(address, align=1), repeated)
        return builder.bitcast(equal, ir.IntType(64))

    return types.uint64(data, types.int64, types.uint8), generate


@kernel
def find_marks(data: Bytes, size: int, delimiter: int, marks: Offsets) -> int:
    """Fill `marks` with the offsets of delimiters, quotes and line ends; return their number.

    It needs room for one more.
    """
    count = 0
    for start in range(0, size, 64):
        bits = _matches(data, start, delimiter) | _matches(data, start, QUOTE)
        bits |= _matches(data, start, CR) | _matches(data, start, LF)
        while bits:
            for _ in range(8):  # A fixed number of turns spares most mispredicted branches.
                marks[u64(count)] = u64(start) + trailing_zeros(bits)
                count += bits != u64(0)
                bits &= bits - u64(1)
    return count


@helper
def _is_escaped(data: Bytes, position: int) -> bool:
    """Whether an odd number of backslashes precede a position within quotes."""
    start = position
    while data[start - 1] == BACKSLASH:
        start -= 1
    return (position - start) % 2 == 1


@helper
def _after_spaces(data: Bytes, position: int, stop: int) -> int:
    while position < stop and data[position] == SPACE:
        position += 1
    return position


@helper
def _skip_quoted(
    data: Bytes, marks: Offsets, index: int, backslashes: bool
) -> tuple[int, bool, bool]:
    """Skip a quoted cell, starting at the mark after its opening quote.

    Return the index of the mark after the closing quote, whether the quotes hold a delimiter or a
    line end, and whether the cell ends with them, but for spaces.
    """
    holds_separator = False
    while index < len(marks):
        position = i64(marks[index])
        index += 1
        if data[position] != QUOTE:
            holds_separator = True
        elif backslashes and _is_escaped(data, position):
            continue
        elif data[position + 1] == QUOTE:
            index += 1
        elif index < len(marks):
            stop = i64(marks[index])
            is_end = data[stop] != QUOTE and _after_spaces(data, position + 1, stop) == stop
            return index, holds_separator, is_end
    return index, holds_separator, True


@helper
def _is_one_line(data: Bytes, marks: Offsets, start: int, stop: int) -> bool:
    while start < stop and data[marks[start]] != LF and data[marks[start]] != CR:
        start += 1
    return start == stop


@helper
def _is_blank(data: Bytes, start: int, stop: int, delimiter: int) -> bool:
    while start < stop and (data[start] == delimiter or data[start] in (SPACE, TAB, NUL)):
        start += 1
    return start == stop


@kernel
def split_records(
    data: Bytes,
    size: int,
    marks: Offsets,
    delimiter: int,
    backslashes: bool,
    bounds: Offsets,
    firsts: Ints,
    blank: Flags,
) -> tuple[int, int, bool]:
    """Fill in the cells' `bounds`, and each complete record's first cell and whether it is blank.

    Return the number of records, the number of stray quotes, and whether a bad quote stopped the
    split. With `backslashes`, one of them escapes a quote.

    A quote is special only at the start of a cell, or after spaces there if it is closed on its
    line. Text after the closing quote makes the cell literal ("Big" Al), unless the quotes hold a
    delimiter or line end, which leaves in doubt where the cell ends.
    """
    index = records = cell = strays = 0
    bounds[0] = firsts[0] = 0
    while index < len(marks):
        position = i64(marks[u64(index)])
        byte = data[u64(position)]
        index += 1
        if byte == delimiter:
            cell += 1
            bounds[u64(cell)] = position + 1
        elif byte == QUOTE:
            start = i64(bounds[cell])
            if _after_spaces(data, start, position) < position:
                strays += 1
                continue
            after, holds_separator, is_end = _skip_quoted(data, marks, index, backslashes)
            if is_end and (position == start or _is_one_line(data, marks, index, after)):
                index = after
            elif holds_separator and position == start:
                return records, strays, True
            else:
                strays += 1
        elif byte == LF or position + 1 < size:  # A last CR may be half of a CRLF.
            blank[records] = _is_blank(data, i64(bounds[firsts[records]]), position, delimiter)
            crlf = byte == CR and data[position + 1] == LF
            bounds[cell + 1] = position + 1
            bounds[cell + 2] = position + 1 + crlf
            index += crlf
            cell += 2
            records += 1
            firsts[records] = cell
    return records, strays, False


@helper
def _word(words: Words, start: int, left: int) -> np.uint64:
    """Eight bytes of a cell that has so many `left`, with zeros past its end."""
    return u64(words[u64(start)] & _KEPT_BYTES[u64(np.minimum(left, 8) + 8)])


@kernel
def code_cells(
    words: Words,
    bounds: Offsets,
    firsts: Ints,
    is_sought: Flags,
    slots: Offsets,
    entries: Words,
    used: int,
    counts: Ints,
    codes: Codes,
    first_row: int,
    examples: Ints,
) -> int:
    """Dictionary-encode each column's cells, and return how many words of `entries` are now used.

    It fills in `codes` from `first_row` on. A text that is new, or whose column is not sought,
    takes the next code by its column's `counts`, and its cell joins the `examples`.

    `words[i]` is the eight bytes from position i. `slots` is a hash table, sized a power of two,
    that holds where each entry starts, or 0. An entry is a code, a word for the column and the
    length, and the text in two words or more.
    """
    total, mask, free = 0, u64(len(slots) - 1), u64(used)
    for column in range(len(counts)):
        seeks = is_sought[column]
        for row in range(len(firsts)):
            cell = firsts[u64(row)] + column
            start = i64(bounds[u64(cell)])
            length = np.maximum(i64(bounds[u64(cell + 1)]) - 1 - start, 0)
            tag = u64(column << 32 | length)
            low, high = _word(words, start, length), _word(words, start + 8, length - 8)
            mixed, size, offset = ((low + tag) * _MULTIPLIER ^ high) * _MULTIPLIER, _TAIL, 16
            while offset < length:  # The tail is put where a new entry would have it.
                entries[free + size] = word = _word(words, start + offset, length - offset)
                mixed = (mixed ^ (mixed >> u64(32)) ^ word) * _MULTIPLIER
                size, offset = size + u64(1), offset + 8
            slot = (mixed ^ (mixed >> u64(32))) * _MULTIPLIER >> u64(32) & mask
            while seeks and slots[slot]:
                entry, at = u64(slots[slot]), _TAIL
                unlike = (entries[entry + _LOW] ^ low) | (entries[entry + _HIGH] ^ high)
                if not unlike | (entries[entry + _TAG] ^ tag):
                    while at < size and entries[entry + at] == entries[free + at]:
                        at += u64(1)
                    if at == size:
                        break
                slot = (slot + u64(1)) & mask
            else:
                entry = free
                entries[entry], entries[entry + _TAG] = counts[u64(column)], tag
                entries[entry + _LOW], entries[entry + _HIGH] = low, high
                examples[u64(total)] = cell
                counts[u64(column)] += 1
                total += 1
                if seeks:
                    slots[slot] = entry
                    free += size
            codes[u64(column), u64(first_row + row)] = entries[entry]
    return i64(free)


@helper
def _within_quotes(data: Bytes, start: int, stop: int, backslashes: bool) -> tuple[int, int]:
    """The bounds of what a cell's quotes hold, or its own if it is not quoted."""
    opening = _after_spaces(data, start, stop)
    if opening >= stop or data[opening] != QUOTE:
        return start, stop
    position = opening + 1
    while position < stop:
        if data[position] != QUOTE or (backslashes and _is_escaped(data, position)):
            position += 1
        elif data[position + 1] == QUOTE:
            position += 2
        elif _after_spaces(data, position + 1, stop) == stop:
            return opening + 1, position
        else:
            break
    return start, stop


@kernel
def copy_texts(
    data: Bytes, bounds: Offsets, cells: Ints, backslashes: bool, texts: Bytes, starts: Ints
) -> None:
    """Copy the cells without their quoting, each followed by `TEXT_END`."""
    size = starts[0] = 0
    for index in range(len(cells)):
        start, stop = i64(bounds[cells[index]]), i64(bounds[cells[index] + 1]) - 1
        position, stop = _within_quotes(data, start, stop, backslashes)
        quoted = position > start
        while position < stop:
            byte = data[u64(position)]
            if quoted and byte == QUOTE:
                if backslashes and _is_escaped(data, position):
                    size -= 1
                else:
                    position += 1
            texts[u64(size)] = byte
            size += 1
            position += 1
        texts[size] = TEXT_END
        size += 1
        starts[index + 1] = size


@helper
def _add(splices: Ints, count: int, start: int, stop: int, text: int, style: int) -> int:
    splices[count, 0], splices[count, 1] = start, stop
    splices[count, 2], splices[count, 3] = text, style
    return count + 1


@helper
def _holds(data: Bytes, start: int, stop: int, byte: int) -> bool:
    while start < stop and data[start] != byte:
        start += 1
    return start < stop


@helper
def _needs_quotes(data: Bytes, start: int, stop: int, delimiter: int) -> bool:
    while start < stop and data[start] != delimiter and data[start] not in (QUOTE, CR, LF):
        start += 1
    return start < stop


@helper
def _is_kept_by_quotes(data: Bytes, start: int, stop: int, delimiter: int) -> bool:
    """Whether a record would be blank without its quotes."""
    while start < stop and (data[start] == delimiter or data[start] in (SPACE, TAB, NUL, QUOTE)):
        start += 1
    return start == stop


@helper
def _replacement(
    data: Bytes, start: int, stop: int, traits: int, dialect: tuple[int, bool], is_kept: bool
) -> tuple[int, int, bool]:
    """The bytes of a cell that a new text replaces, and whether it is quoted there."""
    delimiter, backslashes = dialect
    inside, end = _within_quotes(data, start, stop, backslashes)
    if inside == start:
        # A quote within a bare cell, as in 5" nail, shows a writer that leaves such cells bare.
        is_bare = traits & MAY_BE_BARE != 0 and _holds(data, start, stop, QUOTE)
        return start, stop, traits & NEEDS_QUOTES != 0 and not is_bare
    if (inside - 1 > start or end + 1 < stop) and not traits & HAS_LINES:
        return inside - 1, end + 1, True  # The spaces around the quotes stay.
    was_forced = is_kept or _needs_quotes(data, inside, end, delimiter)
    return start, stop, traits & (NEEDS_QUOTES | QUOTED_BY_HABIT) != 0 or not was_forced


@helper
def _plan_row(
    data: Bytes,
    cells: Offsets,
    at: int,
    dialect: tuple[int, bool],
    origins: Ints,
    lanes: Ints,
    codes: Codes,
    fields: int,
    traits: Bytes,
    splices: Ints,
    count: int,
) -> tuple[int, int]:
    """Plan a row's first `fields`, from position `at` on. Return the new count and position.

    `cells` are the bounds of the record that the row was, and have one item if there was none.
    """
    is_blank, width, last_new, last_start = True, len(cells) - 1, -1, at
    is_kept = _is_kept_by_quotes(data, at, i64(cells[width]) - 1, dialect[0])
    for column in range(fields):
        origin = origins[column] if column < len(origins) else -1
        text = i64(codes[lanes[column]]) if column < len(origins) else NO_TEXT
        own, lead = traits[max(text, 0)], AFTER_DELIMITER if column else 0
        if 0 <= origin < width:
            last_start, stop = i64(cells[origin]), i64(cells[origin + 1]) - 1
            if column and not origin:
                count = _add(splices, count, at, at, NO_TEXT, lead)
            elif last_start - (column > 0) > at:
                count = _add(splices, count, at, last_start - (column > 0), NO_TEXT, 0)
            at = stop
            if text == UNCHANGED:
                is_blank = is_blank and _is_blank(data, last_start, stop, dialect[0])
                continue
            start, stop, is_quoted = _replacement(data, last_start, stop, own, dialect, is_kept)
            count = _add(splices, count, start, stop, text, QUOTED * is_quoted)
        else:
            is_quoted = own & (NEEDS_QUOTES | QUOTED_BY_HABIT) != 0
            count = _add(splices, count, at, at, max(text, NO_TEXT), lead + QUOTED * is_quoted)
        is_blank = is_blank and not is_quoted and own & IS_BLANK != 0
        last_new = count - 1 if column < len(origins) else last_new
    if is_blank and last_new >= 0:  # A blank row would be skipped.
        splices[last_new, 3] |= QUOTED
    elif is_blank:
        count = _add(splices, count, last_start, last_start, QUOTE_TEXT, 0)
        count = _add(splices, count, at, at, QUOTE_TEXT, 0)
    return count, at


@kernel
def plan_splices(
    data: Bytes,
    size: int,
    bounds: Offsets,
    firsts: Ints,
    widths: Ints,
    dialect: tuple[int, bool],
    table_width: int,
    tasks: Ints,
    origins: Ints,
    lanes: Ints,
    codes: Codes,
    traits: Bytes,
    splices: Ints,
) -> int:
    """Fill in the `splices` that carry out some tasks, in order, and return their number.

    A task is a record, an action, a row and its number of fields. A splice is the start and stop
    of some bytes, and the text and style that take their place. Output column `c` was column
    `origins[c]`, or -1, and its new text in a row is `codes[row, lanes[c]]`, or `UNCHANGED`.
    """
    count = 0
    for task in range(len(tasks)):
        record, action, row, fields = tasks[task, 0], tasks[task, 1], tasks[task, 2], tasks[task, 3]
        first, width = (firsts[record], widths[record]) if record >= 0 else (0, -1)
        start, after = i64(bounds[first]), min(i64(bounds[first + width + 1]), size)
        if action == DROP:
            count = _add(splices, count, start, after, NO_TEXT, 0)
        elif action == NAME:
            count = _add(splices, count, start, i64(bounds[first + width]) - 1, HEADER_TEXT, 0)
        else:
            width = min(width, table_width) if action == CHANGE else 0
            cells, at = bounds[first : first + width + 1], start if action == CHANGE else after
            is_open = action != CHANGE and at > 0 and data[at - 1] not in (CR, LF)
            if is_open:
                count = _add(splices, count, at, at, LINE_END_TEXT, 0)
            count, at = _plan_row(
                data, cells, at, dialect, origins, lanes, codes[row], fields, traits, splices, count
            )
            if action == CHANGE and at < i64(cells[width]) - 1:
                count = _add(splices, count, at, i64(cells[width]) - 1, NO_TEXT, 0)
            elif action == ADD and not is_open:
                count = _add(splices, count, at, at, LINE_END_TEXT, 0)
    return count


@helper
def _copy(source: Bytes, start: int, stop: int, target: Bytes, size: int) -> int:
    for offset in range(stop - start):
        target[u64(size + offset)] = source[u64(start + offset)]
    return size + stop - start


@kernel
def make_splices(
    data: Bytes,
    copied: int,
    splices: Ints,
    texts: Bytes,
    starts: Ints,
    dialect: tuple[int, bool],
    output: Bytes,
    ends: Ints,
) -> None:
    """Write `data` from `copied` to its last splice, and note where each splice `ends` there."""
    size, (delimiter, backslashes) = 0, dialect
    for index in range(len(splices)):
        size = _copy(data, copied, splices[index, 0], output, size)
        copied, text, style = splices[index, 1], splices[index, 2], splices[index, 3]
        if style & AFTER_DELIMITER:
            output[size] = delimiter
            size += 1
        if style & QUOTED:
            output[size] = QUOTE
            for position in range(starts[text], starts[text + 1]):
                if texts[position] == QUOTE:
                    size += 1
                    output[size] = BACKSLASH if backslashes else QUOTE
                size += 1
                output[size] = texts[position]
            output[size + 1] = QUOTE
            size += 2
        else:
            size = _copy(texts, starts[text], starts[text + 1], output, size)
        ends[index] = size
