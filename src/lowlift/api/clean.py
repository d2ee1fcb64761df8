"""`clean`: a scan whose accepted findings are applied."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Unpack

import polars as pl

from lowlift.api.changes import ChangedTable
from lowlift.api.scan import ScanResult, scan
from lowlift.files import Data
from lowlift.files.outputs import PathName
from lowlift.options import ScanOptions
from lowlift.runtime.forking import fork_safe


@dataclass(frozen=True, repr=False)
class CleanResult(ChangedTable):
    """`review` holds the findings that were not applied, and `scan` the whole scan."""

    review: pl.DataFrame
    scan: ScanResult

    def report(self, path: PathName, show: Sequence[str] = ()) -> None:
        """Write a page of what was changed, and of what is left for review."""
        self.scan._report(path, show, is_applied=True)


@fork_safe
def clean(data: Data, **options: Unpack[ScanOptions]) -> CleanResult:
    """Scan, apply the confident respellings and what `fix` adds, and keep the rest for review."""
    found = scan(data, **options)
    accepted, others = (found.findings.filter(accept=accept) for accept in (True, False))
    return CleanResult(found._job, accepted, others, found, _inputs=found._inputs)
