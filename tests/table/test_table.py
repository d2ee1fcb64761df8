from collections import Counter
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from files.helpers import edits

from lowlift.errors import LowliftError
from lowlift.table import Column, Table, pairs
from lowlift.table.dataset import Block, Dataset
from lowlift.table.shards import LocalShards


@pytest.mark.parametrize("height", [5, 5000])
def test_values_are_sorted_unless_none_repeats(height):
    distinct = [f"é{n}" if n % 2 else f"Z{n}" for n in np.random.default_rng(0).permutation(height)]
    assert Column.from_text(pl.Series(distinct)).values.to_list() == distinct
    column = Column.from_text(pl.Series([*distinct, None, ""]))
    assert column.values.to_list() == sorted([*distinct, ""])
    assert column.text().to_list() == [*distinct, "", ""]
    assert column.codes.flags.writeable


def test_editing_drops_unused_values_and_leaves_the_original():
    table = Table.from_text(pl.DataFrame({"a": ["x", "typo", "x"]}))
    edited = table.edited(edits((1, 0, "x"), (2, 0, "new"))).columns[0]
    assert (edited.values.to_list(), edited.codes.tolist()) == (["new", "x"], [1, 1, 0])
    assert table.columns[0].text().to_list() == ["x", "typo", "x"]


def test_an_unknown_column_suggests_the_nearest():
    with pytest.raises(LowliftError, match="nearest is 'income'"):
        table = Table.from_text(pl.DataFrame({"age": ["1"], "income": ["2"]}))
        Dataset.from_table(table).position("incom")


def test_cells_are_fetched_and_changed_across_blocks(monkeypatch):
    monkeypatch.setattr("lowlift.table.codes.SLICE_ROWS", 4)
    rng = np.random.default_rng(0)
    table = Table.from_text(pl.DataFrame(rng.integers(4, size=(30, 3))).cast(pl.String))
    codes = np.array([column.codes for column in table.columns])
    blocks = [Block(start, list(codes[:, start : start + 10])) for start in (0, 10, 20)]
    dataset = replace(Dataset.from_table(table), blocks=LocalShards(blocks))
    items = codes.T + dataset.offsets[:-1]
    rows, columns = rng.permutation(30)[:12], rng.integers(3, size=12)
    assert dataset.take(rows, [2, 0]).tolist() == items[rows][:, [2, 0]].tolist()
    assert dataset.cell_items(rows, columns).tolist() == items[rows, columns].tolist()
    assert (
        dataset.rows_with(items[:1, 1])[0].tolist()
        == np.flatnonzero(codes[1] == codes[1, 0]).tolist()
    )
    items[rows, columns] = dataset.offsets[columns]
    changed = dataset.with_items(rows, items[rows, columns])
    assert changed.take(np.arange(30)).tolist() == items.tolist()
    assert changed.supports.tolist() == np.bincount(items.ravel()).tolist()
    assert dataset.supports.tolist() == np.concatenate([np.bincount(own) for own in codes]).tolist()


@pytest.mark.parametrize("values", [3, 40])
def test_pairs_of_values_are_counted(values, monkeypatch):
    monkeypatch.setattr(pairs, "_SLICE_ROWS", 16)
    cells = np.random.default_rng(0).integers(values, size=(100, 2))
    table = Table.from_text(pl.DataFrame(cells).cast(pl.String))
    keys, counts = pairs.count_pairs(Dataset.from_table(table), 0, 1)
    found = zip(pairs.firsts_of(keys), pairs.seconds_of(keys), strict=True)
    expected = Counter(zip(*(column.codes for column in table.columns), strict=True))
    assert list(zip(found, counts, strict=True)) == sorted(expected.items())
