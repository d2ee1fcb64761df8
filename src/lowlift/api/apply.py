"""`apply`: make, or take back, exactly the accepted changes."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Unpack

from lowlift.api.changes import ChangedTable
from lowlift.api.job import Job
from lowlift.evidence.knowledge import Knowledge
from lowlift.evidence.settings import Settings
from lowlift.findings import read_decisions
from lowlift.findings.matching import matched_changes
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
    """Make exactly the changes that a findings table accepts, or take them back.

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
    decided, _, notes, encoding = read_decisions(findings)
    job = Job.open(data, options, key, also_read=(findings, rules))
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
    return ApplyResult(job, changes, settings, known, notes, _new_types=types)
