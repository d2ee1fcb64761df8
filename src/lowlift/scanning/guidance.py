"""Revising the shortlist by what a person has said since the analysis."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import polars as pl

from lowlift.detectors.candidates import Candidates
from lowlift.detectors.known.steps import find_step_changes
from lowlift.domains.profiles import Combination
from lowlift.evidence.knowledge import ANSWERS
from lowlift.evidence.profiled import ProfiledTable
from lowlift.findings.cells import CELL
from lowlift.findings.rejections import CHANGE_SCHEMA, Rejection
from lowlift.phrases import counted, shown
from lowlift.scanning import confidence
from lowlift.scanning.analysis import Analysis
from lowlift.scanning.choosing import ERROR, described
from lowlift.scanning.respelling import Respelled, of_whole_values, respell
from lowlift.scanning.stages import IS_TAUGHT, Hold, Scored, Shortlist, is_accepted
from lowlift.scanning.weighing import without_legitimate
from lowlift.scoring.verdicts import Verdict
from lowlift.steps import Fix


@dataclass(frozen=True)
class Guidance:
    """What a person's answers teach, beyond what the analysis was told."""

    answers: pl.DataFrame = field(default_factory=ANSWERS.to_frame)  # given or implied
    changes: Candidates = field(default_factory=Candidates.none)  # that the answers ask for
    steps: Sequence[Fix] = ()
    rejections: Sequence[Rejection] = ()
    legitimate: Sequence[Combination] = ()
    refused: pl.DataFrame = field(default_factory=CHANGE_SCHEMA.to_frame)  # changes that got a no
    # All that the person has seen and handed in, also the changes that the scan had accepted.
    passed_in: pl.DataFrame = field(default_factory=ANSWERS.to_frame)


def revise(analysis: Analysis, guidance: Guidance, found: Shortlist) -> tuple[Shortlist, list[str]]:
    """Return the revised shortlist, and remarks on what the answers did to other findings.

    Answers overrule the findings on their own cells, and shift the confidence of similar ones.
    """
    remarks: list[str] = []
    if guidance.legitimate:
        found = _without_legitimate(found, analysis, guidance.legitimate)
    if len(guidance.answers):
        found, remarks = _answered(found, guidance.answers, analysis)
    if guidance.steps:
        found = _after_steps(found, analysis, guidance)
    asked = analysis.judge.by_verdict(guidance.changes, analysis.original)
    return _overruled(found, asked, analysis), remarks


def _without_legitimate(
    found: Shortlist, analysis: Analysis, legitimate: Sequence[Combination]
) -> Shortlist:
    allowed = list(map(dict, legitimate))
    found = found.filter(~found.has_pattern(one.items in allowed for one in found.patterns))
    is_by_row = pl.col("kind").is_in(["group", "combination"])
    standing = without_legitimate(found, analysis.respelled, legitimate)
    return found.without(found.without(standing.cells).cells.filter(is_by_row), "kind")


def _answered(
    found: Shortlist, answers: pl.DataFrame, analysis: Analysis
) -> tuple[Shortlist, list[str]]:
    """Drop the findings that an answer refutes, and confirm the patterns that were always right."""
    before = with_outcomes(found.cells, answers)
    truth, is_right = pl.col("truth"), pl.col("is_right")
    is_answer = (truth == pl.col("suggestion")).fill_null(False)
    cells = confidence.after_answers(before, is_answer).with_columns(
        is_confirmed=((is_right.sum() > 0) & is_right.all()).over("pattern")
    )
    is_encouraged = pl.col("is_confirmed") | (pl.col("confidence") > before["confidence"])
    is_released = is_encouraged & (pl.col("hold") == Hold.UNCONFIRMED)
    cells = cells.with_columns(hold=pl.when(~is_released).then("hold"))
    remarks = list(_remarks(before, cells, analysis))
    cells = cells.filter(truth.is_null() | is_answer).with_columns(
        hold=pl.when(~is_answer | (pl.col("hold") == Hold.NO_CHANGE)).then("hold"),
        verdict=pl.when(is_answer).then(pl.lit(Verdict.TAUGHT.value)).otherwise("verdict"),
        linked=pl.when(~is_answer | is_right.all().over(ERROR)).then("linked"),
    )
    return found.with_cells(cells), remarks


def with_outcomes(cells: pl.DataFrame, answers: pl.DataFrame) -> pl.DataFrame:
    """Add each finding's `truth` and `origin`, and whether it `is_right`; null with no answer.

    A respelling is neither right nor wrong if its cell needed another change altogether.
    """
    truth, value, suggestion = pl.col("truth"), pl.col("value"), pl.col("suggestion")
    is_right = pl.when(suggestion.is_null()).then(truth != value).otherwise(truth == suggestion)
    is_beside_the_point = pl.col("effect").eq_missing("respell") & (truth != value) & ~is_right
    given = answers.select(*CELL, "truth", "origin")
    return cells.join(given, on=CELL, how="left", maintain_order="left").with_columns(
        is_right=pl.when(~is_beside_the_point).then(is_right)
    )


def _remarks(before: pl.DataFrame, after: pl.DataFrame, analysis: Analysis) -> Iterator[str]:
    """Yield messages on how many unanswered findings the answers caused to be applied or left."""
    accepted = is_accepted(analysis.settings)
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
        yield f"{shown(analysis.profiles[at].name)}: {change}"


def _after_steps(found: Shortlist, analysis: Analysis, guidance: Guidance) -> Shortlist:
    """Make the steps' changes in the cells that have no answer, and in other suggestions.

    A step may fit a text as it was respelled, or only as the person saw it.
    """
    columns = {step.column for step in guidance.steps}
    earlier = [step for step in analysis.settings.knowledge.steps if step.column in columns]
    later = _stepped(analysis.respelled, [*guidance.steps, *earlier], analysis)
    as_seen = _stepped(analysis.original, guidance.steps, analysis).changes.filter(IS_TAUGHT)
    renamed = of_whole_values(later.changes.cells, analysis.respelled)
    renamed = renamed.select("column", suggestion="old", new="suggestion").unique()
    cells = found.cells.join(
        renamed, on=["column", "suggestion"], how="left", maintain_order="left"
    )
    is_open = pl.col("new").is_not_null() & ~IS_TAUGHT
    found = found.with_cells(
        cells.with_columns(suggestion=pl.when(is_open).then("new").otherwise("suggestion"))
    )
    guesses = later.doubtful.without(found.cells.filter(pl.col("suggestion").is_not_null()))
    changes = Scored.concatenate([later.changes, as_seen, guesses])
    return _overruled(found, changes.without(guidance.answers), analysis)


def _stepped(table: ProfiledTable, steps: Sequence[Fix], analysis: Analysis) -> Respelled:
    return respell(
        table, [lambda one: analysis.judge.by_verdict(find_step_changes(one, steps), one)]
    )


def _overruled(found: Shortlist, changes: Scored, analysis: Analysis) -> Shortlist:
    """Put the first of the changes for each cell in the place of that cell's findings."""
    if not changes:
        return found
    taught = described(changes, analysis.original.dataset)
    taught = taught.with_cells(taught.cells.unique(CELL, keep="first", maintain_order=True))
    # Keep a finding that already has the answer, so that the log tells why the cell was wrong.
    taught = taught.without(found.cells.filter(IS_TAUGHT), "suggestion")
    return Shortlist.concatenate([found.without(taught.cells), taught])
