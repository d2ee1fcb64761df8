"""Screening all pairs of columns for functional dependencies, by comparing sampled rows."""

from dataclasses import dataclass
from itertools import batched
from typing import NamedTuple

import numpy as np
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
# A tile of the sample stays in the processor's cache for a batch of determinants.
TILE_COLUMNS, BATCH = 1024, 32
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
    """Rows as items, and as the short codes of `_compare_rows`, cut into tiles of columns."""

    items: Codes
    tiles: list[Shorts]

    @classmethod
    def of(cls, table: ProfiledTable, items: Codes, top_items: Ints) -> _Sample:
        offsets = table.dataset.offsets
        codes = items - offsets[:-1]
        for column in np.flatnonzero(np.diff(offsets) > SAMPLE_ROWS):
            codes[:, column] = np.unique_inverse(codes[:, column]).inverse_indices
        shorts = codes.astype(np.uint16) + np.uint16(_TOP + 1)
        shorts[items == top_items], shorts[table.missing[items]] = _TOP, _BLANK
        tiles = np.split(shorts, range(TILE_COLUMNS, shorts.shape[1], TILE_COLUMNS), axis=1)
        return cls(items, list(map(np.ascontiguousarray, tiles)))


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
        for index, tile in enumerate(rows.tiles):
            part = columns, slice(index * TILE_COLUMNS, (index + 1) * TILE_COLUMNS)
            measured[part], is_sure[part], is_strong[part] = _agreement(tile, pairs)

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


def _agreement(rows: Shorts, pairings: list[Ints]) -> tuple[Floats, Flags, Flags]:
    """For each determinant's pairs, each column's agreement beyond chance.

    Also return whether that is significant, and strong. The shuffled pairs give the chance level.
    """
    counts = np.zeros((len(pairings), 2, 3, rows.shape[1]), np.uint16)
    for own, paired in zip(counts, pairings, strict=True):
        _compare_rows(rows, paired, own)
    pairs, agreeing, unusual = counts.transpose(2, 1, 0, 3)
    share, chance = agreeing / np.maximum(pairs, 1.0)
    # Where one value fills the column, only agreement on the others shows a dependency.
    is_sure = (pairs[0] >= LEAST_PAIRS) & (unusual[0] >= unusual[1] + 4 * np.sqrt(unusual[1] + 1.0))
    beyond_chance = ((share - chance) / (1 - chance).clip(1e-9)).clip(-1)
    is_strong = (beyond_chance >= STRONG_AGREEMENT) | ((share > 0.9) & (beyond_chance > 0.2))
    return beyond_chance, is_sure, is_strong


@kernel
def _compare_rows(rows: Shorts, paired: Ints, counts: Shorts) -> None:
    """Count for each column the pairs of rows that have no blank, and those that agree.

    The third count is of those that agree on a value other than the column's commonest, `_TOP`.
    """
    for way in range(len(counts)):
        known, alike, unusual = counts[way, 0], counts[way, 1], counts[way, 2]
        for pair in range(paired.shape[1]):
            ones, others = rows[paired[0, pair]], rows[paired[way + 1, pair]]
            for column in range(len(ones)):
                one, other = ones[column], others[column]
                known[column] += (one != _BLANK) & (other != _BLANK)
                alike[column] += (one == other) & (one != _BLANK)
                unusual[column] += (one == other) & (one > _TOP)
