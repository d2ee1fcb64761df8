"""Count and list the rows that hold itemsets, on one bitset an item.

Items are named by *rank* here, rarest first. A *cover*, the rows that hold a prefix, is kept as
its non-zero words and their places. Where many candidates share a sparse cover, the bitsets that
they need are first *projected*: squeezed down to the cover's own rows.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import types
from numba.extending import intrinsic

from lowlift.arrays import Codes, Ints, Words
from lowlift.jit import helper, lean_kernel

ONE = np.uint64(1)
PROJECTION_COST = 4  # of one word, counted in intersections of one word


class Bitsets(NamedTuple):
    """The rows of each item. The rarest, which only ever lead an itemset, are plain lists."""

    width: int
    words: Words
    rare_starts: Ints
    rare_rows: Codes


class Candidates(NamedTuple):
    """Sorted itemsets of one size: `prefixes[i]` with each of `lasts[starts[i]:starts[i + 1]]`."""

    prefixes: Codes
    starts: Ints
    lasts: Codes


class _Covers(NamedTuple):
    """For each depth of the current prefix: its cover, and the frame of bitsets that it is in."""

    places: Any
    words: Words
    lengths: Ints
    frames: Ints


class _Frames(NamedTuple):
    """Frame 0 is the bitsets themselves; frame d + 1 is their projection on depth d's cover."""

    item_starts: Ints
    ends: Ints
    words: Words
    needed: Codes
    needed_in: Ints
    moves: Words


def build(codes: list[Codes], ranks: list[Codes], rare: int, items: int) -> Bitsets:
    """Index some rows. `ranks` maps each column's codes to ranks, or to -1 for items left out."""
    width = -(-len(codes[0]) // 64)
    words = np.zeros((items - rare) * width, np.uint64)
    rare_counts = np.zeros(rare + 1, np.int64)
    used = [(column, rank) for column, rank in zip(codes, ranks, strict=True) if len(rank)]
    with_rare = [pair for pair in used if _set_bits(*pair, width, words, rare_counts)]
    rare_starts = np.cumsum(rare_counts)
    rare_rows, cursors = np.empty(rare_starts[-1], np.int32), rare_starts[:-1].copy()
    for pair in with_rare:
        _list_rare(*pair, cursors, rare_rows)
    return Bitsets(width, words, rare_starts, rare_rows)


def count(bitsets: Bitsets, candidates: Candidates, supports: Ints) -> None:
    """Add the rows that hold each candidate to its support."""
    depth, width = candidates.prefixes.shape[1], bitsets.width
    rare = len(bitsets.rare_starts) - 1
    items = rare + len(bitsets.words) // width
    frames = _Frames(
        item_starts=np.empty((depth + 1, items), np.int64),
        ends=np.zeros(depth + 1, np.int64),
        # Each projection is at most half as wide as the frame that it comes from.
        words=np.empty((items - rare) * (width + depth), np.uint64),
        needed=np.empty(items, np.int32),
        needed_in=np.full(items, -1, np.int64),
        moves=np.empty((9, width), np.uint64),
    )
    frames.item_starts[0] = (np.arange(items) - rare) * width
    _count(bitsets, candidates, _new_covers(depth, width), frames, supports)


def holders(bitsets: Bitsets, itemsets: Codes) -> tuple[Ints, Ints]:
    """Pair each itemset, given as ranks padded with -1, with each row that holds it."""
    covers, pairs = _new_covers(1, bitsets.width), np.empty((2, 4096), np.int64)
    found = _list_holders(bitsets, itemsets, covers, pairs)
    if found > pairs.shape[1]:
        pairs = np.empty((2, found), np.int64)
        _list_holders(bitsets, itemsets, covers, pairs)
    return pairs[0, :found], pairs[1, :found]


def _new_covers(depth: int, width: int) -> _Covers:
    shape = depth, width + 1
    lengths, frames = np.zeros((2, depth), np.int64)
    return _Covers(np.empty(shape, np.uint32), np.empty(shape, np.uint64), lengths, frames)


@intrinsic
def _popcount(_context: Any, word: Any) -> Any:
    def generate(_target: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return builder.ctpop(args[0])

    return types.int64(types.uint64), generate


@lean_kernel
def _set_bits(codes: Codes, ranks: Codes, width: int, words: Words, rare_counts: Ints) -> bool:
    rare, has_rare = len(rare_counts) - 1, False
    for row in range(len(codes)):
        rank = ranks[np.uint32(codes[row])]
        if rank >= rare:
            words[np.uint64((rank - rare) * width + (row >> 6))] |= ONE << np.uint64(row & 63)
        elif rank >= 0:
            rare_counts[rank + 1] += 1
            has_rare = True
    return has_rare


@lean_kernel
def _list_rare(codes: Codes, ranks: Codes, cursors: Ints, rare_rows: Codes) -> None:
    for row in range(len(codes)):
        rank = ranks[codes[row]]
        if 0 <= rank < len(cursors):
            rare_rows[cursors[rank]] = row
            cursors[rank] += 1


@helper
def _load_root(bitsets: Bitsets, item: int, covers: _Covers) -> None:
    rare, length = len(bitsets.rare_starts) - 1, 0
    if item >= rare:
        for place in range(bitsets.width):
            word = bitsets.words[(item - rare) * bitsets.width + place]
            covers.places[0, length], covers.words[0, length] = place, word
            length += word != 0
    else:
        for at in range(bitsets.rare_starts[item], bitsets.rare_starts[item + 1]):
            row = bitsets.rare_rows[at]
            if length == 0 or covers.places[0, length - 1] != row >> 6:
                covers.places[0, length], covers.words[0, length] = row >> 6, 0
                length += 1
            covers.words[0, length - 1] |= ONE << np.uint64(row & 63)
    covers.lengths[0], covers.frames[0] = length, 0


@helper
def _intersect(covers: _Covers, source: int, target: int, words: Words, start: int) -> None:
    length = np.uint64(0)
    for at in range(covers.lengths[source]):
        place = covers.places[source, at]
        word = covers.words[source, at] & words[np.uint64(start + place)]
        covers.places[target, length], covers.words[target, length] = place, word
        length += np.uint64(word != 0)
    covers.lengths[target], covers.frames[target] = length, covers.frames[source]


@lean_kernel
def _list_holders(bitsets: Bitsets, itemsets: Codes, covers: _Covers, pairs: Ints) -> int:
    rare, found = len(bitsets.rare_starts) - 1, 0
    for itemset in range(len(itemsets)):
        _load_root(bitsets, itemsets[itemset, 0], covers)
        for depth in range(1, itemsets.shape[1]):
            item = itemsets[itemset, depth]
            if item >= 0:
                _intersect(covers, 0, 0, bitsets.words, (item - rare) * bitsets.width)
        for at in range(covers.lengths[0]):
            word = covers.words[0, at]
            while word:
                if found < pairs.shape[1]:
                    pairs[0, found] = itemset
                    pairs[1, found] = 64 * covers.places[0, at] + _popcount(~word & (word - ONE))
                found += 1
                word &= word - ONE
    return found


@lean_kernel
def _count(
    bitsets: Bitsets, candidates: Candidates, covers: _Covers, frames: _Frames, supports: Ints
) -> None:
    prefixes, starts, lasts = candidates
    deepest = prefixes.shape[1] - 1
    for prefix in range(len(prefixes)):
        shared = 0
        while prefix and prefixes[prefix, shared] == prefixes[prefix - 1, shared]:
            shared += 1
        for depth in range(shared, deepest + 1):
            if depth == 0:
                _load_root(bitsets, prefixes[prefix, 0], covers)
            else:
                frame = covers.frames[depth - 1]
                start = frames.item_starts[frame, prefixes[prefix, depth]]
                _intersect(
                    covers, depth - 1, depth, frames.words if frame else bitsets.words, start
                )
            if depth < deepest and covers.lengths[depth] > 4:
                _project_if_cheaper(bitsets.words, candidates, prefix, depth, covers, frames)
        frame = covers.frames[deepest]
        words = frames.words if frame else bitsets.words
        places, cover = covers.places[deepest], covers.words[deepest]
        for candidate in range(starts[prefix], starts[prefix + 1]):
            start, support = frames.item_starts[frame, lasts[candidate]], 0
            for at in range(covers.lengths[deepest]):
                support += _popcount(cover[at] & words[np.uint64(start + places[at])])
            supports[candidate] += support


@helper
def _project_if_cheaper(
    words: Words, candidates: Candidates, prefix: int, depth: int, covers: _Covers, frames: _Frames
) -> None:
    length, rows = covers.lengths[depth], 0
    for at in range(length):
        rows += _popcount(covers.words[depth, at])
    width = rows // 64 + 1
    if 2 * width > length:
        return
    uses, needed = _list_needed(candidates, prefix, depth, frames)
    if uses * (length - width) < PROJECTION_COST * (needed + 4) * length:
        return
    frame = covers.frames[depth]
    source = frames.words if frame else words
    _plan_moves(covers.words[depth], length, frames.moves)
    end = frames.ends[frame]
    for at in range(needed):
        item = frames.needed[at]
        start = frames.item_starts[frame, item]
        _squeeze(source, start, covers.places[depth], length, frames.moves, frames.words, end)
        frames.item_starts[depth + 1, item] = end
        end += width
    for place in range(width):
        covers.places[depth, place], covers.words[depth, place] = place, ~np.uint64(0)
    frames.ends[depth + 1], covers.lengths[depth], covers.frames[depth] = end, width, depth + 1


@helper
def _list_needed(
    candidates: Candidates, first: int, depth: int, frames: _Frames
) -> tuple[int, int]:
    """List the items that are intersected with this cover; count those uses, and the items."""
    prefixes, starts, lasts = candidates
    visit, size = first * prefixes.shape[1] + depth, prefixes.shape[1]
    uses = needed = 0
    for prefix in range(first, len(prefixes)):
        for at in range(depth + 1):
            if prefixes[prefix, at] != prefixes[first, at]:
                return uses, needed
        extensions = starts[prefix + 1] - starts[prefix]
        uses += 2 + extensions
        for at in range(depth + 1, size + extensions):
            item = prefixes[prefix, at] if at < size else lasts[starts[prefix] + at - size]
            if frames.needed_in[item] != visit:
                frames.needed_in[item], frames.needed[needed] = visit, item
                needed += 1
    return uses, needed


@helper
def _plan_moves(cover: Words, length: int, moves: Words) -> None:
    """For each word, the six shifts that pack the cover's bits (Hacker's Delight, "compress").

    Rows 0 to 5 of `moves` are the bits that each shift moves, 6 the cover, 7 its bit count, and
    row 8 is spare.
    """
    for at in range(length):
        mask = cover[at]
        moves[6, at], moves[7, at] = mask, _popcount(mask)
        gaps = ~mask << ONE
        for step in range(6):
            parity = gaps
            for power in range(6):
                parity ^= parity << np.uint64(1 << power)
            moved = parity & mask
            moves[step, at] = moved
            mask = (mask ^ moved) | (moved >> np.uint64(1 << step))
            gaps &= ~parity


@helper
def _squeeze(
    source: Words, start: int, places: Any, length: int, moves: Words, target: Words, end: int
) -> None:
    # Three loops, so that the middle one runs on vectors.
    for at in range(length):
        moves[8, at] = source[np.uint64(start + places[at])]
    for at in range(length):
        word = moves[8, at] & moves[6, at]
        for step in range(6):
            moved = word & moves[step, at]
            word = (word ^ moved) | (moved >> np.uint64(1 << step))
        moves[8, at] = word
    pending = filled = np.uint64(0)
    place = np.uint64(end)
    for at in range(length):
        word = moves[8, at]
        pending |= word << filled
        target[place] = pending
        spilled = (word >> ONE) >> (np.uint64(63) - filled)
        filled += moves[7, at]
        is_full = filled >> np.uint64(6)
        pending = spilled if is_full else pending
        place += is_full
        filled &= np.uint64(63)
    target[place] = pending
