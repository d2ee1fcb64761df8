"""A review at one moment: its history, its table, and its findings."""

from dataclasses import dataclass
from functools import cached_property

import polars as pl

from lowlift.reviewing.grouping import in_order, with_cards_and_lines
from lowlift.reviewing.live.history import Entry, Stage
from lowlift.reviewing.live.looks import Look
from lowlift.reviewing.live.tracking import Tracker, are_dismissed, in_draft
from lowlift.reviewing.live.work import Work
from lowlift.scanning.choosing import ERROR
from lowlift.steps import Step
from lowlift.table.draft import Draft


@dataclass(frozen=True, eq=False)
class Followed:
    """A look, with the entries that had been made when it was taken."""

    look: Look
    tracker: Tracker
    entries: list[Entry]


@dataclass(frozen=True, eq=False)
class State:
    """The review after some work. It never changes, so whatever is worked out from it is kept."""

    work: Work[Step]
    entries: list[Entry]  # also those that are taken back
    stages: list[Stage]
    draft: Draft
    fixes: pl.DataFrame  # the findings of the first look that are made
    followed: Followed

    @property
    def recipe(self) -> list[Step]:
        return [step for stage in self.stages for step in stage.entry.steps]

    @cached_property
    def doubts(self) -> pl.DataFrame:
        """The open findings, with each `column` and `value` as in the draft."""
        earlier = {entry.key for entry in self.followed.entries}
        later = [stage for stage in self.stages if stage.entry.key not in earlier]
        doubts = self.followed.tracker.still_open(self.draft, later)
        doubts = doubts.filter(~are_dismissed(doubts, self.work.dismissals))
        if not doubts["linked"].count():
            return doubts
        return doubts.filter(
            pl.col("linked").is_null() | (pl.col("linked") == pl.len().over(ERROR))
        )

    @cached_property
    def findings(self) -> pl.DataFrame:
        """The doubts, and the fixes in cells that the table still has."""
        return pl.concat([self.doubts, in_draft(self.fixes, self.draft)])

    @cached_property
    def lines(self) -> pl.DataFrame:
        """The findings as a page lists them."""
        return in_order(with_cards_and_lines(self.findings))
