"""A scan's first patterns for the terminal, each with a few of its findings."""

from dataclasses import dataclass
from typing import Any

lazy import numpy as np
lazy import polars as pl

from lowlift.cli.terminal import change_parts, line_width, stacked, wrapped
from lowlift.options import WORTH_A_LOOK
from lowlift.phrases import counted, cut, shown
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
        findings = self.found._findings.filter(~is_respelled)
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
        pattern = self.found._detection.patterns[number]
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
        lines += [f"{INDENT}and {more}"] if (more := _counts(rest, ", and ")) else []
        return lines

    def _example(self, finding: dict[str, Any], row: dict[str, str], pattern: Pattern) -> list[str]:
        """One line if it fits, or else the row above and the change below."""
        sureness = f"{min(finding['confidence'], 0.99):.0%} sure"
        if finding["accept"]:
            sureness += ", changed" if self.is_applied else ", can fix"
        room = line_width() - len(sureness) - 2
        place, what = INDENT + self._place(finding, row, pattern), _what(finding, pattern)
        if len(whole := f"{place}{': ' * bool(what)}{' '.join(what)}") <= room:
            return [f"{whole:<{room}}  {sureness}"]
        below = stacked(what, len(INDENT) + 2) if what else []
        return [f"{cut(place, room):<{room}}  {sureness}", *below]

    def _place(self, finding: dict[str, Any], row: dict[str, str], pattern: Pattern) -> str:
        """The row's number and name, and its other cells that the pattern does not spell out."""
        told = {finding["column"], *pattern.items, *self.hidden}
        others = [name for name in pattern.columns if name not in told]
        others = others if len(others) <= MOST_BESIDE else []
        names = self._names(
            finding["key"],
            row,
            shown_anyway={*others, *pattern.items}
            | ({finding["column"]} if finding["scope"] != "row" else set()),
        )
        place = f"row {finding['row']}" + f" ({', '.join(names)})" * bool(names)
        return ", ".join([place, *(f"{_short(one)}={shown(row[one])}" for one in others)])

    def _names(self, key: str | None, row: dict[str, str], shown_anyway: set[str]) -> list[str]:
        """The key, and the title too if the key is a bare number, which few people know."""
        if self.hidden.intersection(self.found._job.source.key_columns):
            key = None
        if key and not key.isdecimal():
            return [_short(key)]
        names = [f"{_short(self.found.key or 'key')} {key}"] if key else []
        if self.title and self.title not in shown_anyway:
            names += [_short(title)] if (title := " ".join(row[self.title].split())) else []
        return names


def _short(name: str) -> str:
    return cut(shown(name), LONGEST_NAME)


def _counts(by_noun: dict[str, int], between: str = " and ") -> str:
    return between.join(counted(count, noun) for noun, count in by_noun.items() if count)


def _what(finding: dict[str, Any], pattern: Pattern) -> list[str]:
    if finding["scope"] == "row":
        earlier = finding["donor_row"]
        return [] if earlier is None else [f"like row {earlier}"]
    old, *new = change_parts(finding["value"], finding["suggestion"])
    is_named = pattern.columns == (finding["column"],)
    return [old if is_named else f"{_short(finding['column'])}={old}", *new]
