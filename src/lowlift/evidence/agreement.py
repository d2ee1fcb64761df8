"""Screening all pairs of columns for functional dependencies, by comparing sampled rows."""

from dataclasses import dataclass
from itertools import batched
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from lowlift.arrays import Codes, Flags, Floats, Ints
from lowlift.domains.profiles import Profile, Role
from lowlift.evidence.arithmetic import shuffled
from lowlift.evidence.profiled import ProfiledTable
from lowlift.runtime.jit import kernel
from lowlift.table.pairs import pair_keys, seconds_of

SAMPLE_ROWS = 20_000
MOST_PAIRS = 4000
LEAST_PAIRS = 12
FEWEST_GROUPS = 3
STRONG_AGREEMENT = 0.55
STRIP = 64  # columns that are compared at once
# A tile of the sample stays in the processor's cache for a batch of determinants.
TILE_STRIPS, BATCH = 16, 32
_BLANK, _TOP = 0, 1

type Shorts = NDArray[np.uint16]


@dataclass(frozen=True)
class Agreement:
    """How often two rows with the same determinant agree on the dependent.

    The matrices are indexed by determinant and dependent. Agreement is 0 at chance and 1 at most.
    """

    measured: Floats  # every estimate, including negative ones
    is_sure: Flags  # whether the estimate is significant
    is_strong: Flags  # whether the pair is worth counting in the whole table

    def beyond_chance(self, determinant: int) -> Floats:
        """The significant estimates, with 0 for the others."""
        return self.measured[determinant] * self.is_sure[determinant]

    def association(self, column: int) -> Floats:
        """How related each column is to this one, in either direction."""
        return np.maximum(self.measured[column], self.measured[:, column] / 2)


class _Sample(NamedTuple):
    """Rows as items, and as the short codes of `_compare_rows`, cut into strips of columns."""

    items: Codes
    strips: Shorts

    @classmethod
    def of(cls, table: ProfiledTable, items: Codes, top_items: Ints) -> _Sample:
        offsets = table.dataset.offsets
        codes = items - offsets[:-1]
        for column in np.flatnonzero(np.diff(offsets) > SAMPLE_ROWS):
            codes[:, column] = np.unique_inverse(codes[:, column]).inverse_indices
        shorts = codes.astype(np.uint16) + np.uint16(_TOP + 1)
        shorts[items == top_items], shorts[table.missing[items]] = _TOP, _BLANK
        padded = np.pad(shorts, [(0, 0), (0, -shorts.shape[1] % STRIP)])
        return cls(items, padded.reshape(len(items), -1, STRIP).swapaxes(0, 1).copy())


def measure_agreement(table: ProfiledTable) -> Agreement:
    dataset, width = table.dataset, len(table.columns)
    counts = [column.known_counts for column in table.columns]
    is_used = np.array([one.profile.role is not Role.IGNORED for one in table.columns])
    is_used &= [own.max() > 1 for own in counts]
    top_items = np.array([own.argmax() for own in counts]) + dataset.offsets[:-1]
    sample = _Sample.of(table, dataset.take(table.sample[:SAMPLE_ROWS]), top_items)
    is_sampled_well = (np.diff(dataset.offsets) < 2000) | (dataset.height <= SAMPLE_ROWS)
    measured = np.zeros((width, width))
    is_sure, is_strong = np.zeros((2, width, width), np.bool_)

    def measure(columns: list[int]) -> None:
        rows, first = sample, columns[0]
        if not is_sampled_well[first]:
            rows = _Sample.of(table, _sample_groups(table, first, counts[first]), top_items)
        pairs = [_pairs_in_groups(rows.items[:, at], table.missing) for at in columns]
        for start in range(0, width, TILE_STRIPS * STRIP):
            stop = min(start + TILE_STRIPS * STRIP, width)
            tile, part = rows.strips[start // STRIP :][:TILE_STRIPS], (columns, slice(start, stop))
            measured[part], is_sure[part], is_strong[part] = _agreement(tile, stop - start, pairs)

    batches = batched(np.flatnonzero(is_used & is_sampled_well).tolist(), BATCH, strict=False)
    alone = np.argwhere(is_used & ~is_sampled_well).tolist()
    list(table.resources.map("Finding groups", measure, [*alone, *map(list, batches)]))
    for column, (own, profile) in enumerate(zip(counts, table.profiles, strict=True)):
        if not is_used[column] or (own > 1).sum() < FEWEST_GROUPS or _is_measure(profile):
            is_sure[column] = False
    np.fill_diagonal(is_sure, False)
    is_sure &= is_used
    is_strong &= is_sure
    return Agreement(measured, is_sure, is_strong)


def _is_measure(profile: Profile) -> bool:
    """Whether the column holds fractional measurements. Rows that share 13.8 do so by accident."""
    return profile.role is Role.NUMBER and any(edge % 1 for edge in profile.edges)


def _sample_groups(table: ProfiledTable, column: int, counts: Ints) -> Codes:
    """Sample rows by whole groups, since a plain sample rarely has two rows of a small group."""
    dataset, groups = table.dataset, np.flatnonzero(counts > 1)
    groups = groups[shuffled(len(groups))[:MOST_PAIRS]]
    groups = groups[: np.searchsorted(counts[groups].cumsum(), 5 * SAMPLE_ROWS) + 1]
    rows, _ = dataset.rows_with((groups + dataset.offsets[column]).astype(np.int32))
    items = dataset.take(rows)
    return items[np.argsort(table.order.keys(items))[shuffled(len(items))[:SAMPLE_ROWS]]]


def _pairs_in_groups(items: Codes, is_missing: Flags) -> Ints:
    """Three lines: some rows, another with the same item for each, and those others shuffled."""
    known = np.flatnonzero(~is_missing[items])
    # Distinct keys give a stable order, by a much quicker sort.
    order = seconds_of(np.sort(pair_keys(items[known], known))).astype(np.int64)
    pairs = np.flatnonzero(np.diff(items[order]) == 0)
    pairs = pairs[:: len(pairs) // MOST_PAIRS + 1]
    return order[np.array([pairs, pairs + 1, pairs[shuffled(len(pairs))] + 1])]


def _agreement(strips: Shorts, width: int, pairings: list[Ints]) -> tuple[Floats, Flags, Flags]:
    """For each determinant's pairs, each column's agreement beyond chance.

    Also return whether that is significant, and strong. The shuffled pairs give the chance level.
    """
    counts = np.empty((len(pairings), 2, len(strips), 3, STRIP), np.uint16)
    for own, paired in zip(counts, pairings, strict=True):
        _compare_rows(strips, paired, own)
    by_column = counts.transpose(3, 1, 0, 2, 4).reshape(3, 2, len(pairings), -1)
    pairs, agreeing, unusual = by_column[..., :width]
    share, chance = agreeing / np.maximum(pairs, 1.0)
    # Where one value fills the column, only agreement on the others shows a dependency.
    is_sure = (pairs[0] >= LEAST_PAIRS) & (unusual[0] >= unusual[1] + 4 * np.sqrt(unusual[1] + 1.0))
    beyond_chance = ((share - chance) / (1 - chance).clip(1e-9)).clip(-1)
    is_strong = (beyond_chance >= STRONG_AGREEMENT) | ((share > 0.9) & (beyond_chance > 0.2))
    return beyond_chance, is_sure, is_strong


@kernel
def _compare_rows(strips: Shorts, paired: Ints, counts: Shorts) -> None:
    """Fill in the `counts` of `_compare_strip`, for the true pairs and for the shuffled ones."""
    for strip in range(len(strips)):
        for way in range(2):
            _compare_strip(strips[strip], paired[0], paired[way + 1], counts[way, strip])


@intrinsic
def _compare_strip(_context: Any, rows: Any, ones: Any, others: Any, counts: Any) -> Any:
    """Count for each column the pairs of rows that have no blank, and those that agree.

    The third count is of those that agree on a value other than the column's commonest, `_TOP`.
    A plain loop would keep the counts in memory, not in registers, and take twice as long.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        line = ir.VectorType(ir.IntType(16), STRIP)
        cells, firsts, seconds, totals = (
            context.make_array(kind)(context, builder, array)
            for kind, array in zip(signature.args, arguments, strict=True)
        )

        def address(array: Any, at: Any) -> Any:
            return builder.gep(builder.bitcast(array.data, line.as_pointer()), [at])

        sums = [cgutils.alloca_once_value(builder, line(None)) for _ in range(3)]
        with cgutils.for_range(builder, firsts.nitems) as loop:
            places = [
                builder.load(builder.gep(own.data, [loop.index])) for own in (firsts, seconds)
            ]
            one, other = (builder.load(address(cells, at), align=2) for at in places)
            is_known, is_other_known, is_unusual = (
                builder.icmp_unsigned(">", codes, line([least] * STRIP))
                for codes, least in ((one, _BLANK), (other, _BLANK), (one, _TOP))
            )
            is_equal = builder.icmp_unsigned("==", one, other)
            tests = (is_known, is_other_known), (is_known, is_equal), (is_unusual, is_equal)
            for total, both in zip(sums, tests, strict=True):
                found = builder.zext(builder.and_(*both), line)
                builder.store(builder.add(builder.load(total), found), total)
        for at, total in enumerate(sums):
            builder.store(builder.load(total), address(totals, ir.IntType(64)(at)), align=2)

    return types.void(rows, ones, others, counts), generate
