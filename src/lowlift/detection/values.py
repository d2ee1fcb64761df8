"""For detectors that judge a value by its column alone, and so suspect every cell that holds it."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial, wraps
from typing import NamedTuple

import numpy as np
import polars as pl

from lowlift.columns.column import ProfiledColumn
from lowlift.columns.profiles import Role
from lowlift.detection.candidates import Candidates, Pattern
from lowlift.detection.profiled import ProfiledTable
from lowlift.options import Effect
from lowlift.phrases import counted, shown

CERTAIN = 0.99
LIKELY = 0.6  # Worth a person's look, but not applied even with `fix`.
ODD = 0.5  # The cell is odd for certain, but nothing says that it is wrong.
_FORMULA = re.compile(r"[=@]|[-+].*[^\d.,]")


class Suspect(NamedTuple):
    """A value, by its code, with the text that should take its place, if that is known."""

    code: int
    pattern: Pattern
    suggestion: str | None
    effect: Effect
    confidence: float


def by_column(
    find: Callable[[ProfiledColumn], Iterable[Suspect]],
) -> Callable[[ProfiledTable], Candidates]:
    """Make a detector of a function that looks at one column."""

    def listed(column: ProfiledColumn) -> list[Suspect]:
        return [] if column.profile.role is Role.IGNORED else list(find(column))

    @wraps(find)
    def propose(table: ProfiledTable) -> Candidates:
        suspects = [
            table.cached_for([at], find, partial(listed, column))
            for at, column in enumerate(table.columns)
        ]
        return cells_of(table, suspects)

    return propose


def cells_of(table: ProfiledTable, suspects: Sequence[Sequence[Suspect]]) -> Candidates:
    """The cells that hold each column's suspects, of which a value may be one at most."""
    numbers: dict[Pattern, int] = {}
    legitimate, lines = table.settings.knowledge.legitimate_values, []
    for at, (column, own) in enumerate(zip(table.columns, suspects, strict=True)):
        excused = legitimate.get(column.profile.name, ())
        for code, pattern, text, effect, confidence in own:
            if excused and column.values[code] in excused:
                continue
            suggestion = None if text is None else column.as_value(code, text)
            # A leading space or escape may be all that keeps a spreadsheet from running the text.
            if (
                suggestion
                and _FORMULA.match(suggestion)
                and not _FORMULA.match(column.values[code])
            ):
                continue
            number = numbers.setdefault(pattern, len(numbers))
            lines.append((at, code, suggestion, effect, confidence, number))
    if not lines:
        return Candidates.none()
    columns, codes, suggestions, effects, confidences, patterns = zip(*lines, strict=True)
    items = table.dataset.offsets[list(columns)] + np.array(codes, np.int32)
    rows, suspect = table.dataset.rows_with(items)
    return Candidates.of(
        list(numbers),
        row=rows,
        column=np.array(columns)[suspect],
        suggestion=pl.Series(suggestions, dtype=pl.String).gather(suspect),
        effect=pl.Series(effects).gather(suspect),
        confidence=np.array(confidences)[suspect],
        pattern=np.array(patterns)[suspect],
    )


def one_pattern(
    column: ProfiledColumn,
    kind: str,
    fault: str,
    suggestions: Mapping[int, str | None],
    effect: Effect = "respell",
    confidence: float = CERTAIN,
) -> list[Suspect]:
    """Values with the same fault, such as "stray spaces", as one pattern with an example."""
    if not suggestions:
        return []
    codes = np.fromiter(suggestions, np.int64)
    counts, name = column.counts[codes], column.profile.name
    example = str(column.texts.gather(codes[counts == counts.max()]).min())
    seen = int(counts.sum())
    text = f"{shown(name)} has {fault}, as in {shown(example)}: {counted(seen, 'row')}"
    pattern = Pattern(kind, text, (name,), seen=seen)
    return [Suspect(code, pattern, new, effect, confidence) for code, new in suggestions.items()]


def variant_pattern(column: ProfiledColumn, code: int, relation: str, other: int) -> Pattern:
    """A pattern for one value that looks like, say, a "misspelling" of another."""
    name, value, seen = column.profile.name, column.values[code], int(column.counts[code])
    text = (
        f"{shown(name)}={shown(value)} ({counted(seen, 'row')}) looks like a {relation} of "
        f"{shown(column.values[other])} ({counted(int(column.counts[other]), 'row')})"
    )
    return Pattern("spelling", text, (name,), {name: value}, seen)
