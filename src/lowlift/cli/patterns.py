"""A scan's first patterns for the terminal, each with a few of its findings."""

from dataclasses import dataclass
from typing import Any

lazy import numpy as np
lazy import polars as pl

from lowlift.cli.terminal import line_width, wrapped
from lowlift.options import WORTH_A_LOOK
from lowlift.phrases import counted, cut, shown, shown_change
lazy from lowlift import ScanResult
lazy from lowlift.findings.naming import title_column
lazy from lowlift.findings.patterns import Pattern

MOST_PATTERNS = 10
EXAMPLES = 3
MOST_BESIDE = 3  # other cells of a finding's row
LONGEST_NAME = 28
INDENT = " " * 5


@dataclass(frozen=True)
class Listing:
    """`hidden` are the columns whose values may neither name a row nor be shown beside it."""

    found: ScanResult
    is_applied: bool
    hidden: set[str]
    title: str | None  # the column that names a row, if the key does not

    @classmethod
    def of(cls, found: ScanResult, is_applied: bool, is_on_screen: bool) -> Listing:
        """Output that goes to a file or a pipe may be kept or sent on, so it names no person."""
        table, names = found._detection.analysis.respelled, found._job.dataset.names
        personal = set() if is_on_screen else table.personal_columns
        if not found._job.source.key_columns:  # Then the user chose the key, if it is personal.
            personal = personal - {table.key}
        title = title_column(table.columns, personal)
        hidden = {names[at] for at in personal}
        return cls(found, is_applied, hidden, None if title is None else names[title])

    def lines(self) -> list[str]:
        """The patterns that change a meaning or need a person, in their order."""
        is_respelled = pl.col("accept") & pl.col("effect").eq_missing("respell")
        findings = self.found.findings.filter(~is_respelled)
        likely = findings.filter(pl.col("confidence") >= WORTH_A_LOOK)
        numbers = likely["pattern"].unique().sort()
        lines = ["Worth a look, the surest and weightiest first"] if len(numbers) else []
        for number in numbers.head(MOST_PATTERNS):
            lines += self._pattern(number, findings.filter(pattern=number))
        left_out = {
            "more problem": len(numbers[MOST_PATTERNS:]),
            "unlikely finding": len(findings) - len(likely),
        }
        if rest := _counts(left_out):
            lines.append(f"Not shown: {rest}.")
        return [*lines, ""] if lines else []

    def _pattern(self, number: int, findings: pl.DataFrame) -> list[str]:
        own = findings.filter(pl.col("confidence") >= WORTH_A_LOOK)
        pattern = self.found.patterns[number]
        alike = ["row"] if pattern.scope == "row" else ["column", "value", "suggestion"]
        examples = own.unique(alike, keep="first", maintain_order=True).head(EXAMPLES)
        rows = self.found._job.dataset.rows_text(np.array(examples["position"]))
        lines = wrapped(f"{number}. {pattern.text}", indent=len(f"{number}. "))
        for finding, row in zip(
            *(one.iter_rows(named=True) for one in (examples, rows)), strict=True
        ):
            lines += self._example(finding, row, pattern)
        listed, likely, every = (one["row"].n_unique() for one in (examples, own, findings))
        rest = {"more row": likely - listed, "less likely row": every - likely}
        lines += [f"{INDENT}and {more}"] if (more := _counts(rest)) else []
        return lines

    def _example(self, finding: dict[str, Any], row: dict[str, str], pattern: Pattern) -> list[str]:
        """One line if it fits, or else the row above and the change below."""
        sureness = f"{min(finding['confidence'], 0.99):.0%} sure"
        if finding["accept"]:
            sureness += ", changed" if self.is_applied else ", can fix"
        room = line_width() - len(sureness) - 2
        place, what = INDENT + self._place(finding, row, pattern), _what(finding, pattern)
        if len(whole := f"{place}{': ' * bool(what)}{what}") <= room:
            return [f"{whole:<{room}}  {sureness}"]
        below = wrapped(what, indent=len(INDENT) + 2, first=len(INDENT) + 2)
        return [f"{cut(place, room):<{room}}  {sureness}", *below]

    def _place(self, finding: dict[str, Any], row: dict[str, str], pattern: Pattern) -> str:
        """The row's number and name, and its other cells that the pattern does not spell out."""
        others = [
            name
            for name in pattern.columns
            if name != finding["column"] and name not in {*pattern.items, *self.hidden}
        ][:MOST_BESIDE]
        name = finding["key"]
        if self.hidden.intersection(self.found._job.source.key_columns):
            name = None
        if name and name.isdecimal() and self.found.key:  # It would pass for the row's number.
            name = f"{cut(self.found.key, LONGEST_NAME // 2)} {name}"
        is_told = self.title in others or (self.title == finding["column"] and pattern.columns)
        if not name and self.title and not is_told:
            name = " ".join(row[self.title].split())
        place = f"row {finding['row']}" + (f" ({cut(shown(name), LONGEST_NAME)})" if name else "")
        beside = (f"{cut(shown(one), LONGEST_NAME)}={shown(row[one])}" for one in others)
        return ", ".join([place, *beside])


def _counts(by_noun: dict[str, int]) -> str:
    return " and ".join(counted(count, noun) for noun, count in by_noun.items() if count)


def _what(finding: dict[str, Any], pattern: Pattern) -> str:
    if finding["scope"] == "row":
        earlier = finding["donor_row"]
        return "" if earlier is None else f"like row {earlier}"
    change = shown_change(finding["value"], finding["suggestion"])
    if pattern.columns == (finding["column"],):
        return change
    return f"{cut(shown(finding['column']), LONGEST_NAME)}={change}"
