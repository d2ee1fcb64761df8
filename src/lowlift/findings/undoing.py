"""From a finished table and the log of its recipe, back to the input."""

from contextlib import suppress
from dataclasses import replace

import msgspec
import numpy as np
import polars as pl

from lowlift.arrays import Ints
from lowlift.errors import LowliftError
from lowlift.files import Source
from lowlift.files.forms import Form
from lowlift.files.typed.parsing import are_same_values
from lowlift.findings.log import has_keys, order_hash
from lowlift.findings.matching import refuse
from lowlift.findings.rekeying import matched_by_key
from lowlift.phrases import shown
from lowlift.table.coded import CodedTexts
from lowlift.table.dataset import Dataset
from lowlift.table.draft import RESTORED, Draft, DraftColumn, whole_column

_CHANGED_SINCE = "is not as the log left it; nothing was changed"


def is_sealed_by(log: pl.DataFrame, dataset: Dataset) -> bool:
    """Whether the table is the one that a recipe's log was written with."""
    dataset = _named_as_finished(dataset, log)
    return any(
        name in dataset.names and order_hash(whole_column(dataset, dataset.position(name))) == seal
        for name, seal in log.filter(scope="table")["column", "fingerprint"].rows()
    )


def _named_as_finished(dataset: Dataset, log: pl.DataFrame) -> Dataset:
    """Blank, repeated or absent names come from the columns' places, which may have moved."""
    for listed in log.filter(scope="table")["value"]:
        with suppress(msgspec.DecodeError):
            if len(names := msgspec.json.decode(listed, type=list[str])) == len(dataset.names):
                return replace(dataset, names=names)
    return dataset


def undone(fixes: pl.DataFrame, log: pl.DataFrame, source: Source, dataset: Dataset) -> Draft:
    """Take back a recipe's `log`, and the accepted `fixes` that were made before it."""
    # A database's rows are found by their keys, and any other table's by their order.
    is_keyed = has_keys(source) and not log.drop_nulls("row")["key"].has_nulls()
    if not is_keyed and not is_sealed_by(log, dataset):
        raise LowliftError(
            f"{source.name} has other rows, or in another order, and so {_CHANGED_SINCE}"
        )
    if not log.filter(pl.col("scope") != "step")["accept"].all():
        raise LowliftError("a recipe's log is undone whole; to leave a step out, run it again")
    dataset = _named_as_finished(dataset, log)
    layout = _former_columns(log.filter(scope="column"), source, dataset)
    changes = pl.concat([fixes.filter("accept"), log], how="diagonal")
    changes = changes.filter(~pl.col("scope").is_in(["step", "column", "table"]))
    # A step's line has the input's text too, and it alone has the finished one.
    changes = changes.unique(["position", "column"], keep="last", maintain_order=True)
    kept_names = [name for name, column in layout.items() if column.origin is not None]
    is_of_removed_row = pl.col("column").is_in(kept_names) & (pl.col("scope") == "removed")
    removed = changes.filter(is_of_removed_row)
    if is_keyed:
        changes, rows = matched_by_key(changes, is_of_removed_row, source)
    else:
        rows = _former_rows(removed["position"].unique().to_numpy(), dataset.height)
    by_column = changes.partition_by("column", as_dict=True)
    columns = (
        _restored(column, by_column[name,], rows, source, dataset, is_keyed)
        if (name,) in by_column
        else column
        for name, column in layout.items()
    )
    outline = log.filter(scope="table").row(0, named=True).get("type")
    draft = Draft(dataset, rows, tuple(columns), former_outline=outline)
    if any(one.cells is None and (one.origin is None or len(removed)) for one in draft.columns):
        raise LowliftError("the log lacks some of its lines; nothing was changed")
    return draft


def _former_columns(
    lines: pl.DataFrame, source: Source, dataset: Dataset
) -> dict[str, DraftColumn]:
    """The input's columns, by the names that the log calls them."""
    added = lines.filter(pl.col("position").is_null())["column"].to_list()
    changed = {line["position"]: line for line in lines.drop_nulls("position").to_dicts()}
    now = [line["suggestion"] for line in changed.values() if line["suggestion"] is not None]
    for name in [*added, *now]:
        dataset.position(name)
    others = (at for at, name in enumerate(dataset.names) if name not in {*added, *now})
    width = len(dataset.names) - len(added) - len(now) + len(changed)
    columns = {}
    for place in range(width):
        if line := changed.get(place):
            origin = None if line["suggestion"] is None else dataset.position(line["suggestion"])
            former = DraftColumn(line["value"], origin, former_type=line.get("type"))
            columns[line["column"]] = former
        elif (at := next(others, None)) is not None:
            columns[dataset.names[at]] = DraftColumn(dataset.names[at], at)
        else:
            raise LowliftError(f"{source.name} lacks a column, and so {_CHANGED_SINCE}")
    return columns


def _former_rows(removed: Ints, height: int) -> Ints:
    """For each row of the input, its position in the finished table."""
    rows = np.full(height + len(removed), RESTORED)
    if len(removed) and removed.max() >= len(rows):
        raise LowliftError("the log lacks some of its lines; nothing was changed")
    rows[np.setdiff1d(np.arange(len(rows)), removed, assume_unique=True)] = np.arange(height)
    return rows


def _restored(
    column: DraftColumn,
    lines: pl.DataFrame,
    rows: Ints,
    source: Source,
    dataset: Dataset,
    may_have_new_rows: bool,
) -> DraftColumn:
    places = lines["position"].to_numpy()
    needs_all = column.origin is None and not may_have_new_rows
    needed = np.arange(len(rows)) if needs_all else np.flatnonzero(rows == RESTORED)
    if places.max() >= len(rows) or not np.isin(needed, places).all():
        raise LowliftError("the log lacks some of its lines; nothing was changed")
    if column.origin is None:
        cells = CodedTexts(pl.Series([""]), np.zeros(len(rows), np.int32))
    else:
        cells = whole_column(dataset, column.origin).take(rows)
        _require_unchanged(lines.filter(pl.col("scope") != "removed"), cells, source, column.origin)
    types = None
    if "type" in lines and lines["type"].count():
        types = lines["type"].clear(len(rows)).scatter(places, lines["type"])
    cells = cells.edited(places, CodedTexts.of(lines["value"]))
    return replace(column, cells=cells, former_cell_types=types)


def _require_unchanged(lines: pl.DataFrame, cells: CodedTexts, source: Source, at: int) -> None:
    lines = lines.with_columns(held=cells.text(lines["position"].to_numpy()))
    other = lines.filter(pl.col("held") != pl.col("suggestion"))
    # The file may have its own way to write the text, such as 1.5 for 1.50.
    if source.form not in (Form.CSV, Form.TSV):
        other = other.filter(~are_same_values(other["held"], other["suggestion"]))
    stale = other.filter(source.as_stored(at, other["suggestion"]).ne_missing(other["held"]))
    if len(stale):
        refuse(stale, f"holds {shown(stale['held'][0])}, not {shown(stale['suggestion'][0])}")
