"""Rows of a text file that have fewer or more fields than its header."""

import numpy as np

from lowlift.detectors.candidates import Candidates
from lowlift.evidence.profiled import ProfiledTable
from lowlift.files.source import RaggedRows
from lowlift.findings.patterns import Pattern
from lowlift.phrases import counted
from lowlift.scoring.verdicts import Verdict


def find_ragged_rows(ragged: RaggedRows | None, table: ProfiledTable) -> Candidates:
    """List the rows, each by its last cell, which is blank or holds the surplus."""
    if ragged is None or "misplaced" not in table.settings.evidence:
        return Candidates.none()
    width = len(table.columns)
    widths, patterns, counts = np.unique(ragged.fields, return_inverse=True, return_counts=True)
    return Candidates.of(
        [
            _pattern(fields, width, rows)
            for fields, rows in zip(widths.tolist(), counts.tolist(), strict=True)
        ],
        row=ragged.positions,
        column=width - 1,
        pattern=patterns,
        verdict=Verdict.PLAIN,
    )


def _pattern(fields: int, width: int, rows: int) -> Pattern:
    fault = f"the row has {counted(fields, 'field')} where the header has {width}"
    return Pattern("misplaced", f"{fault}: {counted(rows, 'row')}", (), seen=rows)
