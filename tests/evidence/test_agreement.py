from itertools import combinations

import numpy as np
import polars as pl
import pytest

from lowlift.evidence import agreement
from lowlift.evidence.profiled import ProfiledTable
from lowlift.evidence.relations.guesses import guess_copies
from lowlift.evidence.settings import Settings
from lowlift.runtime.resources import Resources
from lowlift.table import Table
from lowlift.table.dataset import Dataset


def profiled(cells):
    text = pl.DataFrame({f"c{at}": own for at, own in enumerate(cells.T.tolist())})
    return ProfiledTable.of(Dataset.from_table(Table.from_text(text)), Settings(), Resources(2))


def leaning_cells(seed, height, width, values):
    """Each column is the one before it, but for some blanks and other values."""
    rng = np.random.default_rng(seed)
    words = np.array(["", *(f"v{chr(97 + at // 26)}{chr(97 + at % 26)}" for at in range(values))])
    codes = rng.integers(len(words), size=(height, width))
    for at in range(1, width):
        is_kept = rng.random(height) < rng.choice([0.3, 0.9, 0.97])
        codes[is_kept, at] = codes[is_kept, at - 1]
    return words[codes]


@pytest.mark.parametrize("seed", range(3))
def test_pairs_of_rows_are_compared_in_each_column(seed):
    rng = np.random.default_rng(seed)
    strips = rng.integers(4, size=(2, 20, agreement.STRIP), dtype=np.uint16)
    paired = rng.integers(20, size=(3, 50 * seed))
    counts, rows = np.ones((2, 2, 3, agreement.STRIP), np.uint16), np.hstack(strips)
    agreement._compare_rows(strips, paired, counts)
    for own, partners in zip(counts, paired[1:], strict=True):
        ones, others = rows[paired[0]], rows[partners]
        tests = [
            (ones > 0) & (others > 0),
            (ones == others) & (ones > 0),
            (ones == others) & (ones > 1),
        ]
        assert np.hstack(own).tolist() == np.sum(tests, axis=1).tolist()


def test_tiles_and_batches_change_no_agreement(monkeypatch):
    table = profiled(leaning_cells(0, 100, 70, 6))
    whole = agreement.measure_agreement(table)
    monkeypatch.setattr(agreement, "TILE_STRIPS", 1)
    monkeypatch.setattr(agreement, "BATCH", 3)
    np.testing.assert_equal(vars(agreement.measure_agreement(table)), vars(whole))
    assert whole.is_strong.any()


def test_codes_that_are_too_high_for_sixteen_bits_stay_apart():
    texts = np.char.mod("t%06d", np.arange(2**16 + 9))
    table = profiled(texts[:, None])
    rows = agreement._Sample.of(table, np.array([[5], [2**16 + 5], [5]], np.int32), np.array([0]))
    first, second, third = rows.strips[0, :, 0]
    assert first == third != second


@pytest.mark.parametrize("seed", range(3))
def test_copies_are_the_pairs_of_columns_that_seldom_differ(seed):
    cells, expected = leaning_cells(seed, 120, 14, 15), set()
    for first, second in combinations(range(14), 2):
        known = cells[(cells[:, first] != "") & (cells[:, second] != "")]
        if np.sum(known[:, first] == known[:, second]) > 0.92 * len(known):
            expected.add((f"c{second}", f"c{first}"))
    table = profiled(cells)
    found = guess_copies(table, table.dataset.take(np.arange(120)))
    assert {one.columns for one in found} == expected != set()
