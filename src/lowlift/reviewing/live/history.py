"""The history of a review, which is its recipe: entries in order, and the table after each."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lowlift.errors import LowliftError
from lowlift.files import Source
from lowlift.phrases import counted, past, shown
from lowlift.steps import SetTypes, Step
from lowlift.steps.reading import ReadStep
from lowlift.steps.recipe import NO_STEP, Finished, Recipe, finish
from lowlift.table.differences import amounts_changed, changed_columns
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
    converted: set[int | str]  # the columns whose values it has put in another form, such as ISO's

    @classmethod
    def of(cls, entry: Entry, before: Draft, finished: Finished) -> Stage:
        after = finished.draft
        remarks = [one.text for done in finished.done for one in done.remarks]
        converts = any(isinstance(step, ReadStep | SetTypes) for step in entry.steps)
        converted = _rewritten_columns(before, after) if converts else set()
        return cls(entry, before, after, effect_of(before, after), remarks, converted)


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
            stages.append(Stage.of(entry, before, finished))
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


def effect_of(before: Draft, after: Draft, is_done: bool = True) -> str:
    amounts = amounts_changed(before, after)
    if not any(amounts.values()):
        types = zip(before.columns, after.columns, strict=True)
        amounts["convert", "column"] = sum(old.type != new.type for old, new in types)
    words = ", ".join(
        f"{past(verb) if is_done else verb} {counted(count, noun)}"
        for (verb, noun), count in amounts.items()
        if count
    )
    return words if is_done or not words else f"would {words}"


def written_for(stage: Stage, later: Sequence[Stage]) -> list[str]:
    """The keys of the later entries that wrote values in the form that this one had made."""
    if not stage.converted:
        return []
    return [x.entry.key for x in later if stage.converted & _rewritten_columns(x.before, x.after)]


def _rewritten_columns(before: Draft, after: Draft) -> set[int | str]:
    return {one.column.identity for one in changed_columns(before, after)}
