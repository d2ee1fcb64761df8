"""Rows that repeat an earlier one, where chance would not have made them."""

import numpy as np

from lowlift.arrays import Ints
from lowlift.detectors.candidates import Candidates
from lowlift.domains.profiles import Role
from lowlift.evidence.profiled import ProfiledTable
from lowlift.scoring.verdicts import Verdict
from lowlift.table.dataset import Dataset
from lowlift.table.encoding import are_repeated
from lowlift.table.sampling import hash_rows

NEGLIGIBLE_PAIRS = 0.001
CHANCE_FACTOR = 20
RARE_SHARE = 0.02


def find_duplicates(table: ProfiledTable) -> Candidates:
    """Find the rows that repeat an earlier row, unless chance would explain the repeats.

    A finding's `donor_row` is the earlier row.
    """
    if any(name not in table.settings.ignore for name in table.dataset.withheld):
        return Candidates.none()
    used = [at for at, profile in enumerate(table.profiles) if profile.role is not Role.IGNORED]
    rows, firsts = unlikely_repeats(table, used, table.key is not None)
    fault = "the row repeats an earlier one"
    return Candidates.of_rows(rows, "duplicate", fault, Verdict.ODD, donor_row=firsts)


def unlikely_repeats(table: ProfiledTable, columns: list[int], has_key: bool) -> tuple[Ints, Ints]:
    """The rows that repeat an earlier one in these columns, beyond chance, and their originals."""
    dataset, none = table.dataset, np.empty(0, np.int64)
    counts, height = [dataset.counts[at] for at in columns], dataset.height
    if not columns or min(own.max() for own in counts) == 1:
        return none, none
    expected = expected_repeats(dataset, columns)
    is_beyond_chance = has_key or expected < NEGLIGIBLE_PAIRS
    if not is_beyond_chance and CHANCE_FACTOR * expected > RARE_SHARE * height:
        return none, none
    rows, firsts = table.cached_for(
        columns, find_repeats, lambda: find_repeats(dataset, columns, _alike(dataset, columns))
    )
    # Correlated columns give more repeats than that, so without a key only rare repeats count.
    is_telling = CHANCE_FACTOR * expected + 3 < len(rows) < RARE_SHARE * height
    return (rows, firsts) if is_telling or is_beyond_chance else (none, none)


def expected_repeats(dataset: Dataset, columns: list[int]) -> float:
    """The pairs of equal rows that independent columns would give."""
    chances = [((dataset.counts[at] / dataset.height) ** 2).sum() for at in columns]
    return float(dataset.height**2 / 2 * np.prod(chances))


def _alike(dataset: Dataset, columns: list[int]) -> Ints:
    """The rows that share their hash with another. That only chooses the rows to compare."""
    hashes = np.concatenate(dataset.blocks.map(hash_rows, dict.fromkeys(columns)))
    return np.flatnonzero(are_repeated(hashes))


def find_repeats(dataset: Dataset, columns: list[int], rows: Ints) -> tuple[Ints, Ints]:
    """Those of some rows that repeat an earlier one in these columns, and the original of each."""
    items = np.ascontiguousarray(dataset.take(rows)[:, columns])
    _, firsts, at = np.unique(
        items.view(f"V{4 * len(columns)}").ravel(), return_index=True, return_inverse=True
    )
    is_repeat = firsts[at] != np.arange(len(rows))
    return rows[is_repeat], rows[firsts[at][is_repeat]]
