"""`apply`: make, or take back, exactly the accepted changes."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Unpack

import polars as pl

from lowlift.api.changes import ChangedTable
from lowlift.api.job import Job
from lowlift.detection.knowledge import Knowledge
from lowlift.detection.settings import Settings
from lowlift.files import Data
from lowlift.files.outputs import PathName
from lowlift.findings import edits_of, read_decisions
from lowlift.findings.matching import matched_changes
from lowlift.options import RunOptions, Tau
from lowlift.phrases import counted
from lowlift.rules import Rules
from lowlift.rules.checking import require_columns
from lowlift.rules.consequences import created_itemsets
from lowlift.runtime.forking import fork_safe


@dataclass(frozen=True, repr=False)
class ApplyResult(ChangedTable):
    """The table with the accepted changes made, or taken back."""

    _settings: Settings
    _rules: Rules | None
    _notes: list[str] = field(default_factory=list)

    @property
    def notes(self) -> list[str]:
        """What was assumed in reading the table and the findings."""
        return [*super().notes, *self._notes]

    @cached_property
    @fork_safe
    def created(self) -> pl.DataFrame:
        """The forbidden itemsets that the changes bring into rows: `row` and `reason`."""
        job = self._job
        edits = edits_of(self.changes, job.source, job.dataset)
        found = created_itemsets(job.dataset, edits, self._settings, self._rules, job.resources)
        return found.with_columns(row=job.source.row_numbers(found["row"].to_numpy()))


@fork_safe
def apply(
    data: Data,
    findings: Data,
    *,
    undo: bool = False,
    rules: Rules | PathName | None = None,
    tau: Tau | None = None,
    key: str | None = None,
    **options: Unpack[RunOptions],
) -> ApplyResult:
    """Make the changes that a findings table or file accepts; with `undo`, take them back.

    Raises `LowliftError` if any of them no longer fits the table. `rules` and `tau` only say
    what counts as forbidden in `created`.
    """
    known = None if rules is None else Rules.read(rules)
    settings = Settings(tau=tau, knowledge=known.knowledge if known else Knowledge())
    decided, _, notes, encoding = read_decisions(findings)
    job = Job.open(data, options, key)
    if encoding:
        job.source.prefer_encoding(encoding)
    if known:
        require_columns(known, job.dataset, job.source.name)
    changes, done = matched_changes(decided, job.source, job.dataset, undo)
    if done:
        notes.append(f"passed over {counted(done, 'change')} that the table already has")
    if empty := decided.filter("accept")["suggestion"].null_count():
        notes.append(f"passed over {counted(empty, 'accepted finding')} with no suggestion")
    types = changes["type"].to_list() if undo and "type" in changes else None
    return ApplyResult(
        job, changes, settings, known, notes, _inputs=(findings, rules), _new_types=types
    )
