"""For detectors that judge a value by its column alone, and so suspect every cell that holds it."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial, wraps
from heapq import nsmallest
from operator import eq
from typing import NamedTuple

import numpy as np
import polars as pl

from lowlift.arrays import Floats, Ints
from lowlift.detectors.candidates import Candidates
from lowlift.domains.column import ProfiledColumn
from lowlift.domains.profiles import Role
from lowlift.evidence.profiled import ProfiledTable
from lowlift.findings.patterns import Pattern
from lowlift.options import Effect
from lowlift.phrases import counted, shown, shown_apart
from lowlift.scoring.verdicts import Verdict
from lowlift.steps import Fix, Rename
from lowlift.steps.rename import renames_for
from lowlift.table.sampling import rank_in_run
from lowlift.text.rewritings import Rewriting

MOST_RENAMED = 20_000  # values in the steps of one pattern
_NONE = Candidates.none()
_FORMULA = re.compile(r"[=@]|[-+].*[^\d.,]")


class Suspect(NamedTuple):
    """A suspect value, given by its code, and its replacement if one is known.

    It has either an effect and a verdict, or measurements for the scorer.
    """

    code: int
    pattern: Pattern
    suggestion: str | None
    effect: Effect | None = None
    verdict: Verdict | None = None
    measurements: Mapping[str, float] | None = None
    reason: str | None = None  # if the pattern's text does not say enough
    needs_review: bool | None = None


def for_review(suspects: Iterable[Suspect]) -> list[Suspect]:
    """Mark the suggestions as ones that only a person may accept."""
    return [one._replace(needs_review=True) for one in suspects]


def by_column(
    find: Callable[[ProfiledColumn], Iterable[Suspect]],
) -> Callable[[ProfiledTable], Candidates]:
    """Make a detector of a function that looks at one column."""

    def in_column(table: ProfiledTable, at: int) -> Candidates:
        column = table.columns[at]
        return cells_of(table, at, () if column.profile.role is Role.IGNORED else find(column))

    @wraps(find)
    def propose(table: ProfiledTable) -> Candidates:
        return Candidates.concatenate(
            table.cached_for([at], find, partial(in_column, table, at))
            for at in range(len(table.columns))
        )

    return propose


def cells_of(table: ProfiledTable, at: int, suspects: Iterable[Suspect]) -> Candidates:
    """Turn suspect values of column `at` into candidates, one for each cell that holds them."""
    if not (listed := list(suspects)):
        return _NONE
    codes, patterns, texts, effects, verdicts, _, reasons, reviews = zip(*listed, strict=True)
    given = {
        "effect": effects,
        "verdict": tuple(verdict and verdict.value for verdict in verdicts),
        "reason": reasons,
        "needs_review": reviews,
    }
    # Most fields are alike for all, and a constant is far cheaper than a series.
    fields = {
        name: own[0] if len(set(own)) == 1 else pl.Series(own, dtype=Candidates.SCHEMA[name])
        for name, own in given.items()
    }
    measured = _measurements(listed)
    return cells_holding(table, at, np.array(codes), patterns, texts, False, **fields, **measured)


def cells_holding(
    table: ProfiledTable,
    at: int,
    codes: Ints,
    patterns: Sequence[Pattern],
    texts: Sequence[str | None],
    first_only: bool = False,
    **fields: pl.Series | Floats | str | bool | None,
) -> Candidates:
    """Like `cells_of`, for suspects that are given field by field. A constant holds for them all.

    Values that are known to be legitimate are skipped. With `first_only`, a value's first cell
    stands for all.
    """
    column = table.columns[at]
    excused = table.settings.knowledge.legitimate_values.get(column.profile.name, ())
    values, suggestions = column.values[codes].to_list(), texts
    if any(column.margins):
        suggestions = [
            None if text is None else column.as_value(code, text)
            for code, text in zip(codes.tolist(), texts, strict=True)
        ]
    kept = np.flatnonzero(
        [
            # A leading space or escape may be all that keeps a spreadsheet from running the text.
            value not in excused and not (new and _FORMULA.match(new) and not _FORMULA.match(value))
            for value, new in zip(values, suggestions, strict=True)
        ]
    )
    if not len(kept):
        return _NONE
    numbers: dict[Pattern, int] = {}
    pattern = np.array([numbers.setdefault(patterns[one], len(numbers)) for one in kept.tolist()])
    rows, among_kept = _rows_holding(table, at, codes[kept], first_only)
    fields["suggestion"], held = pl.Series(suggestions, dtype=pl.String), kept[among_kept]
    cells = {
        name: one[held] if isinstance(one, pl.Series | np.ndarray) else one
        for name, one in fields.items()
    }
    return Candidates.of(list(numbers), row=rows, column=at, pattern=pattern[among_kept], **cells)


def _measurements(suspects: list[Suspect]) -> dict[str, Floats]:
    """Collect the suspects' measurements by name. All must have the same names, in one order."""
    names = list(suspects[0].measurements or ())
    lines = [tuple(one.measurements.values()) for one in suspects if one.measurements]
    return dict(zip(names, np.array(lines, np.float64).T, strict=True)) if names else {}


def _rows_holding(
    table: ProfiledTable, at: int, codes: Ints, first_only: bool
) -> tuple[Ints, Ints]:
    """Return the rows that hold the codes, and each one's index in `codes`, which may repeat."""
    order = np.argsort(codes, kind="stable")
    distinct, starts, repeats = np.unique(codes[order], return_index=True, return_counts=True)
    rows, held = table.dataset.rows_with((distinct + table.dataset.offsets[at]).astype(np.int32))
    kept = np.sort(np.unique(held, return_index=True)[1]) if first_only else np.arange(len(rows))
    pairs = np.repeat(kept, repeats[held[kept]])
    return rows[pairs], order[starts[held[pairs]] + rank_in_run(pairs)]


def one_pattern(
    column: ProfiledColumn,
    kind: str,
    fault: str,
    suggestions: Mapping[int, str | None],
    effect: Effect = "respell",
    verdict: Verdict = Verdict.PLAIN,
    steps: Iterable[Fix] = (),
    rewriting: Rewriting | None = None,
) -> list[Suspect]:
    """Make suspects that share one pattern, from suggestions by code.

    `fault` says what is wrong with them all, such as "stray spaces". `steps` say how the
    suggestions were made, in a way that holds for other values too. A respelling that names no
    `rewriting` is never applied.
    """
    if not suggestions:
        return []
    codes = np.fromiter(suggestions, np.int64)
    counts, name = column.counts[codes], column.profile.name
    example = min(column.texts_at(codes[counts == counts.max()]))
    seen = int(counts.sum())
    text = f"{shown(name)} has {fault}, as in {shown(example)}: {counted(seen, 'row')}"
    steps = _mending(column, suggestions, steps)
    pattern = Pattern(kind, text, (name,), seen=seen, steps=steps, rewriting=rewriting)
    return [Suspect(code, pattern, new, effect, verdict) for code, new in suggestions.items()]


def _mending(
    column: ProfiledColumn, suggestions: Mapping[int, str | None], steps: Iterable[Fix]
) -> tuple[Fix, ...]:
    """Those of the steps that touch no right value, and renames for what they leave."""
    codes = np.fromiter(suggestions, np.int64)
    olds, news = column.texts_at(codes), list(suggestions.values())
    kept: list[Fix] = []
    mended = olds
    for step in dict.fromkeys(steps):
        made = _made_by(step, olds)
        if any(map(eq, made, news, strict=True)) and _touched_by(step, column.sample) <= set(olds):
            made = _made_by(step, mended) if kept else made
            mended = [old if new is None else new for old, new in zip(mended, made, strict=True)]
            kept.append(step)
    changes = zip((-column.counts[codes]).tolist(), olds, news, mended, strict=True)
    left = [(rank, old, new) for rank, old, new, done in changes if new is not None and new != done]
    commonest = [(old, new) for _, old, new in nsmallest(MOST_RENAMED, left)]
    return (*kept, *renames_for(column.profile.name, commonest))


def _made_by(step: Fix, texts: list[str]) -> list[str | None]:
    return step.rewritten(pl.Series(texts, dtype=pl.String)).to_list()


def _touched_by(step: Fix, texts: list[str]) -> set[str]:
    return {old for old, new in zip(texts, _made_by(step, texts), strict=True) if new is not None}


def variant_pattern(column: ProfiledColumn, code: int, rewriting: Rewriting, other: int) -> Pattern:
    """Make the pattern "X looks like a variant of Y", or like a misspelling."""
    name, value, seen = column.profile.name, column.values[code], int(column.counts[code])
    relation = "misspelling" if rewriting is Rewriting.TYPO else "variant"
    odd, usual = shown_apart(value, column.values[other])
    text = (
        f"{shown(name)}={odd} ({counted(seen, 'row')}) looks like a {relation} of "
        f"{usual} ({counted(int(column.counts[other]), 'row')})"
    )
    step = Rename(name, (column.texts[code],), column.texts[other])
    return Pattern(
        "spelling", text, (name,), {name: value}, seen, steps=(step,), rewriting=rewriting
    )


def variant(column: ProfiledColumn, code: int, rewriting: Rewriting, other: int) -> Suspect:
    """Propose that a value is another one, differently written. The gate asks for the proof."""
    pattern = variant_pattern(column, code, rewriting, other)
    return Suspect(code, pattern, column.texts[other], "respell", Verdict.PLAIN)
