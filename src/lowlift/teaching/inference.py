"""From corrected cells to the steps that would make the same corrections."""

from collections.abc import Iterator

import polars as pl

from lowlift.domains.codes import LONGEST_CODE
from lowlift.domains.column import ProfiledColumn
from lowlift.domains.missing import MISSING_MARKERS, is_missing
from lowlift.evidence.profiled import ProfiledTable
from lowlift.steps import FIXES, Fix, Keep, Move
from lowlift.steps.fix import Program, rewritten
from lowlift.teaching.renames import renames_of_other_forms
from lowlift.text.shapes import mask_of

MOST_GUESSED_FROM = 60  # corrections in one column


def infer_steps(table: ProfiledTable, answers: pl.DataFrame) -> list[Fix]:
    learned: list[Fix] = list(_moves(table, answers))
    moved = {one.column for one in learned}
    for (at,), own in sorted(answers.partition_by("column", as_dict=True).items()):
        column = table.columns[at]
        is_change = (pl.col("value") != pl.col("truth")) & (pl.col("origin") != "assumed")
        changes = own.filter(is_change).select("value", "truth").unique(maintain_order=True)
        if changes.is_empty() or column.profile.name in moved:
            continue
        steps = _best_programs(column, changes, own["truth"].unique())
        unexplained = own.filter(is_change, pl.col("truth") != rewritten(own["value"], steps))
        learned += [*renames_of_other_forms(column, own, unexplained), *steps]
    return learned


def _best_programs(column: ProfiledColumn, changes: pl.DataFrame, right: pl.Series) -> list[Fix]:
    """Choose a few steps that turn many a `value` in `changes` into its `truth`.

    They must leave every text in `right` unchanged.
    """
    sampled = changes.gather_every(len(changes) // MOST_GUESSED_FROM + 1).rows()
    corrections = [(old, new) for old, new in sampled if old.strip() and new.strip()]
    name, sample = column.profile.name, pl.Series(column.sample, dtype=pl.String)
    made: dict[Program, set[int]] = {}
    for program in dict.fromkeys(one for kind in FIXES for one in kind.guess(name, corrections)):
        if (rewritten(right, program.steps) == right).all():
            is_made = rewritten(changes["value"], program.steps) == changes["truth"]
            made[program] = set(is_made.arg_true())

    def rank(program: Program) -> tuple[int, int, int]:
        """Of two programs of one kind that explain as much, prefer the one that changes less."""
        reach = (rewritten(sample, program.steps) != sample).sum()
        return -len(made[program]), FIXES.index(type(program.steps[0])), int(reach)

    steps: list[Fix] = []
    explained: set[int] = set()
    for program in sorted(filter(made.get, made), key=rank):
        if len(made[program] - explained) >= program.examples_needed:
            steps += [step for step in program.steps if step not in steps]
            explained |= made[program]
    # The part to keep comes first, since the other steps work on what is left.
    return sorted(steps, key=lambda step: not isinstance(step, Keep))


def _moves(table: ProfiledTable, answers: pl.DataFrame) -> Iterator[Fix]:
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
        yield Move(names[at], mask, names[target])
