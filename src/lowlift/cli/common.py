"""What every command on a table does before and around its work."""

import os
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Annotated, Any, Literal

from cyclopts import Parameter

from lowlift.cli.compiling import first_run
from lowlift.cli.terminal import showing_progress
from lowlift.options import RunOptions
from lowlift.runtime.extras import import_extra
from lowlift.urls import file_of
lazy from lowlift.files import check_outputs
lazy from lowlift.files.forms import Form, requested_form
lazy from lowlift.runtime.limits import available_cores
lazy from lowlift.table.cluster import connect

Output = Annotated[Path, Parameter(name=["--output", "-o"], allow_leading_hyphen=True)]
OptionalOutput = Annotated[
    Path | None, Parameter(name=["--output", "-o"], allow_leading_hyphen=True)
]
Overwrite = Annotated[
    bool,
    Parameter(help="Replace an output even if it holds an undo log, or a person's work."),
]
Verbose = Annotated[
    bool,
    Parameter(help="Also print how each column was read, and how combinations were mined."),
]
Format = Literal["table", "csv", "jsonl"]


@contextmanager
def running(
    file: str,
    options: RunOptions,
    tables: Sequence[Path | None] = (),
    other_outputs: Sequence[Path | None] = (),
    other_inputs: Sequence[object] = (),
    scans: bool = False,
) -> Iterator[None]:
    """Refuse bad outputs before any work. Then add a progress bar and any cluster to the options.

    `tables` are the outputs whose extension chooses their form.
    """
    threads = options.get("threads")
    if threads is not None and threads > 0:
        os.environ["POLARS_MAX_THREADS"] = str(threads)  # Polars reads it as it loads, below.

    given: dict[str, Any] = dict(options)
    taught_by = [*map(given.get, ("rules", "decisions", "examples")), *given.get("reference", ())]
    check_outputs([file_of(file) or file, *taught_by, *other_inputs], [*tables, *other_outputs])
    if not Path(file).is_dir():  # A folder of parts may be given any name.
        for path in filter(None, tables):
            if requested_form(path, Path(file), Form.CSV) is Form.XLSX:
                import_extra("xlsxwriter", "excel")
    with (
        _connected(options.get("client"), threads) as client,
        first_run(can_share=scans and (threads or available_cores()) > 1),
        showing_progress() as progress,
    ):
        options.update({"client": client, "progress": progress})
        yield


def _connected(scheduler: str | None, threads: int | None) -> AbstractContextManager[Any]:
    if scheduler is None:
        return nullcontext()

    return connect(scheduler, threads)
