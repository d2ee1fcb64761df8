"""The history of a review, which is its recipe: entries in order, and the table after each."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lowlift.errors import LowliftError
from lowlift.files import Source
from lowlift.phrases import counted, shown
from lowlift.steps import Step
from lowlift.steps.recipe import NO_STEP, Finished, Recipe, finish
from lowlift.table.draft import Draft


class Entry(NamedTuple):
    """What one click can take back: a decision, a column's safe fixes, or a given step."""

    key: str
    title: str
    steps: tuple[Step, ...]


class Stage(NamedTuple):
    """An entry, with the table before and after it."""

    entry: Entry
    before: Draft
    after: Draft
    effect: str  # in words, and empty if it changed nothing
    remarks: list[str]


@dataclass(frozen=True)
class Replayer:
    """Runs steps just as `apply` does, so that the page shows what the recipe gives."""

    start: Draft
    source: Source
    protected: Collection[str]

    def stages(self, entries: Sequence[Entry], known: Sequence[Stage]) -> list[Stage]:
        """Make the entries in turn. Those up to the first difference from `known` need no work."""
        stages: list[Stage] = []
        for stage, entry in zip(known, entries, strict=False):
            if stage.entry != entry:
                break
            stages.append(stage)
        for entry in entries[len(stages) :]:
            before = stages[-1].after if stages else self.start
            try:
                finished = self.run(before, entry.steps)
            except LowliftError as error:
                raise FailedEntryError(entry, str(error)) from None
            remarks = [one.text for done in finished.done for one in done.remarks]
            stages.append(Stage(entry, before, finished.draft, effect_of(finished), remarks))
        return stages

    def run(self, draft: Draft, steps: Sequence[Step]) -> Finished:
        """Refuse now what could not be saved later, such as a change to a formula."""
        finished = finish(draft, Recipe(steps), self.protected)
        for at, changers in finished.cell_changers.items():
            rows = np.flatnonzero(changers != NO_STEP)
            if len(locks := self.source.locks(rows, np.full(len(rows), at)).drop_nulls()):
                name = shown(draft.dataset.names[at])
                raise LowliftError(f"{name} cannot change there, since {locks[0]}")
        return finished


class FailedEntryError(LowliftError):
    def __init__(self, entry: Entry, reason: str) -> None:
        super().__init__(reason)
        self.entry = entry


def effect_of(finished: Finished, is_done: bool = True) -> str:
    changers = finished.cell_changers.values()
    # Only a column of the input has changers, and a later step may change a cell again.
    cells = sum(int(np.count_nonzero(one != NO_STEP)) for one in changers)
    cells = max([cells, *(one.changed_cells for one in finished.done)])
    rows = sum(one.removed_rows for one in finished.done)
    columns = 0 if cells else sum(one.changed_columns for one in finished.done)
    parts = [("change", cells, "cell"), ("remove", rows, "row"), ("change", columns, "column")]
    return " and ".join(
        f"{verb}d {counted(count, noun)}" if is_done else f"would {verb} {counted(count, noun)}"
        for verb, count, noun in parts
        if count
    )
