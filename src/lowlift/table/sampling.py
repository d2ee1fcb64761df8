"""Samples of rows that do not depend on the order of the rows, or on how they are sharded."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from lowlift.arrays import Codes, Flags, Ints, Words
from lowlift.table.codes import SLICE_ROWS
from lowlift.table.dataset import Block, Dataset

BUCKET_BITS = 18
_MIXER = np.uint64(0x9E3779B97F4A7C15)

Hashed = dict[int, Words | None]
"""The columns to hash. Each maps to a hash for every code, or to None to use the codes as such."""


@dataclass(frozen=True, eq=False)
class RowOrder:
    """A pseudo-random order of the rows, given by a hash of their values in some columns."""

    dataset: Dataset
    hashed: Hashed

    @classmethod
    def of(cls, dataset: Dataset, columns: Sequence[int]) -> RowOrder:
        # Where no value repeats, a code is just the row's position, so hash the text instead.
        hashed = {
            at: dataset.values[at].hash().to_numpy() if dataset.counts[at].max() == 1 else None
            for at in columns
        }
        return cls(dataset, hashed)

    def keys(self, items: Codes) -> Words:
        """Return the sort key (the hash) of each row of a matrix of items."""
        return hash_rows(Block(0, list((items - self.dataset.offsets[:-1]).T)), self.hashed)

    def sample(self, size: int) -> Ints:
        """Return the positions of at most `size` rows, chosen by their hashes.

        They are shuffled with a fixed seed, so any slice of them is a fair sample too.
        """
        blocks, quotas = self.dataset.blocks.derive(_hashed_block, self.hashed), None
        if self.dataset.height > size:
            # Equal rows share a bucket, so each bucket gives rows in proportion to its size.
            before = np.sum(blocks.map(_count_buckets), axis=0).cumsum()
            quotas = np.diff(before * size // self.dataset.height, prepend=0)
        parts = blocks.map(_first_in_buckets, quotas)
        rows, hashes = map(np.concatenate, zip(*parts, strict=True))
        rows, _ = _within_quotas(rows, hashes, quotas)
        return rows[np.random.default_rng(0).permutation(len(rows))]


def hash_rows(block: Block, hashed: Hashed) -> Words:
    hashes = np.zeros(block.height, np.uint64)
    # A slice's hashes stay in the processor's cache from one column to the next.
    for start in range(0, block.height, SLICE_ROWS):
        own = hashes[start : start + SLICE_ROWS]
        for column, of_code in hashed.items():
            codes = block.codes[column][start : start + SLICE_ROWS]
            own += codes.view(np.uint32) if of_code is None else of_code[codes]
            own *= _MIXER
        own ^= own >> np.uint64(32)
        own *= _MIXER
    return hashes


def _buckets(hashes: Words) -> Ints:
    return (hashes >> np.uint64(64 - BUCKET_BITS)).view(np.int64)


def _buckets_by_slice(hashes: Words) -> Iterator[Ints]:
    """On a long table, slices spare an array as large as the hashes."""
    return map(_buckets, np.split(hashes, range(SLICE_ROWS, len(hashes), SLICE_ROWS)))


def _hashed_block(block: Block, hashed: Hashed) -> tuple[int, Words]:
    return block.start, hash_rows(block, hashed)


def _count_buckets(block: tuple[int, Words]) -> Ints:
    counts = np.zeros(1 << BUCKET_BITS, np.int64)
    for buckets in _buckets_by_slice(block[1]):
        np.add.at(counts, buckets, 1)
    return counts


def _first_in_buckets(block: tuple[int, Words], quotas: Ints | None) -> tuple[Ints, Words]:
    start, hashes = block
    rows = np.arange(len(hashes)) if quotas is None else _rows_in_reach(hashes, quotas)
    return _within_quotas(rows + start, hashes[rows], quotas)


def _rows_in_reach(hashes: Words, quotas: Ints) -> Ints:
    """The rows whose hash is at most the highest that their bucket's quota takes in."""
    is_wanted = quotas > 0
    rows = np.flatnonzero(np.concatenate([is_wanted[own] for own in _buckets_by_slice(hashes)]))
    wanted = hashes[rows]
    ordered = np.sort(wanted)  # many times faster than a stable sort of the rows
    taken = ordered[_are_within_quotas(ordered, quotas)]
    highest = np.zeros(len(quotas), np.uint64)
    np.maximum.at(highest, _buckets(taken), taken)
    return rows[wanted <= highest[_buckets(wanted)]]


def _within_quotas(rows: Ints, hashes: Words, quotas: Ints | None) -> tuple[Ints, Words]:
    """Keep the `quotas[bucket]` rows of lowest hash in each bucket, or all if `quotas` is None.

    Return the rows and their hashes, sorted by hash.
    """
    order = np.argsort(hashes, kind="stable")
    if quotas is not None:
        order = order[_are_within_quotas(hashes[order], quotas)]
    return rows[order], hashes[order]


def _are_within_quotas(sorted_hashes: Words, quotas: Ints) -> Flags:
    buckets = _buckets(sorted_hashes)
    return rank_in_run(buckets) < quotas[buckets]


def rank_in_run(sorted_keys: Ints) -> Ints:
    """Number each key within its run of equal keys: 5, 5, 7, 7, 7 gives 0, 1, 0, 1, 2."""
    places = np.arange(len(sorted_keys))
    starts_run = np.append(True, sorted_keys[1:] != sorted_keys[:-1])[: len(places)]
    return places - np.maximum.accumulate(places * starts_run)
