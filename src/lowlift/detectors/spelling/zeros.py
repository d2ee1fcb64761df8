"""Codes of digits that lost their leading zeros."""

from collections import Counter
from functools import partial

import numpy as np

from lowlift.detectors.candidates import Candidates
from lowlift.detectors.suspects import cells_of, one_pattern
from lowlift.domains import Numbers
from lowlift.domains.column import ProfiledColumn
from lowlift.evidence.look_alikes import departures, other_cells
from lowlift.evidence.profiled import ProfiledTable
from lowlift.scoring.verdicts import Verdict
from lowlift.steps import Layout
from lowlift.text.rewritings import Rewriting

USUAL_SHARE = 0.7
COMPARED_ROWS = 1000


def find_lost_zeros(table: ProfiledTable) -> Candidates:
    found = []
    for at, column in enumerate(table.columns):
        if column.is_text or not isinstance(column.profile.domain, Numbers):
            continue
        if padded := table.cached_for([at], _with_zeros, partial(_with_zeros, column)):
            foreign = _of_another_system(table, at, padded)
            plain = {code: text for code, text in padded.items() if code not in foreign}
            sizes = {(len(column.texts[code]), len(text)) for code, text in plain.items()}
            steps = [
                Layout(column.profile.name, "9" * short, ("9" * short).zfill(width))
                for short, width in sorted(sizes)
            ]
            suspects = [
                *one_pattern(
                    column,
                    "format",
                    "codes that lost a leading zero",
                    plain,
                    steps=steps,
                    rewriting=Rewriting.FORMAT,
                ),
                *one_pattern(
                    column, "format", "shorter codes", foreign, "replace", Verdict.POSSIBLE
                ),
            ]
            found.append(cells_of(table, at, suspects))
    return Candidates.concatenate(found)


def _of_another_system(table: ProfiledTable, at: int, padded: dict[int, str]) -> dict[int, str]:
    """Select the short codes that seem to belong to another system, and so lost no zero.

    Their padded form is not in the column, and their rows differ from the rest: among US postcodes,
    2000 has the country Australia.
    """
    twins, dataset = table.columns[at].held_among(list(padded.values())), table.dataset
    lone = np.array([code for code, text in padded.items() if text not in twins], np.int32)
    if not len(lone):
        return {}
    items = lone + dataset.offsets[at]
    sample = dataset.take(table.sample[:COMPARED_ROWS])
    others = np.delete(sample[~np.isin(sample[:, at], items)], at, axis=1)
    # A value that all the other rows share, such as the country, marks the column's main system.
    usual = np.where((others == others[0]).all(axis=0), others[0], -1)
    lone.sort()
    departs = departures(table, other_cells(table, at, lone), np.tile(usual, (len(lone), 1)))
    return {code: padded[code] for code in lone[departs.any(axis=1)].tolist()}


def _with_zeros(column: ProfiledColumn) -> dict[int, str]:
    """Pad the short values of a column of fixed-width digits, and return them by code.

    A value is padded only if enough full-width values start with the same number of zeros.
    """
    ((width, rows),) = Counter(len(text) * text.isdigit() for text in column.sample).most_common(1)
    if width < 2 or rows < USUAL_SHARE * len(column.sample):
        return {}
    codes = np.flatnonzero(column.texts.str.contains(rf"^(0[0-9]+|[0-9]{{1,{width - 1}}})$"))
    texts = column.texts_by_code(codes)
    zeros_seen: Counter[int] = Counter()
    short_rows: Counter[int] = Counter()
    for code, text in texts.items():
        if text.strip("0"):  # All zeros stands for a missing code.
            counter = zeros_seen if len(text) == width else short_rows
            counter[width - len(text.lstrip("0"))] += int(column.counts[code])
    # One stray 0 before a plain number does not make the others short.
    usual = {zeros for zeros, rows in zeros_seen.items() if 3 * rows >= short_rows[zeros]}
    return {
        code: text.zfill(width)
        for code, text in texts.items()
        if len(text) < width and width - len(text.lstrip("0")) in usual
    }
