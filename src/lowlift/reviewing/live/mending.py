"""The steps that make the changes of some findings."""

import polars as pl

from lowlift.findings.cells import CELL, IS_CELL
from lowlift.steps import DropTagged, Step
from lowlift.steps.exact import rewriting, setting
from lowlift.table.draft import Draft
from lowlift.table.row_tags import tags_of


def mending(draft: Draft, findings: pl.DataFrame) -> list[Step]:
    """A finding about a value renames it, also in the next file. Any other is for its row alone.

    Each `column` is a position in the draft. The row of a finding about a row is dropped.
    """
    steps: list[Step] = []
    cells = findings.filter(IS_CELL).unique(CELL, keep="first", maintain_order=True)
    cells = cells.sort("column", ~pl.col("is_about_value"), maintain_order=True)
    parts = cells.partition_by("column", "is_about_value", as_dict=True)
    for (at, is_about_value), own in parts.items():
        way = rewriting if is_about_value else setting
        rows = draft.places(own["row"].to_numpy())
        steps += way(draft, draft.names[at], rows, own["suggestion"])
    if len(dropped := findings.filter(~IS_CELL)["row"].unique().sort()):
        steps.append(DropTagged(tags_of(draft.dataset, dropped.to_numpy())))
    return steps
