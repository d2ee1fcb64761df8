"""Counting and listing the rows that hold itemsets, by intersecting one bitset for each item.

Items are named by *rank* here: their place in order of support, rarest first. A prefix's *cover* is
the bitset of the rows that hold it. Where many candidates share a prefix that few rows hold, the
bitsets that they need are first *projected*: the bits of all other rows are dropped, so that each
later intersection reads fewer words.
"""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import binding, ir
from numba import config, types
from numba.extending import intrinsic

from lowlift.arrays import Codes, Flags, Ints, Words
from lowlift.runtime.jit import helper, kernel
from lowlift.table.codes import count_codes

ONE = np.uint64(1)
NARROW = 16  # A cover of at most this many words gains too little from projection.
HAS_PEXT = (
    not config.CPU_NAME
    and not config.CPU_FEATURES
    and binding.get_host_cpu_features().get("bmi2", False)
)
# Projecting one word costs as much as intersecting this many.
PROJECTION_COST = 4 if HAS_PEXT else 16


class Bitsets(NamedTuple):
    """The rows that hold each item: a list for each rare item, and a bitset for each other.

    The rare items have the lowest ranks, and may occur only as the first item of an itemset.
    """

    width: int  # 64-bit words in one bitset
    words: Words  # the bitsets, end to end in order of rank
    rare_starts: Ints  # where each rare item's list starts in `rare_rows`
    rare_rows: Codes


class Candidates(NamedTuple):
    """Sorted itemsets of one size: `prefixes[i]` with each of `lasts[starts[i]:starts[i + 1]]`."""

    prefixes: Codes
    starts: Ints
    lasts: Codes


class _Covers(NamedTuple):
    """A stack of covers: entry d is the cover of the first d + 1 items of the current prefix."""

    words: Words
    lengths: Ints  # the words in use
    rows: Ints  # the rows covered
    frames: Ints  # the frame (see `_Frames`) whose bitsets line up with the cover
    is_sparse: Flags  # If the first item is rare, only the words at `places` are kept.
    places: Any
    spare: Words  # scratch for `_align`


class _Frames(NamedTuple):
    """Versions of the items' bitsets, called frames.

    Frame 0 is the original bitsets. Frame d + 1 is their projection on the cover at depth d.
    """

    item_starts: Ints  # by frame and item, where the bitset starts
    ends: Ints  # where each frame ends in `words`
    words: Words  # the projected bitsets; frame 0 stays in `Bitsets.words`
    needed: Codes  # the items to project next
    needed_in: Ints  # for each item, the last visit to a cover that listed it as needed


def build(codes: list[Codes], ranks: list[Codes], rare: int, items: int) -> Bitsets:
    """Build the bitsets of some rows, for `items` ranks of which the first `rare` get lists.

    `ranks` maps each column's codes to ranks, or to -1 for items left out.
    """
    width = -(-len(codes[0]) // 64)
    words = np.zeros(max((items - rare) * width, 1), np.uint64)
    rows, found = np.empty(len(codes[0]) + 1, np.int32), [np.empty((2, 0), np.int32)]
    for column, rank in zip(codes, ranks, strict=True):
        if len(rank):
            own = rows[: _set_bits(column, rank, rare, width, words, rows)]
            found.append(np.stack([rank[column[own]], own]))
    rare_ranks, rare_rows = np.concatenate(found, axis=1)
    rare_starts = np.append(0, np.cumsum(count_codes(rare_ranks, rare)))
    listed = np.empty_like(rare_rows)
    _list_rare(rare_ranks, rare_rows, rare_starts[:-1].copy(), listed)
    return Bitsets(width, words[: (items - rare) * width], rare_starts, listed)


def count(bitsets: Bitsets, candidates: Candidates, supports: Ints) -> None:
    """Count the rows that hold each candidate, and add the counts to `supports`."""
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
    )
    frames.item_starts[0] = (np.arange(items) - rare) * width
    _count(bitsets, candidates, _new_covers(depth, width), frames, supports)


def holders(bitsets: Bitsets, itemsets: Codes) -> tuple[Ints, Ints]:
    """Pair each itemset, given as ranks padded with -1, with each row that holds it."""
    covers, room, found = _new_covers(1, bitsets.width), 0, 64 * bitsets.width
    while found > room:
        room, pairs = found, np.empty((2, found), np.int64)
        found = _list_holders(bitsets, itemsets, covers, pairs)
    return pairs[0, :found], pairs[1, :found]


def _new_covers(depth: int, width: int) -> _Covers:
    words, counts = np.empty((depth + 1, width), np.uint64), np.zeros((3, depth), np.int64)
    is_sparse, places = np.zeros(depth, np.bool_), np.empty(width, np.uint32)
    return _Covers(words, counts[0], counts[1], counts[2], is_sparse, places, words[depth])


@intrinsic
def _popcount(_context: Any, word: Any) -> Any:
    def generate(_target: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return builder.ctpop(args[0])

    return types.int64(types.uint64), generate


@intrinsic
def _extract_in_hardware(_context: Any, word: Any, mask: Any) -> Any:
    def generate(_target: Any, builder: Any, _signature: Any, args: Any) -> Any:
        kind = ir.FunctionType(args[0].type, [args[0].type] * 2)
        return builder.call(
            builder.module.declare_intrinsic("llvm.x86.bmi.pext.64", fnty=kind), args
        )

    return types.uint64(types.uint64, types.uint64), generate


@helper
def _extract_bit_by_bit(word: np.uint64, mask: np.uint64) -> np.uint64:
    """Pack the bits of `word` that `mask` selects into the low bits, as x86's PEXT does."""
    packed = np.uint64(0)
    for place in range(_popcount(mask)):
        packed |= np.uint64(word & mask & ~(mask - ONE) != 0) << np.uint64(place)
        mask &= mask - ONE
    return packed


_extract = _extract_in_hardware if HAS_PEXT else _extract_bit_by_bit


@kernel
def _set_bits(codes: Codes, ranks: Codes, rare: int, width: int, words: Words, rows: Codes) -> int:
    """Set the bits of one column's common items, and put the rows of its rare items in `rows`.

    Return the number of rows listed.
    """
    listed = 0
    for row in range(len(codes)):
        rank = ranks[np.uint32(codes[row])]
        # Branch-free, since a branch here would be unpredictable. A rare item sets no bit.
        is_common = np.uint64(rank >= rare)
        place = np.uint64((rank - rare) * width + (row >> 6)) * is_common
        words[place] |= is_common << np.uint64(row & 63)
        rows[np.uint64(listed)] = row
        listed += int(np.uint32(rank) < np.uint32(rare))
    return listed


@kernel
def _list_rare(ranks: Codes, rows: Codes, cursors: Ints, listed: Codes) -> None:
    """Group the rows by rank, as the last pass of a counting sort."""
    for at in range(len(rows)):
        listed[cursors[ranks[at]]] = rows[at]
        cursors[ranks[at]] += 1


@helper
def _load_root(bitsets: Bitsets, item: int, covers: _Covers) -> None:
    """Make the cover at depth 0 the rows of one item."""
    rare, length, rows = len(bitsets.rare_starts) - 1, 0, 0
    covers.frames[0], covers.is_sparse[0] = 0, item < rare
    if item >= rare:
        length, own, cover = (
            bitsets.width,
            bitsets.words[(item - rare) * bitsets.width :],
            covers.words[0],
        )
        for place in range(length):
            cover[place] = own[place]
            rows += _popcount(own[place])
    else:
        rows = bitsets.rare_starts[item + 1] - bitsets.rare_starts[item]
        for row in bitsets.rare_rows[bitsets.rare_starts[item] : bitsets.rare_starts[item + 1]]:
            if length == 0 or covers.places[length - 1] != row >> 6:
                covers.places[length], covers.words[0, length] = row >> 6, 0
                length += 1
            covers.words[0, length - 1] |= ONE << np.uint64(row & 63)
    covers.lengths[0], covers.rows[0] = length, rows


@helper
def _align(covers: _Covers, depth: int, bitset: Words, spare: Words) -> Words:
    """Return the bitset's words that line up with a cover's, copied to `spare` if it is sparse.

    With both contiguous, a loop over the two can use vector instructions.
    """
    if not covers.is_sparse[depth]:
        return bitset
    for at in range(covers.lengths[depth]):
        spare[at] = bitset[covers.places[at]]
    return spare


@helper
def _intersect(covers: _Covers, source: int, target: int, bitset: Words) -> None:
    """Set the cover at depth `target` to the cover at depth `source` AND the bitset."""
    words, old, new, rows = (
        _align(covers, source, bitset, covers.spare),
        covers.words[source],
        covers.words[target],
        0,
    )
    for at in range(covers.lengths[source]):
        new[at] = old[at] & words[at]
        rows += _popcount(new[at])
    covers.rows[target], covers.lengths[target] = rows, covers.lengths[source]
    covers.frames[target], covers.is_sparse[target] = (
        covers.frames[source],
        covers.is_sparse[source],
    )


@kernel
def _list_holders(bitsets: Bitsets, itemsets: Codes, covers: _Covers, pairs: Ints) -> int:
    """Fill `pairs` with (itemset, row) as far as they fit, and return how many there are in all."""
    rare, found = len(bitsets.rare_starts) - 1, 0
    for itemset in range(len(itemsets)):
        _load_root(bitsets, itemsets[itemset, 0], covers)
        for depth in range(1, itemsets.shape[1]):
            item = itemsets[itemset, depth]
            if item >= 0:
                _intersect(covers, 0, 0, bitsets.words[(item - rare) * bitsets.width :])
        for at in range(covers.lengths[0]):
            word, place = covers.words[0, at], covers.places[at] if covers.is_sparse[0] else at
            while word:
                if found < pairs.shape[1]:
                    pairs[0, found] = itemset
                    pairs[1, found] = 64 * place + _popcount(~word & (word - ONE))
                found += 1
                word &= word - ONE
    return found


@kernel
def _count(
    bitsets: Bitsets, candidates: Candidates, covers: _Covers, frames: _Frames, supports: Ints
) -> None:
    """Add to `supports`, reusing the covers that each prefix shares with the one before it."""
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
                words = frames.words if frame else bitsets.words
                _intersect(
                    covers,
                    depth - 1,
                    depth,
                    words[frames.item_starts[frame, prefixes[prefix, depth]] :],
                )
            if depth < deepest and covers.lengths[depth] > NARROW:
                _project_if_cheaper(bitsets.words, candidates, prefix, depth, covers, frames)
        frame = covers.frames[deepest]
        words = frames.words if frame else bitsets.words
        cover = covers.words[deepest]
        for candidate in range(starts[prefix], starts[prefix + 1]):
            bitset = _align(
                covers, deepest, words[frames.item_starts[frame, lasts[candidate]] :], covers.spare
            )
            support = 0
            for at in range(covers.lengths[deepest]):
                support += _popcount(cover[at] & bitset[at])
            supports[candidate] += support


@helper
def _project_if_cheaper(
    words: Words, candidates: Candidates, prefix: int, depth: int, covers: _Covers, frames: _Frames
) -> None:
    """Project on the cover at `depth`, if that halves its width and saves more than it costs."""
    length, width = covers.lengths[depth], covers.rows[depth] // 64 + 1
    if 2 * width > length:
        return
    uses, needed = _list_needed(candidates, prefix, depth, frames)
    if uses * (length - width) < PROJECTION_COST * needed * length:
        return
    frame = covers.frames[depth]
    source = frames.words if frame else words
    end = frames.ends[frame]
    for at in range(needed):
        item = frames.needed[at]
        start = frames.item_starts[frame, item]
        _squeeze(
            _align(covers, depth, source[start:], covers.spare),
            covers.words[depth, :length],
            frames.words[end:],
        )
        frames.item_starts[depth + 1, item] = end
        end += width
    for place in range(width):
        covers.words[depth, place] = ~np.uint64(0)
    covers.is_sparse[depth] = False
    frames.ends[depth + 1], covers.lengths[depth], covers.frames[depth] = end, width, depth + 1


@helper
def _list_needed(
    candidates: Candidates, first: int, depth: int, frames: _Frames
) -> tuple[int, int]:
    """List in `frames.needed` the items that will be intersected with the cover at `depth`.

    Return an estimate of the number of those intersections, and the number of distinct items.
    """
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
def _squeeze(bitset: Words, cover: Words, target: Words) -> None:
    """Project a bitset: write its bits at the cover's rows to `target`, with no gaps."""
    pending = filled = place = np.uint64(0)
    for at in range(len(cover)):
        word = _extract(bitset[at], cover[at])
        pending |= word << filled
        target[place] = pending
        spilled = (word >> ONE) >> (np.uint64(63) - filled)
        filled += np.uint64(_popcount(cover[at]))
        is_full = filled >> np.uint64(6)
        pending = spilled if is_full else pending
        place += is_full
        filled &= np.uint64(63)
    target[place] = pending
