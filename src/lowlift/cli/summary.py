"""Results as lines for the terminal."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lowlift.cli.terminal import aligned, notice, some_rows
from lowlift.phrases import counted, shown

if TYPE_CHECKING:
    import polars as pl

    from lowlift import ApplyResult, CheckResult, ScanResult

MOST_COLUMNS = 40
MOST_PATTERNS = 15
EXAMPLES = 3


def show(lines: list[str], beside: Iterable[Path | None]) -> None:
    """Print to standard output, unless one of the outputs goes there."""
    if "-" in map(str, beside):
        notice(*lines)
    else:
        print(*lines, sep="\n")


def describe_columns(found: "ScanResult") -> list[str]:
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
    lines = ["Columns", *aligned(rows)]
    if more := len(found.columns) - len(rows):
        lines.append(f"  and {more:,} more, which --report shows")
    if found.tau is not None:
        lines.append(f"Mined combinations of up to {found.max_size} values, at tau {found.tau:g}.")
    return [*lines, ""]


def describe_patterns(found: "ScanResult") -> list[str]:
    lines = []
    for number, pattern in list(found.patterns.items())[:MOST_PATTERNS]:
        findings = found.findings.filter(pattern=number)
        lines.append(f"{number}. {pattern.text}")
        lines += aligned([_example(one) for one in findings.head(EXAMPLES).iter_rows(named=True)])
        if len(findings) > EXAMPLES:
            lines.append(f"     and {len(findings) - EXAMPLES:,} more")
    if (more := len(found.patterns) - MOST_PATTERNS) > 0:
        lines.append(f"And {counted(more, 'more pattern')}; scan -o FINDINGS.csv lists them all.")
    return [*lines, ""] if lines else []


def _example(finding: dict[str, Any]) -> list[str]:
    key = "" if finding["key"] is None else f" ({shown(finding['key'])})"
    suggestion = "" if finding["suggestion"] is None else f" -> {shown(finding['suggestion'])}"
    return [
        f"     row {finding['row']}{key}",
        f"{shown(finding['column'])}: {shown(finding['value'])}{suggestion}",
        f"{finding['confidence']:.2f}",
        finding["effect"] or "",
        "change" if finding["accept"] else "review",
    ]


def describe_waiting(found: "ScanResult") -> str:
    """A sentence on the confident findings that wait only for --fix, if there are any."""
    waiting = found.waiting
    if not waiting:
        return ""
    option = "all" if len(waiting) > 1 else next(iter(waiting))
    counts = " and ".join(
        f"{effect} {counted(cells, 'value')}" for effect, cells in waiting.items()
    )
    return f" --fix {option} would also {counts}."


def describe_created(result: "ApplyResult") -> list[str]:
    lines = _by_reason(result.created)
    return ["The changes create forbidden combinations:", *lines] if lines else []


def describe_check(result: "CheckResult") -> list[str]:
    lines, unseen = _by_reason(result.violations), result.unseen
    if len(unseen):
        rows = [
            [f"  {shown(column)}={shown(value)}", counted(rows, "row")]
            for column, value, rows in unseen.head(MOST_PATTERNS).iter_rows()
        ]
        lines += ["Values that the learned table did not have", *aligned(rows)]
        lines += [f"  and {len(unseen) - len(rows):,} more"] * (len(unseen) > len(rows)) + [""]
    broken = f"{counted(len(result.violations), 'violation')} in {counted(len(result.rows), 'row')}"
    return [*lines, f"{broken}; {counted(len(unseen), 'unseen value')}."]


def _by_reason(found: "pl.DataFrame") -> list[str]:
    groups = found.group_by("reason", maintain_order=True).agg("row")
    groups = groups.sort(groups["row"].list.len(), descending=True, maintain_order=True)
    lines = []
    for reason, rows in groups.head(MOST_PATTERNS).iter_rows():
        lines += [reason, f"     row{'s' * (len(rows) > 1)} {some_rows(rows)}"]
    if (more := len(groups) - MOST_PATTERNS) > 0:
        lines.append(f"And {more:,} more like these.")
    return [*lines, ""] if lines else []


def summarize_scan(found: "ScanResult", total: str, outputs: list[Path | None]) -> None:
    notice(*found.notes)
    show([*describe_columns(found), *describe_patterns(found), total], beside=outputs)
