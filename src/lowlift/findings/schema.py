"""What a finding holds, and how it is tied to a row of the user's table."""

import json
from collections.abc import Iterable, Sequence
from hashlib import blake2b

import numpy as np
import polars as pl

from lowlift.domains.missing import MISSING_MARKERS, is_missing
from lowlift.files import Source
from lowlift.table import Edits
from lowlift.table.dataset import Dataset

SCHEMA = pl.Schema(
    {
        "row": pl.Int64,
        "key": pl.String,
        "column": pl.String,
        "value": pl.String,
        "suggestion": pl.String,  # null for none; "" suggests a blank
        "effect": pl.String,
        "confidence": pl.Float64,
        "kind": pl.String,
        "reason": pl.String,
        "donor_row": pl.Int64,
        "accept": pl.Boolean,
        "pattern": pl.Int64,
        "scope": pl.String,
        "linked": pl.Int64,
        "position": pl.Int64,
        "fingerprint": pl.String,
        "step": pl.String,  # as JSON, in a finding that is a step
    }
)


def fingerprints(rows: Iterable[Sequence[str]]) -> pl.Series:
    """A short hash of each row's text. The leading letter keeps it text in a spreadsheet."""
    texts = (json.dumps(row).encode() for row in rows)
    hashes = ["r" + blake2b(text, digest_size=6).hexdigest() for text in texts]
    return pl.Series(hashes, dtype=pl.String)


def locate(cells: pl.DataFrame, source: Source, dataset: Dataset, key: int | None) -> pl.DataFrame:
    """Turn cells whose `row`, `column` and `donor_row` are positions into a findings table.

    Rows get the numbers that a person sees, and columns their names. The cell's value, and the
    row's key and fingerprint, are added. `key` is the position of the key column.
    """
    rows, at = np.unique(cells["row"].to_numpy(), return_inverse=True)
    items, columns = dataset.take(rows), cells["column"].to_numpy()
    texts, donors = dataset.rows_text(rows), cells["donor_row"]
    donor_numbers = pl.Series(source.row_numbers(donors.fill_null(0).to_numpy()))
    located = cells.with_columns(
        row=source.row_numbers(rows)[at],
        position=rows[at],
        key=None if key is None else texts.to_series(key).alias("key").gather(at),
        column=pl.Series(dataset.names).gather(columns),
        value=dataset.texts_of(items[at, columns]),
        scope=pl.col("scope") if "scope" in cells else pl.lit("cell"),
        step=None,
        linked=cells.get_column("linked", default=None),
        donor_row=donor_numbers.set(donors.is_null(), None),
        fingerprint=fingerprints(texts.iter_rows()).gather(at),
    )
    if len(source.key_columns) > 1:
        located = located.with_columns(key=source.row_keys(rows).gather(at))
    return located.select(SCHEMA.names()).cast(SCHEMA)


def with_effects(findings: pl.DataFrame) -> pl.DataFrame:
    """Set each suggestion's effect, if unset: `fill` for a missing value, or else `replace`."""
    is_blank = pl.Series(is_missing(findings["value"], MISSING_MARKERS))
    judged = pl.when(is_blank).then(pl.lit("fill")).otherwise(pl.lit("replace"))
    effect = pl.when(pl.col("suggestion").is_not_null()).then(pl.col("effect").fill_null(judged))
    return findings.with_columns(effect=effect)


def edits_of(findings: pl.DataFrame, source: Source, dataset: Dataset) -> Edits:
    """The changes that the accepted findings make."""
    accepted = findings.filter("accept")
    columns = accepted["column"].cast(pl.Enum(dataset.names)).to_physical().to_numpy()
    rows = source.positions(accepted["row"].to_numpy())
    return Edits(rows, columns.astype(np.int64), accepted["suggestion"].to_list())


def with_types(changes: pl.DataFrame, source: Source, dataset: Dataset) -> pl.DataFrame:
    """Add each cell's old `type` to a log of changes, if undo could not tell it from the text."""
    edits = edits_of(changes, source, dataset)
    types = source.cell_types(edits.rows, edits.columns)
    # A formula's result follows the change, so an output's row is not the one that was seen.
    is_derived = pl.Series(source.are_derived(source.positions(changes["row"].to_numpy())))
    changes = changes.select(SCHEMA.names()).with_columns(pl.when(~is_derived).then("fingerprint"))
    return changes if types is None else changes.with_columns(type=types)
