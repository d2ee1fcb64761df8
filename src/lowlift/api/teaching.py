"""What a scan should know, from the decisions and the examples that the user passed in."""

from dataclasses import replace
from typing import NamedTuple

import polars as pl

from lowlift.api.job import Job
from lowlift.detectors.candidates import CELL
from lowlift.domains.profiles import Combination
from lowlift.evidence.knowledge import Knowledge, Lesson
from lowlift.evidence.profiled import ProfiledTable
from lowlift.evidence.settings import Settings
from lowlift.files import Data
from lowlift.findings import Decisions
from lowlift.phrases import name_items
from lowlift.scanning.analysis import detect
from lowlift.teaching.examples import read_examples
from lowlift.teaching.inference import infer_lessons
from lowlift.teaching.reviews import read_review


class Teaching(NamedTuple):
    knowledge: Knowledge
    learned: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()


def teach(job: Job, settings: Settings, decisions: Decisions | None, examples: Data) -> Teaching:
    known = settings.knowledge
    if decisions is None and examples is None:
        return Teaching(known)
    answers, legitimate, notes = [known.answers], list[Combination](), list[str]()
    lessons: list[Lesson] = []
    if examples is not None:
        corrected, notes = read_examples(examples, job.source, job.dataset)
        answers.append(corrected)
    if decisions is not None:
        # Only the scan that was reviewed can tell what the person changed in its findings.
        reviewed = detect(job.dataset, settings, job.resources, job.as_written)
        decided, legitimate, rejections = read_review(decisions, reviewed, job.source, job.dataset)
        # Examples show what right cells look like, so nothing need be assumed of their columns.
        is_guess = (pl.col("origin") == "assumed") & (pl.col("truth") == pl.col("value"))
        answers.append(
            decided.filter(~(is_guess & pl.col("column").is_in(answers[-1]["column"].implode())))
        )
        lessons += rejections
        notes += decisions.notes
    all_answers = pl.concat(answers).unique(CELL, keep="first", maintain_order=True)
    lessons += infer_lessons(ProfiledTable.of(job.dataset, settings, job.resources), all_answers)
    knowledge = replace(
        known,
        legitimate=[*known.legitimate, *legitimate],
        lessons=[*lessons, *known.lessons],
        answers=all_answers,
    )
    learned = [f"{name_items(items)} is legitimate" for items in legitimate]
    learned += [lesson.describe() for lesson in lessons]
    return Teaching(knowledge, tuple(learned), tuple(notes))
