"""Tags by which a stored step finds a row again, wherever it stands, and which quote no cell.

A *tag* is a hash of the row's texts in the input, and of how many equal rows come before it. So to
drop the second of two equal rows never drops the only one of a later file.
"""

from collections.abc import Sequence
from weakref import WeakKeyDictionary
from zlib import crc32

import numpy as np
import polars as pl

from lowlift.arrays import Ints, Words
from lowlift.table.dataset import Block, Dataset
from lowlift.table.draft import Draft, whole_column
from lowlift.table.sampling import hash_rows, rank_in_run

TAG_PATTERN = "[0-9a-f]{16}"
ABSENT = -1

_known: WeakKeyDictionary[Dataset, Words] = WeakKeyDictionary()


def row_hashes(dataset: Dataset) -> Words:
    """Each row's tag, as a number."""
    if dataset not in _known:
        _known[dataset] = _hashes(dataset)
    return _known[dataset]


def tags_of(dataset: Dataset, rows: Ints) -> tuple[str, ...]:
    """The tags of some rows of the input."""
    return as_tags(row_hashes(dataset)[rows].tolist())


def as_tags(hashes: Sequence[int]) -> tuple[str, ...]:
    return tuple(f"{one:016x}" for one in hashes)


def tagged_rows(draft: Draft, tags: Sequence[str]) -> Ints:
    """For each tag its row in the draft, or `ABSENT`."""
    wanted = pl.Series([int(tag, 16) for tag in tags], dtype=pl.UInt64)
    held = pl.Series(row_hashes(draft.dataset)[draft.rows])
    rows = held.is_in(wanted.implode()).arg_true()
    found = dict(zip(held.gather(rows), rows, strict=True))
    return np.array([found.get(one, ABSENT) for one in wanted], np.int64)


def _hashes(dataset: Dataset) -> Words:
    columns = [whole_column(dataset, at) for at in range(len(dataset.names))]
    # Polars' own hash may change from one of its releases to the next.
    checksums: dict[int, Words | None] = {
        at: np.fromiter(map(crc32, one.values.cast(pl.Binary).to_list()), np.uint64)
        for at, one in enumerate(columns)
    }
    hashes = hash_rows(Block(0, [one.codes for one in columns]), checksums)
    order = np.argsort(hashes, kind="stable")
    hashes[order] += rank_in_run(hashes[order].view(np.int64)).view(np.uint64)
    return hashes
