"""Rows that repeat an earlier one, where chance would not have made them."""

import numpy as np

from lowlift.arrays import Ints
from lowlift.detectors.candidates import Candidates
from lowlift.domains.profiles import Role
from lowlift.evidence.profiled import ProfiledTable
from lowlift.scoring.verdicts import Verdict
from lowlift.table.dataset import Dataset
from lowlift.table.sampling import hash_rows

NEGLIGIBLE_PAIRS = 0.001
CHANCE_FACTOR = 20
RARE_SHARE = 0.02


def find_duplicates(table: ProfiledTable) -> Candidates:
    """Find the rows that repeat an earlier row, unless chance would explain the repeats.

    A finding's `donor_row` is the earlier row.
    """
    dataset, profiles, key = table.dataset, table.profiles, table.key
    used = [at for at, profile in enumerate(profiles) if profile.role is not Role.IGNORED]
    counts, height = [dataset.counts[at] for at in used], dataset.height
    has_identifiers = any(name not in table.settings.ignore for name in dataset.withheld)
    if not used or has_identifiers or min(own.max() for own in counts) == 1:
        return Candidates.none()
    # The pairs of equal rows that independent columns would give.
    expected = height**2 / 2 * np.prod([((own / height) ** 2).sum() for own in counts])
    if (
        CHANCE_FACTOR * expected > RARE_SHARE * height
        and key is None
        and expected > NEGLIGIBLE_PAIRS
    ):
        return Candidates.none()
    rows, firsts = _repeats(dataset, used)
    # Correlated columns give more repeats than that, so without a key only rare repeats count.
    is_telling = CHANCE_FACTOR * expected + 3 < len(rows) < RARE_SHARE * height
    if not (is_telling or key is not None or expected < NEGLIGIBLE_PAIRS):
        return Candidates.none()
    fault = "the row repeats an earlier one"
    return Candidates.of_rows(rows, "duplicate", fault, Verdict.ODD, donor_row=firsts)


def _repeats(dataset: Dataset, columns: list[int]) -> tuple[Ints, Ints]:
    """Return the rows that repeat an earlier one in these columns, and the original of each."""
    hashes = np.concatenate(dataset.blocks.map(hash_rows, dict.fromkeys(columns)))
    ordered = np.sort(hashes)
    rows = np.flatnonzero(np.isin(hashes, ordered[1:][ordered[1:] == ordered[:-1]]))
    # Equal hashes only choose the rows to compare.
    items = np.ascontiguousarray(dataset.take(rows)[:, columns])
    _, firsts, at = np.unique(
        items.view(f"V{4 * len(columns)}").ravel(), return_index=True, return_inverse=True
    )
    is_repeat = firsts[at] != np.arange(len(rows))
    return rows[is_repeat], rows[firsts[at][is_repeat]]
