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
COARSE = 0.1, 0.9  # the range of the chance that two rows agree in a coarse column
FEWEST_TRIED, MOST_TRIED = 2, 3  # coarse columns
LEEWAY = 10  # the factor by which chance repeats may differ from what their near misses predict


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
    rows, firsts = _repeats(table, columns)
    # Correlated columns give more repeats than that, so without a key only rare repeats count.
    is_telling = CHANCE_FACTOR * expected + 3 < len(rows) < RARE_SHARE * height
    if not len(rows) or not (is_telling or is_beyond_chance):
        return none, none
    is_chance = not has_key and _follow_from_near_misses(table, columns, len(rows))
    return (none, none) if is_chance else (rows, firsts)


def expected_repeats(dataset: Dataset, columns: list[int]) -> float:
    """The pairs of equal rows that independent columns would give."""
    chances = [dataset.chance_of_agreeing(at) for at in columns]
    return float(dataset.height**2 / 2 * np.prod(chances))


def _follow_from_near_misses(table: ProfiledTable, columns: list[int], repeats: int) -> bool:
    """Whether rows that agree in all else agree in each coarse column about as often as any do.

    Copies would always agree. This tells chance where columns are far from independent, as an age
    is from two dates.
    """
    chances = {at: table.dataset.chance_of_agreeing(at) for at in columns}
    coarse = [at for at in columns if COARSE[0] <= chances[at] <= COARSE[1]]

    def predicts_repeats(left_out: int) -> bool:
        near_misses = len(_repeats(table, [at for at in columns if at != left_out])[0]) - repeats
        predicted = near_misses * chances[left_out] / (1 - chances[left_out])
        return repeats / LEEWAY < predicted < repeats * LEEWAY

    tried = sorted(coarse, key=chances.__getitem__)[:MOST_TRIED]
    return len(tried) >= FEWEST_TRIED and all(map(predicts_repeats, tried))


def _repeats(table: ProfiledTable, columns: list[int]) -> tuple[Ints, Ints]:
    dataset = table.dataset
    return table.cached_for(
        columns, find_repeats, lambda: find_repeats(dataset, columns, _alike(dataset, columns))
    )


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
