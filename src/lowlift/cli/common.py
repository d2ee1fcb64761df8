"""The options that every command on a table takes."""

import os
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from cyclopts import Group, Parameter

from lowlift.cli.terminal import showing_progress
from lowlift.errors import LowliftError
from lowlift.options import RunOptions
from lowlift.urls import file_of

READING = Parameter(group=Group("Reading", sort_key=2))
RUNNING = Parameter(group=Group("Running", sort_key=3))
RESEARCH = Parameter(group=Group("The paper's options", sort_key=4))

File = Annotated[
    str,
    Parameter(
        help="A file, a folder of Parquet files, a database's URL, or - for standard input.",
        allow_leading_hyphen=True,
    ),
]
Output = Annotated[Path, Parameter(name=["--output", "-o"], allow_leading_hyphen=True)]
OptionalOutput = Annotated[
    Path | None, Parameter(name=["--output", "-o"], allow_leading_hyphen=True)
]
Format = Literal["table", "csv", "jsonl"]


@Parameter(name="*")
@dataclass(frozen=True)
class Common:
    """How to read the table, and what the work may use.

    Parameters
    ----------
    encoding
        The text encoding, such as cp1252.
    delimiter
        The character between fields.
    header_row
        The row that names the columns, counted from 1.
    no_header
        The first row is data.
    sheet
        The sheet of a workbook.
    table
        The table of a database.
    query
        A query whose result is the table.
    threads
        Use at most this many cores.
    memory_limit
        The memory that mining may hold, such as 4GiB. By default 60% of the machine's.
    scheduler
        Run on a Dask cluster: its scheduler's address, or `local`.
    """

    encoding: Annotated[str | None, READING] = None
    delimiter: Annotated[str | None, READING] = None
    header_row: Annotated[int | None, READING] = None
    no_header: Annotated[bool, READING] = False
    sheet: Annotated[str | None, READING] = None
    table: Annotated[str | None, READING] = None
    query: Annotated[str | None, READING] = None
    threads: Annotated[int | None, RUNNING] = None
    memory_limit: Annotated[str | None, RUNNING] = None
    scheduler: Annotated[str | None, RUNNING] = None

    @contextmanager
    def running(
        self, file: str, *outputs: Path | None, tables: Sequence[Path | None] = ()
    ) -> Iterator[RunOptions]:
        """Refuse bad outputs before any work, then give the options for a public function.

        `tables` are the outputs whose extension chooses their form.
        """
        if self.threads is not None and self.threads > 0:
            os.environ["POLARS_MAX_THREADS"] = str(self.threads)  # Polars reads it as it loads.
        from lowlift.files import check_outputs
        from lowlift.files.forms import Form, requested_form

        check_outputs([file_of(file) or file], outputs)
        if not Path(file).is_dir():  # A folder of parts may be given any name.
            for path in filter(None, tables):
                requested_form(path, Path(file), Form.CSV)
        with _connected(self.scheduler, self.threads) as client, showing_progress() as progress:
            yield RunOptions(
                encoding=self.encoding,
                delimiter=self.delimiter,
                header_row=self.header_row,
                no_header=self.no_header,
                sheet=self.sheet,
                table=self.table,
                query=self.query,
                threads=self.threads,
                memory_limit=self.memory_limit,
                progress=progress,
                client=client,
            )


DEFAULTS = Common()


def _connected(scheduler: str | None, threads: int | None) -> AbstractContextManager[Any]:
    if scheduler is None:
        return nullcontext()
    from lowlift.table.cluster import connect

    return connect(scheduler, threads)


def named_numbers(pairs: list[str] | None, option: str) -> dict[str, float]:
    """Read options of the form COLUMN=NUMBER."""
    numbers = {}
    for pair in pairs or []:
        name, _, number = pair.rpartition("=")
        try:
            numbers[name] = float(number)
        except ValueError:
            raise LowliftError(f"{option} takes COLUMN=NUMBER, not {pair!r}") from None
    return numbers


def refuse_overwriting(inputs: list[Path | None], outputs: list[Path | None]) -> None:
    from lowlift.files import check_outputs  # Loads Polars.

    check_outputs(inputs, outputs)
