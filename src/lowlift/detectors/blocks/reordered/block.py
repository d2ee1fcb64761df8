"""A block of rows whose columns are in another order, and the moves that put them back."""

from typing import NamedTuple

import numpy as np
import polars as pl

from lowlift.arrays import Ints
from lowlift.detectors.candidates import Candidates
from lowlift.evidence.profiled import ProfiledTable
from lowlift.findings.patterns import Pattern
from lowlift.phrases import counted, some_values
from lowlift.scoring.verdicts import Verdict


class Reordered(NamedTuple):
    rows: Ints
    homes: dict[int, int]  # for each column that is out of place, the one that its cells belong in
    is_certain: bool = True  # whether no other homes would do as well

    def candidates(self, table: ProfiledTable, evidence: str, verdict: Verdict) -> Candidates:
        """The cells of one row are linked. Without certain homes, they get no suggestions."""
        dataset, rows = table.dataset, self.rows
        names = tuple(dataset.names[at] for at in sorted(self.homes))
        if not len(rows) or not {*table.settings.ignore, *dataset.withheld}.isdisjoint(names):
            return Candidates.none()
        text = (
            f"{some_values(names, 4)} are in another order {evidence}: {counted(len(rows), 'row')}"
        )
        patterns = [Pattern("misplaced", text, names, seen=len(rows))]
        if not self.is_certain:
            return Candidates.of(
                patterns, row=rows, column=min(self.homes), pattern=0, verdict=verdict
            )
        texts = {at: dataset.column_text(rows, at) for at in self.homes}
        differs = {home: (texts[at] != texts[home]).to_numpy() for at, home in self.homes.items()}
        linked = np.sum(list(differs.values()), axis=0)
        moves = [
            Candidates.of(
                patterns,
                row=rows,
                column=home,
                pattern=0,
                suggestion=texts[at],
                effect="replace",
                linked=linked,
                verdict=verdict,
            ).cells.filter(differs[home])
            for at, home in self.homes.items()
        ]
        return Candidates(patterns, pl.concat(moves))
