"""`sample`: the rows that a person should correct, so that Lowlift can learn from them."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Unpack

import polars as pl

from lowlift.api.notebook import compact_table
from lowlift.api.overwriting import keep_examples
from lowlift.api.scan import scan
from lowlift.api.scan_result import ScanResult
from lowlift.arrays import Ints
from lowlift.errors import LowliftError
from lowlift.files.outputs import PathName
from lowlift.findings.storage import write_cells
from lowlift.options import DEFAULT_EXAMPLES, Frame, SampleSize, ScanOptions, Table
from lowlift.phrases import counted
from lowlift.runtime.forking import fork_safe
from lowlift.signatures import documented
from lowlift.teaching.examples import MOST_EXAMPLES, as_stored, number_column
from lowlift.teaching.questions import choose_rows


@dataclass(frozen=True, repr=False)
class SampleResult:
    """Rows for a person to correct.

    Attributes
    ----------
    scan : ScanResult
        The scan by which the rows were picked.

    Examples
    --------
    >>> picked = lowlift.sample(lowlift.example("rodents"), 5)
    >>> picked.table.columns[:2]
    ['row', 'recordID']
    >>> picked.write("examples.csv")
    """

    _rows: Ints
    scan: ScanResult

    @cached_property
    @fork_safe
    def table(self) -> Frame:
        """Each row's number, and then its cells as text."""
        return self.scan._job.handed_out(self._numbered_rows())

    def _numbered_rows(self) -> pl.DataFrame:
        job = self.scan._job
        texts = job.dataset.rows_text(self._rows)
        numbers = pl.Series(number_column(texts.columns), job.source.row_numbers(self._rows))
        return texts.insert_column(0, numbers)

    @fork_safe
    def write(self, path: PathName, *, overwrite: bool = False) -> None:
        """Write the rows, for correcting in a spreadsheet.

        Parameters
        ----------
        path : path
            The file to write: CSV, or the form that its extension names, such as .xlsx.
        overwrite : bool, default=False
            Replace the file even if it holds corrected rows.
        """
        job = self.scan._job
        job.check_outputs(path)
        if not overwrite:
            keep_examples(path, job)
        write_cells([as_stored(self._numbered_rows())], Path(path), job.readers)

    def __repr__(self) -> str:
        return f"<{counted(len(self._rows), 'row')} to correct>"

    @fork_safe
    def _repr_html_(self) -> str:
        return compact_table(self, self._numbered_rows())


@fork_safe
@documented
def sample(
    data: Table, n: SampleSize = DEFAULT_EXAMPLES, **options: Unpack[ScanOptions]
) -> SampleResult:
    """Pick the rows from whose correction Lowlift would learn most.

    Correct every wrong cell in them, and give them to `scan` or `clean` as `examples`.

    Returns
    -------
    SampleResult
        The rows, each after its number.

    Examples
    --------
    >>> import polars as pl
    >>> table = pl.DataFrame({"size": ["12 oz", "16 oz", "24 oz"] * 20, "open": "yes"})
    >>> rows = lowlift.sample(table, 3).table
    >>> corrected = rows.with_columns(pl.col("size").str.strip_suffix(" oz"))
    >>> lowlift.clean(table, examples=corrected).table["size"][:3].to_list()
    ['12', '16', '24']
    """
    if not 1 <= n <= MOST_EXAMPLES:
        raise LowliftError(f"a sample can have from 1 to {MOST_EXAMPLES:,} rows, not {n}")
    found = scan(data, **options)
    return SampleResult(choose_rows(found._detection, n), found)
