"""`dedupe`: the records that are the same thing, with no settings needed."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Unpack

import numpy as np
import polars as pl
from msgspec import structs

from lowlift.api.changes import ChangedTable
from lowlift.api.job import Job
from lowlift.api.notebook import compact_table
from lowlift.api.overwriting import keep_decisions
from lowlift.api.saving import write_rules
from lowlift.files.outputs import PathName
from lowlift.findings import SCHEMA, read_decisions, write_findings
from lowlift.findings.groups import group_findings, judged_pairs
from lowlift.options import (
    EntityColumns,
    Frame,
    GroupDecisions,
    MatchingRules,
    Merge,
    RecordSource,
    RunOptions,
    Table,
)
from lowlift.phrases import counted
from lowlift.records.entities import Entities
from lowlift.rules import Rules
from lowlift.runtime.forking import fork_safe
from lowlift.signatures import documented
from lowlift.steps import Dedupe
from lowlift.steps.recipe import by_one_step
from lowlift.table.draft import Draft


@dataclass(frozen=True, repr=False)
class DedupeResult(ChangedTable):
    """The table with each row's entity, or with the sure groups merged.

    Attributes
    ----------
    step : Step
        What was done, with the answers that it knows, as a step for a recipe.

    Examples
    --------
    >>> done = lowlift.dedupe(lowlift.example("rodents"), on=["scientificName"])
    >>> done.table.columns[-2:]
    ['entity', 'entity_confidence']
    >>> done.write("entities.csv")
    >>> done.write_findings("groups.csv")
    >>> done.save_rules("rules.toml")
    """

    step: Dedupe
    _entities: Entities
    _rules: Rules

    @property
    def entities(self) -> int:
        """How many entities the rows stand for."""
        return int(np.count_nonzero(self._entities.are_first))

    @property
    @fork_safe
    def importance(self) -> dict[str, float]:
        """Each compared column's share of the evidence for the groups, the greatest first."""
        return self._entities.importance()

    @property
    def notes(self) -> list[str]:
        """What was assumed in reading the table, and why alike rows were kept apart."""
        return [*super().notes, *self._entities.remarks]

    @cached_property
    def _findings(self) -> pl.DataFrame:
        return group_findings(self._entities, self._job.source, self._job.dataset)

    @cached_property
    @fork_safe
    def findings(self) -> Frame:
        """The groups: a finding for each row that is one entity with an earlier `donor_row`."""
        return self._job.handed_out(self._findings)

    @fork_safe
    def write_findings(self, path: PathName, *, overwrite: bool = False) -> None:
        """Write the findings, in which a person can say yes or no.

        Parameters
        ----------
        path : path
            The file to write: CSV, or the form that its extension names, such as .xlsx.
        overwrite : bool, default=False
            Replace the file even if it holds a person's decisions.
        """
        job = self._job
        job.check_outputs(path)
        if not overwrite:
            keep_decisions(path, self._findings, self._findings["accept"])
        write_findings(self._findings, Path(path), job.source.legacy_encoding, job.readers)

    @fork_safe
    def save_rules(self, path: PathName, *, overwrite: bool = False) -> None:
        """Write a recipe with this step, beside all else that the given rules held.

        Parameters
        ----------
        path : path
            The file to write: TOML if its name ends in .toml, or else JSON.
        overwrite : bool, default=False
            Replace the file even if it holds rules of a person's own, which these lack.
        """
        steps = [self.step if isinstance(one, Dedupe) else one for one in self._rules.steps]
        steps += [self.step] * (self.step not in steps)
        rules = replace(self._rules, steps=tuple(steps), _readers=self._job.readers)
        write_rules(rules, path, self._job, overwrite)

    def __repr__(self) -> str:
        return f"<{counted(self._entities.height, 'row')} of {self.entities:,} entities>"

    def _repr_html_(self) -> str:
        return compact_table(self, self._findings["row", "donor_row", "confidence", "reason"])


@fork_safe
@documented
def dedupe(
    data: Table,
    *,
    on: EntityColumns = None,
    source: RecordSource = None,
    merge: Merge = False,
    decisions: GroupDecisions = None,
    rules: MatchingRules = None,
    **options: Unpack[RunOptions],
) -> DedupeResult:
    """Find the rows that are the same person, firm or thing, even if they are written differently.

    It needs no settings and no labels: the weights of the columns are learned from the table.

    Returns
    -------
    DedupeResult
        Every row with its `entity` and `entity_confidence`, and the groups as findings.

    Raises
    ------
    LowliftError
        If the table cannot be read, or an option does not fit it.

    Examples
    --------
    >>> import polars as pl
    >>> names = ["Ann Lee", "Bo Chen", "Anne Lee", "Cy Diaz"]
    >>> streets = ["4 Mill Lane", "71 Quay Road", "4 Mill Lane", "19 Elm Street"]
    >>> lowlift.dedupe(pl.DataFrame({"name": names, "street": streets})).table["entity"].to_list()
    [1, 2, 1, 3]
    """
    known = Rules() if rules is None else Rules.read(rules)
    reviewed = None if decisions is None else read_decisions(decisions)
    saved = next((one for one in known.steps if isinstance(one, Dedupe)), Dedupe())
    step = structs.replace(saved, on=on or saved.on, source=source or saved.source, merge=merge)
    job = Job.open(data, options, also_read=(decisions, rules))
    draft = Draft.of(job.dataset)
    job.resources.report("Reading the columns")
    records = step.records(draft)
    if reviewed and records:
        step = step.with_answers(*judged_pairs(reviewed, records, job.source, job.dataset))
    entities = step.entities(draft.height, records, job.resources)
    finished = by_one_step(draft, step, step.outcome(draft, entities))
    return DedupeResult(job, SCHEMA.to_frame(), step, entities, known, _finished=finished)
