"""Rows that are not data: a repeated header, or a total."""

from lowlift.detectors.candidates import Candidates
from lowlift.domains.stray_rows import Strays, find_strays
from lowlift.evidence.profiled import ProfiledTable
from lowlift.scoring.verdicts import Verdict

FEWEST_ROWS = 8


def find_stray_rows(table: ProfiledTable) -> Candidates:
    if table.dataset.height < FEWEST_ROWS:
        return Candidates.none()
    strays = table.cached(strays_of)
    return Candidates.concatenate(
        Candidates.of_rows(rows, "misplaced", fault, verdict)
        for rows, fault, verdict in [
            (strays.headers, "the row repeats the header", Verdict.PLAIN),
            (strays.totals, "the row holds the total of the others", Verdict.PLAIN),
            (strays.likely_totals, "the row seems to be a total", Verdict.LIKELY),
        ]
    )


def strays_of(table: ProfiledTable) -> Strays:
    return find_strays(table.dataset, table.columns, table.dataset.names)
