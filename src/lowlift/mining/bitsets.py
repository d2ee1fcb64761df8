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
from numba.core import cgutils
from numba.extending import intrinsic
from numpy import uint64 as u64
from numpy.typing import NDArray

from lowlift.arrays import Codes, Indexes, Ints, Words
from lowlift.runtime.bits import trailing_zeros
from lowlift.runtime.jit import helper, kernel

ONE = u64(1)
BLOCK = 8  # The words that are intersected at once. Each bitset has whole blocks.
NARROW = 8 * BLOCK  # A cover of at most this many words gains too little from projection.
HAS_PEXT = (
    not config.CPU_NAME
    and not config.CPU_FEATURES
    and binding.get_host_cpu_features().get("bmi2", False)
)
# Projecting one word costs as much as intersecting this many.
PROJECTION_COST = 4 if HAS_PEXT else 16

Plan = NDArray[np.uint16]
"""How to project on a cover. For each of its words that has rows: where it lies, the number of its
rows less one, and the word of the projection that takes them. So a bitset has at most 2¹⁶ words."""
SOURCE, SHIFT, TARGET = range(3)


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

    prefixes: Indexes
    starts: Ints
    lasts: Indexes


def build(codes: list[Codes], ranks: list[Codes], rare: int, items: int) -> Bitsets:
    """Build the bitsets of some rows, for `items` ranks of which the first `rare` get lists.

    `ranks` maps each column's codes to ranks, or to -1 for items left out.
    """
    width = -(-len(codes[0]) // (64 * BLOCK)) * BLOCK
    words = _aligned_words(max((items - rare) * width, 1))
    words.fill(0)
    rows, found = np.empty(len(codes[0]) + 1, np.int32), [np.empty((2, 0), np.int32)]
    for column, rank in zip(codes, ranks, strict=True):
        if len(rank):
            own = rows[: _set_bits(column, rank, rare, width, words, rows)]
            found.append(np.stack([rank[column[own]], own]))
    rare_ranks, rare_rows = np.concatenate(found, axis=1)
    rare_starts = np.append(0, np.cumsum(np.bincount(rare_ranks, minlength=rare)))
    listed = np.empty_like(rare_rows)
    _list_rare(rare_ranks, rare_rows, rare_starts[:-1].copy(), listed)
    return Bitsets(width, words[: (items - rare) * width], rare_starts, listed)


def count(bitsets: Bitsets, candidates: Candidates, supports: Ints) -> None:
    """Count the rows that hold each candidate, and add the counts to `supports`."""
    size, width = candidates.prefixes.shape[1], bitsets.width
    rare = len(bitsets.rare_starts) - 1
    items = rare + len(bitsets.words) // width
    item_starts = np.zeros((size + 1, items), np.int64)
    item_starts[0] = np.arange(-rare * width, len(bitsets.words), width)
    # But for the first and their padding, projections have 2/3 of their source's width at most.
    scratch = _aligned_words((size + 1) * width + 3 * (items - rare) * (width + size * BLOCK))
    stack, needed = np.empty((size, 3), np.int64), np.empty(items + 1, np.uint32)
    plan = np.empty((width, 3), np.uint16)
    _count(bitsets, candidates, scratch, stack, item_starts, needed, plan, supports)


def holders(bitsets: Bitsets, itemsets: Codes) -> tuple[Ints, Ints]:
    """Pair each itemset, given as ranks padded with -1, with each row that holds it."""
    cover, room, found = _aligned_words(bitsets.width), 0, 64 * bitsets.width
    while found > room:
        room, pairs = found, np.empty((2, found + 1), np.int64)
        found = _list_holders(bitsets, itemsets, cover, pairs)
    return pairs[0, :found], pairs[1, :found]


def _aligned_words(count: int) -> Words:
    """Room in which no block straddles two cache lines."""
    words = np.empty(count + BLOCK, np.uint64)
    skipped = -words.__array_interface__["data"][0] // 8 % BLOCK
    return words[skipped : skipped + count]


@intrinsic
def _intersect(_context: Any, length: Any, left: Any, right: Any, target: Any) -> Any:
    """Count the bits that two bitsets share, and write them to `target` unless that is None.

    Each is an array and the place in it where `length` words start. A loop that LLVM vectorises by
    itself takes longer to compile, and to enter and leave.
    """

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        number = ir.IntType(64)
        block = ir.VectorType(number, BLOCK)

        def address(argument: int, offset: Any) -> Any:
            kind = (length, left, right, target)[argument][0]
            array, start = cgutils.unpack_tuple(builder, arguments[argument])
            words = context.make_array(kind)(context, builder, array)
            place = builder.add(start, offset)
            if context.enable_boundscheck:
                last = builder.add(place, number(BLOCK - 1))
                cgutils.do_boundscheck(context, builder, last, words.nitems)
            return builder.bitcast(builder.gep(words.data, [place]), block.as_pointer())

        def call(name: str, result: Any, value: Any) -> Any:
            kind, name = ir.FunctionType(result, [block]), f"llvm.{name}.v{BLOCK}i64"
            return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), [value])

        counts = cgutils.alloca_once_value(builder, block(None))
        with cgutils.for_range_slice(builder, number(0), arguments[0], number(BLOCK)) as (at, _):
            both = builder.and_(*(builder.load(address(one, at), align=8) for one in (1, 2)))
            if target != types.none:
                builder.store(both, address(3, at), align=8)
            builder.store(builder.add(builder.load(counts), call("ctpop", block, both)), counts)
        return call("vector.reduce.add", number, builder.load(counts))

    return types.int64(types.int64, left, right, target), generate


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
    packed = u64(0)
    for place in range(_popcount(mask)):
        packed |= u64(word & mask & ~(mask - ONE) != 0) << u64(place)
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
        is_common = u64(rank >= rare)
        place = u64((rank - rare) * width + (row >> 6)) * is_common
        words[place] |= is_common << u64(row & 63)
        rows[u64(listed)] = row
        listed += 1 if np.uint32(rank) < np.uint32(rare) else 0
    return listed


@kernel
def _list_rare(ranks: Codes, rows: Codes, cursors: Ints, listed: Codes) -> None:
    """Group the rows by rank, as the last pass of a counting sort."""
    for at in range(len(rows)):
        listed[cursors[ranks[at]]] = rows[at]
        cursors[ranks[at]] += 1


@kernel
def _list_holders(bitsets: Bitsets, itemsets: Codes, cover: Words, pairs: Ints) -> int:
    """Fill `pairs` with (itemset, row) as far as they fit, and return how many there are in all."""
    width, words, rare_starts, rare_rows = bitsets
    rare, room, found = len(rare_starts) - 1, pairs.shape[1] - 1, 0
    for itemset in range(len(itemsets)):
        root, size = itemsets[itemset, 0], itemsets.shape[1]
        while itemsets[itemset, size - 1] < 0:
            size -= 1
        if root < rare:
            first, stop = rare_starts[root], rare_starts[root + 1]
        else:
            first, stop, own = 0, width, (words, (root - rare) * width)
            for depth in range(size):
                item = itemsets[itemset, depth]
                _intersect(width, own, (words, (item - rare) * width), (cover, u64(0)))
                own = (cover, 0)
        for at in range(first, stop):
            if root < rare:
                place, word = rare_rows[at] >> 6, ONE << u64(rare_rows[at] & 63)
                for depth in range(1, size):
                    word &= words[(itemsets[itemset, depth] - rare) * width + place]
            else:
                place, word = at, cover[u64(at)]
            while word:
                pair = found if found < room else room
                pairs[0, pair], pairs[1, pair] = itemset, u64(64 * place) + trailing_zeros(word)
                found += 1
                word &= word - ONE
    return found


@kernel
def _count(
    bitsets: Bitsets,
    candidates: Candidates,
    scratch: Words,
    stack: Ints,
    item_starts: Ints,
    needed: Indexes,
    plan: Plan,
    supports: Ints,
) -> None:
    """Add to `supports`, reusing the covers that each prefix shares with the one before it.

    `scratch` holds the words of a cover that is being projected, then the cover of the prefix's
    first item, of its first two and so on, and then the *frames*. Frame d + 1 has bitsets projected
    on the cover at depth d, and frame 0 is the original bitsets; `item_starts[frame, item]` says
    where each starts. `stack` has each cover's length and frame, and where that frame ends.
    """
    width, words, rare_starts, rare_rows = bitsets
    prefixes, starts, lasts = candidates
    size = prefixes.shape[1]
    for prefix in range(len(prefixes)):
        shared = 0
        while prefix and prefixes[prefix, shared] == prefixes[prefix - 1, shared]:
            shared += 1
        length, frame, end = width, 0, (size + 1) * width
        if shared:
            length, frame, end = stack[shared - 1, 0], stack[shared - 1, 1], stack[shared - 1, 2]
        for depth in range(shared, size):
            item, cover = prefixes[prefix, depth], (depth + 1) * width
            source = scratch if frame else words
            bitset = (source, item_starts[frame, item])
            above = (scratch, cover - width) if depth else bitset
            is_rare, rows = item < len(rare_starts) - 1, 64 * length
            if not is_rare and depth < size - 1 and length > NARROW:
                rows = _intersect(length, above, bitset, (scratch, cover))
            elif not is_rare:  # With no use for the count, this is quicker.
                _intersect(length, above, bitset, (scratch, cover))
            if is_rare or 3 * rows <= 64 * length:
                uses, wanted = _list_needed(candidates, prefix, depth, item_starts, needed)
                # Making the plan costs as much as two items. A packed word holds about 48 rows.
                cost = PROJECTION_COST * (wanted + 2) * np.minimum(rows, length)
                if is_rare or cost < uses * (length - rows // 48 - BLOCK):
                    if is_rare:  # It has no bitset, and so is always projected on.
                        filled = _list_rare_words(rare_rows, rare_starts, item, scratch, plan)
                    else:
                        filled = _list_words(cover, length, scratch, plan)
                    length = _pack(scratch, plan, filled, cover)
                    for at in range(wanted):
                        start = item_starts[frame, needed[at]]
                        _squeeze(source, start, scratch, plan, filled, end)
                        item_starts[depth + 1, needed[at]] = end
                        end += length
                    frame = depth + 1
            stack[depth, 0], stack[depth, 1], stack[depth, 2] = length, frame, end
        source = scratch if frame else words
        for at in range(starts[prefix], starts[prefix + 1]):
            bitset = (source, item_starts[frame, lasts[u64(at)]])
            supports[u64(at)] += _intersect(length, (scratch, size * width), bitset, None)


@helper
def _list_words(cover: int, length: int, scratch: Words, plan: Plan) -> int:
    """Put the words that hold a cover's rows at the start of `scratch`, and return their number."""
    filled = 0
    for at in range(length):
        word = scratch[u64(cover + at)]
        scratch[u64(filled)], plan[u64(filled), SOURCE] = word, at
        filled += word != 0
    return filled


@helper
def _list_rare_words(rows: Codes, starts: Ints, item: int, scratch: Words, plan: Plan) -> int:
    """Do as `_list_words` does, for the rows of a rare item."""
    filled, place, word = 0, -1, u64(0)
    for at in range(starts[item], starts[item + 1]):
        row = rows[u64(at)]
        is_new, place = row >> 6 != place, row >> 6
        word = (u64(0) if is_new else word) | ONE << u64(row & 63)
        filled += is_new
        scratch[u64(filled - 1)], plan[u64(filled - 1), SOURCE] = word, place
    return filled


@helper
def _list_needed(
    candidates: Candidates, first: int, depth: int, item_starts: Ints, needed: Indexes
) -> tuple[int, int]:
    """List in `needed` the items that will be intersected with the cover at `depth`.

    Return an estimate of the number of those intersections, and the number of distinct items. The
    starts in the frame that is yet to be made serve to mark the items that are listed.
    """
    prefixes, starts, lasts = candidates
    size, mark = prefixes.shape[1], -1 - first
    uses = wanted = 0
    for prefix in range(first, len(prefixes)):
        for at in range(depth + 1):
            if prefixes[u64(prefix), at] != prefixes[u64(first), at]:
                return uses, wanted
        start, stop = starts[u64(prefix)], starts[u64(prefix + 1)]
        uses += 1 + stop - start
        for at in range(start + depth + 1 - size, stop):
            item = prefixes[u64(prefix), u64(at - start + size)] if at < start else lasts[u64(at)]
            needed[u64(wanted)] = item
            wanted += item_starts[u64(depth + 1), item] != mark
            item_starts[u64(depth + 1), item] = mark
    return uses, wanted


@helper
def _pack(scratch: Words, plan: Plan, filled: int, cover: int) -> int:
    """Complete the plan, write the cover's own projection at `cover`, and return its length.

    The rows of a word stay together. That wastes some bits, but spares `_squeeze` the splitting.
    """
    target = used = 0
    scratch[cover] = 0
    for at in range(filled):
        rows = _popcount(scratch[at])
        is_full = used + rows > 64
        target += is_full
        used = rows if is_full else used + rows
        plan[at, SHIFT], plan[at, TARGET] = rows - 1, target
        scratch[u64(cover + target)] = ~u64(0) >> u64(64 - used)
    while (target := target + 1) % BLOCK:
        scratch[u64(cover + target)] = 0
    return target


@helper
def _squeeze(source: Words, start: int, scratch: Words, plan: Plan, filled: int, end: int) -> None:
    """Project the bitset at `start` to `end`. The bits outside the projected cover are rubbish."""
    packed = u64(0)
    for at in range(filled):
        word = _extract(source[u64(start + plan[at, SOURCE])], scratch[at])
        packed = (packed << ONE) << plan[at, SHIFT] | word  # One shift could not reach 64.
        scratch[u64(end + plan[at, TARGET])] = packed
