"""Reading a person's review of the findings, as answers about cells and rejections to save."""

from typing import NamedTuple

import numpy as np
import polars as pl

from lowlift.domains.profiles import Combination
from lowlift.errors import LowliftError
from lowlift.evidence.knowledge import ANSWERS
from lowlift.files import Source
from lowlift.findings import Decisions
from lowlift.findings.cells import CELL, WHOLE_ROW
from lowlift.findings.patterns import Pattern
from lowlift.findings.rejections import CHANGE, CHANGE_SCHEMA, Rejection
from lowlift.findings.schema import fingerprints
from lowlift.scanning.deciding import Detection
from lowlift.table.dataset import Dataset
from lowlift.teaching.rejections import rejections_of

ASSUMED_ROWS = 200  # In this many sampled rows, cells with no finding are assumed to be right.
_IS_OF_CELL = pl.col("scope") != "row"


class Review(NamedTuple):
    """What a review teaches: answers, the combinations found legitimate, and other rejections."""

    answers: pl.DataFrame
    legitimate: list[Combination]
    rejections: list[Rejection]
    refused: pl.DataFrame  # the changes that got a no, even if this scan does not propose them


def read_review(
    decisions: Decisions, detection: Detection, source: Source, dataset: Dataset
) -> Review:
    """Interpret a person's decisions. `detection` is the scan that they reviewed."""
    decided = _located(decisions, source, dataset)
    cells, refused = _with_rejected(detection.named_cells, decided), _refused(decided)
    legitimate, stored = _legitimate_combinations(cells, detection)
    rejections = list(rejections_of(cells, stored, detection, dataset))
    return Review(_answers(decided, cells, detection, dataset), legitimate, rejections, refused)


def with_rejections(
    decisions: Decisions, detection: Detection, source: Source, dataset: Dataset
) -> pl.DataFrame:
    """The findings of a scan in their order, each with whether it `is_rejected`."""
    return _with_rejected(detection.named_cells, _located(decisions, source, dataset))


def _refused(decided: pl.DataFrame) -> pl.DataFrame:
    return decided.filter(said="no").drop_nulls("suggestion")[CHANGE].cast(CHANGE_SCHEMA)


def _located(decisions: Decisions, source: Source, dataset: Dataset) -> pl.DataFrame:
    """Convert the decisions' rows and columns to positions, dropping any whose row has changed."""
    given = decisions.findings.with_columns(said=decisions.said)
    places = {name: at for at, name in enumerate(dataset.names)}
    located = given.with_columns(
        row=source.positions(given["row"].to_numpy()),
        column=pl.col("column").replace_strict(places, default=None, return_dtype=pl.Int64),
    ).filter(pl.col("row") >= 0, pl.col("column").is_not_null())
    rows, at = np.unique(located["row"].to_numpy(), return_inverse=True)
    now = fingerprints(dataset.rows_text(rows).iter_rows()).gather(at)
    held = dataset.cell_texts(*(located[name].to_numpy() for name in CELL))
    located = located.filter(
        (pl.col("fingerprint") == now).fill_null(True), pl.col("value") == held
    )
    if len(given) and located.is_empty():
        raise LowliftError("none of the decisions is about a finding of this scan")
    return located


def _with_rejected(cells: pl.DataFrame, decided: pl.DataFrame) -> pl.DataFrame:
    """Add `is_rejected`: the person said "no", or withdrew the scan's acceptance.

    A finding that the scan did not accept, and that nobody touched, is not rejected.
    """
    # Any cell may name the row that a finding is about.
    place = pl.when(_IS_OF_CELL).then("column").otherwise(WHOLE_ROW).alias("place")
    finding = ["row", "place", "kind"]
    theirs = decided.select("row", place, "kind", "said", kept="accept").unique(
        finding, keep="last"
    )
    both = cells.with_columns(place).join(theirs, on=finding, how="left", maintain_order="left")
    is_rejected = (pl.col("said") == "no").fill_null(pl.col("accept") & ~pl.col("kept"))
    # The person may have seen the same change as a finding of another kind.
    is_rejected |= pl.struct(CHANGE).is_in(_refused(decided).to_struct().implode())
    return both.with_columns(is_rejected=is_rejected.fill_null(False))


def _answers(
    decided: pl.DataFrame, cells: pl.DataFrame, detection: Detection, dataset: Dataset
) -> pl.DataFrame:
    """Turn the review into answers: accepted changes, rejected findings and some ordinary cells.

    A change that the scan had accepted anyway is only "assumed", unless the person said yes to it.
    """
    by_scan = cells.filter("accept").select(*CELL, "suggestion", by_scan=True)
    accepted = decided.filter("accept").drop_nulls("suggestion")
    accepted = accepted.join(by_scan, on=[*CELL, "suggestion"], how="left", maintain_order="left")
    is_own = pl.col("said").is_not_null() | pl.col("by_scan").is_null()
    origin = pl.when(is_own).then(pl.lit("decision")).otherwise(pl.lit("assumed"))
    # If a cell has both, its change of meaning wins over its respelling.
    accepted = accepted.sort(pl.col("effect").eq_missing("respell"), maintain_order=True)
    # Of a cell with two findings, one may be rejected without the cell being right.
    rejected = cells.filter(_IS_OF_CELL).filter(pl.col("is_rejected").all().over(CELL))
    rows = detection.analysis.respelled.sample[:ASSUMED_ROWS]
    items = dataset.take(rows)
    width = len(dataset.names)
    ordinary = pl.DataFrame(
        {
            "row": np.repeat(rows, width),
            "column": np.tile(np.arange(width), len(rows)),
            "value": dataset.texts_of(items.ravel()),
        }
    ).join(cells, on=CELL, how="anti", maintain_order="left")
    parts = [
        accepted.with_columns(truth="suggestion", origin=origin),
        rejected.with_columns(truth="value", origin=pl.lit("decision")),
        ordinary.with_columns(truth="value", origin=pl.lit("assumed")),
    ]
    answers = pl.concat(part.select(ANSWERS.names()).cast(ANSWERS) for part in parts)
    return answers.unique(CELL, keep="first", maintain_order=True)


def _legitimate_combinations(
    cells: pl.DataFrame, detection: Detection
) -> tuple[list[Combination], list[int]]:
    """Return the combinations of values whose patterns were wholly rejected, and those patterns."""
    # The other cell of a rejected combination is no longer in doubt.
    is_settled = pl.col("is_rejected").any().over("row", "reason") & ~pl.col("accept")
    kept = set(cells.filter(~pl.col("is_rejected") & ~is_settled)["pattern"])
    mined = {profile.name: profile for profile in detection.analysis.profiles if profile.is_mined}

    def has_labels(pattern: Pattern) -> bool:
        """Whether rules can store the pattern's values. They know a number only by its bin."""
        is_lone_quantity = (
            len(pattern.items) == 1
            and pattern.columns[0] in mined
            and mined[pattern.columns[0]].is_binned
        )
        return bool(pattern.items) and pattern.items.keys() <= mined.keys() and not is_lone_quantity

    stored = {
        number: pattern.items
        for number, pattern in detection.patterns.items()
        if number not in kept and has_labels(pattern)
    }
    return list({frozenset(items.items()): items for items in stored.values()}.values()), list(
        stored
    )
