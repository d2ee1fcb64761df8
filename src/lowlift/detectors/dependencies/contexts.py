"""Proposing, for a cell that differs, the value that most rows with the same context have."""

import numpy as np

from lowlift.detectors.candidates import Candidates
from lowlift.evidence.contexts.reference import fit_contexts, is_counted_whole
from lowlift.evidence.profiled import ProfiledTable
from lowlift.findings.patterns import Pattern
from lowlift.phrases import shown


def find_context_dissent(table: ProfiledTable) -> Candidates:
    if not is_counted_whole(table):
        return Candidates.none()
    dataset, (reference, fits) = table.dataset, table.cached(fit_contexts)
    patterns: list[Pattern] = []
    parts = []
    for column, fit in zip(reference.columns.tolist(), fits, strict=False):
        usual, contexts, backing, sizes = fit.best.T
        used, pattern = np.unique(contexts, return_inverse=True)
        parts.append(
            [fit.rows, usual + dataset.offsets[column], pattern + len(patterns), backing, sizes]
        )
        patterns += [
            _pattern([dataset.names[at] for at in sorted({*context})], dataset.names[column])
            for context in reference.columns[fit.contexts[used]].tolist()
        ]
    if not patterns:
        return Candidates.none()
    rows, suggested, pattern, backing, sizes = np.concatenate(parts, axis=1)
    return Candidates.of(
        patterns,
        row=rows,
        column=dataset.columns_of(suggested),
        suggestion=dataset.texts_of(suggested),
        pattern=pattern,
        backing=backing,
        group_size=sizes,
    )


def _pattern(context: list[str], column: str) -> Pattern:
    shared = " and ".join(map(shown, context))
    text = f"{shown(column)} differs from nearly all rows with the same {shared}"
    return Pattern("group", text, (*context, column))
