"""From a person's examples and decisions to all that a scan should make of them.

The steps that examples show are known before the analysis, so the detectors see the table as the
person means it. Decisions are about the findings of an analysis, and so follow it.
"""

from dataclasses import replace

import polars as pl

from lowlift.detectors.candidates import Candidates
from lowlift.evidence.knowledge import given
from lowlift.evidence.profiled import ProfiledTable
from lowlift.findings.cells import CELL, as_edits
from lowlift.scanning.analysis import Analysis
from lowlift.scanning.choosing import choose
from lowlift.scanning.guidance import Guidance, revise, with_outcomes
from lowlift.scanning.stages import IS_RESPELLING, IS_TAUGHT
from lowlift.steps.rename import merged
from lowlift.table.editing import edited
from lowlift.teaching.answers import corrections, rejections_shown
from lowlift.teaching.groups import find_answered_reports, infer_blocks
from lowlift.teaching.inference import infer_steps
from lowlift.teaching.renames import renames_of_doubted_values
from lowlift.teaching.reviews import Review
from lowlift.teaching.sets import columns_to_complete, complete_sets


def with_examples(table: ProfiledTable, examples: pl.DataFrame) -> ProfiledTable:
    """The table to analyse, whose settings know the examples and the steps that they show."""
    known = table.settings.knowledge
    steps = [*infer_steps(table, examples), *known.steps]
    knowledge = replace(known, steps=steps, answers=examples)
    return replace(table, settings=replace(table.settings, knowledge=knowledge))


def guide(analysis: Analysis, review: Review | None) -> Guidance:
    """What the examples that the analysis knew, and a review of its findings, say about it."""
    original, answers = analysis.original, analysis.settings.knowledge.answers
    guidance = Guidance(passed_in=answers)
    if review:
        answers = _with_decided(answers, review.answers)
        steps = [
            one
            for one in infer_steps(original, answers)
            if one not in analysis.settings.knowledge.steps
        ]
        guidance = Guidance(
            steps=steps,
            rejections=review.rejections,
            legitimate=review.legitimate,
            passed_in=answers,
        )
    if (answers := given(answers)).is_empty():
        return guidance
    tested = with_outcomes(analysis.shortlist.cells, answers)
    reports = find_answered_reports(analysis.respelled, answers)
    # An answer for one source implies the others' values, and those test the findings too.
    implied = reports.cells.select(*CELL, truth="suggestion", origin=pl.lit("decision"))
    guidance = Guidance(
        pl.concat([answers, implied], how="diagonal").unique(
            CELL, keep="first", maintain_order=True
        ),
        Candidates.concatenate([corrections(original, answers), reports.without(answers)]),
        merged(
            [
                *guidance.steps,
                *renames_of_doubted_values(original, answers, tested),
                *infer_blocks(analysis.respelled, answers),
            ]
        ),
        [*guidance.rejections, *rejections_shown(original, tested)],
        guidance.legitimate,
        guidance.passed_in,
    )
    return _with_completed_sets(analysis, guidance, answers)


def _with_decided(examples: pl.DataFrame, decided: pl.DataFrame) -> pl.DataFrame:
    # Examples show what right cells look like, so nothing need be assumed of their columns.
    is_guess = (pl.col("origin") == "assumed") & (pl.col("truth") == pl.col("value"))
    decided = decided.filter(~(is_guess & pl.col("column").is_in(examples["column"].implode())))
    return pl.concat([examples, decided]).unique(CELL, keep="first", maintain_order=True)


def _with_completed_sets(analysis: Analysis, guidance: Guidance, answers: pl.DataFrame) -> Guidance:
    original = analysis.original
    if not (columns := columns_to_complete(original, answers)):
        return guidance
    confident = choose(revise(analysis, guidance)[0], analysis.settings).cells.filter(
        "is_confident"
    )
    changes = confident.unique(CELL, keep="last", maintain_order=True)
    # Leave the answered cells uncorrected, to test whether the sets would predict the answers.
    is_answered = pl.col("column").is_in(columns) & IS_TAUGHT & ~IS_RESPELLING
    cleaned = edited(original.dataset, as_edits(changes.filter(~is_answered)))
    completed = Candidates.concatenate(
        complete_sets(original, cleaned, at, answers) for at in columns
    )
    return replace(
        guidance, changes=Candidates.concatenate([completed.without(answers), guidance.changes])
    )
