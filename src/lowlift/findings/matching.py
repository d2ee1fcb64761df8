"""Making sure that findings still fit a table, before any of them is applied or undone."""

import numpy as np
import polars as pl

from lowlift.errors import LowliftError
from lowlift.files import Source
from lowlift.findings.schema import fingerprints, with_effects
from lowlift.phrases import shown
from lowlift.table.dataset import Dataset

CELL = ["row", "column"]
IS_CHANGE = pl.col("suggestion").is_not_null() & (pl.col("suggestion") != pl.col("value"))


def matched_changes(
    findings: pl.DataFrame, source: Source, dataset: Dataset, undo: bool
) -> tuple[pl.DataFrame, int]:
    """The accepted changes, or their reverses, as findings about the table as it now is.

    Changes that the table already has are only counted.
    """
    proposed = findings.filter(IS_CHANGE)
    _refuse_parts(proposed.filter("accept"))
    changes = proposed.filter("accept").unique([*CELL, "suggestion"], maintain_order=True)
    # A cell may have a respelling, or a saved fix, and a change of meaning, which takes its place.
    for gives_way in (pl.col("effect").eq_missing("respell"), pl.col("kind").eq_missing("taught")):
        changes = changes.filter(~gives_way | gives_way.all().over(CELL))
    _refuse(changes.filter(changes.select(CELL).is_duplicated()), "has two accepted suggestions")
    if undo:
        respelling = pl.when(pl.col("effect") == "respell").then("effect")
        changes = changes.with_columns(value="suggestion", suggestion="value", effect=respelling)
    rows = _current_rows(changes, source, dataset)
    places = {
        name: dataset.position(name) for name in changes["column"].unique(maintain_order=True)
    }
    held = pl.Series(
        [rows[row][places[name]] for row, name in changes[CELL].rows()], dtype=pl.String
    )
    changes = changes.with_columns(held=held)
    stale = changes.filter(pl.col("held") != pl.col("value"))
    if not undo:
        stale = stale.join(
            proposed.select(*CELL, held="suggestion"),
            on=[*CELL, "held"],
            how="anti",
            maintain_order="left",
        )
    if len(stale):
        _refuse(stale, f"holds {shown(stale['held'][0])}, not {shown(stale['value'][0])}")
    now = fingerprints(rows[row] for row in changes["row"])
    is_same = _is_same_row(changes, now, rows, _as_first_seen(rows, proposed, dataset.names))
    _refuse(changes.filter(~is_same), "is in another row than the finding saw, or a changed one")
    left = changes.with_columns(fingerprint=now, value="held").drop("held").filter(IS_CHANGE)
    return with_effects(left), len(changes) - len(left)


def _refuse_parts(accepted: pl.DataFrame) -> None:
    """Half of an exchange of two cells would lose a value."""
    parts = pl.col("column").n_unique().over("row", "pattern")
    fault = "can change only together with the other cells of its row and pattern"
    _refuse(accepted.filter(pl.col("linked") > parts), fault)


def _current_rows(changes: pl.DataFrame, source: Source, dataset: Dataset) -> dict[int, list[str]]:
    numbers = np.unique(changes["row"].to_numpy())
    positions = source.positions(numbers)
    outside = changes.filter(pl.col("row").is_in(numbers[positions < 0].tolist()))
    _refuse(outside, f"is not in {source.name}")
    texts = dataset.text_of(dataset.take(positions))
    return dict(zip(numbers.tolist(), map(list, texts.iter_rows()), strict=True))


def _as_first_seen(
    rows: dict[int, list[str]], proposed: pl.DataFrame, names: list[str]
) -> dict[int, list[str]]:
    """The rows without those of the changes that they already have, accepted or not."""
    places = {name: at for at, name in enumerate(names)}
    reverted = {number: list(row) for number, row in rows.items()}
    for row, name, value, suggestion in proposed[[*CELL, "value", "suggestion"]].iter_rows():
        if row in rows and name in places and rows[row][places[name]] == suggestion:
            reverted[row][places[name]] = value
    return reverted


def _is_same_row(
    changes: pl.DataFrame,
    now: pl.Series,
    rows: dict[int, list[str]],
    reverted: dict[int, list[str]],
) -> pl.Series:
    """A finding that a person wrote may have no fingerprint; then its key, if any, must fit."""
    before = fingerprints(reverted[row] for row in changes["row"])
    has_key = [key is None or key in rows[row] for row, key in changes[["row", "key"]].iter_rows()]
    seen = changes["fingerprint"]
    return ((seen == before) | (seen == now)).fill_null(pl.Series(has_key, dtype=pl.Boolean))


def _refuse(findings: pl.DataFrame, fault: str) -> None:
    if len(findings):
        row, column = findings[CELL].row(0)
        others = findings.select(CELL).n_unique() - 1
        more = f" ({others:,} more like it)" if others else ""
        raise LowliftError(f"row {row}, column {column!r} {fault}{more}; nothing was changed")
