"""Running steps in order, and keeping track of what each one did."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lowlift.arrays import Ints
from lowlift.errors import LowliftError
from lowlift.phrases import counted
from lowlift.steps.step import Step
from lowlift.table.draft import Draft, Remark

NO_STEP = -1
MOST_IDLE_STEPS = 5  # that are named. A review's recipe may have hundreds that a file lacks.

type StepIndexes = NDArray[np.int32]


@dataclass(frozen=True)
class Recipe:
    """Steps in order. `places` says where a person wrote some of them, for messages."""

    steps: Sequence[Step] = ()
    places: frozendict[Step, str] = frozendict()

    def __bool__(self) -> bool:
        return bool(self.steps)

    def between(self, before: Iterable[Step], after: Iterable[Step]) -> Recipe:
        """Add those of some more steps that it does not have yet."""
        first, last = ([one for one in own if one not in self.steps] for own in (before, after))
        return replace(self, steps=[*first, *self.steps, *last])

    def title(self, step: Step) -> str:
        place = self.places.get(step)
        return f"{place}: " * bool(place) + step.describe()


class Done(NamedTuple):
    """What one step did."""

    step: Step
    changed_cells: int
    removed_rows: int
    changed_columns: int  # added, removed, renamed or given another type
    remarks: tuple[Remark, ...]

    @property
    def is_idle(self) -> bool:
        return not (self.changed_cells or self.removed_rows or self.changed_columns)

    def describe(self) -> str:
        counts = {"cell": self.changed_cells, "row": self.removed_rows}
        amount = ", ".join(counted(count, noun) for noun, count in counts.items() if count)
        return self.step.describe() + f" ({amount})" * bool(amount)


@dataclass
class Finished:
    """The table after a recipe. Beside it, the index of the step that last changed each part."""

    recipe: Recipe
    draft: Draft
    done: list[Done]
    removers: StepIndexes  # for each row of the input
    # By a column's position in the input: for each of its rows, and for its removal or its name.
    cell_changers: dict[int, StepIndexes] = field(default_factory=dict)
    column_changers: dict[int, int] = field(default_factory=dict)

    def remarks(self) -> Iterator[Remark]:
        idle = 0
        for done in self.done:
            title = self.recipe.title(done.step)
            yield from (one._replace(text=f"{title}: {one.text}") for one in done.remarks)
            if done.is_idle and not done.remarks and (idle := idle + 1) <= MOST_IDLE_STEPS:
                yield Remark(f"{title}: this step changed nothing")
        if idle > MOST_IDLE_STEPS:
            yield Remark(f"{counted(idle - MOST_IDLE_STEPS, 'more step')} changed nothing")

    def touches(self, rows: Ints, columns: Ints) -> NDArray[np.bool_]:
        """Flag the cells of the input that the recipe has changed or removed."""
        kept = [one.origin for one in self.draft.columns if one.origin is not None]
        is_touched = (self.removers[rows] != NO_STEP) | ((columns >= 0) & ~np.isin(columns, kept))
        for at, changers in self.cell_changers.items():
            is_touched |= (columns == at) & (changers[rows] != NO_STEP)
        return is_touched


def finish(draft: Draft, recipe: Recipe, protected: Collection[str] = ()) -> Finished:
    """Run the steps in order. None may change the input's `protected` columns."""
    finished = Finished(recipe, draft, [], _by_no_step(draft))
    for step in recipe.steps:
        try:
            _record(finished, step, step.run(replace(finished.draft, remarks=())))
            for at in {*finished.cell_changers, *finished.column_changers}:
                if (name := draft.dataset.names[at]) in protected:
                    raise LowliftError(f"it would change {name!r}, which is in `protect`")
        except LowliftError as error:
            raise LowliftError(f"{recipe.title(step)}: {error}") from None
    return finished


def by_one_step(draft: Draft, step: Step, after: Draft) -> Finished:
    """For a caller that has run a step itself, and so has seen more of its work."""
    finished = Finished(Recipe([step]), draft, [], _by_no_step(draft))
    _record(finished, step, after)
    return finished


def _record(finished: Finished, step: Step, after: Draft) -> None:
    """Compare the table before and after a step, so that no step need report on itself."""
    before, index = finished.draft, len(finished.done)
    if removed_rows := before.height - after.height:
        kept = np.searchsorted(before.rows, after.rows)
        is_removed = np.ones(before.height, np.bool_)
        is_removed[kept] = False
        finished.removers[before.rows[is_removed]] = index
    may_change_cells = step.merges_rows or not removed_rows
    formers, news = ({one.identity: one for one in own.columns} for own in (before, after))
    changed_cells = changed_columns = 0
    for identity in formers | news:
        old, new = formers.get(identity), news.get(identity)
        if not (old and new and (old.name, old.type) == (new.name, new.type)):
            changed_columns += 1
            if isinstance(identity, int):
                finished.column_changers[identity] = index
        if old and new and new.cells and new.cells is not old.cells and may_change_cells:
            olds = before.cells_of(old)
            rows = after.rows[new.cells.rows_unlike(olds.take(kept) if removed_rows else olds)]
            changed_cells += len(rows)
            if isinstance(identity, int) and len(rows):
                finished.cell_changers.setdefault(identity, _by_no_step(after))[rows] = index
    finished.draft = after
    finished.done.append(Done(step, changed_cells, removed_rows, changed_columns, after.remarks))


def _by_no_step(draft: Draft) -> StepIndexes:
    return np.full(draft.dataset.height, NO_STEP, np.int32)
