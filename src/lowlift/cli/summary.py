"""A scan as lines for the terminal: what was decided, and the findings by pattern."""

from typing import TYPE_CHECKING, Any

from lowlift.cli.terminal import aligned
from lowlift.phrases import counted, shown

if TYPE_CHECKING:
    from lowlift import ScanResult

MOST_COLUMNS = 40
MOST_PATTERNS = 15
EXAMPLES = 3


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
        "change" if finding["accept"] else "review",
    ]
