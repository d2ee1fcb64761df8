"""What answers say by themselves: these cells are wrong, and those doubts were not."""

from collections.abc import Iterator

import polars as pl

from lowlift.detectors.candidates import Candidates
from lowlift.evidence.profiled import ProfiledTable
from lowlift.findings.patterns import Pattern
from lowlift.findings.rejections import Rejection
from lowlift.findings.topics import IS_ABOUT_VALUE, IS_SCANNED, RESPELLING_TOPICS, TAUGHT
from lowlift.options import WORTH_A_LOOK
from lowlift.phrases import shown
from lowlift.scoring.verdicts import Verdict
from lowlift.steps.effects import effect_of


def corrections(table: ProfiledTable, answers: pl.DataFrame) -> Candidates:
    """The cells that a person has corrected."""
    changes = answers.filter(pl.col("value") != pl.col("truth"))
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


def rejections_shown(table: ProfiledTable, cells: pl.DataFrame) -> Iterator[Rejection]:
    """Yield a rejection for each doubted value that an example left unchanged.

    If the doubt was about spaces, case, punctuation or format, the column's whole topic is
    rejected.
    """
    is_doubted = IS_SCANNED & IS_ABOUT_VALUE & (pl.col("confidence") >= WORTH_A_LOOK)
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
