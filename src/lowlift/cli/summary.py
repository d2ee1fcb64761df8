"""Results as lines for the terminal."""

import sys
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import TextIO

lazy import polars as pl

from lowlift.cli.overview import LONGEST_NAME, describe_faults
from lowlift.cli.terminal import (
    aligned,
    change_parts,
    line_width,
    notice,
    some_rows,
    stacked,
    wrapped,
)
from lowlift.phrases import counted, cut, past, shown
lazy from lowlift import ApplyResult, CheckResult, ScanResult
lazy from lowlift.api.changes import ChangedTable
lazy from lowlift.cli.patterns import Listing
lazy from lowlift.table.differences import amounts_changed
lazy from lowlift.table.draft import Draft

MOST_COLUMNS = 40
MOST_PATTERNS = 15
MOST_RESPELLED = 8
MOST_LESSONS = 4


def show(lines: list[str], beside: Iterable[Path | None]) -> None:
    """Print to standard output, unless one of the outputs goes there."""
    print(*lines, sep="\n", file=stream_beside(beside))


def stream_beside(beside: Iterable[Path | None]) -> TextIO:
    return sys.stderr if "-" in map(str, beside) else sys.stdout


def describe_columns(found: ScanResult) -> list[str]:
    rows = [
        [
            f"  {shown(column.name)}",
            column.role,
            column.reason
            + "; missing: " * bool(column.missing)
            + ", ".join(map(shown, column.missing)),
        ]
        for column in found.columns[:MOST_COLUMNS]
    ]
    lines = ["How each column was read", *aligned(rows)]
    if more := len(found.columns) - len(rows):
        lines.append(f"  and {more:,} more, which --report shows")
    if found.tau is not None:
        lines.append(f"Mined combinations of up to {found.max_size} values, at tau {found.tau:g}.")
    return [*lines, ""]


def describe_learned(found: ScanResult) -> list[str]:
    """A few lines for each column."""
    by_column: dict[str, list[str]] = defaultdict(list)
    for line in found.learned:
        by_column[line.partition(": ")[0]].append(line)
    lines = []
    for own in by_column.values():
        # Renames are many and alike, so they are the ones to leave out.
        own.sort(key=lambda line: ": write " in line and ", where " not in line)
        lines += [part for line in own[:MOST_LESSONS] for part in wrapped(line, 4, 2)]
        lines += [f"    and {len(own) - MOST_LESSONS:,} more"] * (len(own) > MOST_LESSONS)
    return ["Learned from your answers", *lines, ""] if lines else []


def describe_saved(found: ScanResult) -> list[str]:
    """What the rules hold of the columns that may name people, and what they lack of them."""
    lines = []
    if private := found.rules.private_columns:
        names = ", ".join(map(shown, private))
        lines.append(f"through your decisions, the rules hold values of: {names}")
    unmined = {column.name for column in found.columns if not column.is_mined} - set(private)
    respelled = found._findings.filter(accept=True, kind="spelling")
    respelled = respelled.filter(respelled["value"].str.strip_chars() != respelled["suggestion"])
    if lacking := sorted(unmined.intersection(respelled["column"])):
        names = ", ".join(map(shown, lacking))
        lines.append(f"the rules hold no values of {names}; to keep their fixes, give --decisions")
    return lines


def describe_respellings(found: ScanResult, is_applied: bool) -> list[str]:
    """A line for each column, with its commonest respelling."""
    respellings = found._findings.filter(accept=True, effect="respell")
    changes = respellings.group_by("column", "value", "suggestion", maintain_order=True).len()
    by_column = changes.sort("len", descending=True, maintain_order=True).partition_by("column")
    by_column.sort(key=lambda own: -own["len"].sum())
    if not (listed := by_column[:MOST_RESPELLED]):
        return []
    starts = [
        [f"  {cut(shown(own['column'][0]), LONGEST_NAME)}", counted(int(own["len"].sum()), "cell")]
        for own in listed
    ]
    lines = [f"{'Fixed' if is_applied else 'Safe to fix'}, since only the writing changes"]
    for start, own in zip(aligned(starts, right=[1]), listed, strict=True):
        change = change_parts(own["value"][0], own["suggestion"][0])
        line = f"{start}  such as {' '.join(change)}"
        lines += [line] if len(line) <= line_width() else [f"{start}  such as", *stacked(change, 5)]
    if more := len(by_column) - len(listed):
        lines.append(f"  and {counted(more, 'more column')}")
    return [*lines, ""]


def describe_steps(done: list[str], is_applied: bool) -> list[str]:
    heading = "Steps made" if is_applied else "Steps that clean would make"
    return [heading, *(part for line in done for part in wrapped(line, 4, 2)), ""] * bool(done)


def describe_proposed(found: ScanResult) -> list[str]:
    if not found.proposed:
        return []
    lines = ["Steps that could finish the table"]
    for number, reason in found.proposed.items():
        lines += wrapped(f"{number}. {reason}", indent=len(f"{number}. "))
    some = ",".join(map(str, list(found.proposed)[:2]))
    return [
        *lines,
        f"To make some, give clean the same options and --accept {some}, or --accept all.",
        "",
    ]


def describe_changed(result: ChangedTable) -> str:
    """How the table differs from the input, as the start of a sentence."""
    changed = result._changed
    if not isinstance(changed, Draft):
        return f"Changed {counted(len(changed.rows), 'cell')}"
    amounts = amounts_changed(Draft.of(changed.dataset), changed)
    cells = amounts.pop(("change", "cell"))
    others = (f", {past(verb)} {counted(n, noun)}" for (verb, noun), n in amounts.items() if n)
    return f"Changed {counted(cells, 'cell')}{''.join(others)}"


def describe_waiting(found: ScanResult) -> list[str]:
    """A sentence on the confident findings that wait only for --fix, if there are any."""
    waiting = found.waiting
    if not waiting:
        return []
    option = "all" if len(waiting) > 1 else next(iter(waiting))
    counts = " and ".join(
        f"{effect} {counted(cells, 'value')}" for effect, cells in waiting.items()
    )
    return [f"--fix {option} would also {counts}."]


def describe_created(result: ApplyResult) -> list[str]:
    lines = _by_reason(result.created)
    return ["The changes create forbidden combinations:", *lines] if lines else []


def describe_check(result: CheckResult) -> list[str]:
    lines, unseen = _by_reason(result.violations), result.unseen
    if len(shifts := result.shifts):
        lines = ["The table as a whole", *(f"  {one}" for one in shifts["reason"]), "", *lines]
    if len(unseen):
        rows = [
            [f"  {shown(column)}={shown(value)}", counted(rows, "row")]
            for column, value, rows in unseen.head(MOST_PATTERNS).iter_rows()
        ]
        lines += ["Values that the learned table did not have", *aligned(rows)]
        lines += [f"  and {len(unseen) - len(rows):,} more"] * (len(unseen) > len(rows)) + [""]
    broken = f"{counted(len(result.violations), 'violation')} in {counted(len(result.rows), 'row')}"
    broken += f", where {result.allowed_rows:,} are tolerated" * bool(result.allowed_rows)
    broken += f"; {counted(len(shifts), 'shift')}" * bool(len(shifts))
    return [*lines, f"{broken}; {counted(len(unseen), 'unseen value')}."]


def _by_reason(found: pl.DataFrame) -> list[str]:
    groups = found.group_by("reason", maintain_order=True).agg("row")
    groups = groups.sort(groups["row"].list.len(), descending=True, maintain_order=True)
    lines = []
    for reason, rows in groups.head(MOST_PATTERNS).iter_rows():
        lines += [reason, f"     row{'s' * (len(rows) > 1)} {some_rows(rows)}"]
    if (more := len(groups) - MOST_PATTERNS) > 0:
        lines.append(f"And {more:,} more like these.")
    return [*lines, ""] if lines else []


def summarize_scan(
    found: ScanResult,
    closing: list[str],
    outputs: list[Path | None],
    *,
    is_applied: bool,
    verbose: bool,
    has_accepted: bool,
) -> None:
    notice(*found.notes)
    lines = [
        *describe_faults(found, is_applied),
        *describe_learned(found),
        *describe_respellings(found, is_applied),
        *describe_steps(found.done, is_applied),
        *Listing.of(found, is_applied, stream_beside(outputs).isatty()).lines(),
        # Once some are accepted, the rest have other numbers, which that option could not take.
        *(() if has_accepted else describe_proposed(found)),
        *(describe_columns(found) if verbose else ()),
        *closing,
    ]
    show(lines, beside=outputs)
