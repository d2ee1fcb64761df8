"""From scored candidates to findings: choosing one for each cell, accepting, and ranking."""

import numpy as np
import polars as pl

from lowlift.detectors.candidates import CELL, CELLS, Candidates
from lowlift.evidence.settings import Settings
from lowlift.findings.patterns import Pattern
from lowlift.findings.topics import topic_of_findings
from lowlift.options import WORTH_A_LOOK
from lowlift.scoring.verdicts import Verdict
from lowlift.table.dataset import Dataset

MOST_ALIKE = 2  # patterns of one kind in one column that are ranked ahead of the rest
ERROR = ("row", "pattern")  # Linked cells with the same row and pattern are one error.
IS_TAUGHT = pl.col("verdict").eq_missing(Verdict.TAUGHT.value)
_FLAGS = ("can_apply", "needs_review", "is_confident", "is_asked_for", "accept")
_DECIDED = {
    "confidence": pl.Float64(),
    **dict.fromkeys(_FLAGS, pl.Boolean()),
    **dict.fromkeys(("kind", "topic", "value"), pl.String()),
}
_NOTHING = Candidates([], pl.DataFrame(schema={**CELLS, **_DECIDED}))
_OF_THE_LESSON = ("pattern", "reason", "effect", "linked", "verdict", "is_asked_for")
_BONUS = pl.when(pl.col("confidence") >= 0.5).then(0.5).otherwise(0.25)
_STRENGTH = (
    pl.col("confidence")
    + pl.col("is_confident")
    + 2 * IS_TAUGHT
    + _BONUS * pl.col("suggestion").is_not_null()
)


def strongest(found: Candidates) -> pl.DataFrame:
    """Keep the strongest candidate of each cell.

    One with a suggestion beats one without, even if its confidence is somewhat lower.
    """
    ranked = found.cells.sort(-_STRENGTH, "suggestion", maintain_order=True)
    return ranked.unique(CELL, keep="first", maintain_order=True)


def merge_respellings(made: list[Candidates]) -> Candidates:
    """Merge successive respellings of a cell into one: the last, with the lowest confidence."""
    steps = Candidates.concatenate(made)
    if not steps:
        return steps
    verdict = pl.when(pl.col("verdict").is_not_null().all().over(CELL)).then("verdict")
    merged = steps.cells.with_columns(pl.min("confidence").over(CELL), verdict)
    if steps.cells["is_asked_for"].any():
        # A taught fix supplies the finding's reason and effect, even if later steps followed it.
        taught = steps.cells.filter(IS_TAUGHT).sort(
            pl.col("effect") != "respell", maintain_order=True
        )
        named = taught.unique(CELL, keep="last").select(*CELL, *_OF_THE_LESSON)
        merged = merged.update(named, on=CELL)
    return steps.with_cells(merged.unique(CELL, keep="last", maintain_order=True))


def shortlist(respellings: Candidates, others: Candidates, dataset: Dataset) -> Candidates:
    """Each cell's respelling, and the strongest of its other candidates."""
    if others:
        others = others.with_cells(strongest(_without_explained(others)))
    return described(Candidates.concatenate([respellings, others]), dataset)


def described(found: Candidates, dataset: Dataset) -> Candidates:
    """Add the columns `kind`, `topic` and `value`, which is the cell's text in `dataset`."""
    if not found:
        return _NOTHING
    cells = found.cells
    rows, at = np.unique(cells["row"].to_numpy(), return_inverse=True)
    held = dataset.texts_of(dataset.take(rows)[at, cells["column"].to_numpy()])
    kinds = pl.Series([pattern.kind for pattern in found.patterns]).gather(cells["pattern"])
    cells = cells.with_columns(kind=kinds, value=held)
    return found.with_cells(cells.with_columns(topic_of_findings()))


def is_accepted(settings: Settings) -> pl.Expr:
    """An expression for whether a finding is applied.

    It must be confident, and either have an effect that `fix` allows, or be a change that a person
    has shown that they want (`is_asked_for`).
    """
    is_applied = pl.col("effect").is_in(settings.applied_effects).fill_null(False)
    return pl.col("is_confident") & (is_applied | pl.col("is_asked_for"))


def decide(found: Candidates, settings: Settings) -> Candidates:
    """Turn the shortlist into findings, and set `accept` on those to be applied.

    A cell's respelling is dropped only for a confident change of its meaning. An unaccepted doubt
    about the meaning of a respelled cell stays as a second finding.
    """
    if not found:
        return _NOTHING
    cells = found.cells.with_columns(accept=is_accepted(settings))
    prevails = pl.col("accept") & (IS_TAUGHT | (pl.col("effect") != "respell"))
    cells = cells.sort("is_confident", prevails, maintain_order=True)
    is_doubt = ~pl.col("accept") & pl.col("effect").ne_missing("respell")
    is_doubt &= pl.col("confidence") >= WORTH_A_LOOK
    cells = cells.filter(pl.struct(CELL).is_last_distinct() | is_doubt)
    # A later step may have changed a cell back.
    cells = cells.filter(pl.col("suggestion").ne_missing(pl.col("value")))
    return found.with_cells(cells)


def whole_errors(found: Candidates) -> Candidates:
    """Drop the linked cells of any error that has lost some of them, and apply `all_or_none`."""
    is_whole = pl.col("linked").is_null() | (pl.col("linked") == pl.len().over(ERROR))
    return found.with_cells(all_or_none(found.cells.filter(is_whole)))


def _without_explained(found: Candidates) -> Candidates:
    """In a row that probably has misplaced cells, drop the other candidates, unless taught.

    Misplaced cells, or a stray row such as a total, explain whatever else is odd in the row.
    """
    is_misplaced = np.array([one.kind == "misplaced" for one in found.patterns])
    cells = found.cells.with_columns(is_misplaced=is_misplaced[found.cells["pattern"].to_numpy()])
    explaining = cells.filter(pl.col("is_misplaced") & (pl.col("confidence") >= 0.5))
    explaining = explaining.sort("confidence", "pattern").unique("row", keep="last")
    cells = cells.join(
        explaining.select("row", explanation="pattern"), on="row", how="left", maintain_order="left"
    )
    is_kept = (pl.col("pattern") == pl.col("explanation")).fill_null(True) | IS_TAUGHT
    return found.with_cells(cells.filter(is_kept).drop("is_misplaced", "explanation"))


def all_or_none(cells: pl.DataFrame) -> pl.DataFrame:
    """Withdraw acceptance and `is_confident` from linked cells, unless all of the error has it."""
    if cells["linked"].is_null().all():
        return cells
    flags = pl.col("accept", "is_confident")
    return cells.with_columns(flags & (pl.col("linked").is_null() | flags.all().over(ERROR)))


def numbered(findings: Candidates) -> tuple[pl.DataFrame, dict[int, Pattern]]:
    """Sort the findings by confidence, and number the patterns from 1.

    Patterns that need review come first, the likeliest on top, then the accepted, then the
    unlikely. So that one messy column cannot crowd out the others, only a few of its patterns of
    each kind are ranked ahead of the rest.
    """
    cells, patterns = findings.cells, findings.patterns
    thousandths = (pl.col("confidence") * 1000).round()
    kinds = pl.Series([pattern.kind for pattern in patterns], dtype=pl.String)
    cells = cells.with_columns(kind=kinds.gather(cells["pattern"]))
    weights = cells.group_by("pattern", "kind").agg(
        is_accepted=pl.col("accept").all(),
        highest=pl.col("confidence").filter(~pl.col("accept")).max().fill_null(1),
        errors=thousandths.sum(),
        column=pl.min("column"),
    )
    is_unlikely = pl.col("highest") < WORTH_A_LOOK
    ranked = weights.sort(
        is_unlikely, "is_accepted", -pl.col("highest"), -pl.col("errors"), "pattern"
    )
    is_surplus = pl.int_range(pl.len()).over("column", "kind") >= MOST_ALIKE
    ranked = ranked.sort(is_unlikely, "is_accepted", is_surplus, maintain_order=True)
    order = ranked["pattern"].to_numpy()
    numbers = np.zeros(len(patterns), np.int64)
    numbers[order] = np.arange(1, len(order) + 1)
    cells = cells.with_columns(pattern=numbers[cells["pattern"].to_numpy()])
    by_number = {number: patterns[at] for number, at in enumerate(order, 1)}
    return cells.sort(-pl.col("confidence"), *CELL, "pattern"), by_number
