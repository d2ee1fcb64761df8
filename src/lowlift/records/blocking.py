"""Choosing the pairs of records that are worth comparing: those that share something rare."""

import numpy as np
import polars as pl

from lowlift.arrays import Codes, Ints
from lowlift.records.pairs import neighbours
from lowlift.records.table import Records
from lowlift.runtime.jit import kernel
from lowlift.table.pairs import pair_keys

KEYS = 10  # for each record
SMALL_TABLE_PAIRS = 300_000  # A small table can afford a wider window.
WINDOWS = 2, 20
_NO_KEY = np.iinfo(np.int32).max


def candidate_pairs(records: Records) -> Ints:
    """A record's *keys* are its rarest words and values that another has too, in whatever field.

    The records with a key are sorted by their next key, so even a common one finds near records.
    """
    starts, keys = _keys_of_values(records)
    rarest = np.full((len(records), KEYS + 1), _NO_KEY, np.int32)
    _keep_rarest(records.values, starts, keys, rarest)
    holders, places = np.nonzero(rarest[:, :KEYS] != _NO_KEY)
    blocks = rarest[holders, places]
    order = np.argsort(pair_keys(blocks, rarest[holders, places + 1]), kind="stable")
    window = int(np.clip(SMALL_TABLE_PAIRS // (len(records) * KEYS), *WINDOWS))
    return neighbours(holders[order].astype(np.int32), blocks[order], window)


def _keys_of_values(records: Records) -> tuple[Ints, Codes]:
    """The keys of each value in turn, numbered from the rarest, and where each value's start."""
    text = pl.col("text")
    keys = (
        pl.LazyFrame({"text": records.texts, "rows": records.counts})
        .with_row_index("value")
        .select(
            "value", "rows", key=pl.concat_list(text.str.split(" "), text.str.replace_all(" ", ""))
        )
        .explode("key")
        .unique(["value", "key"])
        .with_columns(pl.col("rows").sum().over("key"))
        .filter(pl.col("rows") > 1)
        .select("value", key=pl.struct("rows", "key").rank("dense").cast(pl.Int32))
        .sort("value")
        .collect()
    )
    starts = np.searchsorted(keys["value"].to_numpy(), np.arange(len(records.texts) + 1))
    return starts, keys["key"].to_numpy(writable=True)


@kernel
def _keep_rarest(values: Codes, starts: Ints, keys: Codes, rarest: Codes) -> None:
    """Give each record its lowest keys, in order and each once."""
    most = rarest.shape[1]
    for record in range(len(values)):
        for value in values[record]:
            if value < 0:
                continue
            for key in keys[starts[value] : starts[value + 1]]:
                place = 0
                while place < most and rarest[record, place] < key:
                    place += 1
                if place < most and rarest[record, place] != key:
                    for later in range(most - 1, place, -1):
                        rarest[record, later] = rarest[record, later - 1]
                    rarest[record, place] = key
