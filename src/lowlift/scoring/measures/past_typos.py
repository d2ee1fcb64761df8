"""What the typos that were already respelled tell about the next suspect."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import polars as pl
from rapidfuzz.distance import Levenshtein

from lowlift.arrays import Flags, Floats
from lowlift.findings.cells import CELL
from lowlift.scoring.features import declare
from lowlift.scoring.hypotheses import Changes, Measurements
from lowlift.table.dataset import Dataset
from lowlift.text.edits import LONGEST_TEXT

PAST_TYPO_FEATURES = declare("past_typos table_typos slip_share slip_typos")
MOST_COMPARED = 2000  # different typos
_MIXED = "several"


@dataclass(frozen=True)
class PastTypos:
    """A table's slips tend to be alike: one key sticks, or one glyph is misread."""

    by_column: Floats  # how many cells were respelled as typos
    slips: Counter[str]  # how many different typos have each slip

    @classmethod
    def of(cls, respelled: pl.DataFrame, original: Dataset) -> PastTypos:
        rows, columns = (respelled[name].to_numpy() for name in CELL)
        typos = respelled.select("suggestion", old=original.cell_texts(rows, columns))
        pairs = typos.unique().sort(pl.all()).head(MOST_COMPARED).select("old", "suggestion")
        return cls(
            np.bincount(columns, minlength=len(original.names)).astype(np.float64),
            Counter(_slip(*pair) for pair in pairs.iter_rows()),
        )

    def measure(self, changes: Changes, may_be_typo: Flags) -> Measurements:
        dataset = changes.table.dataset
        cells = dataset.height * len(dataset.names)
        found = {
            "past_typos": np.log1p(self.by_column)[changes.columns],
            "table_typos": np.full(len(changes), np.log((self.by_column.sum() + 0.1) / cells)),
        }
        if self.slips and len(own := np.flatnonzero(may_be_typo)):
            olds = dataset.texts_of(changes.held[own])
            slips = map(_slip, olds, changes.suggestions.gather(own), strict=True)
            alike = np.array([self.slips[slip] if slip != _MIXED else 0 for slip in slips])
            shares = {"slip_share": alike / self.slips.total(), "slip_typos": np.log1p(alike)}
            changes.note(found, own, shares)
        return found


def _slip(typo: str, meant: str) -> str:
    """The one stray character that a typo has, however often, or "" if it only lacks some."""
    typo, meant = typo[:LONGEST_TEXT].strip().lower(), meant[:LONGEST_TEXT].strip().lower()
    edits = Levenshtein.editops(meant, typo)
    strays = {"" if edit.tag == "delete" else typo[edit.dest_pos] for edit in edits}
    return strays.pop() if len(strays) == 1 else _MIXED
