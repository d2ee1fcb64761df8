"""The steps that a scan proposes: finding them when they are asked for, and accepting them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral

import numpy as np
import polars as pl

from lowlift.errors import LowliftError
from lowlift.evidence.profiled import ProfiledTable
from lowlift.files import Source
from lowlift.findings.steps import PROPOSED_CONFIDENCE, STEP, step_lines
from lowlift.phrases import counted
from lowlift.proposals.bench import Bench
from lowlift.proposals.catalogue import propose
from lowlift.proposals.proposal import Proposal
from lowlift.steps import Step
from lowlift.steps.recipe import Finished


@dataclass(frozen=True)
class Offer:
    """What is proposed for the respelled table, or for what a recipe has made of it."""

    respelled: ProfiledTable
    finished: Finished | None
    declined: tuple[Step, ...]

    @cached_property
    def bench(self) -> Bench:
        if self.finished:
            return Bench.after(self.finished.draft, self.respelled)
        return Bench(self.respelled)

    @cached_property
    def proposals(self) -> list[Proposal]:
        if STEP not in self.respelled.settings.evidence:
            return []
        done = self.finished.recipe.steps if self.finished else ()
        return propose(self.bench, self.declined, done)

    def lines(self, source: Source, first_pattern: int) -> pl.DataFrame:
        """The proposals as findings."""
        rows = np.array([one.row for one in self.proposals], np.int64)
        return step_lines(
            [one.steps for one in self.proposals],
            first_pattern,
            row=source.row_numbers(rows),
            position=rows,
            column=[one.column for one in self.proposals],
            value=[one.value for one in self.proposals],
            reason=[one.reason for one in self.proposals],
            confidence=PROPOSED_CONFIDENCE,
            accept=False,
        )

    def chosen(self, accept: int | str | Sequence[int | str] | None) -> list[Step]:
        """The steps that the option `accept` stands for, in the order of the proposals."""
        if accept is None:
            return []
        given = [accept] if isinstance(accept, str | Integral) else accept
        words = {word.strip() for one in given for word in str(one).split(",")}  # type: ignore[union-attr]
        numbered = {str(number): one for number, one in enumerate(self.proposals, 1)}
        if unknown := words - {*numbered, "all"}:
            offered = f"this scan proposes {counted(len(numbered), 'step')}"
            raise LowliftError(
                f"`accept` takes all, or numbers from 1, not {min(unknown)!r}; {offered}"
            )
        chosen = (one for number, one in numbered.items() if words & {number, "all"})
        return [step for one in chosen for step in one.steps]
