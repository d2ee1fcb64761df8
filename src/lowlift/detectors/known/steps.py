"""Applying saved fixes (steps and renames), and correcting other spellings of known values."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
import polars as pl

from lowlift.detectors.candidates import Candidates
from lowlift.detectors.suspects import Suspect, cells_of, one_pattern
from lowlift.domains.column import ProfiledColumn
from lowlift.domains.validity import Validity
from lowlift.evidence.knowledge import Lesson, Rename
from lowlift.evidence.profiled import ProfiledTable
from lowlift.findings.patterns import Pattern
from lowlift.findings.topics import TAUGHT
from lowlift.options import Effect
from lowlift.scoring.verdicts import Verdict
from lowlift.steps.effects import effect_of
from lowlift.steps.text_steps import ACTIONS, Step, around_kept, last_words
from lowlift.text.edits import nearby
from lowlift.text.folding import folded, unpunctuated

MOST_COMPARISONS = 5_000_000


def find_taught_fixes(table: ProfiledTable) -> Candidates:
    """Propose the changes that the saved fixes make.

    A value gets only the first fix that applies. The next round of respelling sees the result.
    """
    knowledge = table.settings.knowledge
    parts = []
    for at, column in enumerate(table.columns):
        own = [one for one in knowledge.lessons if one.column == column.profile.name]
        if own or column.profile.name in knowledge.values:
            parts.append(table.cached_for([at], _by_value, partial(_by_value, table, at, own)))
            parts.append(cells_renamed_in_groups(table, own))
            parts += [_moved(table, one) for one in own if isinstance(one, Step)]
    return Candidates.concatenate(parts)


def _pattern(lesson: Lesson, *others: str) -> Pattern:
    return Pattern(TAUGHT, lesson.describe(), (*others, lesson.column))


def _by_value(table: ProfiledTable, at: int, lessons: list[Lesson]) -> Candidates:
    column = table.columns[at]
    renames = [one for one in lessons if isinstance(one, Rename) and not one.where]
    steps = [one for one in lessons if isinstance(one, Step) and one.action != "move"]
    known = {one.new for one in renames}
    if column.is_text:
        known.update(table.settings.knowledge.values.get(column.profile.name, ()))
    suspects = [
        *_renamed(column, renames, known),
        *(suspect for step in steps for suspect in _stepped(column, step)),
        *_like_known_values(column, sorted(known - {""})),
        *(suspect for step in steps if step.action == "keep" for suspect in _doubts(column, step)),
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
    effect: Effect = "respell" if ACTIONS[step.action].is_respelling else "replace"
    codes = np.flatnonzero(new.is_not_null().to_numpy() & ~column.is_missing)
    for code, text in zip(codes.tolist(), new.gather(codes), strict=True):
        yield Suspect(code, pattern, text, effect, Verdict.TAUGHT)


def _doubts(column: ProfiledColumn, step: Step) -> list[Suspect]:
    """Suggest, with less confidence, the changes that a `keep` step has no example for.

    A person who dropped `oz` from `12 oz` may not want `lb` or `k` dropped.
    """
    kept = around_kept(column.texts, step.old)["kept"]
    codes = np.flatnonzero((kept != column.texts).fill_null(False).to_numpy())
    is_left = step.rewritten(column.texts.gather(codes)).is_null().to_numpy()
    texts = dict(zip(codes[is_left].tolist(), kept.gather(codes[is_left]), strict=True))
    fault = "other additions than the examples dropped"
    return one_pattern(column, "format", fault, texts, "replace", Verdict.LIKELY)


def _like_known_values(column: ProfiledColumn, known: list[str]) -> list[Suspect]:
    """Find misspellings and case variants of the values that the rules or renames know.

    The other detectors may miss these: a small table may have the right spelling rarely or never.
    """
    if not known or not column.is_text:
        return []
    is_new = ~column.texts.is_in(known).to_numpy() & ~column.is_missing
    new = column.texts_by_code(np.flatnonzero(is_new))
    meant = _misspelt(column, new, known) | _recased(new, known)
    return one_pattern(column, "spelling", "other spellings of known values", meant)


def _recased(new: dict[int, str], known: list[str]) -> dict[int, str]:
    """Map each text that is a known value but for case or spaces to that value, by code.

    Case may matter in a short symbol or a code, so such a value is skipped, unless it has no digit
    and all known values are in capitals.
    """
    is_upper = all(text.isupper() for text in known)
    text = pl.col("text")
    forms = pl.DataFrame({"text": known}).with_columns(form=folded(text))
    forms = forms.filter(pl.col("form").is_unique())
    has_free_case = text.str.contains(r"\pL{4}") | (is_upper & ~text.str.contains(r"\d"))
    held = pl.DataFrame({"code": new.keys(), "held": new.values()}, {"code": int, "held": str})
    found = held.join(forms.filter(has_free_case), left_on=folded(pl.col("held")), right_on="form")
    return dict(found.select("code", "text").rows())


def _misspelt(column: ProfiledColumn, new: dict[int, str], known: list[str]) -> dict[int, str]:
    if not new or len(new) * len(known) > MOST_COMPARISONS:
        return {}
    codes, validity = list(new), Validity.of(column)
    pairs = pl.DataFrame(nearby(list(new.values()), known), ["held", "known", "edits"])
    nearest = pairs.filter(pl.col("edits") == pl.min("edits").over("held"))
    sole = nearest.filter(pl.col("held").is_unique()).select("held", "known").rows()
    return {
        codes[held]: known[other]
        for held, other in sole
        if validity.is_garbled(new[codes[held]], known[other], False)
    }


def cells_renamed(table: ProfiledTable, renames: list[Rename]) -> Candidates:
    return Candidates.concatenate(
        cells_of(table, at, _renamed(column, own, {one.new for one in own}))
        for at, column in enumerate(table.columns)
        if (own := [one for one in renames if one.column == column.profile.name])
    )


def cells_renamed_in_groups(table: ProfiledTable, lessons: Sequence[Lesson]) -> Candidates:
    """The changes of the renames that hold only in some rows."""
    dataset, parts = table.dataset, []
    for rename in lessons:
        if not isinstance(rename, Rename) or not rename.where:
            continue
        if not rename.where.keys() <= set(dataset.names):
            continue
        at, rows = dataset.position(rename.column), dataset.rows_like(rename.where)
        held = dataset.texts_of(dataset.take(rows)[:, at])
        is_old = held.is_in(list(rename.olds)).to_numpy()
        effects = {old: effect_of(table.columns[at], old, rename.new) for old in rename.olds}
        parts.append(
            Candidates.of(
                [_pattern(rename, *rename.where)],
                row=rows[is_old],
                column=at,
                suggestion=rename.new,
                effect=held.filter(is_old).replace(effects),
                pattern=0,
                verdict=Verdict.TAUGHT.value,
            )
        )
    return Candidates.concatenate(parts)


def _moved(table: ProfiledTable, step: Step) -> Candidates:
    dataset = table.dataset
    if step.action != "move" or step.new not in dataset.names:
        return Candidates.none()
    source, target = dataset.position(step.column), dataset.position(step.new)
    parts = last_words(step, dataset.values[source])
    codes = parts["ending"].is_not_null().arg_true().to_numpy().astype(np.int32)
    rows, held = dataset.rows_with(codes + dataset.offsets[source])
    is_free = table.missing[dataset.take(rows)[:, target]]
    rows, parts = rows[is_free], parts[codes[held[is_free]]]
    return Candidates.of(
        [_pattern(step, step.new)],
        row=np.tile(rows, 2),
        column=np.repeat([source, target], len(rows)),
        suggestion=pl.concat([parts["rest"], parts["ending"]]),
        effect=np.repeat(["replace", "fill"], len(rows)),
        pattern=0,
        linked=2,
        verdict=Verdict.TAUGHT.value,
    )
