"""The examples file: rows of the table as a person has corrected them, each with its row number."""

import os
import re
from typing import NamedTuple

import numpy as np
import polars as pl
from rapidfuzz.distance import Indel

from lowlift.arrays import Ints
from lowlift.errors import LowliftError
from lowlift.evidence.knowledge import ANSWERS
from lowlift.files import Data, Source, open_source
from lowlift.findings.cells import CELL
from lowlift.findings.escaping import NEEDS_ESCAPE, escaped
from lowlift.findings.topics import TAUGHT
from lowlift.phrases import counted, shown
from lowlift.scanning.deciding import Detection
from lowlift.table.dataset import Dataset
from lowlift.teaching.spreadsheets import is_spreadsheet_form, takes_usual_mark

MOST_EXAMPLES = 10_000
RELATED = 0.5  # the least similarity at which one text may be a correction of another
DISTINCT_SHARE = 0.95


def number_column(names: list[str]) -> str:
    """Return a name for the column of row numbers: `row`, with underscores added if it is taken."""
    return next(
        name for count in range(len(names) + 1) if (name := "row" + "_" * count) not in names
    )


def as_stored(rows: pl.DataFrame) -> pl.DataFrame:
    """Escape the cells and column names that a spreadsheet would run as formulas."""
    names = pl.DataFrame({"name": rows.columns}).select(escaped(pl.col("name"))).to_series()
    return rows.with_columns(escaped(pl.col(pl.String))).rename(
        dict(zip(rows.columns, names, strict=True))
    )


class Examples(NamedTuple):
    """The examples as they were given: their rows' positions, and their cells by column."""

    name: str
    rows: Ints
    columns: dict[str, pl.Series]
    new_names: list[str]  # of the columns that the table lacks
    left_out: list[str]
    is_file: bool


def open_examples(data: Data, source: Source, dataset: Dataset) -> Examples:
    is_file = isinstance(data, str | os.PathLike)
    name = os.fspath(data) if is_file else "the examples"
    opened = open_source(data)
    opened.refuse_ragged_rows()
    given = opened.table.text()
    if len(given) > MOST_EXAMPLES:
        raise LowliftError(f"{name} has {len(given):,} rows; examples may have {MOST_EXAMPLES:,}")
    rows = _positions(given.to_series().alias(""), name, source)
    columns = {
        one.name if one.name in dataset.names else one.name.removeprefix("'"): one.alias("")
        for one in given[:, 1:]
    }
    new_names = [one for one in columns if one not in dataset.names]
    left_out = [one for one in dataset.names if one not in columns]
    return Examples(name, rows, columns, new_names, left_out, is_file)


def answers_in(examples: Examples, dataset: Dataset) -> tuple[pl.DataFrame, list[str]]:
    """Return an answer for each cell of the examples, and notes for the user.

    The examples may leave out columns. Changes that a spreadsheet may have made are skipped.
    """
    name, rows, is_file = examples.name, examples.rows, examples.is_file
    held = dataset.rows_text(rows)
    lines, respelt = [], []
    for heading, typed in examples.columns.items():
        if heading in examples.new_names:
            continue
        at = dataset.position(heading)
        for row, value, text in zip(rows.tolist(), held.to_series(at), typed, strict=True):
            text = _unescaped(text) if is_file and text != value else text
            is_respelt = text != value and is_spreadsheet_form(value, text)
            if is_respelt and not takes_usual_mark(value, text, dataset.values[at]):
                respelt.append(f"{shown(value)} -> {shown(text)}")
            else:
                lines.append((row, at, value, text, "example"))
    passed = f"passed over {counted(len(respelt), 'cell')} that a spreadsheet may have respelt"
    notes = [f"{name}: {passed}, such as {first}" for first in respelt[:1]]
    return pl.DataFrame(lines, ANSWERS, orient="row"), notes


def _unescaped(text: str) -> str:
    return text.removeprefix("'") if re.search(NEEDS_ESCAPE, text) else text


def _positions(cells: pl.Series, name: str, source: Source) -> Ints:
    numbers = cells.str.strip_chars().str.replace(r"[.,]0+$", "").cast(pl.Int64, strict=False)
    if numbers.has_nulls():
        text = shown(cells.filter(numbers.is_null())[0])
        raise LowliftError(f"the first column of {name} must hold each row's number, not {text}")
    if (repeated := numbers.filter(numbers.is_duplicated())).len():
        raise LowliftError(f"{name} has row {repeated[0]} twice")
    rows = source.positions(numbers.to_numpy())
    if (rows < 0).any():
        raise LowliftError(
            f"{name} has row {numbers.filter(rows < 0)[0]}, which {source.name} has not"
        )
    return rows


def refuse_strangers(
    answers: pl.DataFrame, detection: Detection, source: Source, dataset: Dataset
) -> None:
    """Raise an error if an example looks like another row, rather than a correction of its own."""
    key = detection.analysis.key
    examples = answers.filter(origin="example")
    # A correction is no surprise if the scan flagged its cell, or a taught fix changes many like
    # it.
    is_foreseen = (pl.col("kind") != TAUGHT) | (
        pl.len().over("pattern") > len(examples["row"].unique())
    )
    foreseen = detection.cells.filter(is_foreseen).join(examples, on=CELL, how="semi")
    suspected = set(foreseen.select(CELL).rows())
    for (row,), own in examples.partition_by("row", as_dict=True).items():
        cells = own.select("column", "value", "truth").rows()
        unforeseen = [
            (at, old, new) for at, old, new in cells if old != new and (row, at) not in suspected
        ]
        unrelated = [at for at, old, new in unforeseen if _are_unrelated(old, new)]
        has_other_key = any(at == key and new in dataset.values[at] for at, _, new in unforeseen)
        if (
            has_other_key
            or 2 * len(unrelated) > max(len(cells), 2)
            or (
                unrelated
                and _is_another_row({dataset.names[at]: new for at, _, new in cells}, dataset)
            )
        ):
            number = source.row_numbers(np.array([row]))[0]
            at, old, new = next(one for one in unforeseen if one[0] in (key, *unrelated))
            raise LowliftError(
                f"the example for row {number} no longer matches that row of {source.name}: "
                f"its {shown(dataset.names[at])} is {shown(new)}, and the table has {shown(old)}"
            )


def _are_unrelated(old: str, new: str) -> bool:
    is_part = new.lower() in old.lower() or not old.strip()
    return not is_part and Indel.normalized_similarity(old.lower(), new.lower()) < RELATED


def _is_another_row(cells: dict[str, str], dataset: Dataset) -> bool:
    """Whether the cells equal a whole row of the table, in a table whose rows seldom repeat."""
    if len(cells) < len(dataset.names) or not len(dataset.rows_like(cells)):
        return False
    items = dataset.take(np.arange(min(dataset.height, 20_000)))
    chance = np.prod([dataset.chance_of_agreeing(at) for at in range(len(dataset.names))])
    return bool(
        len(np.unique(items, axis=0)) > DISTINCT_SHARE * len(items)
        and chance * dataset.height < 0.01
    )
