"""Bringing the findings into line with a person's answers."""

from collections.abc import Callable, Iterator

import numpy as np
import polars as pl

from lowlift.detectors.candidates import CELL, Candidates, as_edits
from lowlift.detectors.known.steps import cells_renamed, cells_renamed_in_groups
from lowlift.evidence.knowledge import Lesson, Rejection, Rename
from lowlift.evidence.profiled import ProfiledTable
from lowlift.findings.patterns import Pattern
from lowlift.findings.topics import IS_ABOUT_VALUE, RESPELLING_TOPICS, TAUGHT, VALUE_KINDS
from lowlift.options import WORTH_A_LOOK
from lowlift.phrases import counted, shown
from lowlift.scanning.adjusting import adjusted_confidences, with_outcomes
from lowlift.scanning.choosing import IS_TAUGHT, decide, described, is_accepted
from lowlift.scoring.verdicts import CONFIDENCES, Verdict
from lowlift.steps.effects import effect_of
from lowlift.table.editing import edited
from lowlift.teaching.groups import find_answered_reports, infer_blocks
from lowlift.teaching.sets import columns_to_complete, complete_sets

NEARLY_ALL = 0.8
_IS_SCANNED = pl.col("kind") != TAUGHT


Judge = Callable[[Candidates, ProfiledTable], Candidates]
"""Gives candidates their confidences and reasons, by their verdicts."""


def follow_answers(
    found: Candidates, original: ProfiledTable, respelled: ProfiledTable, judge: Judge
) -> tuple[Candidates, list[Lesson]]:
    """Revise the findings by a person's answers, and return them with the lessons learned.

    Answers overrule the findings on their own cells, shift the confidence of similar findings, and
    imply changes to other cells.
    """
    answers = original.settings.knowledge.given_answers

    def overruled(found: Candidates, taught: Candidates) -> Candidates:
        taught = described(judge(taught, original), original.dataset)
        cells = taught.cells.unique(CELL, keep="first", maintain_order=True)
        # Keep a finding that already has the answer, so that the log tells why the cell was wrong.
        cells = cells.join(found.cells.filter(IS_TAUGHT), on=[*CELL, "suggestion"], how="anti")
        others = found.cells.join(cells, on=CELL, how="anti", maintain_order="left")
        return Candidates.concatenate([found.with_cells(others), taught.with_cells(cells)])

    def unanswered(*parts: Candidates) -> Candidates:
        taught = Candidates.concatenate(parts)
        return taught.with_cells(
            taught.cells.join(answers, on=CELL, how="anti", maintain_order="left")
        )

    reports = find_answered_reports(respelled)
    cells = with_outcomes(found.cells, answers)
    renames, blocks = list(_renames(cells, original)), infer_blocks(respelled)
    lessons: list[Lesson] = [*renames, *blocks, *_rejections(cells, original)]
    inferred = unanswered(
        reports,
        cells_renamed_in_groups(respelled, blocks),
        cells_renamed(original, renames),
    )
    # An answer for one source implies the others' values, and those test the findings too.
    implied = reports.cells.select(*CELL, truth="suggestion", origin=pl.lit("decision"))
    tests = pl.concat([answers.select(implied.columns), implied]).unique(CELL, keep="first")
    cells = with_outcomes(found.cells, tests)
    found = found.with_cells(_adjusted(cells, respelled).select(found.cells.columns))
    found = overruled(found, Candidates.concatenate([_corrections(original), inferred]))
    if columns := columns_to_complete(original):
        confident = decide(found, original.settings).cells.filter("is_confident")
        changes = confident.unique(CELL, keep="last", maintain_order=True)
        # Leave the answered cells uncorrected, to test whether the sets would predict the answers.
        is_answered = pl.col("column").is_in(columns) & IS_TAUGHT & (pl.col("effect") != "respell")
        cleaned = edited(original.dataset, as_edits(changes.filter(~is_answered)))
        found = overruled(
            found, unanswered(*(complete_sets(original, cleaned, at) for at in columns))
        )
    return found, lessons


def _corrections(table: ProfiledTable) -> Candidates:
    """The cells that a person has corrected."""
    changes = table.settings.knowledge.given_answers.filter(pl.col("value") != pl.col("truth"))
    columns = changes["column"].unique().sort().to_list()
    names = [table.dataset.names[at] for at in columns]
    distinct = changes.select("column", "value", "truth").unique().rows()
    effects = {change: effect_of(table.columns[change[0]], *change[1:]) for change in distinct}
    return Candidates.of(
        [Pattern(TAUGHT, f"you corrected this {shown(name)}", (name,)) for name in names],
        row=changes["row"],
        column=changes["column"],
        suggestion=changes["truth"],
        effect=[effects[change] for change in changes.select("column", "value", "truth").rows()],
        pattern=changes["column"].rank("dense") - 1,
        verdict=Verdict.TAUGHT.value,
    )


def _adjusted(cells: pl.DataFrame, table: ProfiledTable) -> pl.DataFrame:
    """Update the confidences from the answers, and drop the findings that an answer refutes.

    A pattern whose answered findings were all right becomes `is_asked_for`, so that its confident
    findings are applied whatever `fix` says.
    """
    least, before = table.settings.min_confidence, cells
    cells = cells.with_columns(confidence=adjusted_confidences(cells))
    is_confirmed = (pl.col("is_right").sum() > 0) & pl.col("is_right").all()
    cells = cells.with_columns(
        is_confident=pl.col("can_apply")
        & ~pl.col("needs_review")
        & ((pl.col("confidence") >= least) | IS_TAUGHT),
        is_asked_for=pl.col("is_asked_for") | is_confirmed.over("pattern"),
    )
    table.remarks.extend(_remarks(before, cells, table))
    is_answer = pl.col("truth").eq_missing(pl.col("suggestion")) & pl.col("truth").is_not_null()
    return cells.filter(pl.col("truth").is_null() | is_answer).with_columns(
        is_confident=pl.col("is_confident") | (is_answer & pl.col("can_apply")),
        is_asked_for=pl.col("is_asked_for") | is_answer,
        confidence=pl.when(is_answer).then(CONFIDENCES[Verdict.TAUGHT]).otherwise("confidence"),
        verdict=pl.when(is_answer).then(pl.lit(Verdict.TAUGHT.value)).otherwise("verdict"),
        linked=pl.when(~is_answer | pl.col("is_right").all().over("row", "pattern")).then("linked"),
    )


def _rejections(cells: pl.DataFrame, table: ProfiledTable) -> Iterator[Rejection]:
    """Yield a rejection for each doubted value that an example left unchanged.

    If the doubt was about spaces, case, punctuation or format, the column's whole topic is
    rejected.
    """
    is_doubted = _IS_SCANNED & IS_ABOUT_VALUE & (pl.col("confidence") >= WORTH_A_LOOK)
    kept = cells.filter(is_doubted, pl.col("truth") == pl.col("value"), origin="example")
    changed = cells.filter(pl.col("truth") != pl.col("value"))
    # A column may have several odd formats, so reject the topic only if no example corrects one.
    has_mended_format = pl.col("column").is_in(changed.filter(topic="format")["column"].implode())
    is_style = pl.col("topic").is_in(RESPELLING_TOPICS)
    is_style |= (pl.col("topic") == "format") & (pl.col("effect") == "respell") & ~has_mended_format
    is_style = is_style.fill_null(False)
    for at, topic in kept.filter(is_style).select("column", "topic").unique().sort(pl.all()).rows():
        yield Rejection(table.dataset.names[at], kind=topic)
    values = kept.filter(~is_style).join(changed, on=["column", "value"], how="anti")
    for at, own in (
        values.group_by("column").agg(pl.col("value").unique().sort()).sort("column").rows()
    ):
        yield Rejection(table.dataset.names[at], tuple(own))


def _renames(cells: pl.DataFrame, table: ProfiledTable) -> Iterator[Rename]:
    """Yield a rename for each value that is doubted wherever it occurs, if its answers agree."""
    answers = table.settings.knowledge.given_answers
    items = table.dataset.take(cells["row"].to_numpy())[np.arange(len(cells)), cells["column"]]
    alike = pl.len().over("column", "value", "suggestion")
    is_always_so = alike >= NEARLY_ALL * pl.Series(table.dataset.supports[items])
    is_always_so &= pl.col("is_right") & (pl.len().over("column", "value") > 1)
    is_doubted = pl.col("kind").is_in(VALUE_KINDS) | (_IS_SCANNED & is_always_so)
    is_doubted &= pl.col("truth") != pl.col("value")
    # A marker, or a code with a digit struck out, may stand for something else in each row.
    is_one_thing = pl.col("suggestion").eq_missing(pl.col("truth")) | ~pl.col("truth").str.contains(
        r"\d"
    )
    is_one_thing &= (pl.col("kind") != "sentinel") | (pl.col("truth") == "")
    doubted = cells.filter(is_doubted, is_one_thing).select("column", "value")
    agreed = answers.filter(pl.col("truth").n_unique().over("column", "value") == 1)
    renamed = agreed.join(doubted, on=["column", "value"], how="semi")
    clusters = renamed.group_by("column", "truth").agg(pl.col("value").unique().sort())
    for at, new, olds in clusters.sort("column", "truth").rows():
        yield Rename(table.dataset.names[at], tuple(olds), new)


def _remarks(before: pl.DataFrame, after: pl.DataFrame, table: ProfiledTable) -> Iterator[str]:
    """Yield messages on how many unanswered findings the answers caused to be applied or left."""
    accepted = is_accepted(table.settings)
    moved = after.with_columns(accept=accepted).filter(
        pl.col("truth").is_null(), pl.col("accept") != before.select(accepted).to_series()
    )
    for at, topic, accept, count in (
        moved.group_by("column", "topic", "accept").len().sort(pl.all()).rows()
    ):
        findings = counted(count, f"{topic} finding")
        change = (
            f"apply {findings} like those you confirmed"
            if accept
            else f"leave {findings} for review"
        )
        yield f"{shown(table.dataset.names[at])}: {change}"
