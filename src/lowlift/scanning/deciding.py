"""The cheap half of a scan: from an analysis and a person's guidance to the findings."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from lowlift.findings.cells import CELL, IS_CELL
from lowlift.findings.patterns import Pattern
from lowlift.findings.rejections import Rejection, is_rejected, with_rows_named_by
from lowlift.scanning.analysis import Analysis
from lowlift.scanning.choosing import choose, numbered, whole_errors
from lowlift.scanning.guidance import Guidance, revise
from lowlift.scanning.safety import refuse_unsafe
from lowlift.scanning.stages import IS_VIOLATION, Findings
from lowlift.scanning.violations import with_violations
from lowlift.steps import Step


@dataclass(frozen=True)
class Detection:
    """The result of a scan."""

    analysis: Analysis
    guidance: Guidance
    cells: pl.DataFrame  # in the schema of `Findings`, the most confident first
    patterns: dict[int, Pattern]  # by number, from 1
    remarks: list[str]  # on what a person's answers did to other findings

    @cached_property
    def named_cells(self) -> pl.DataFrame:
        """The findings with their `scope`. Each about a row stands on the cell that names it."""
        scopes = pl.Series(["", *(one.scope for one in self.patterns.values())])
        cells, table = self.cells, self.analysis.respelled
        if len(cells.filter(~IS_CELL)):
            cells = with_rows_named_by(table.naming_column, cells, self.analysis.original.dataset)
        return cells.with_columns(scope=scopes.gather(cells["pattern"]))

    @property
    def respelling_steps(self) -> list[Step]:
        """The steps that the detectors proposed, and that made an accepted change."""
        accepted = set(self.cells.filter("accept")[CELL].rows())
        return [
            step
            for steps, cells in self.analysis.history
            if not accepted.isdisjoint(cells[CELL].iter_rows())
            for step in steps
        ]


def decide(analysis: Analysis, guidance: Guidance | None = None) -> Detection:
    """Say what to list and what to apply. No detector runs, so this can follow each new answer."""
    guidance, known = guidance or Guidance(), analysis.settings.knowledge
    revised, remarks = revise(analysis, guidance)
    findings = choose(revised.filter(~IS_VIOLATION), analysis.settings)
    findings = _without_rejected(findings, analysis, [*known.rejections, *guidance.rejections])
    if broken := revised.filter(IS_VIOLATION):
        # The rules' own rejections have been heeded already, in the way that `check` heeds them.
        violations = choose(broken, analysis.settings)
        violations = _without_rejected(violations, analysis, guidance.rejections)
        findings = with_violations(whole_errors(findings), violations, analysis.original.dataset)
    findings = refuse_unsafe(whole_errors(findings), analysis, guidance)
    return Detection(analysis, guidance, *numbered(findings), remarks)


def _without_rejected(
    findings: Findings, analysis: Analysis, rejections: Sequence[Rejection]
) -> Findings:
    if not rejections:
        return findings
    dataset, cells = analysis.original.dataset, findings.cells
    views = [cells]
    if len(cells.filter(~IS_CELL)):
        # Rules of format version 2 may name a row by its first cell.
        naming = {analysis.respelled.naming_column, 0}
        views = [with_rows_named_by(column, cells, dataset) for column in naming]
    tests = (is_rejected(view, findings.patterns, dataset, rejections) for view in views)
    return findings.filter(~pl.any_horizontal(tests))
