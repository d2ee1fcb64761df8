"""Running a recipe for a public function, after the cells' own fixes."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import get_args

import numpy as np

from lowlift.api.job import Job
from lowlift.errors import LowliftError
from lowlift.options import DropName
from lowlift.steps import DropDuplicates, DropEmpty, DropStray, Step
from lowlift.steps.recipe import Finished, Recipe, finish
from lowlift.table import Edits
from lowlift.table.draft import Draft


def dropping_steps(
    drop: DropName | Sequence[DropName] | None, ignored: Sequence[str]
) -> list[Step]:
    """The steps that the option `drop` stands for."""
    asked = {drop} if isinstance(drop, str) else set(drop or ())
    if unknown := asked - set(get_args(DropName)):
        raise LowliftError(
            f"drop must be among {', '.join(get_args(DropName))}, not {min(unknown)!r}"
        )
    steps = {
        "stray": DropStray(),
        "empty": DropEmpty(tuple(ignored)),
        "duplicates": DropDuplicates(ignore=tuple(ignored)),
    }
    return [step for name, step in steps.items() if name in asked]


def follow(recipe: Recipe, job: Job, edits: Edits, protected: Collection[str] = ()) -> Finished:
    """Make the edits, and then the recipe's steps."""
    job.resources.report("Following the recipe")
    settled = {at for at, name in enumerate(job.dataset.names) if name in protected}
    draft = replace(
        Draft.of(job.dataset, edits), settled=frozenset(settled | job.source.typed_columns)
    )
    return finish(draft, recipe, protected)


def notes_on(finished: Finished | None, job: Job) -> list[str]:
    notes = []
    for text, row in finished.remarks() if finished else ():
        place = "" if row is None else f" in row {job.source.row_numbers(np.array([row]))[0]}"
        notes.append(text + place)
    return notes
