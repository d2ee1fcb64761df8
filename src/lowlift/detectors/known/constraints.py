"""The rows that break the constraints of the rules, which are those that `check` reports."""

import numpy as np

from lowlift.constraints import Constraint
from lowlift.detectors.candidates import Candidates
from lowlift.evidence.profiled import ProfiledTable
from lowlift.evidence.settings import Settings
from lowlift.findings.patterns import Pattern
from lowlift.findings.violations import find_violations
from lowlift.scoring.verdicts import Verdict


def find_broken_constraints(table: ProfiledTable) -> Candidates:
    dataset, settings, known = table.dataset, table.settings, table.settings.knowledge
    constraints = known.constraints_on(set(dataset.names) - set(settings.ignore))
    kinds = set(settings.evidence) - {"reference"}  # References have a detector of their own.
    constraints = [one for one in constraints if one.evidence in kinds]
    checked = known.checked(dataset, table.resources)
    found = find_violations(constraints, checked, known.rejections)
    indexes, pattern = np.unique(found["constraint"].to_numpy(), return_inverse=True)
    broken = [constraints[at] for at in indexes]
    counts = np.bincount(pattern).tolist()
    return Candidates.of(
        [_pattern(one, rows, settings) for one, rows in zip(broken, counts, strict=True)],
        row=found["row"],
        column=np.array([dataset.position(one.blamed_column) for one in broken])[pattern],
        pattern=pattern,
        verdict=Verdict.VIOLATION,
    )


def _pattern(constraint: Constraint, rows: int, settings: Settings) -> Pattern:
    names, text = constraint.column_names, constraint.describe(settings.knowledge.profiles)
    # The labels of the rules mean nothing to a scan that was given other bins.
    items = constraint.odd_values if settings.bins.keys().isdisjoint(names) else {}
    return Pattern(constraint.evidence, text, names, items, rows)
