"""Taking in the decisions that were made in a report or a spreadsheet, as `apply` reads them."""

import tempfile
from pathlib import Path

import polars as pl

from lowlift.errors import LowliftError
from lowlift.findings import read_decisions
from lowlift.findings.cells import CELL
from lowlift.findings.matching import matched_changes
from lowlift.findings.steps import accepted_steps, rejected_steps
from lowlift.findings.topics import IS_ABOUT_VALUE
from lowlift.phrases import shown
from lowlift.reviewing.live.asking import Deciding
from lowlift.reviewing.live.mending import mending
from lowlift.reviewing.live.session import Session
from lowlift.reviewing.live.tracking import dismissals_of, in_draft
from lowlift.reviewing.live.work import Decision
from lowlift.steps import Step
from lowlift.teaching.reviews import with_rejections


class LoadDecisions(Deciding):
    name: str
    content: bytes

    def decision(self, session: Session) -> Decision[Step]:
        with tempfile.TemporaryDirectory() as folder:
            (path := Path(folder, "decisions")).write_bytes(self.content)
            try:
                decisions = read_decisions(path)
            except LowliftError as error:
                raise LowliftError(str(error).replace(str(path), self.name)) from None
        dataset, detection = session.draft.dataset, session.scanned.detection
        changes = matched_changes(decisions.findings, session.source, dataset, undo=False).changes
        is_rejected = with_rejections(decisions, detection, session.source, dataset)["is_rejected"]
        steps = [
            *mending(session.draft, _still_to_make(session, changes)),
            *(one for one in accepted_steps(decisions.steps) if one not in session.state.recipe),
        ]
        return Decision(
            f"Load the decisions of {shown(self.name)}",
            tuple(steps),
            dismissals_of(session.first_look.findings.filter(is_rejected)),
            tuple(rejected_steps(decisions.steps)),
        )


def _still_to_make(session: Session, changes: pl.DataFrame) -> pl.DataFrame:
    """The changes, in the rows and columns that are left, which are not among the safe fixes."""
    draft, names = session.draft, session.draft.dataset.names
    changes = changes.select(
        "suggestion",
        row="position",
        column=pl.col("column").replace_strict(names, range(len(names)), return_dtype=pl.Int64),
        is_about_value=IS_ABOUT_VALUE.fill_null(False),
    ).join(session.state.fixes, on=[*CELL, "suggestion"], how="anti", maintain_order="left")
    return in_draft(changes, draft)
