"""Making sure that findings still fit a table, before any of them is applied or undone."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
import polars as pl

from lowlift.errors import LowliftError
from lowlift.files import Source
from lowlift.files.typed.text import MIDNIGHT, without_midnight
from lowlift.findings.code_pages import as_meant
from lowlift.findings.schema import fingerprints, with_effects
from lowlift.phrases import shown
from lowlift.table.dataset import Dataset

CELL = ["row", "column"]
IS_CHANGE = pl.col("suggestion").is_not_null() & (pl.col("suggestion") != pl.col("value"))
MOST_INDEX_LEVELS = 4

Rows = dict[int, list[str]]
"""The texts of some rows, by their numbers."""


class Matched(NamedTuple):
    changes: pl.DataFrame  # still to make, as findings about the table as it now is
    already_made: int
    taken_back: int  # of the `changes`, since the table has them and they are rejected


def matched_changes(
    findings: pl.DataFrame,
    source: Source,
    dataset: Dataset,
    undo: bool,
    is_rejected: pl.Series | bool = False,
) -> Matched:
    """Check the accepted findings against the table, and raise if any no longer fits.

    For an `undo`, the changes are reversed.
    """
    findings = findings.with_columns(is_rejected=is_rejected)
    findings = _renumbered(_with_known_columns(findings, dataset), source, dataset, undo)
    proposed = _as_stored(findings, source, dataset).filter(IS_CHANGE)
    changes = _accepted(proposed)
    if undo:
        changes = _reversed(changes)
    elif len(rejected := proposed.filter("is_rejected")):
        rejected = rejected.join(changes, on=CELL, how="anti", maintain_order="left")
        changes = pl.concat([changes, _reversed(_held(rejected, source, dataset))])
    rows = _current_rows(changes, source, dataset)
    places = {
        name: dataset.position(name) for name in changes["column"].unique(maintain_order=True)
    }
    held = pl.Series(
        [rows[row][places[name]] for row, name in changes[CELL].rows()], dtype=pl.String
    )
    changes = changes.with_columns(held=held, position=source.positions(changes["row"].to_numpy()))
    stale = changes.filter(pl.col("held") != pl.col("value"))
    if not undo:
        made = proposed.select(*CELL, held="suggestion")
        stale = stale.join(made, on=[*CELL, "held"], how="anti", maintain_order="left")
    if len(stale):
        refuse(stale, f"holds {shown(stale['held'][0])}, not {shown(stale['value'][0])}")
    is_same = _is_same_row(
        changes, rows, _as_first_seen(rows, proposed, dataset.names), source, dataset
    )
    if source.key_columns:
        has_key = changes["key"].eq_missing(source.row_keys(changes["position"].to_numpy()))
        # With the change that is to be undone, the database may have updated other cells.
        is_same |= has_key & undo
    refuse(changes.filter(~is_same), "is in another row than the finding saw, or a changed one")
    now = fingerprints(rows[row] for row in changes["row"])
    left = changes.with_columns(fingerprint=now, value="held").drop("held").filter(IS_CHANGE)
    _refuse_locked(left, source, places)
    taken_back = int(left["is_rejected"].sum())
    return Matched(with_effects(left.drop("is_rejected")), len(changes) - len(left), taken_back)


def _reversed(changes: pl.DataFrame) -> pl.DataFrame:
    respelling = pl.when(pl.col("effect") == "respell").then("effect")
    return changes.with_columns(
        value="suggestion", suggestion="value", effect=respelling, accept=True
    )


def _held(changes: pl.DataFrame, source: Source, dataset: Dataset) -> pl.DataFrame:
    """The changes whose suggestion is in their cell, as after an earlier sitting."""
    places = {name: at for at, name in enumerate(dataset.names)}
    rows = source.positions(changes["row"].to_numpy())
    columns = np.array([places.get(name, -1) for name in changes["column"]], np.int64)
    is_inside = (rows >= 0) & (columns >= 0)
    changes = changes.filter(is_inside)
    is_held = changes["suggestion"] == dataset.cell_texts(rows[is_inside], columns[is_inside])
    return changes.filter(is_held).unique(CELL, keep="first", maintain_order=True)


def _with_known_columns(findings: pl.DataFrame, dataset: Dataset) -> pl.DataFrame:
    """Restore the column names that a spreadsheet garbled by reading them in another code page."""
    unknown = set(findings["column"]) - set(dataset.names)
    meant = {name: one for name in unknown for one in as_meant(name) if one in dataset.names}
    return findings.with_columns(pl.col("column").replace(meant)) if meant else findings


def _renumbered(
    findings: pl.DataFrame, source: Source, dataset: Dataset, undo: bool
) -> pl.DataFrame:
    """Update the findings' row numbers: by key in a database, or else by `position` for an undo.

    The changed table may have been written in a file format that numbers its rows differently.
    """
    positions = findings["position"] if undo else findings["position"].clear(len(findings))
    if source.key_columns:
        for name in source.key_columns:
            dataset.position(name)  # It refuses a name that the table lacks.
        rows = source.row_keys().alias("key").to_frame().with_row_index("found")
        rows = rows.filter(pl.col("key").is_unique(), pl.col("key") != "")
        found = findings.select("key").join(rows, on="key", how="left", maintain_order="left")
        positions = found["found"].cast(pl.Int64).fill_null(positions)
    numbers = pl.Series(source.row_numbers(positions.fill_null(0).to_numpy()))
    return findings.with_columns(row=numbers.zip_with(positions.is_not_null(), findings["row"]))


def _as_stored(findings: pl.DataFrame, source: Source, dataset: Dataset) -> pl.DataFrame:
    """Respell values and suggestions as their columns would store them, such as 1.50 as 1.5.

    The log then has the texts that the changed table really holds, and so can be undone.
    """
    texts = findings["value"].clone(), findings["suggestion"].clone()
    for name in set(findings["column"]).intersection(dataset.names):
        own = (findings["column"] == name).arg_true()
        for column in texts:
            old = column.gather(own)
            column.scatter(own, source.as_stored(dataset.position(name), old).fill_null(old))
    if "type" in findings:  # The text 1.50 was not the number that its column would make of it.
        was_text = (findings["type"] == "text").fill_null(False).arg_true()
        texts[0].scatter(was_text, findings["value"].gather(was_text))
    return findings.with_columns(texts)


def _accepted(proposed: pl.DataFrame) -> pl.DataFrame:
    """Return one accepted change for each cell, or raise if the accepted findings conflict."""
    accepted = proposed.filter("accept")
    # Linked cells change together: half of a swap of two cells would lose a value.
    parts = pl.col("column").n_unique().over("row", "pattern")
    fault = "can change only together with the other cells of its row and pattern"
    refuse(accepted.filter(pl.col("linked") > parts), fault)
    changes = accepted.unique([*CELL, "suggestion"], maintain_order=True)
    # A respelling or a saved fix gives way to any other change accepted for the same cell.
    for gives_way in (pl.col("effect").eq_missing("respell"), pl.col("kind").eq_missing("taught")):
        changes = changes.filter(~gives_way | gives_way.all().over(CELL))
    refuse(changes.filter(changes.select(CELL).is_duplicated()), "has two accepted suggestions")
    return changes


def _current_rows(changes: pl.DataFrame, source: Source, dataset: Dataset) -> Rows:
    numbers = np.unique(changes["row"].to_numpy())
    positions = source.positions(numbers)
    outside = changes.filter(pl.col("row").is_in(numbers[positions < 0].tolist()))
    refuse(outside, f"is not in {source.name}")
    texts = dataset.rows_text(positions)
    return dict(zip(numbers.tolist(), map(list, texts.iter_rows()), strict=True))


def _as_first_seen(rows: Rows, proposed: pl.DataFrame, names: list[str]) -> Rows:
    """Return the rows with any suggestion that they already hold, accepted or not, reverted."""
    places = {name: at for at, name in enumerate(names)}
    reverted = {number: list(row) for number, row in rows.items()}
    for row, name, value, suggestion in proposed[[*CELL, "value", "suggestion"]].iter_rows():
        if row in rows and name in places and rows[row][places[name]] == suggestion:
            reverted[row][places[name]] = value
    return reverted


def _is_same_row(
    changes: pl.DataFrame, rows: Rows, reverted: Rows, source: Source, dataset: Dataset
) -> pl.Series:
    """Flag the changes whose row is still the one that the finding saw, by its fingerprint.

    If the finding has no fingerprint, or the row has formulas that may have changed it, the row
    need only contain the finding's key.
    """
    keys = changes[["row", "key"]].iter_rows()
    has_key = pl.Series([key is None or key in rows[row] for row, key in keys], dtype=pl.Boolean)
    seen = changes["fingerprint"]
    is_same = has_key & (
        seen.is_null() | pl.Series(source.are_derived(changes["position"].to_numpy()))
    )
    for view in _views(dataset):
        for texts in (reverted, rows):
            if is_same.all():
                return is_same
            is_same |= seen.eq_missing(fingerprints(view(texts[row]) for row in changes["row"]))
    return is_same


def _views(dataset: Dataset) -> Iterator[Callable[[list[str]], list[str]]]:
    """Yield functions that turn a row into each form in which it may have been fingerprinted."""
    yield list
    # Format version 1 wrote out midnight in a column that had other times of day too.
    has_times = [values.str.contains(r"^\d{4}-\d\d-\d\d \d\d:").any() for values in dataset.values]

    def with_midnights(row: list[str]) -> list[str]:
        days = without_midnight(pl.Series(row) + MIDNIGHT) == pl.Series(row)
        return [
            text + MIDNIGHT * (is_day and timed)
            for text, is_day, timed in zip(row, days, has_times, strict=True)
        ]

    if any(has_times):
        yield with_midnights
    # A frame's named index has become the first columns of the file that it was written to.
    for levels in range(1, min(MOST_INDEX_LEVELS + 1, len(dataset.names))):
        yield lambda row, levels=levels: row[levels:]  # type: ignore[misc]


def _refuse_locked(changes: pl.DataFrame, source: Source, places: dict[str, int]) -> None:
    columns = np.array([places[name] for name in changes["column"]], np.int64)
    locks = source.locks(changes["position"].to_numpy(), columns)
    if len(reasons := locks.drop_nulls()):
        refuse(changes.filter(locks.is_not_null()), f"cannot change, since {reasons[0]}")


def refuse(findings: pl.DataFrame, fault: str) -> None:
    if len(findings):
        row, column = findings[CELL].row(0)
        others = findings.select(CELL).n_unique() - 1
        more = f" ({others:,} more like it)" if others else ""
        raise LowliftError(f"row {row}, column {column!r} {fault}{more}; nothing was changed")
