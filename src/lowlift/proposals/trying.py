"""Trying an idea on a draft, so that its count and its examples are what the steps would give."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from lowlift.arrays import Ints
from lowlift.errors import LowliftError
from lowlift.phrases import counted, roughly, shown, shown_apart
from lowlift.proposals.bench import Bench
from lowlift.proposals.proposal import Idea, Proposal
from lowlift.steps import DropColumns, TidyNames
from lowlift.steps.recipe import NO_STEP, Finished, Recipe, finish

EXAMPLES = 2
SEARCHED_ROWS = 50  # for examples that differ


class Example(NamedTuple):
    row: int
    column: str
    old: str
    new: tuple[str, ...]  # the cell, or its parts


def run(idea: Idea | Proposal, bench: Bench, rows: Ints) -> Finished | None:
    """Make the steps in some rows, or return None if they cannot be made."""
    try:
        return finish(bench.draft(rows, idea.columns), Recipe(idea.steps))
    except LowliftError:
        return None


def tried(idea: Idea, bench: Bench) -> Proposal | None:
    """Return the proposal, unless its steps fail or do nothing."""
    if isinstance(idea.steps[0], DropColumns | TidyNames):
        return _proposal(idea, bench, idea.text, _at_cell(0, idea.columns[0], bench))
    rows = bench.tried_rows
    is_sampled = len(rows) < bench.height
    if idea.rows is not None and is_sampled:
        if idea.count is None:  # Whether a row is dropped depends on rows beyond any sample.
            return _of_rows(idea, bench, idea.rows)
        rows = np.union1d(rows, idea.rows[:SEARCHED_ROWS])
    if not (finished := run(idea, bench, rows)):
        return None
    if len(removed := np.flatnonzero(finished.removers != NO_STEP)):
        return _of_rows(idea, bench, rows[removed])
    changed = _changed_rows(finished)
    if not (cells := sum(map(len, changed.values()))):
        return None
    amount = counted(idea.count if is_sampled and idea.count else cells, "cell")
    if is_sampled and not idea.count:
        amount = f"about {roughly(cells * bench.height / len(rows))} cells"
    examples = [one._replace(row=rows[one.row]) for one in _examples(finished, changed)]
    public = [one for one in examples if not _names_a_person(one, bench)]
    public = [
        next(one for one in public if one.old == old)
        for old in dict.fromkeys(one.old for one in public)
    ][:EXAMPLES]
    such_as = f", such as {' and '.join(map(_in_words, public))}" * bool(public)
    reason = f"{idea.text}: {amount}{_scope(bench)}{such_as}"
    return _proposal(idea, bench, reason, public[0] if public else examples[0]._replace(old=""))


def _of_rows(idea: Idea, bench: Bench, rows: Ints) -> Proposal:
    reason = f"{idea.text}: {counted(len(rows), 'row')}{_scope(bench)}"
    table = bench.table
    example = _at_cell(rows[0], table.dataset.names[table.key or 0], bench)
    is_impersonal = table.key is not None and table.settings.key is None  # as chosen keys are
    return _proposal(idea, bench, reason, example if is_impersonal else example._replace(old=""))


def _at_cell(row: int, name: str, bench: Bench) -> Example:
    dataset = bench.table.dataset
    return Example(row, name, dataset.column_text(np.array([row]), dataset.position(name))[0], ())


def _proposal(idea: Idea, bench: Bench, reason: str, example: Example) -> Proposal:
    origin = int(example.row if bench.origins is None else bench.origins[example.row])
    shown_by = origin, example.column, example.old
    return Proposal(idea.steps, idea.text, reason, idea.columns, *shown_by)


def _scope(bench: Bench) -> str:
    return f" among the first {bench.height:,} rows" * bench.is_partial


def _names_a_person(example: Example, bench: Bench) -> bool:
    """A stand-in that is emptied names nobody, which spares the search for personal columns."""
    at = bench.table.dataset.position(example.column)
    return example.new != ("",) and at in bench.table.personal_columns


def _changed_rows(finished: Finished) -> dict[str, Ints]:
    """For each column, the rows in which it was rewritten or taken apart."""
    draft, names = finished.draft, finished.draft.dataset.names
    if parts := [one.cells for one in draft.columns if one.origin is None and one.cells]:
        source = getattr(finished.recipe.steps[0], "column", "")
        return {source: parts[-1].rows_where(parts[-1].values != "")}
    changers = finished.cell_changers.items()
    return {names[at]: np.flatnonzero(own != NO_STEP) for at, own in changers}


def _examples(finished: Finished, changed: dict[str, Ints]) -> Iterator[Example]:
    """Yield changes of different values, from each column in turn."""
    draft, by_column = finished.draft, []
    for name, rows in changed.items():
        at, rows = draft.dataset.position(name), rows[:SEARCHED_ROWS]
        results = [one for one in draft.columns if one.origin is None]
        results = results or [one for one in draft.columns if one.origin == at]
        news = zip(*(draft.cells_of(one).text(rows) for one in results), strict=True)
        firsts: dict[str, Example] = {}
        for row, old, new in zip(rows, draft.dataset.column_text(rows, at), news, strict=True):
            firsts.setdefault(old, Example(row, name, old, new))
        by_column.append(
            sorted(firsts.values(), key=lambda one: (one.old.isspace(), not any(one.new)))
        )
    for place in range(EXAMPLES):
        yield from (own[place] for own in by_column if place < len(own))


def _in_words(example: Example) -> str:
    if len(example.new) == 1:
        return " -> ".join(shown_apart(example.old, example.new[0]))
    return f"{shown(example.old)} -> {' | '.join(map(shown, example.new))}"
