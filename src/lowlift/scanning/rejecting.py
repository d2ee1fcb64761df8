"""The one place where a scan heeds what a person has rejected.

The analysis knows nothing of rejections. So a finding is tested here as the person saw it, as the
detectors saw it after respelling, and in each round of respelling that led to it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from lowlift.evidence.knowledge import given
from lowlift.findings.cells import CELL, IS_CELL
from lowlift.findings.rejections import CHANGE, Rejection, is_rejected, with_rows_named_by
from lowlift.findings.topics import topic_of_findings
from lowlift.scanning.analysis import Analysis
from lowlift.scanning.choosing import described
from lowlift.scanning.guidance import Guidance
from lowlift.scanning.respelling import merged_changes
from lowlift.scanning.stages import Findings, Scored, Shortlist
from lowlift.table.dataset import Dataset


@dataclass(frozen=True)
class Rejected:
    """All that a person has said no to, in saved rules and in the answers at hand."""

    analysis: Analysis
    guidance: Guidance

    @cached_property
    def _rejections(self) -> list[Rejection]:
        known = self.analysis.settings.knowledge
        values = (one for one in known.legitimate if len(one) == 1)
        return [
            *known.rejections,
            *self.guidance.rejections,
            *(Rejection(name, (value,)) for one in values for name, value in one.items()),
        ]

    def drop_from(self, findings: Findings) -> Findings:
        return self._without(findings, self._rejections)

    def drop_from_violations(self, violations: Findings) -> Findings:
        """The rules' own rejections have been heeded already, in the way that `check` does."""
        return self._without(violations, self.guidance.rejections)

    def cut_short(self, found: Shortlist) -> Shortlist:
        """Stop each cell's respelling before the first later round whose change is rejected."""
        if self.respellings.is_empty():
            return found
        turns, rounds = self.analysis.rounds, self._rounds
        is_cut = (pl.col("is_rejected") & ~pl.col("is_first")).cum_max().over(CELL)
        rounds = rounds.with_columns(is_cut=is_cut).filter(pl.col("is_cut").any().over(CELL))
        last = self._unless_asked_for(rounds.unique(CELL, keep="last", maintain_order=True))
        earlier = rounds.filter(is_cut=False).join(last, CELL, how="semi", maintain_order="left")
        shorter = merged_changes(Scored(turns.patterns, earlier))
        dataset = self.analysis.original.dataset
        return Shortlist.concatenate(
            [described(shorter, dataset), found.without(last, "suggestion")]
        )

    @property
    def respellings(self) -> pl.DataFrame:
        """The cells in which some round of respelling made a rejected change."""
        if not self._rejections or not self.analysis.rounds:
            return Scored.none().cells[CELL]
        return self._rounds.filter("is_rejected")[CELL]

    @cached_property
    def _rounds(self) -> pl.DataFrame:
        """Each round's changes, with the `value` that it started from."""
        dataset = self.analysis.original.dataset
        rounds = described(self.analysis.rounds, dataset)
        before = pl.col("suggestion").shift().over(CELL)
        cells = rounds.cells.with_columns(
            value=before.fill_null(pl.col("value")), is_first=before.is_null()
        ).with_columns(topic_of_findings())
        return cells.with_columns(
            is_rejected=is_rejected(cells, rounds.patterns, dataset, self._rejections)
        )

    def _without(self, findings: Findings, rejections: Sequence[Rejection]) -> Findings:
        if not findings or not (rejections or len(self.guidance.refused)):
            return findings
        cells = findings.cells.with_row_index("at")
        dropped = [cells.join(self.guidance.refused, on=CHANGE, how="semi")]
        for view, dataset in self._views(cells):
            dropped.append(view.filter(is_rejected(view, findings.patterns, dataset, rejections)))
        places = self._unless_asked_for(pl.concat(dropped))["at"]
        return findings.with_cells(cells.filter(~pl.col("at").is_in(places.implode())))

    def _views(self, cells: pl.DataFrame) -> list[tuple[pl.DataFrame, Dataset]]:
        """The findings in each form by which a rejection may know them."""
        original, respelled = self.analysis.original.dataset, self.analysis.respelled
        of_cells, of_rows = cells.filter(IS_CELL), cells.filter(~IS_CELL)
        held = respelled.dataset.cell_texts(*(of_cells[name].to_numpy() for name in CELL))
        later = of_cells.with_columns(value=held).with_columns(topic_of_findings())
        later = later.filter(pl.col("suggestion").ne_missing(pl.col("value")))
        # Rules of format version 2 may name a row by its first cell.
        naming = {respelled.naming_column, 0} if len(of_rows) else ()
        return [
            (of_cells, original),
            (later, respelled.dataset),
            *((with_rows_named_by(column, of_rows, original), original) for column in naming),
        ]

    def _unless_asked_for(self, cells: pl.DataFrame) -> pl.DataFrame:
        """A change that the person now accepts or types outranks an older or a general no."""
        asked = given(self.guidance.passed_in).select(*CELL, suggestion="truth")
        return cells.join(asked, on=CHANGE, how="anti", maintain_order="left")
