from collections import Counter

import numpy as np
import polars as pl
import pytest

from lowlift.table import Edits, Table
from lowlift.table.dataset import Dataset
from lowlift.table.editing import edited
from lowlift.table.sampling import RowOrder


def dataset_of(frame):
    return Dataset.from_table(Table.from_text(frame.cast(pl.String)))


def sampled(frame, size):
    dataset = dataset_of(frame)
    rows = RowOrder.of(dataset, range(frame.width)).sample(size)
    assert len(set(rows)) == len(rows)
    return frame[rows].rows()


@pytest.mark.parametrize("size", [50, 5000])
def test_a_sample_does_not_depend_on_the_order_of_the_rows(size):
    rng = np.random.default_rng(0)
    frame = pl.DataFrame({"a": rng.integers(5, size=900), "unique": rng.permutation(900)})
    assert sampled(frame, size) == sampled(frame.reverse(), size)
    assert len(sampled(frame, size)) == min(size, 900)


@pytest.mark.parametrize("seed", range(5))
def test_each_bucket_gives_its_share_of_rows_lowest_hash_first(seed, monkeypatch):
    monkeypatch.setattr("lowlift.table.sampling.BUCKET_BITS", 5)
    monkeypatch.setattr("lowlift.table.sampling.SLICE_ROWS", 64)
    rng, size = np.random.default_rng(seed), 20 + 30 * seed
    dataset = dataset_of(pl.DataFrame({name: rng.integers(15, size=500) for name in "ab"}))
    order = RowOrder.of(dataset, [0, 1])
    hashes = order.keys(dataset.take(np.arange(500))).tolist()
    expected, before = [], 0
    for bucket in range(32):
        rows = sorted((own, row) for row, own in enumerate(hashes) if own >> 59 == bucket)
        quota = (before + len(rows)) * size // 500 - before * size // 500
        expected += [row for _, row in rows[:quota]]
        before += len(rows)
    assert sorted(order.sample(size)) == sorted(expected)


def test_equal_rows_are_sampled_in_proportion():
    frame = pl.DataFrame({"a": ["x"] * 9000 + ["y"] * 1000})
    assert Counter(sampled(frame, 100)) == {("x",): 90, ("y",): 10}


@pytest.mark.parametrize("seed", range(5))
def test_an_edited_dataset_is_what_reading_the_edited_table_gives(seed):
    rng = np.random.default_rng(seed)
    frame = pl.DataFrame({name: rng.integers(6, size=12).astype(str) for name in "ab"})
    rows, columns = rng.permutation(12)[:8], rng.integers(2, size=8)
    texts = rng.integers(4, 9, size=8).astype(str).tolist()
    found = edited(dataset_of(frame), Edits(rows, columns, texts))
    for row, column, text in zip(rows.tolist(), columns.tolist(), texts, strict=True):
        frame[row, column] = text
    assert found.rows_text(np.arange(12)).equals(frame)
    for values, counts, column in zip(found.values, found.counts, frame, strict=True):
        assert list(zip(values, counts, strict=True)) == sorted(Counter(column).items())
