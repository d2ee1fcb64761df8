"""A table with some changes made, and the findings that record them."""

from dataclasses import dataclass, field
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import polars as pl

from lowlift.api.job import Job
from lowlift.api.notebook import FINDING_COLUMNS, compact_table
from lowlift.api.overwriting import keep_findings_from_a_table, keep_log
from lowlift.findings import edits_of, with_types, write_findings
from lowlift.findings.log import LOG_SCHEMA, recipe_log
from lowlift.options import Frame
from lowlift.phrases import counted
from lowlift.runtime.forking import fork_safe
from lowlift.steps.recipe import Finished
from lowlift.table import Edits
from lowlift.table.draft import Draft


@dataclass(frozen=True, repr=False)
class ChangedTable:
    """What the results of `clean`, `apply` and `repair` have in common."""

    _job: Job
    _changes: pl.DataFrame
    _new_types: list[str | None] | None = field(default=None, kw_only=True)  # from an undo
    _finished: Finished | None = field(default=None, kw_only=True)  # by a recipe, after `_changes`

    def __post_init__(self) -> None:
        object.__setattr__(
            self, "_changes", with_types(self._changes, self._job.source, self._job.dataset)
        )

    @property
    def _edits(self) -> Edits:
        edits = edits_of(self._changes, self._job.source, self._job.dataset)
        return edits._replace(types=self._new_types)

    @property
    def _changed(self) -> Edits | Draft:
        return self._finished.draft if self._finished else self._edits

    @property
    def _first_step_pattern(self) -> int:
        return (self._changes["pattern"].max() or 0) + 1  # type: ignore[operator, return-value]

    def _log_parts(self) -> list[pl.DataFrame]:
        if not self._finished:
            return [self._changes]
        steps = recipe_log(self._finished, self._job.source, self._first_step_pattern)
        return [pl.concat([LOG_SCHEMA.to_frame(), self._changes], how="diagonal"), *steps]

    @cached_property
    @fork_safe
    def changes(self) -> Frame:
        """The log: a findings table with a line for each changed or removed cell, and each step."""
        return self._job.handed_out(pl.concat(self._log_parts()))

    @property
    def done(self) -> list[str]:
        """What each step of a recipe did, in words."""
        return [one.describe() for one in self._finished.done] if self._finished else []

    @property
    def notes(self) -> list[str]:
        """What was assumed in reading the table."""
        return self._job.source.notes

    @cached_property
    @fork_safe
    def table(self) -> Any:
        """The changed table: a dataframe of the caller's kind or, for a file, a Polars one."""
        source, changed = self._job.source, self._changed
        return source.finished(changed) if isinstance(changed, Draft) else source.edited(changed)

    @fork_safe
    def write(
        self,
        path: str | PathLike[str],
        changes: str | PathLike[str] | None = None,
        *,
        overwrite: bool = False,
    ) -> None:
        """Write the changed table, and any log of the changes. Both appear, or neither.

        Parameters
        ----------
        path : path
            The file to write, in the input's form unless its extension names another. For a
            database, a .sql file is a script of updates.
        changes : path or None, default=None
            Where to write the log, with which `apply` can undo the changes.
        overwrite : bool, default=False
            Replace an older log even if it is needed to undo its changes.
        """
        job = self._job
        job.check_outputs(path, changes)
        if not overwrite:
            keep_findings_from_a_table(path)
            if changes is not None:
                keep_log(changes, path, job)
        if changes is not None and self._finished:
            job.source.require_undoable(self._finished.draft, Path(path))
        job.resources.report("Writing")

        def write_log() -> None:
            if changes is not None:
                log = self._log_parts()
                write_findings(log, Path(changes), job.source.legacy_encoding, job.readers)

        job.source.write(self._changed, path, write_log, job.readers)

    @fork_safe
    def __repr__(self) -> str:
        steps = f", and {counted(len(self.done), 'step')}" * bool(self.done)
        rows = self._changes["row"].n_unique()
        return f"<{len(self._changes):,} changed cells in {rows:,} rows{steps}>"

    @fork_safe
    def _repr_html_(self) -> str:
        return compact_table(self, self._changes.select(FINDING_COLUMNS))
