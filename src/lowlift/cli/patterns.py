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
        patterns = self.found._detection.patterns
        own = {number: findings.filter(pattern=number) for number in numbers.head(MOST_PATTERNS)}
        examples = {number: _examples(own[number], patterns[number]) for number in own}
        positions = np.array([one["position"] for some in examples.values() for one in some], int)
        texts = self.found._job.dataset.rows_text(positions).iter_rows(named=True)
        rows = dict(zip(positions.tolist(), texts, strict=True))
        for number, some in examples.items():
            lines += wrapped(f"{number}. {patterns[number].text}", indent=len(f"{number}. "))
            for one in some:
                lines += self._example(one, rows[one["position"]], patterns[number])
            lines += _other_rows(own[number], len({one["row"] for one in some}))
        left_out = {
            "more problem": len(numbers[MOST_PATTERNS:]),
            "unlikely finding": len(findings) - len(likely),
        }
        if rest := _counts(left_out):
            lines.append(f"Not shown: {rest}.")
        return [*lines, ""] if lines else []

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


def _examples(findings: pl.DataFrame, pattern: Pattern) -> list[dict[str, Any]]:
    """The first few likely findings that differ."""
    alike = ["row"] if pattern.scope == "row" else ["column", "value", "suggestion"]
    likely = findings.filter(pl.col("confidence") >= WORTH_A_LOOK)
    return likely.unique(alike, keep="first", maintain_order=True).head(EXAMPLES).to_dicts()


def _other_rows(findings: pl.DataFrame, listed: int) -> list[str]:
    rows = findings["row"]
    likely = rows.filter(findings["confidence"] >= WORTH_A_LOOK).n_unique()
    rest = {"more row": likely - listed, "less likely row": rows.n_unique() - likely}
    return [f"{INDENT}and {more}"] if (more := _counts(rest, ", and ")) else []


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
