"""`sample`: the rows that a person should correct, so that Lowlift can learn from them."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Unpack

import polars as pl

from lowlift.api.notebook import compact_table
from lowlift.api.scan import ScanResult, scan
from lowlift.arrays import Ints
from lowlift.errors import LowliftError
from lowlift.files import Data
from lowlift.files.outputs import PathName
from lowlift.findings.storage import write_cells
from lowlift.options import DEFAULT_EXAMPLES, ScanOptions
from lowlift.phrases import counted
from lowlift.runtime.forking import fork_safe
from lowlift.teaching.examples import MOST_EXAMPLES, as_stored, number_column
from lowlift.teaching.questions import choose_rows


@dataclass(frozen=True, repr=False)
class SampleResult:
    """Rows to correct. Pass the corrected `table`, or file, to `scan` or `clean` as `examples`."""

    _rows: Ints
    scan: ScanResult

    @cached_property
    @fork_safe
    def table(self) -> pl.DataFrame:
        """Each row's number, and then its cells as text."""
        job = self.scan._job
        texts = job.dataset.text_of(job.dataset.take(self._rows))
        numbers = pl.Series(number_column(texts.columns), job.source.row_numbers(self._rows))
        return texts.insert_column(0, numbers)

    @fork_safe
    def write(self, path: PathName) -> None:
        """Write the rows: as CSV, or as the extension says."""
        self.scan._check_output(path)
        write_cells(as_stored(self.table), Path(path))

    def __repr__(self) -> str:
        return f"<{counted(len(self._rows), 'row')} to correct>"

    @fork_safe
    def _repr_html_(self) -> str:
        return compact_table(self, self.table)


@fork_safe
def sample(data: Data, n: int = DEFAULT_EXAMPLES, **options: Unpack[ScanOptions]) -> SampleResult:
    """Pick the `n` rows whose correction would teach most."""
    if not 1 <= n <= MOST_EXAMPLES:
        raise LowliftError(f"a sample can have from 1 to {MOST_EXAMPLES:,} rows, not {n}")
    found = scan(data, **options)
    return SampleResult(choose_rows(found._detection, n), found)
