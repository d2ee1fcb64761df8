"""Real messy tables, and the model-labelled findings on them that `labels/` holds.

The labels name no cell's text. They have a position, and a digest by which to check it.
"""

import hashlib
import urllib.parse
import urllib.request
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from lowlift.arrays import Floats
from lowlift.files.opening import open_source
from lowlift.findings.cells import IS_CELL, WHOLE_ROW, SuspectCells
from lowlift.scoring.scorer import FIRST_PASS
from lowlift.table.dataset import Dataset

LABELS = Path(__file__).parent / "labels"
MOST_ROWS = 4000
RIGHT, OTHER_ERROR, NOISE = "R", "E", "N"


class RealTable(NamedTuple):
    """A line of `labels/tables.tsv`."""

    name: str
    repository: str  # on GitHub
    commit: str
    path: str

    @property
    def origin(self) -> str:
        return f"real {self.repository.partition('/')[0].lower()}"

    @property
    def title(self) -> str:
        return f"{self.origin}/{self.name}"

    @property
    def address(self) -> str:
        path = urllib.parse.quote(self.path)
        return f"https://raw.githubusercontent.com/{self.repository}/{self.commit}/{path}"

    def load(self, folder: Path) -> pl.DataFrame:
        """Its first rows as text. It is downloaded unless the folder has it."""
        file = folder / f"{self.name}{Path(self.path).suffix.lower()}"
        if not file.exists():
            with urllib.request.urlopen(self.address) as download:
                file.write_bytes(download.read())
        dataset = Dataset.from_table(open_source(file).table)
        return dataset.rows_text(np.arange(min(dataset.height, MOST_ROWS)))


def real_tables() -> list[RealTable]:
    return [RealTable(*line) for line in _read("tables.tsv").rows()]


def labels_of(table: RealTable) -> pl.DataFrame:
    labels = _read("findings.tsv").filter(table=table.name)
    return labels.with_columns(pl.col("row", "column").cast(pl.Int64))


@cache
def _read(name: str) -> pl.DataFrame:
    return pl.read_csv(LABELS / name, separator="\t", infer_schema=False).fill_null("")


def digest(text: str | None) -> str:
    return "" if text is None else hashlib.sha256(text.encode()).hexdigest()[:8]


class LabelledTruth:
    """Knows only the cells that have a label."""

    has_errors = True

    def __init__(self, table: pl.DataFrame, labels: pl.DataFrame) -> None:
        # If the table now reads differently, a label is about another cell.
        held = [digest(table[cell]) for cell in labels["row", "column"].iter_rows()]
        labels = labels.filter(pl.col("value") == pl.Series(held, dtype=pl.String))
        self._table = table
        self._labels = labels.select(
            "row",
            "kind",
            "label",
            "value",
            column=pl.when(scope="row").then(WHOLE_ROW).otherwise("column"),
            labelled="suggestion",
        )

    def are_right(self, found: SuspectCells, forest: str) -> Floats:
        if forest == "name":
            return self._are_one_thing(found)
        cells = found.cells.with_row_index("at").select("at", "row", "column", "suggestion")
        kinds = pl.Series([one.kind for one in found.patterns]).gather(found.cells["pattern"])
        pairs = cells.with_columns(proposed_as=kinds).join(self._labels, on=["row", "column"])
        digests = pl.Series(map(digest, pairs["suggestion"]), dtype=pl.String)
        pairs = pairs.with_columns(is_same=digests == pl.col("labelled"))
        is_right = np.full(len(cells), np.nan)
        judged = pairs.select("at", is_right=_is_right(forest)).drop_nulls()
        is_right[judged["at"].to_numpy()] = judged["is_right"].to_numpy()
        return is_right

    def _are_one_thing(self, links: SuspectCells) -> Floats:
        """A link between two names of a thing is right in both directions, and counts once."""
        names = self._labels.filter(pl.col("kind").is_in(["name", "spelling"]))
        unused = {
            (column, frozenset(pair)): label != NOISE
            for column, label, *pair in names["column", "label", "value", "labelled"].rows()
        }
        keys = (
            (column, frozenset([digest(self._table[row, column]), digest(suggestion)]))
            for row, column, suggestion in links.cells["row", "column", "suggestion"].iter_rows()
        )
        return np.array([unused.pop(key, np.nan) for key in keys], np.float64)


def _is_right(forest: str) -> pl.Expr:
    """What a cell's label says of one candidate for that cell, or null if nothing."""
    label, is_same = pl.col("label"), pl.col("is_same")
    only_lists = pl.col("suggestion").is_null() | ~IS_CELL
    # That a cell is no outlier, or no other name, does not make it right.
    is_like = pl.col("kind") == pl.col("proposed_as")
    if forest == FIRST_PASS:
        is_like |= pl.col("kind").is_in(["group", "combination"])
    return (
        pl.when(label == NOISE)
        .then(pl.when(is_like | (is_same & ~only_lists)).then(False))
        .when(only_lists)
        .then(pl.when(is_like).then(True))
        .when(is_same)
        .then(label == RIGHT)
        .when((label == RIGHT) & (pl.col("labelled") != ""))
        .then(False)
    )
