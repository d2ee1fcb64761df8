"""Making confident respellings on a working copy of the table, until none is left.

To *respell* a cell is to change how its value is written and not what it means, as from `Prvate` to
`Private`. The changes that known steps make count as respellings here.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import polars as pl

from lowlift.evidence.profiled import ProfiledTable
from lowlift.findings.cells import CELL, as_edits
from lowlift.scanning import confidence
from lowlift.scanning.choosing import strongest
from lowlift.scanning.stages import IS_RESPELLING, IS_TAUGHT, IS_WEIGHED, Scored, is_confident
from lowlift.steps import Fix
from lowlift.steps.rename import renames_for

MOST_ROUNDS = 8
_OF_THE_STEP = ("pattern", "reason", "effect", "linked", "verdict")

Pass = Callable[[ProfiledTable], Scored]


class Made(NamedTuple):
    """Some steps, and the `row` and `column` of each cell that they changed."""

    steps: Sequence[Fix]
    cells: pl.DataFrame


class Respelled(NamedTuple):
    table: ProfiledTable
    changes: Scored  # one for each changed cell
    doubtful: Scored  # what was found by rule, and not applied
    history: list[Made]
    rounds: Scored  # every change, in the order in which they were made


def respell(table: ProfiledTable, passes: Sequence[Pass]) -> Respelled:
    """Run the passes in turn until none finds any more, or for `MOST_ROUNDS`.

    Each has then seen the final table, so cleaning that again changes nothing.
    """
    is_made = is_confident(table.settings) & (IS_RESPELLING | IS_TAUGHT)
    seen: dict[Pass, ProfiledTable] = {}
    doubtful: dict[Pass, Scored] = {}
    changes: list[Scored] = []
    history: list[Made] = []
    for one in [*passes] * MOST_ROUNDS:
        if seen.get(one) is table:
            break
        found, seen[one] = one(table), table
        doubtful[one] = found and found.filter(~is_made, ~IS_WEIGHED)
        if made := found and strongest(found, table.settings).filter(is_made):
            changes.append(made)
            history += _steps_made(made, table)
            table = table.edited(as_edits(made.cells))
    rounds, left = Scored.concatenate(changes), Scored.concatenate(doubtful.values())
    return Respelled(table, merged_changes(rounds), left, history, rounds)


def _steps_made(made: Scored, table: ProfiledTable) -> list[Made]:
    """A rule's steps are those of its pattern. The scorer judges each cell, not the pattern."""
    by_rule = made.cells.filter(~IS_WEIGHED)[*CELL, "pattern"]
    history = [
        Made(made.patterns[number].steps, cells)
        for (number,), cells in by_rule.partition_by("pattern", as_dict=True).items()
    ]
    whole = of_whole_values(made.cells.filter(IS_WEIGHED), table)
    for (at, old, new), cells in whole.partition_by(
        "column", "old", "suggestion", as_dict=True
    ).items():
        history.append(Made(renames_for(table.dataset.names[at], [(old, new)]), cells))
    return history


def of_whole_values(changes: pl.DataFrame, table: ProfiledTable) -> pl.DataFrame:
    """Those of the changes that are made alike in every row with their `old` value."""
    dataset = table.dataset
    items = dataset.cell_items(*(changes[name].to_numpy() for name in CELL))
    changes = changes[*CELL, "suggestion"].with_columns(old=dataset.texts_of(items))
    alike = pl.len().over("column", "old", "suggestion")
    return changes.filter(alike == pl.Series(dataset.supports[items]))


def merged_changes(made: Scored) -> Scored:
    """Merge the successive changes of a cell into the last."""
    if not made:
        return made
    verdict = pl.when((~IS_WEIGHED).all().over(CELL)).then("verdict")
    merged = confidence.of_successive_changes(made.cells).with_columns(verdict)
    if len(taught := made.cells.filter(IS_TAUGHT)):
        # A known step supplies the finding's reason and effect, even if other changes followed it.
        taught = taught.sort(~IS_RESPELLING, maintain_order=True).unique(CELL, keep="last")
        merged = merged.update(taught[*CELL, *_OF_THE_STEP], on=CELL)
    return made.with_cells(merged.unique(CELL, keep="last", maintain_order=True))
