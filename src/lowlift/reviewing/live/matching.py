"""The groups of records in the table at some point of the history."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import polars as pl

from lowlift.arrays import Ints
from lowlift.runtime.resources import Resources
from lowlift.steps import Dedupe
from lowlift.table.draft import Draft
from lowlift.table.row_tags import ABSENT, tagged_rows

MOST_PARTED = 20  # rows of one group, of which each two are said to differ


@dataclass(frozen=True, eq=False)
class Matched:
    """`step` merges the sure groups of `draft`. `members` has a line for each row in any group."""

    draft: Draft
    step: Dedupe
    members: pl.DataFrame  # group, row (in the input), confidence, is_sure, reason
    compared: list[str]
    remarks: Sequence[str]
    distinct_rows: Sequence[Sequence[str]]  # the answers that it knew

    @classmethod
    def of(
        cls,
        draft: Draft,
        on: Sequence[str],
        distinct_rows: Sequence[Sequence[str]],
        resources: Resources,
    ) -> Matched:
        step = Dedupe(tuple(on), merge=True)
        if records := step.records(draft):
            ranks = np.argsort(records.rows)
            groups = (records.hashes(ranks[rows]) for rows in _held(draft, distinct_rows))
            step = step.with_answers((), [pair for own in groups for pair in combinations(own, 2)])
        entities = step.entities(draft.height, records, resources)
        rows = np.flatnonzero(entities.sizes > 1)
        members = {
            "group": draft.rows[entities.firsts[rows]],
            "row": draft.rows[rows],
            "confidence": entities.confidences[rows],
            "is_sure": entities.are_sure[rows],
            "reason": entities.reasons(rows) if len(rows) else pl.Series(dtype=pl.String),
        }
        ranked = pl.DataFrame(members).sort(-pl.col("confidence"), "group", "row")
        return cls(draft, step, ranked, entities.compared_columns, entities.remarks, distinct_rows)


def _held(draft: Draft, groups: Iterable[Sequence[str]]) -> Iterable[Ints]:
    for tags in groups:
        rows = tagged_rows(draft, tags[:MOST_PARTED])
        yield rows[rows != ABSENT]
