"""`clean`: a scan whose accepted findings are applied."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Unpack

from lowlift.api.changes import ChangedTable
from lowlift.api.scan import scan
from lowlift.api.scan_result import ScanResult
from lowlift.files.outputs import PathName
from lowlift.options import Frame, ScanOptions, Table
from lowlift.runtime.forking import fork_safe
from lowlift.signatures import documented


@dataclass(frozen=True, repr=False)
class CleanResult(ChangedTable):
    """The cleaned table, what was changed in it, and what is left for review.

    Attributes
    ----------
    scan : ScanResult
        The scan whose accepted findings were applied.

    Examples
    --------
    >>> done = lowlift.clean(lowlift.example("rodents"))
    >>> done.changes["effect"].unique().to_list()
    ['respell']
    >>> done.write("cleaned.csv", changes="log.csv")
    """

    scan: ScanResult

    @property
    def _first_step_pattern(self) -> int:
        return len(self.scan._detection.patterns) + 1

    @cached_property
    @fork_safe
    def review(self) -> Frame:
        """The findings that were not applied, and wait for a person."""
        return self._job.handed_out(self.scan._findings.filter(accept=False))

    def report(self, path: PathName, show: Sequence[str] = ()) -> None:
        """Write a web page of what was changed, and of what is left for review.

        Parameters
        ----------
        path : path
            The HTML file to write.
        show : sequence of str, default=()
            Columns to show for every finding. Otherwise the page has only the key, and the columns
            that bear on each finding.
        """
        self.scan._report(path, show, is_applied=True)


@fork_safe
@documented
def clean(data: Table, **options: Unpack[ScanOptions]) -> CleanResult:
    """Fix how values are written, and list the findings that would change their meaning.

    This is a `scan` whose accepted findings are applied. By default those are only the confident
    respellings; `fix` adds more.

    Returns
    -------
    CleanResult
        The cleaned table, the log of changes, and the findings that are left for review.

    Raises
    ------
    LowliftError
        If the table cannot be read, or an option does not fit it.

    Examples
    --------
    >>> import polars as pl
    >>> table = pl.DataFrame({"city": ["Oslo", "Rome"] * 20 + ["ROME "], "open": "yes"})
    >>> done = lowlift.clean(table)
    >>> done.table["city"][40]
    'Rome'
    """
    found = scan(data, **options)
    return CleanResult(
        found._job, found._findings.filter("accept"), found, _finished=found._finished
    )
