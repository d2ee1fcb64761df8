"""Finding the rows of a recipe's log in a database's table, which has no order but its key."""

import numpy as np
import polars as pl

from lowlift.arrays import Ints
from lowlift.files import Source
from lowlift.findings.matching import refuse
from lowlift.table.draft import RESTORED


def matched_by_key(
    lines: pl.DataFrame, is_of_removed_row: pl.Expr, source: Source
) -> tuple[pl.DataFrame, Ints]:
    """Return the lines with their `position` in the restored table, and that table's rows.

    Other rows may have come and gone since the log was written.
    """
    keys = source.row_keys().alias("key")
    removed = lines.filter(is_of_removed_row).unique("key").sort("position")
    refuse(removed.filter(pl.col("key").is_in(keys.implode())), "has a key that is in use again")
    latest = source.height + np.arange(len(removed))
    is_restored = np.zeros(source.height + len(removed), np.bool_)
    is_restored[np.minimum(removed["position"].to_numpy(), latest)] = True
    rows = np.full(len(is_restored), RESTORED)
    rows[~is_restored] = np.arange(source.height)
    places = pl.DataFrame(
        {
            "key": pl.concat([keys, removed["key"]]),
            "position": np.concatenate([np.flatnonzero(~is_restored), np.flatnonzero(is_restored)]),
        }
    ).filter(pl.col("key").is_unique(), pl.col("key") != "")
    lines = lines.drop("position").join(places, on="key", how="left", maintain_order="left")
    is_gone = pl.col("position").is_null()
    refuse(lines.filter(is_gone, pl.col("scope") != "removed"), f"is not in {source.name}")
    return lines.filter(~is_gone), rows
