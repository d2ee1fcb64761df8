"""Rows that repeat an earlier one, where chance would not have made them."""

import numpy as np

from lowlift.arrays import Ints, Words
from lowlift.dataset import Block, Dataset
from lowlift.detection.columns import Profile, Role
from lowlift.detection.evidence import NO_SUGGESTION, Evidence, Pattern
from lowlift.detection.oddities import CONFIDENCE
from lowlift.phrases import counted

NEGLIGIBLE_PAIRS = 0.001
RARE_SHARE = 0.02


def find_duplicates(
    dataset: Dataset, profiles: list[Profile], key: int | None
) -> tuple[Evidence, Ints]:
    """The evidence, on the key's cell or else the first; and the row that each one repeats."""
    used = [at for at, profile in enumerate(profiles) if profile.role is not Role.IGNORED]
    counts, height = [dataset.counts[at] for at in used], dataset.height
    rows = firsts = np.empty(0, np.int64)
    if used and min(own.max() for own in counts) > 1:
        # The pairs of equal rows that independent columns would give.
        expected = height**2 / 2 * np.prod([((own / height) ** 2).sum() for own in counts])
        is_unlikely = expected < NEGLIGIBLE_PAIRS or any(
            profiles[at].role is Role.KEY
            and not profiles[at].missing
            and len(used) > 2
            and expected < 1
            for at in used
        )
        if is_unlikely or expected < RARE_SHARE * height / 20:
            rows, firsts = _repeats(dataset, used)
        if not is_unlikely and not 20 * expected + 3 < len(rows) < RARE_SHARE * height:
            rows = firsts = rows[:0]
    pattern = Pattern(
        "duplicate",
        f"the row repeats an earlier one: {counted(len(rows), 'row')}",
        (),
        seen=len(rows),
    )
    column = used[0] if key is None and used else key or 0
    return Evidence.of(
        [pattern],
        row=rows,
        column=column,
        suggested_item=NO_SUGGESTION,
        confidence=CONFIDENCE,
        pattern=0,
    ), firsts


def _repeats(dataset: Dataset, columns: list[int]) -> tuple[Ints, Ints]:
    hashes = np.concatenate(dataset.blocks.map(_hash_rows, columns))
    ordered = np.sort(hashes)
    rows = np.flatnonzero(np.isin(hashes, ordered[1:][ordered[1:] == ordered[:-1]]))
    # Equal hashes only choose the rows to compare.
    items = np.ascontiguousarray(dataset.take(rows)[:, columns])
    _, firsts, at = np.unique(
        items.view(f"V{4 * len(columns)}").ravel(), return_index=True, return_inverse=True
    )
    is_repeat = firsts[at] != np.arange(len(rows))
    return rows[is_repeat], rows[firsts[at][is_repeat]]


def _hash_rows(block: Block, columns: list[int]) -> Words:
    hashes = np.zeros(block.height, np.uint64)
    for column in columns:
        hashes += block.codes[column].view(np.uint32)
        hashes *= np.uint64(0x9E3779B97F4A7C15)
    return hashes
