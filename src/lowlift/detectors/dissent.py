"""Candidates for the cells that differ from their group, however the right value was chosen."""

from lowlift.arrays import Codes, Floats, Ints
from lowlift.detectors.candidates import Candidates
from lowlift.evidence.dependencies import Dependency
from lowlift.findings.patterns import Pattern
from lowlift.phrases import shown
from lowlift.table.dataset import Dataset


def group_candidates(
    dataset: Dataset,
    dependency: Dependency,
    rows: Ints,
    groups: Ints | Codes,
    suggested: Codes,
    **measurements: Floats,
) -> Candidates:
    key, column = (dataset.names[at] for at in (dependency.determinant, dependency.dependent))
    text = f"{shown(column)} differs from other rows with the same {shown(key)}"
    return Candidates.of(
        [Pattern("group", f"{text} ({dependency.agreement:.1%} agree)", (key, column))],
        row=rows,
        column=dependency.dependent,
        suggestion=dataset.values[dependency.dependent].gather(
            suggested - dataset.offsets[dependency.dependent]
        ),
        pattern=0,
        backing=dependency.rows_with(groups, suggested),
        group_size=dataset.counts[dependency.determinant][groups],
        **measurements,
    )
