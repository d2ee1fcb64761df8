"""Notices and progress, which go to standard error, and plain aligned tables."""

import math
import shutil
import sys
import textwrap
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

lazy from rich import console, progress

from lowlift.cli.flags import with_flags
from lowlift.options import Progress
from lowlift.phrases import shown, shown_apart

QUIET_SECONDS = 1.0
NARROWEST, WIDEST = 60, 100


def notice(*messages: str) -> None:
    for message in messages:
        print(with_flags(message), file=sys.stderr)


def line_width() -> int:
    """The terminal's width within what reads well, or 80 if there is no terminal."""
    return min(max(shutil.get_terminal_size().columns, NARROWEST), WIDEST)


def wrapped(text: str, indent: int = 0, first: int = 0) -> list[str]:
    """Lines that fit. No path or value is broken at a hyphen."""
    return textwrap.wrap(
        text,
        line_width(),
        initial_indent=" " * first,
        subsequent_indent=" " * indent,
        break_long_words=False,
        break_on_hyphens=False,
    )


def change_parts(value: str, suggestion: str | None) -> list[str]:
    """A change in the parts that may each get a line, or else be joined by a space."""
    if suggestion is None:
        return [shown(value)]
    old, new = shown_apart(value, suggestion)
    return [old, f"-> {new}"]


def stacked(parts: Sequence[str], indent: int) -> list[str]:
    """The parts on one line if they fit, or else with the old text right above the new."""
    if len(line := " " * indent + " ".join(parts)) <= line_width():
        return [line]
    return [" " * (indent + 3 * (not at)) + part for at, part in enumerate(parts)]


def aligned(rows: Sequence[Sequence[str]], right: Iterable[int] = ()) -> list[str]:
    """Lines with the cells in columns; those numbered in `right` are aligned to the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    justify = [str.rjust if at in set(right) else str.ljust for at in range(len(widths))]
    return [
        "  ".join(
            pad(cell, width) for pad, cell, width in zip(justify, row, widths, strict=True)
        ).rstrip()
        for row in rows
    ]


def some_rows(rows: Sequence[int], most: int = 5) -> str:
    more = f" and {len(rows) - most:,} more" if len(rows) > most else ""
    return ", ".join(map(str, rows[:most])) + more


@contextmanager
def showing_progress() -> Iterator[Progress | None]:
    """On a terminal, show a bar once the work proves long."""
    with ExitStack() as stack:
        yield _ProgressBar(stack) if sys.stderr.isatty() else None


class _ProgressBar:
    def __init__(self, stack: ExitStack) -> None:
        self._stack, self._start = stack, time.monotonic()
        self._bar: Any = None
        # A live review goes on working, and reporting, when its bar is gone.
        stack.callback(setattr, self, "_start", math.inf)

    def __call__(self, stage: str, done: int, total: int) -> None:
        if self._bar is None and time.monotonic() > self._start + QUIET_SECONDS:
            columns = progress.SpinnerColumn(), "{task.description}", progress.BarColumn()
            bar = progress.Progress(
                *columns,
                console=console.Console(stderr=True),
                transient=True,
                redirect_stdout=False,
            )
            self._bar = self._stack.enter_context(bar)
            bar.add_task(stage)
        if self._bar is not None:
            self._bar.update(0, description=stage, completed=done, total=total)
