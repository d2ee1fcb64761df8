"""The changes that known steps make: those that were saved, or that a person has taught."""

from collections.abc import Iterator, Sequence
from functools import cache, partial
from itertools import permutations

import polars as pl

from lowlift.detectors.candidates import Candidates
from lowlift.detectors.known.values import like_known_values
from lowlift.detectors.suspects import Suspect, cells_of, one_pattern
from lowlift.domains.column import ProfiledColumn
from lowlift.evidence.profiled import ProfiledTable
from lowlift.findings.patterns import Pattern
from lowlift.findings.topics import TAUGHT
from lowlift.options import Effect
from lowlift.scoring.verdicts import Verdict
from lowlift.steps import Fix, Rename
from lowlift.steps.changes import Changes
from lowlift.steps.effects import effect_of
from lowlift.text.folding import unpunctuated
from lowlift.text.rewritings import Rewriting


def find_step_changes(table: ProfiledTable, steps: Sequence[Fix] | None = None) -> Candidates:
    """Propose the changes that the steps make, by default those that the scan was given.

    A value gets only the first step that applies. The next round of respelling sees the result.
    """
    knowledge, names = table.settings.knowledge, set(table.dataset.names)
    parts = []
    for at, name in enumerate(table.dataset.names):
        own = [one for one in (knowledge.steps if steps is None else steps) if one.column == name]
        if own or (steps is None and name in knowledge.values):
            by_value = tuple(one for one in own if not one.other_columns)
            work = partial(_by_value, table, at, by_value)
            parts.append(table.cached_for([at], by_value, work))
        parts += [
            _by_row(table, one)
            for one in own
            if one.other_columns and names.issuperset(one.other_columns)
        ]
    return Candidates.concatenate(parts)


def _pattern(step: Fix, rewriting: Rewriting | None = None) -> Pattern:
    return Pattern(TAUGHT, step.describe(), (*step.other_columns, step.column), rewriting=rewriting)


def _by_row(table: ProfiledTable, step: Fix) -> Candidates:
    changes = step.row_changes(table.dataset, table.columns).to_dict()
    return Candidates.of([_pattern(step)], pattern=0, verdict=Verdict.TAUGHT, **changes)


def _by_value(table: ProfiledTable, at: int, steps: Sequence[Fix]) -> Candidates:
    column, as_read = table.columns[at], table.as_read[at]
    renames = [one for one in steps if isinstance(one, Rename)]
    others = _without_disputes(
        {one: _changes(one, column, as_read) for one in steps if not isinstance(one, Rename)}
    )
    known = {one.new for one in renames}
    if column.is_text:
        known.update(table.settings.knowledge.values.get(column.profile.name, ()))
    suspects = [
        *_renamed(column, renames, known),
        *(suspect for step, own in others.items() for suspect in _stepped(column, step, own)),
        *like_known_values(column, sorted(known - {""})),
        *(suspect for own in others.values() for suspect in _doubted(column, own)),
    ]
    firsts = {suspect.code: suspect for suspect in reversed(suspects)}
    found = cells_of(table, at, (firsts[code] for code in sorted(firsts)))
    # That one doubtful date was of 2018 and not of 1918 says nothing about the next.
    is_doubted = pl.col("verdict") == Verdict.LIKELY.value
    return found and found.with_cells(found.cells.with_columns(needs_review=is_doubted))


def _renamed(column: ProfiledColumn, renames: list[Rename], known: set[str]) -> Iterator[Suspect]:
    """Yield the values that the renames change.

    An old value also matches in other letter case or punctuation, unless that form is `known`.
    """
    if not renames:
        return
    olds = pl.DataFrame(
        [(old, number) for number, one in enumerate(renames) for old in one.olds],
        {"text": pl.String, "rename": pl.Int64},
        orient="row",
    )
    held = column.texts.alias("text").to_frame().with_row_index("code")
    unknown = held.filter(~pl.col("text").is_in(list(known)))
    form = unpunctuated(pl.col("text")).alias("form")
    forms = olds.select(form, "rename").unique().filter(pl.col("form").is_unique())
    forms = forms.filter(pl.col("form").str.len_chars() > 2)
    matches = [held.join(olds, on="text")]
    if column.can_differ_in(Rewriting.KNOWN_VALUE):
        matches.append(unknown.with_columns(form).join(forms, on="form"))
    patterns = list(map(_pattern, renames))
    for found in matches:
        for code, text, number in found.select("code", "text", "rename").iter_rows():
            if (new := renames[number].new) != text:
                effect = effect_of(column, text, new)
                yield Suspect(code, patterns[number], new, effect, Verdict.TAUGHT)


def _changes(step: Fix, column: ProfiledColumn, as_read: ProfiledColumn) -> Changes:
    """The step's changes in this round of respelling. It never changes one cell twice.

    Its witnesses are the texts as they were read, since respelling removes those that tell most.
    """
    witnesses = as_read.texts
    changes = step.changes(column.texts, witnesses).among(pl.Series(~column.is_missing))
    if column is as_read or not (changes.doubts or changes.sure.count()):
        return changes
    written = step.rewritten(witnesses).drop_nulls()
    changes = changes.among(~column.texts.is_in(written.implode()))
    # What it writes from now on could not be told from the texts that are still to be changed.
    again = step.changes(changes.sure.fill_null(""), witnesses).sure
    return changes.doubting("texts that a step may have rewritten already", again.is_not_null())


def _without_disputes(changes: dict[Fix, Changes]) -> dict[Fix, Changes]:
    """List each text that two steps convert differently, such as day first and month first."""
    conversions = {step: own for step, own in changes.items() if step.is_conversion}
    settled = dict(changes)
    for (step, own), (other, theirs) in permutations(conversions.items(), 2):
        if step.action == other.action:
            fault = "texts that two steps read differently"
            settled[step] = settled[step].doubting(fault, own.sure != theirs.sure)
    return settled


def _stepped(column: ProfiledColumn, step: Fix, changes: Changes) -> Iterator[Suspect]:
    codes, pattern_for = changes.sure.is_not_null().arg_true(), cache(partial(_pattern, step))
    effect: Effect = "respell" if step.is_respelling else "replace"
    for code, old, new in zip(codes, column.texts[codes], changes.sure[codes], strict=True):
        yield Suspect(code, pattern_for(step.rewriting(old, new)), new, effect, Verdict.TAUGHT)


def _doubted(column: ProfiledColumn, changes: Changes) -> Iterator[Suspect]:
    for fault, is_doubted, suggestions in changes.doubts:
        texts = dict(zip(is_doubted.arg_true(), suggestions.filter(is_doubted), strict=True))
        yield from one_pattern(column, "format", fault, texts, "replace", Verdict.LIKELY)
