"""Groups of records as findings, and a person's answers about them."""

import numpy as np
import polars as pl

from lowlift.arrays import Ints
from lowlift.errors import LowliftError
from lowlift.files import Source
from lowlift.findings.reading import Decisions
from lowlift.findings.schema import SCHEMA, fingerprints, locate
from lowlift.table.dataset import Dataset
lazy from lowlift.records.entities import Entities
lazy from lowlift.records.table import Records

type HashedPairs = list[tuple[str, str]]


def group_findings(entities: Entities, source: Source, dataset: Dataset) -> pl.DataFrame:
    """A line for each row that is one entity with an earlier row. Each group is a pattern."""
    rows = np.flatnonzero(~entities.are_first)
    if not (entities.matching and len(rows)):
        return SCHEMA.to_frame()
    # A column that stayed on a cluster has no text here.
    fields = entities.matching.judge.records.fields
    fields = sorted(fields, key=lambda one: (one.name in dataset.withheld, not one.is_identifying))
    lines = pl.DataFrame(
        {
            "row": rows,
            "column": dataset.position(fields[0].name),
            "donor_row": entities.firsts[rows],
            "pattern": entities.numbers[rows],
            "confidence": entities.confidences[rows],
            "reason": entities.reasons(rows),
        }
    )
    constants = {
        "kind": "duplicate",
        "scope": "row",
        "accept": False,
        "suggestion": None,
        "effect": None,
    }
    lines = lines.with_columns(**{name: pl.lit(value) for name, value in constants.items()})
    return locate(lines.sort(-pl.col("confidence"), "pattern", "row"), source, dataset, None)


def judged_pairs(
    decisions: Decisions, records: Records, source: Source, dataset: Dataset
) -> tuple[HashedPairs, HashedPairs]:
    """The pairs of `row` and `donor_row` that got a yes, and those that got a no."""
    lines = decisions.findings.with_columns(is_rejected=decisions.is_rejected)
    lines = lines.filter(pl.col("accept") | pl.col("is_rejected"), kind="duplicate").drop_nulls(
        "donor_row"
    )
    rows, donors = (source.positions(lines[name].to_numpy()) for name in ("row", "donor_row"))
    if (rows < 0).any() or (donors < 0).any() or not _are_unchanged(lines, rows, dataset):
        raise LowliftError(f"the decisions are about other rows than {source.name} has")
    ranks = np.argsort(records.rows)
    pairs = zip(records.hashes(ranks[rows]), records.hashes(ranks[donors]), strict=True)
    judged = list(zip(pairs, lines["accept"], strict=True))
    return [pair for pair, is_same in judged if is_same], [
        pair for pair, is_same in judged if not is_same
    ]


def _are_unchanged(lines: pl.DataFrame, rows: Ints, dataset: Dataset) -> bool:
    return (fingerprints(dataset.rows_text(rows).iter_rows()) == lines["fingerprint"]).all()
