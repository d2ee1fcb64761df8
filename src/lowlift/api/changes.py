"""A table with some changes made, and the findings that record them."""

from dataclasses import dataclass, field
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import polars as pl

from lowlift.api.job import Job
from lowlift.api.notebook import FINDING_COLUMNS, compact_table
from lowlift.files import check_outputs
from lowlift.findings import edits_of, write_findings
from lowlift.runtime.forking import fork_safe


@dataclass(frozen=True, repr=False)
class ChangedTable:
    """`changes` is a findings table with one accepted finding for each changed cell."""

    _job: Job
    changes: pl.DataFrame
    _inputs: tuple[object, ...] = field(default=(), kw_only=True)  # others not to overwrite

    @property
    def notes(self) -> list[str]:
        """What was assumed in reading the table."""
        return self._job.source.notes

    @cached_property
    @fork_safe
    def table(self) -> Any:
        """The changed table: a dataframe of the caller's kind or, for a file, a Polars one."""
        return self._job.source.edited(edits_of(self.changes, self._job.source, self._job.dataset))

    @fork_safe
    def write(self, path: str | PathLike[str], changes: str | PathLike[str] | None = None) -> None:
        """Write the changed table in the input's form, and perhaps the log of changes."""
        job = self._job
        check_outputs([job.source.path, *self._inputs], [path, changes])
        job.resources.report("Writing")
        job.source.write(edits_of(self.changes, job.source, job.dataset), path)
        if changes is not None:
            write_findings(self.changes, Path(changes), job.source.legacy_encoding)

    def __repr__(self) -> str:
        return f"<{len(self.changes):,} changed cells in {self.changes['row'].n_unique():,} rows>"

    def _repr_html_(self) -> str:
        return compact_table(self, self.changes.select(FINDING_COLUMNS))
