"""The command line. Its modules load Numba and Polars only once a command runs."""

import gc
import io
import os
import sys
from collections.abc import Callable, Sequence
from typing import NoReturn

from cyclopts import App, CycloptsError, Parameter

import lowlift
from lowlift.cli import (
    apply,
    check,
    clean,
    dedupe,
    example,
    export,
    mine,
    repair,
    review,
    sample,
    scan,
    sweep,
)
from lowlift.cli.flags import as_command
from lowlift.cli.terminal import notice
from lowlift.errors import LowliftError
from lowlift.urls import without_password

ERROR, INTERRUPTED, PIPE_CLOSED = 2, 130, 141

app = App(
    name="lowlift",
    help=lowlift.__doc__,
    default_parameter=Parameter(negative=()),
    result_action="return_value",
)


COMMANDS: list[Callable[..., int | None]] = [
    scan.scan,
    clean.clean,
    dedupe.dedupe,
    review.review,
    sample.sample,
    apply.apply,
    check.check,
    export.export,
    mine.mine,
    repair.repair,
    sweep.sweep,
    example.example,
]
for order, command in enumerate(COMMANDS):
    app.command(as_command(command), sort_key=order)


def run(arguments: Sequence[str]) -> int:
    """Run one command, and give its exit status."""
    try:
        status = app(arguments, exit_on_error=False, print_error=False)
        sys.stdout.flush()
    except (LowliftError, CycloptsError) as error:
        notice(f"lowlift: {without_password(' '.join(str(error).splitlines()))}")
        return ERROR
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        return PIPE_CLOSED
    return int(status or 0)


def main() -> NoReturn:
    # Collecting while the libraries load, and tearing them down after, would double a short run.
    gc.set_threshold(1_000_000)
    if isinstance(sys.stdout, io.TextIOWrapper):  # A code page may lack a cell's letters.
        sys.stdout.reconfigure(errors="backslashreplace")
    status = run(sys.argv[1:])
    sys.stderr.flush()
    os._exit(status)
