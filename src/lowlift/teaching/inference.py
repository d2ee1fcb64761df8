"""From corrected cells to the steps and renames that would make the same corrections."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator

import polars as pl
from rapidfuzz.distance import Indel

from lowlift.domains.column import ProfiledColumn
from lowlift.domains.masks import LONGEST_CODE, mask_of
from lowlift.domains.parsing import MISSING_MARKERS, is_missing
from lowlift.evidence.knowledge import Lesson, Rename
from lowlift.evidence.profiled import ProfiledTable
from lowlift.steps.effects import effect_of
from lowlift.steps.text_steps import Action, Step, rewritten
from lowlift.teaching.guesses import Program, guess_programs
from lowlift.text.folding import are_spelt_alike

MOST_GUESSED_FROM = 60  # corrections in one column
RARER = 3  # Unless a value is this many times rarer than its correction, both may be real values.


def infer_lessons(table: ProfiledTable, answers: pl.DataFrame) -> list[Lesson]:
    lessons: list[Lesson] = list(_moves(table, answers))
    moved = {one.column for one in lessons}
    for (at,), own in sorted(answers.partition_by("column", as_dict=True).items()):
        column = table.columns[at]
        is_change = (pl.col("value") != pl.col("truth")) & (pl.col("origin") != "assumed")
        changes = own.filter(is_change).select("value", "truth").unique(maintain_order=True)
        if changes.is_empty() or column.profile.name in moved:
            continue
        steps = infer_steps(column.profile.name, changes, own["truth"].unique())
        unexplained = own.filter(is_change, pl.col("truth") != rewritten(own["value"], steps))
        lessons += [*_renames(column, own, unexplained), *steps]
    return lessons


def infer_steps(
    name: str, changes: pl.DataFrame, right: pl.Series, actions: Collection[Action] | None = None
) -> list[Step]:
    """Choose a few steps that turn many a `value` in `changes` into its `truth`.

    They must leave every text in `right` unchanged. `actions` limits the kinds of step.
    """
    guessed_from = changes.gather_every(len(changes) // MOST_GUESSED_FROM + 1)
    made: dict[Program, set[int]] = {}
    for program in guess_programs(name, guessed_from.rows()):
        is_allowed = actions is None or all(step.action in actions for step in program.steps)
        if is_allowed and (rewritten(right, program.steps) == right).all():
            is_made = rewritten(changes["value"], program.steps) == changes["truth"]
            made[program] = set(is_made.arg_true())
    steps: list[Step] = []
    explained: set[int] = set()
    for program in sorted(made, key=lambda program: -len(made[program])):
        if len(made[program] - explained) >= program.examples_needed:
            steps += [step for step in program.steps if step not in steps]
            explained |= made[program]
    # The part to keep comes first, since the other steps work on what is left.
    return sorted(steps, key=lambda step: step.action != "keep")


def _renames(
    column: ProfiledColumn, answers: pl.DataFrame, changes: pl.DataFrame
) -> Iterator[Rename]:
    """Yield renames for the corrections that hold wherever the value occurs. Most do not."""
    disputed = answers.filter(pl.col("truth").n_unique().over("value") > 1)["value"]
    changes = changes.filter(~pl.col("value").is_in(disputed.implode()))
    is_example = pl.col("origin") == "example"
    counted = changes.group_by("value", "truth").agg(examples=is_example.sum(), changed=pl.len())
    texts = pl.concat([counted["value"], counted["truth"]]).implode()
    codes = column.values.is_in(texts).arg_true().to_numpy()
    rows = defaultdict(int, zip(column.values.gather(codes), column.counts[codes], strict=True))
    olds_by_new = defaultdict(list)
    for old, new, examples, changed in counted.sort("truth", "value").rows():
        is_name = (
            re.fullmatch(r"\D*[^\W\d]\D*", old)
            and not is_missing(pl.Series([old]), MISSING_MARKERS)[0]
        )
        is_wholly_renamed = is_name and changed == rows[old] > (RARER if rows[new] else 1)
        if is_wholly_renamed or _is_another_form(column, old, new, examples, rows):
            olds_by_new[new].append(old)
    for new, olds in olds_by_new.items():
        yield Rename(column.profile.name, tuple(olds), new)


def _is_another_form(
    column: ProfiledColumn, old: str, new: str, examples: int, rows: dict[str, int]
) -> bool:
    """Whether `old` is just another way to write `new`, so that it can be renamed in every row."""
    markers = (*MISSING_MARKERS, *column.profile.missing)
    was_missing, will_be_missing = is_missing(pl.Series([old, new]), markers)
    if was_missing:  # A blank may be anything, unless it gets a word such as "unknown".
        return bool(will_be_missing or (examples > 1 and not rows[new]))
    if re.findall(r"\d+", old) != re.findall(r"\d+", new):
        return False  # x7% may be 57% in one row, and 97% in the next.
    if are_spelt_alike(old, new):
        return True
    if RARER * rows[old] > rows[new] > 0 and rows[old] > 1:
        return False  # Both are values in their own right.
    if effect_of(column, old, new) == "respell":
        return True
    if re.search(r"\d", old):
        return False
    if examples > 1 or _is_short_form(new, old):
        return True
    rivals = (text for text in set(column.sample) if text not in (old, new))
    return _is_short_form(old, new) and not any(_is_short_form(old, text) for text in rivals)


def _is_short_form(short: str, long: str) -> bool:
    """Whether `short` is a subsequence of `long` with the same initial, at most half as long."""
    short, long = (re.sub(r"\W", "", text.lower()) for text in (short, long))
    is_within = Indel.distance(short, long) == len(long) - len(short)
    return is_within and short[:1] == long[:1] != "" and 2 * len(short) <= len(long)


def _moves(table: ProfiledTable, answers: pl.DataFrame) -> Iterator[Step]:
    """Yield a `move` step where a correction moved a cell's last word to a blank in its row."""
    changes = answers.filter(pl.col("value") != pl.col("truth"), pl.col("origin") != "assumed")
    filled = changes.filter(pl.Series(is_missing(changes["value"], MISSING_MARKERS)))
    both = changes.join(filled.select("row", target="column", ending="truth"), on="row")
    rest = pl.col("value").str.strip_suffix(pl.col("ending")).str.strip_chars_end(" ,")
    is_word = pl.col("ending").str.len_chars().is_between(1, LONGEST_CODE)
    moves = both.filter(rest == pl.col("truth"), is_word)
    names = table.dataset.names
    lines = moves.select("column", "ending", "target").rows()
    for at, mask, target in sorted({(at, mask_of(ending), to) for at, ending, to in lines}):
        yield Step(names[at], "move", mask, names[target])
