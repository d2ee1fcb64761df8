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
    known = analysis.settings.knowledge
    guidance = Guidance(passed_in=known.answers)
    if review:
        answers = _with_decided(known.answers, review.answers)
        steps = [one for one in infer_steps(analysis.original, answers) if one not in known.steps]
        guidance = Guidance(
            steps=steps,
            rejections=review.rejections,
            legitimate=review.legitimate,
            refused=review.refused,
            passed_in=answers,
        )
    if (answers := given(guidance.passed_in)).is_empty():
        return guidance
    return _with_completed_sets(analysis, _with_answers(analysis, guidance, answers), answers)


def _with_answers(analysis: Analysis, guidance: Guidance, answers: pl.DataFrame) -> Guidance:
    """Add the corrected cells, and what the answers imply in the light of the findings."""
    original, respelled = analysis.original, analysis.respelled
    tested = with_outcomes(analysis.shortlist.cells, answers)
    renames = [
        *renames_of_doubted_values(original, answers, tested),
        *infer_blocks(respelled, answers),
    ]
    # An answer for one source implies the others' values, and those test the findings too.
    reports = find_answered_reports(respelled, answers).without(answers)
    implied = reports.cells.select(*CELL, truth="suggestion", origin=pl.lit("decision"))
    return replace(
        guidance,
        answers=pl.concat([answers, implied], how="diagonal"),
        changes=Candidates.concatenate([corrections(original, answers), reports]),
        steps=merged([*guidance.steps, *renames]),
        rejections=[*guidance.rejections, *rejections_shown(original, tested)],
    )


def _with_decided(examples: pl.DataFrame, decided: pl.DataFrame) -> pl.DataFrame:
    # Examples show what right cells look like, so nothing need be assumed of their columns.
    is_guess = (pl.col("origin") == "assumed") & (pl.col("truth") == pl.col("value"))
    decided = decided.filter(~(is_guess & pl.col("column").is_in(examples["column"].implode())))
    return pl.concat([examples, decided]).unique(CELL, keep="first", maintain_order=True)


def _with_completed_sets(analysis: Analysis, guidance: Guidance, answers: pl.DataFrame) -> Guidance:
    original = analysis.original
    if not (columns := columns_to_complete(original, answers)):
        return guidance
    revised, _ = revise(analysis, guidance, analysis.shortlist)
    confident = choose(revised, analysis.settings).cells.filter("is_confident")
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
