"""Saving a scan's respellings in the rules, so that a table too small to learn from gets them.

A *step* rewrites any text of a column, as by trimming it. A *rename* maps listed values to another.
"""

from collections.abc import Iterator

import polars as pl

from lowlift.domains.profiles import Profile, Role
from lowlift.evidence.knowledge import Knowledge, Lesson, Rename
from lowlift.findings.topics import TAUGHT
from lowlift.scanning.analysis import Detection
from lowlift.steps.text_steps import Action, Step, rewritten
from lowlift.table.dataset import Dataset
from lowlift.teaching.inference import infer_steps

WITHOUT_VALUES: list[Action] = ["trim", "date", "number", "layout"]  # steps that quote no cell
MOST_RENAMED = 20_000  # values of one column


def learn_fixes(
    dataset: Dataset, detection: Detection, knowledge: Knowledge, profiles: list[Profile]
) -> list[Lesson]:
    """Return the lessons to save: all that a person taught, and then the scan's own respellings.

    For privacy, a value of a key, name or free-text column is renamed only if a person's decisions
    have that change.
    """
    accepted = detection.cells.filter("accept", pl.col("kind") != TAUGHT, effect="respell")
    changes = accepted.group_by("column", "value", truth="suggestion").len().sort(pl.all())
    passed_in = knowledge.answers.select("column", "value", "truth", is_passed_in=True).unique()
    changes = changes.join(
        passed_in, on=["column", "value", "truth"], how="left", maintain_order="left"
    )
    lessons = [*knowledge.lessons, *detection.lessons]
    for (at,), own in changes.partition_by("column", as_dict=True).items():
        profile, right = profiles[at], detection.respelled.columns[at].sample
        steps = infer_steps(
            profile.name,
            own.select("value", "truth"),
            pl.concat([pl.Series(right, dtype=pl.String), own["truth"]]).unique(),
            WITHOUT_VALUES,
        )
        left = own.filter(pl.col("truth") != rewritten(own["value"], steps))
        left = (
            left if profile.role is Role.CATEGORY or profile.edges else left.filter("is_passed_in")
        )
        lessons += [*steps, *_renames(dataset, at, left)]
    return _merged(lessons)


def _renames(dataset: Dataset, at: int, changes: pl.DataFrame) -> Iterator[Rename]:
    """Yield renames for the values that got the same change in every row that holds them."""
    rows = pl.DataFrame({"value": dataset.values[at], "len": dataset.counts[at]})
    whole = changes.cast({"len": pl.Int64}).join(
        rows, on=["value", "len"], how="semi", maintain_order="left"
    )
    commonest = whole.sort("len", descending=True, maintain_order=True).head(MOST_RENAMED)
    for new, olds in commonest.group_by("truth").agg(pl.col("value").sort()).sort("truth").rows():
        yield Rename(dataset.names[at], tuple(olds), new)


def _merged(lessons: list[Lesson]) -> list[Lesson]:
    """Drop repeated lessons, and merge the renames that give the same new value."""
    merged: dict[object, Lesson] = {}
    for lesson in lessons:
        if isinstance(lesson, Rename):
            key: object = lesson.column, lesson.new, *lesson.where.items()
            known = merged.get(key, lesson)
            assert isinstance(known, Rename)
            merged[key] = lesson._replace(olds=tuple(dict.fromkeys([*known.olds, *lesson.olds])))
        else:
            merged[lesson if isinstance(lesson, Step) else repr(lesson)] = lesson
    return list(merged.values())
