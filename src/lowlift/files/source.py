"""A table as the user gave it, and the way back to that form."""

from pathlib import Path
from typing import Any, Unpack

import polars as pl

from lowlift.arrays import Ints
from lowlift.options import ReadOptions
from lowlift.table import Edits, Table

Data = Any


class Source:
    def __init__(self, text: pl.DataFrame, path: Path | None) -> None:
        self.table, self.path = Table.from_text(text), path
        self.notes: list[str] = []

    def row_numbers(self, rows: Ints) -> Ints:
        return rows + (2 if self.path else 0)

    def edited(self, edits: Edits) -> Any:
        text = self.table.text()
        for row, column, new in zip(*edits, strict=True):
            text[int(row), int(column)] = new
        return text

    def write(self, edits: Edits, path: Path) -> None:
        self.edited(edits).write_csv(path)


def open_source(data: Data, **options: Unpack[ReadOptions]) -> Source:
    if isinstance(data, pl.DataFrame):
        return Source(data.cast(pl.String), None)
    return Source(pl.read_csv(data, infer_schema=False), Path(data))
