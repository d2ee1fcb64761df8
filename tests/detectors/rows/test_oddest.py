import math
from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from lowlift.detectors.rows.misplaced.oddest import oddest_rows
from lowlift.evidence.profiled import ProfiledTable
from lowlift.evidence.settings import Settings
from lowlift.runtime.resources import Resources
from lowlift.table import Table
from lowlift.table.dataset import Block, Dataset
from lowlift.table.shards import LocalShards

HEIGHT = 300


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("shard_rows", [HEIGHT, 70])
@pytest.mark.parametrize("most", [5, HEIGHT])
def test_the_oddest_rows_are_those_that_a_plain_sort_gives(seed, shard_rows, most):
    rng = np.random.default_rng(seed)
    frame = pl.DataFrame({name: rng.geometric(0.4, HEIGHT).astype(str) for name in "abcd"})
    dataset = Dataset.from_table(Table.from_text(frame))
    codes = dataset.blocks.shards[0].codes
    starts = range(0, HEIGHT, shard_rows)
    blocks = [Block(at, [own[at : at + shard_rows] for own in codes]) for at in starts]
    table = ProfiledTable.of(replace(dataset, blocks=LocalShards(blocks)), Settings(), Resources())

    hashes, expected = table.order.keys(dataset.take(np.arange(HEIGHT))), []
    for row, cells in enumerate(frame.rows()):
        counts = [(column == cell).sum() for column, cell in zip(frame, cells, strict=True)]
        surprises = [math.log(HEIGHT / count) for count in counts if count < 40]
        if len(surprises) >= 2:
            expected.append((-round(sum(surprises), 6), hashes[row], row))

    rows, has_more = oddest_rows(table, [counts < 40 for counts in dataset.counts], most)
    assert rows.tolist() == [row for *_, row in sorted(expected)[:most]]
    assert has_more == (len(expected) > most)
