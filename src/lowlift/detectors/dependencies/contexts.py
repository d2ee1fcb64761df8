"""Proposing, for a cell that differs, the value that most rows with the same context have."""

import numpy as np

from lowlift.detectors.candidates import Candidates
from lowlift.evidence.arithmetic import threshold_for
from lowlift.evidence.contexts.reference import fit_contexts, is_counted_whole
from lowlift.evidence.profiled import ProfiledTable
from lowlift.findings.patterns import Pattern
from lowlift.phrases import shown

LEAST_ODDS = 2.0
MOST_SHARE, ALWAYS_ALLOWED = 0.1, 600  # candidates, as a share of the rows


def find_context_dissent(table: ProfiledTable) -> Candidates:
    if not is_counted_whole(table):
        return Candidates.none()
    dataset, (reference, fits) = table.dataset, table.cached(fit_contexts)
    all_odds = np.concatenate([[], *(fit.odds[fit.odds > LEAST_ODDS] for fit in fits)])
    least = max(
        threshold_for(all_odds, ALWAYS_ALLOWED + int(MOST_SHARE * dataset.height)), LEAST_ODDS
    )
    parts = []
    for column, fit in zip(reference.columns.tolist(), fits, strict=False):
        rows, is_pair = np.nonzero(fit.odds > least)
        if not len(rows):
            continue
        order = np.argsort(is_pair, kind="stable")  # One column makes the plainer reason.
        usual, contexts, backing, sizes = fit.best[rows[order], is_pair[order]].T
        used, pattern = np.unique(contexts, return_inverse=True)
        patterns = [
            _pattern(
                [dataset.names[at] for at in reference.columns[np.unique(context)]],
                dataset.names[column],
            )
            for context in fit.contexts[used]
        ]
        parts.append(
            Candidates.of(
                patterns,
                row=rows[order],
                column=column,
                suggestion=dataset.values[column].gather(usual),
                pattern=pattern,
                backing=backing,
                group_size=sizes,
            )
        )
    return Candidates.concatenate(parts)


def _pattern(context: list[str], column: str) -> Pattern:
    shared = " and ".join(map(shown, context))
    text = f"{shown(column)} differs from nearly all rows with the same {shared}"
    return Pattern("group", text, (*context, column))
