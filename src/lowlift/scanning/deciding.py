"""The cheap half of a scan: from an analysis and a person's guidance to the findings."""

from dataclasses import dataclass
from functools import cached_property

import polars as pl

from lowlift.findings.cells import CELL, IS_CELL
from lowlift.findings.patterns import Pattern
from lowlift.findings.rejections import with_rows_named_by
from lowlift.scanning.analysis import Analysis
from lowlift.scanning.choosing import choose, whole_errors
from lowlift.scanning.guidance import Guidance, revise
from lowlift.scanning.ranking import numbered
from lowlift.scanning.rejecting import Rejected
from lowlift.scanning.safety import refuse_unsafe
from lowlift.scanning.stages import IS_VIOLATION, Findings
from lowlift.scanning.violations import with_violations
from lowlift.scoring.verdicts import Verdict
from lowlift.steps import Fix

_IS_EXPOSED = pl.col("verdict").eq_missing(Verdict.EXPOSED.value)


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
    def respelling_steps(self) -> list[Fix]:
        """The steps that the detectors proposed, and that made an accepted change."""
        accepted = set(self.cells.filter("accept")[CELL].rows())
        # A step must not be saved for its part in another change, if its own was rejected.
        accepted -= set(Rejected(self.analysis, self.guidance).respellings.rows())
        return [
            step
            for steps, cells in self.analysis.history
            if not accepted.isdisjoint(cells[CELL].iter_rows())
            for step in steps
        ]


def decide(analysis: Analysis, guidance: Guidance | None = None) -> Detection:
    """Say what to list and what to apply. No detector runs, so this can follow each new answer."""
    guidance = guidance or Guidance()
    rejected = Rejected(analysis, guidance)
    revised, remarks = revise(analysis, guidance, rejected.cut_short(analysis.shortlist))
    findings = rejected.drop_from(choose(revised.filter(~IS_VIOLATION), analysis.settings))
    if broken := revised.filter(IS_VIOLATION):
        violations = rejected.drop_from_violations(choose(broken, analysis.settings))
        findings = with_violations(whole_errors(findings), violations, analysis.original.dataset)
    findings = refuse_unsafe(whole_errors(findings), analysis, guidance)
    if exposed := findings.filter(_IS_EXPOSED):
        findings = Findings.concatenate(
            [findings.filter(~_IS_EXPOSED), rejected.drop_from(exposed)]
        )
    return Detection(
        analysis, guidance, *numbered(findings, analysis.original.dataset.height), remarks
    )
