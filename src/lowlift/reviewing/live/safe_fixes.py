"""The changes that a scan makes unasked, as the first steps of the recipe."""

from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl

from lowlift.phrases import shown
from lowlift.reviewing.live.history import Entry
from lowlift.reviewing.live.mending import mending
from lowlift.reviewing.live.work import Work
from lowlift.steps import Fix, Rename, Step, Trim
from lowlift.steps.recipe import Recipe, finish
from lowlift.table.draft import Draft

_KEY = "fixes "  # and then the column's name


def is_taken_back(work: Work[Step]) -> pl.Expr:
    """An expression for whether a finding is a safe fix whose whole entry was taken back."""
    names = [key.removeprefix(_KEY) for key in work.taken_back if key.startswith(_KEY)]
    return pl.col("accept") & pl.col("name").is_in(pl.Series(names, dtype=pl.String).implode())


def fixing_entries(
    draft: Draft, fixes: pl.DataFrame, general: Sequence[Fix], saved: Sequence[Fix]
) -> Iterator[Entry]:
    """Yield an entry for each column, whose steps make exactly the `fixes` in the input.

    A `general` step also serves the next file, so it is used if it touches no other cell. So is a
    `saved` one, even if this file has no need of it.
    """
    by_column = fixes.partition_by("column", as_dict=True)
    for at, name in enumerate(draft.names):
        own, kept = by_column.get((at,), fixes.clear()), [x for x in saved if x.column == name]
        if own.is_empty() and not kept:
            continue
        rules = (one for one in general if one.column == name and not isinstance(one, Rename))
        steps, fixed = _fitting_steps(draft, name, own, [Trim(name), *rules], kept)
        steps += mending(fixed, own)
        yield Entry(_KEY + name, f"{shown(name)}: safe fixes", tuple(steps))


def _fitting_steps(
    draft: Draft, name: str, fixes: pl.DataFrame, general: list[Fix], saved: list[Fix]
) -> tuple[list[Step], Draft]:
    steps: list[Step] = []
    at, rows = draft.position(name), fixes["row"].to_numpy()
    for step in dict.fromkeys([*saved, *general]):
        if not set(step.other_columns) <= set(draft.names):
            continue
        finished = finish(draft, Recipe([step]))
        changers = finished.cell_changers
        within = np.count_nonzero(changers[at][rows] == 0) if at in changers else 0
        if finished.done[0].changed_cells == within and (within or step in saved):
            steps.append(step)
            draft = finished.draft
    return steps, draft
