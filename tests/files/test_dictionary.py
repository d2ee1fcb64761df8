import csv
import gzip
import io

import numpy as np
import polars as pl
import pytest

from lowlift.files import open_source
from lowlift.files.delimited import columns, decoding, dictionary
from lowlift.files.delimited.records import Dialect, RecordBlock
from lowlift.table import Column


def texts_of_many_kinds(height):
    rng = np.random.default_rng(0)
    # They differ only in length or in one byte, at every place around the ends of words.
    alike = [
        "x" * before + one + "x" * after
        for before in range(40)
        for one in "xy\0"
        for after in (0, 9)
    ]
    return {
        "id": [f"n{at}" for at in rng.permutation(height)],
        "alike": [alike[at] for at in rng.integers(len(alike), size=height)],
        "alike too": [alike[at] for at in rng.integers(9, size=height)],
        "late": [f"n{min(at, height // 2)}" for at in range(height)],
        "many": [f'"{at}",' for at in rng.integers(height // 2, size=height)],
        "longer": ["" if at > height // 4 else "z" * 200 for at in range(height)],
    }


@pytest.mark.parametrize(("threads", "pack"), [(1, bytes), (2, bytes), (2, gzip.compress)])
def test_columns_are_the_same_though_texts_are_forgotten_and_codes_are_moved(
    saved, monkeypatch, threads, pack
):
    monkeypatch.setattr(decoding, "CHUNK_BYTES", 2**12)
    monkeypatch.setattr(dictionary, "MOST_SLOTS", 2**10)
    monkeypatch.setattr(dictionary, "TRIAL_ROWS", 100)
    monkeypatch.setattr(columns, "PENDING_BYTES", 2**12)
    texts, stream = texts_of_many_kinds(3000), io.StringIO()
    csv.writer(stream).writerows([list(texts), *zip(*texts.values(), strict=True)])
    table = open_source(saved(pack(stream.getvalue().encode())), threads=threads).table
    for column, own in zip(table.columns, texts.values(), strict=True):
        expected = Column.from_text(pl.Series(own))
        assert column.values.to_list() == expected.values.to_list()
        assert column.codes.tolist() == expected.codes.tolist()


def test_a_text_keeps_its_code_in_later_blocks_unless_its_column_seldom_repeats(monkeypatch):
    monkeypatch.setattr(dictionary, "TRIAL_ROWS", 3)
    known, codes = dictionary.Dictionary(2), np.empty((2, 5), np.int32)
    for text in (b"a,a\nb,b\nc,a\n", b"a,b\na,c\n"):
        block = RecordBlock(text, dialect=Dialect(","), last=True)
        known.code(block.data, block.bounds, block.firsts, codes)
    assert codes.tolist() == [[0, 1, 2, 3, 4], [0, 1, 0, 1, 2]]
