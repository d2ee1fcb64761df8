"""Rows of a text file that have fewer or more fields than its header."""

import numpy as np

from lowlift.detectors.candidates import Candidates
from lowlift.evidence.profiled import ProfiledTable
from lowlift.phrases import counted
from lowlift.scoring.verdicts import Verdict


def find_ragged_rows(table: ProfiledTable) -> Candidates:
    ragged, width = table.settings.knowledge.ragged_rows, len(table.columns)
    return Candidates.concatenate(
        Candidates.of_rows(
            ragged.positions[ragged.fields == fields],
            "misplaced",
            f"the row has {counted(fields, 'field')} where the header has {width}",
            Verdict.PLAIN,
        )
        for fields in np.unique(ragged.fields).tolist()
    )
