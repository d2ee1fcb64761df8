"""From scored candidates to findings: choosing one for each cell, and accepting."""

import polars as pl

from lowlift.evidence.profiled import ProfiledTable
from lowlift.evidence.settings import Settings
from lowlift.findings.cells import CELL, IS_CELL
from lowlift.findings.topics import topic_of_findings
from lowlift.options import WORTH_A_LOOK
from lowlift.scanning.stages import (
    IS_RESPELLING,
    IS_TAUGHT,
    IS_VIOLATION,
    Findings,
    Scored,
    Shortlist,
    is_accepted,
    is_confident,
)
from lowlift.table.dataset import Dataset

ERROR = ("row", "pattern")  # Linked cells with the same row and pattern are one error.


def strongest(found: Scored, settings: Settings) -> Scored:
    """Keep the strongest candidate of each cell.

    One with a suggestion beats one without, even if its confidence is somewhat lower.
    """
    confidence = pl.col("confidence")
    bonus = (
        pl.when(confidence >= 0.5).then(0.5).otherwise(0.25) * pl.col("suggestion").is_not_null()
    )
    strength = confidence + is_confident(settings) + 2 * IS_TAUGHT + bonus
    ranked = found.cells.sort(-strength, "suggestion", maintain_order=True)
    return found.with_cells(ranked.unique(CELL, keep="first", maintain_order=True))


def shortlist(respellings: Scored, others: Scored, original: ProfiledTable) -> Shortlist:
    """Each cell's respelling, and the strongest of its other candidates.

    Violations of the rules have no rivals here, since whatever beat one might yet be rejected.
    """
    violations, others = others.filter(IS_VIOLATION), others.filter(~IS_VIOLATION)
    others = others and strongest(_without_explained(others), original.settings)
    return described(Scored.concatenate([respellings, others, violations]), original.dataset)


def _without_explained(found: Scored) -> Scored:
    """In a row that probably has misplaced cells, drop the other candidates, unless taught.

    Misplaced cells, or a stray row such as a total, explain whatever else is odd in the row.
    """
    is_misplaced = found.has_pattern(one.kind == "misplaced" for one in found.patterns)
    explaining = found.cells.filter(is_misplaced, pl.col("confidence") >= 0.5)
    explaining = explaining.sort("confidence", "pattern").unique("row", keep="last")
    cells = found.cells.join(
        explaining.select("row", explanation="pattern"), on="row", how="left", maintain_order="left"
    )
    is_kept = (pl.col("pattern") == pl.col("explanation")).fill_null(True) | IS_TAUGHT
    return found.with_cells(cells.filter(is_kept))


def described(found: Scored, dataset: Dataset) -> Shortlist:
    """Add each candidate's kind and topic, and its cell's text in `dataset`."""
    if not found:
        return Shortlist.none()
    held = dataset.cell_texts(*(found.cells[name].to_numpy() for name in CELL))
    cells = found.cells.with_columns(
        kind=pl.Series([pattern.kind for pattern in found.patterns]).gather(found.cells["pattern"]),
        value=pl.when(IS_CELL).then(held).otherwise(pl.lit("")),
        is_confirmed=False,
    )
    return Shortlist(found.patterns, cells.with_columns(topic_of_findings()))


def choose(found: Shortlist, settings: Settings) -> Findings:
    """Turn the shortlist into findings, and set `accept` on those to be applied.

    A cell's respelling is dropped for an accepted change of its meaning, and if it was weighed, for
    a confident one. An unaccepted doubt about the meaning of a respelled cell is a second finding.
    """
    cells = found.cells.with_columns(
        is_confident=is_confident(settings), accept=is_accepted(settings)
    )
    prevails = pl.col("accept") & (IS_TAUGHT | ~IS_RESPELLING)
    is_plain = pl.col("accept") & pl.col("verdict").is_not_null()
    cells = cells.sort("is_confident", prevails, is_plain & ~prevails, maintain_order=True)
    is_doubt = ~pl.col("accept") & ~IS_RESPELLING & (pl.col("confidence") >= WORTH_A_LOOK)
    cells = cells.filter(pl.struct(CELL).is_last_distinct() | is_doubt)
    # A later step may have changed a cell back.
    return Findings(found.patterns, cells.filter(pl.col("suggestion").ne_missing(pl.col("value"))))


def whole_errors(found: Findings) -> Findings:
    """Drop the linked cells of any error that has lost some of them, and apply `all_or_none`."""
    is_whole = pl.col("linked").is_null() | (pl.col("linked") == pl.len().over(ERROR))
    return found.with_cells(all_or_none(found.cells.filter(is_whole)))


def all_or_none(cells: pl.DataFrame) -> pl.DataFrame:
    """Withdraw acceptance and `is_confident` from linked cells, unless all of the error has it."""
    if cells["linked"].is_null().all():
        return cells
    flags = pl.col("accept", "is_confident")
    return cells.with_columns(flags & (pl.col("linked").is_null() | flags.all().over(ERROR)))
