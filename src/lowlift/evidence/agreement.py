"""Screening all pairs of columns for functional dependencies, by comparing sampled rows."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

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


@dataclass(frozen=True)
class Agreement:
    """How often two rows with the same determinant agree on the dependent.

    The matrices are indexed by determinant and dependent. Agreement is 0 at chance and 1 at most.
    """

    measured: Floats  # every estimate, including negative ones
    beyond_chance: Floats  # the significant estimates, with 0 for the others
    is_strong: Flags  # whether the pair is worth counting in the whole table

    @cached_property
    def association(self) -> Floats:
        """How related two columns are, in either direction."""
        return np.maximum(self.measured, self.measured.T / 2)


def measure_agreement(table: ProfiledTable) -> Agreement:
    dataset, missing, width = table.dataset, table.missing, len(table.columns)
    counts = [column.known_counts for column in table.columns]
    is_used = np.array([one.profile.role is not Role.IGNORED for one in table.columns])
    is_used &= [own.max() > 1 for own in counts]
    top_items = np.array([own.argmax() for own in counts]) + dataset.offsets[:-1]

    def without_blanks(items: Codes) -> Codes:
        return np.where(missing[items], np.int32(-1), items)

    sample = without_blanks(dataset.take(table.sample[:SAMPLE_ROWS]))

    def measure(column: int) -> tuple[Floats, Flags, Flags]:
        is_sampled_well = dataset.height <= SAMPLE_ROWS or len(counts[column]) < 2000
        rows = (
            sample
            if is_sampled_well
            else without_blanks(_sample_groups(table, column, counts[column]))
        )
        known = np.flatnonzero(rows[:, column] >= 0)
        # Distinct keys give a stable order, by a much quicker sort.
        order = seconds_of(np.sort(pair_keys(rows[known, column], known))).astype(np.int64)
        pairs = np.flatnonzero(np.diff(rows[order, column]) == 0)
        pairs = pairs[:: len(pairs) // MOST_PAIRS + 1]
        return _agreement(rows, order[pairs], order[pairs + 1], top_items)

    measured = np.zeros((width, width))
    is_sure, is_strong = np.zeros((2, width, width), np.bool_)
    columns = np.flatnonzero(is_used).tolist()
    for column, found in zip(
        columns, table.resources.map("Finding groups", measure, columns), strict=True
    ):
        measured[column], is_sure[column], is_strong[column] = found
        if (counts[column] > 1).sum() < FEWEST_GROUPS or _is_measure(table.profiles[column]):
            is_sure[column] = False
    is_sure &= is_used & ~np.eye(width, dtype=np.bool_)
    return Agreement(measured, measured * is_sure, is_strong & is_sure)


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


def _agreement(
    rows: Codes, ones: Ints, others: Ints, top_items: Ints
) -> tuple[Floats, Flags, Flags]:
    """Return each column's agreement beyond chance, and whether it is significant and strong.

    `ones` and `others` pair up rows of one group. Shuffling the pairs gives the chance level. In
    `rows`, a blank is -1.
    """
    counts = np.zeros((2, 3, rows.shape[1]), np.int32)
    for own, partners in zip(counts, (others, others[shuffled(len(others))]), strict=True):
        _compare_rows(rows, ones, partners, top_items.astype(np.int32), *own)
    pairs, agreeing, unusual = counts.transpose(1, 0, 2)
    share, chance = (agreeing[at] / pairs[at].clip(1) for at in range(2))
    # Where one value fills the column, only agreement on the others shows a dependency.
    is_sure = (pairs[0] >= LEAST_PAIRS) & (unusual[0] >= unusual[1] + 4 * np.sqrt(unusual[1] + 1))
    beyond_chance = ((share - chance) / (1 - chance).clip(1e-9)).clip(-1)
    is_strong = (beyond_chance >= STRONG_AGREEMENT) | ((share > 0.9) & (beyond_chance > 0.2))
    return beyond_chance, is_sure, is_strong


@kernel
def _compare_rows(
    rows: Codes, ones: Ints, others: Ints, tops: Codes, known: Codes, alike: Codes, unusual: Codes
) -> None:
    """Count for each column the pairs of rows that have no blank, and those that agree.

    `unusual` counts those that agree on a value other than the column's commonest, in `tops`.
    """
    for pair in range(len(ones)):
        one, other = rows[ones[pair]], rows[others[pair]]
        for column in range(len(one)):
            agrees = (one[column] >= 0) & (one[column] == other[column])
            known[column] += (one[column] >= 0) & (other[column] >= 0)
            alike[column] += agrees
            unusual[column] += agrees & (one[column] != tops[column])
