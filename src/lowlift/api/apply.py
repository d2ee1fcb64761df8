"""`apply`: make, or take back, exactly the given changes."""

import os
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Unpack

import polars as pl

from lowlift.api.changes import ChangedTable
from lowlift.api.finishing import follow, notes_on
from lowlift.api.job import Job
from lowlift.api.scan import scan
from lowlift.errors import LowliftError
from lowlift.evidence.knowledge import Knowledge
from lowlift.evidence.settings import Settings
from lowlift.findings import SCHEMA, edits_of, read_decisions
from lowlift.findings.matching import matched_changes
from lowlift.findings.steps import accepted_steps
from lowlift.findings.undoing import undone
from lowlift.options import (
    Findings,
    Frame,
    RowKey,
    RunOptions,
    Table,
    Undo,
    WatchedRules,
    WatchedTau,
)
from lowlift.phrases import counted
from lowlift.rules import Rules
from lowlift.rules.checking import require_columns
from lowlift.rules.consequences import created_itemsets
from lowlift.runtime.forking import fork_safe
from lowlift.signatures import documented
from lowlift.steps import Step
from lowlift.steps.recipe import Finished, Recipe
from lowlift.table import Edits
from lowlift.table.draft import Draft


@dataclass(frozen=True, repr=False)
class ApplyResult(ChangedTable):
    """The table with the accepted changes made, or taken back.

    Examples
    --------
    >>> path = lowlift.example("rodents")
    >>> done = lowlift.apply(path, lowlift.scan(path).findings)
    >>> done.write("cleaned.csv", changes="log.csv")
    >>> lowlift.apply("cleaned.csv", "log.csv", undo=True).write("restored.csv")
    """

    _settings: Settings
    _rules: Rules | None
    _notes: list[str] = field(default_factory=list)
    _restored: Draft | None = None  # the input of a recipe that is undone

    @property
    def _changed(self) -> Edits | Draft:
        return self._restored or super()._changed

    @property
    def notes(self) -> list[str]:
        """What was assumed in reading the table and the findings."""
        return [*super().notes, *self._notes]

    @cached_property
    @fork_safe
    def created(self) -> Frame:
        """The forbidden itemsets that the changes bring into rows: `row` and `reason`."""
        job = self._job
        found = created_itemsets(
            job.dataset, self._edits, self._settings, self._rules, job.resources
        )
        numbers = job.source.row_numbers(found["row"].to_numpy())
        return job.handed_out(found.with_columns(row=numbers))


@fork_safe
@documented
def apply(
    data: Table,
    findings: Findings,
    *,
    undo: Undo = False,
    rules: WatchedRules = None,
    tau: WatchedTau = None,
    key: RowKey = None,
    **options: Unpack[RunOptions],
) -> ApplyResult:
    """Make exactly the changes of a recipe, or those that findings accept, or take them back.

    Returns
    -------
    ApplyResult
        The changed table, the log of changes, and any forbidden combinations that they create.

    Raises
    ------
    LowliftError
        If any accepted finding no longer fits the table. No change is then made.

    Examples
    --------
    >>> import polars as pl
    >>> table = pl.DataFrame({"city": ["Oslo", "Rom"], "open": "yes"})
    >>> finding = {"row": 1, "column": "city", "value": "Rom", "suggestion": "Rome", "accept": True}
    >>> done = lowlift.apply(table, pl.DataFrame([finding]))
    >>> done.table["city"].to_list()
    ['Oslo', 'Rome']
    >>> lowlift.apply(done.table, done.changes, undo=True).table.equals(table)
    True
    """
    known = None if rules is None else Rules.read(rules)
    settings = Settings(tau=tau, knowledge=known.knowledge if known else Knowledge())
    inputs = (findings, rules, *(known.reference_files if known else ()))
    if _is_recipe(findings):
        if undo:
            raise LowliftError("to `undo` a recipe, give the log that was written with the table")
        job, changes, finished, notes = _by_recipe(data, findings, key, options)
        job = replace(job, inputs=(*job.inputs, *inputs))
        return ApplyResult(job, changes, settings, known, notes, _finished=finished)
    decided, _, notes, encoding, step_lines = decisions = read_decisions(findings)
    job = Job.open(data, options, key, also_read=inputs)
    if encoding:
        job.source.prefer_encoding(encoding)
    if undo and "table" in step_lines["scope"]:
        draft = undone(decided, step_lines, job.source, job.dataset)
        return ApplyResult(job, decided.clear(), settings, known, notes, _restored=draft)
    if undo and accepted_steps(step_lines):
        raise LowliftError("findings cannot `undo` a step; give the log of the changes")
    if known:
        require_columns(known, job.dataset, job.source.name)
    changes, done, taken_back = matched_changes(
        decided, job.source, job.dataset, undo, decisions.is_rejected
    )
    if taken_back:
        notes.append(f"took back {counted(taken_back, 'rejected change')} that the table had")
    if done:
        notes.append(f"passed over {counted(done, 'change')} that the table already has")
    if empty := decided.filter("accept")["suggestion"].null_count():
        notes.append(f"passed over {counted(empty, 'accepted finding')} with no suggestion")
    types = changes["type"].to_list() if undo and "type" in changes else None
    finished = None
    if recipe := Recipe(accepted_steps(step_lines)):
        finished = follow(recipe, job, edits_of(changes, job.source, job.dataset))
    notes += notes_on(finished, job)
    return ApplyResult(job, changes, settings, known, notes, _new_types=types, _finished=finished)


def _is_recipe(given: object) -> bool:
    if isinstance(given, str | os.PathLike):
        return Path(given).suffix.lower() in (".toml", ".json")
    is_listing = isinstance(given, list | tuple) and any(isinstance(one, Step) for one in given)
    return is_listing or isinstance(given, Rules)


def _by_recipe(
    data: Table, given: Any, key: str | None, options: RunOptions
) -> tuple[Job, pl.DataFrame, Finished | None, list[str]]:
    """Make a rules file's fixes and steps, and look for nothing else."""
    rules = Rules.read(given)
    if rules.fixes:
        found = scan(data, rules=rules, evidence=(), key=key, **options)
        return found._job, found._findings.filter("accept"), found._finished, list(found._notes)
    job, changes = Job.open(data, options, key, also_read=[given]), SCHEMA.to_frame()
    if not rules.steps:
        return job, changes, None, ["the rules have no steps and no fixes"]
    finished = follow(rules.recipe, job, edits_of(changes, job.source, job.dataset))
    return job, changes, finished, notes_on(finished, job)
