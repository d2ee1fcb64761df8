"""Running a recipe for a public function, after the cells' own fixes."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from lowlift.api.job import Job
from lowlift.steps.recipe import Finished, Recipe, finish
from lowlift.table import Edits
from lowlift.table.draft import Draft


def follow(recipe: Recipe, job: Job, edits: Edits, protected: Collection[str] = ()) -> Finished:
    """Make the edits, and then the recipe's steps."""
    job.resources.report("Following the recipe")
    return finish(first_draft(job, edits, protected), recipe, protected)


def first_draft(job: Job, edits: Edits | None, protected: Collection[str]) -> Draft:
    settled = {at for at, name in enumerate(job.dataset.names) if name in protected}
    return replace(
        Draft.of(job.dataset, edits), settled=frozenset(settled | job.source.typed_columns)
    )


def notes_on(finished: Finished | None, job: Job) -> list[str]:
    notes = []
    for text, row in finished.remarks() if finished else ():
        place = "" if row is None else f" (row {job.source.row_numbers(np.array([row]))[0]})"
        notes.append(text + place)
    return notes
