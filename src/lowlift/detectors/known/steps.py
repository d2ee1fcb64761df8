"""The changes that known steps make: those that were saved, or that a person has taught."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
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
from lowlift.steps import Rename, Step
from lowlift.steps.effects import effect_of
from lowlift.text.folding import unpunctuated


def find_step_changes(table: ProfiledTable, steps: Sequence[Step] | None = None) -> Candidates:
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


def _pattern(step: Step) -> Pattern:
    return Pattern(TAUGHT, step.describe(), (*step.other_columns, step.column))


def _by_row(table: ProfiledTable, step: Step) -> Candidates:
    changes = step.row_changes(table.dataset, table.columns).to_dict()
    return Candidates.of([_pattern(step)], pattern=0, verdict=Verdict.TAUGHT, **changes)


def _by_value(table: ProfiledTable, at: int, steps: Sequence[Step]) -> Candidates:
    column = table.columns[at]
    renames = [one for one in steps if isinstance(one, Rename)]
    others = [one for one in steps if not isinstance(one, Rename)]
    known = {one.new for one in renames}
    if column.is_text:
        known.update(table.settings.knowledge.values.get(column.profile.name, ()))
    suspects = [
        *_renamed(column, renames, known),
        *(suspect for step in others for suspect in _stepped(column, step)),
        *like_known_values(column, sorted(known - {""})),
        *(suspect for step in others for suspect in _guessed(column, step)),
    ]
    firsts = {suspect.code: suspect for suspect in reversed(suspects)}
    return cells_of(table, at, (firsts[code] for code in sorted(firsts)))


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
    matches = [held.join(olds, on="text"), unknown.with_columns(form).join(forms, on="form")]
    patterns = list(map(_pattern, renames))
    for found in matches:
        for code, text, number in found.select("code", "text", "rename").iter_rows():
            if (new := renames[number].new) != text:
                effect = effect_of(column, text, new)
                yield Suspect(code, patterns[number], new, effect, Verdict.TAUGHT)


def _stepped(column: ProfiledColumn, step: Step) -> Iterator[Suspect]:
    new, pattern = step.rewritten(column.texts), _pattern(step)
    effect: Effect = "respell" if step.is_respelling else "replace"
    codes = np.flatnonzero(new.is_not_null().to_numpy() & ~column.is_missing)
    for code, text in zip(codes.tolist(), new.gather(codes), strict=True):
        yield Suspect(code, pattern, text, effect, Verdict.TAUGHT)


def _guessed(column: ProfiledColumn, step: Step) -> list[Suspect]:
    new = step.guessed_changes(column.texts)
    texts = dict(zip(new.is_not_null().arg_true(), new.drop_nulls(), strict=True))
    fault = "other additions than the examples dropped"
    return one_pattern(column, "format", fault, texts, "replace", Verdict.LIKELY)
