"""What some steps would do to the table, before they are made."""

from collections.abc import Iterator, Sequence
from typing import Any

import polars as pl

from lowlift.reviewing.live.history import effect_of
from lowlift.reviewing.live.session import Session
from lowlift.steps import Step
from lowlift.steps.stored import step_text
from lowlift.table.differences import changed_columns
from lowlift.table.draft import Draft

PART_EXAMPLES = 5


def preview(session: Session, title: str, steps: Sequence[Step], most: int) -> dict[str, Any]:
    """The effect is empty if the steps would change nothing."""
    before = session.draft
    finished = session.replayer.run(before, steps)
    changes = changes_between(before, finished.draft)
    return {
        "title": title,
        "steps": step_text(steps),
        "effect": effect_of(before, finished.draft, is_done=False),
        "remarks": [one.text for done in finished.done for one in done.remarks],
        "removesRows": finished.draft.height < before.height,
        "changeCount": len(changes),
        "changes": changes.head(most).to_dicts(),
        "canLeaveSome": is_by_value(before, finished.draft, changes),
        "parts": _new_columns(before, finished.draft, steps),
    }


def changes_between(before: Draft, after: Draft) -> pl.DataFrame:
    """Each distinct change, with its `rows`. The commonest come first."""
    schema = {"column": pl.String, "value": pl.String, "suggestion": pl.String, "rows": pl.UInt32}
    changes = pl.concat([pl.DataFrame(schema=schema), *_changes(before, after)])
    return changes.sort("rows", "column", "value", descending=[True, False, False])


def _changes(before: Draft, after: Draft) -> Iterator[pl.DataFrame]:
    for column, olds, rows in changed_columns(before, after):
        texts = pl.DataFrame({"value": olds.text(rows), "suggestion": after.texts(column, rows)})
        counted = texts.group_by("value", "suggestion").len("rows")
        yield counted.select(pl.lit(column.name).alias("column"), pl.all())


def is_by_value(before: Draft, after: Draft, changes: pl.DataFrame) -> bool:
    """Whether renames could do the same, so that a person may leave some values out."""
    if changes["column"].n_unique() != 1 or before.height != after.height:
        return False
    if [(one.name, one.type) for one in before.columns] != [
        (one.name, one.type) for one in after.columns
    ]:
        return False
    cells = before.cells(changes["column"][0])
    held = cells.counts[cells.values.is_in(changes["value"].implode()).to_numpy()].sum()
    return changes["value"].is_unique().all() and bool(held == changes["rows"].sum())


def _new_columns(before: Draft, after: Draft, steps: Sequence[Step]) -> dict[str, Any] | None:
    """A few rows of the columns that would be added, beside the one that they come from."""
    known = {one.identity for one in before.columns}
    added = [one for one in after.columns if one.identity not in known]
    if not added or before.height != after.height:
        return None
    sources = [one for one in before.columns if one.name == getattr(steps[0], "column", None)]
    last = after.cells_of(added[-1])
    filled = last.rows_where(last.values != "")[:1000]
    firsts = filled[last.text(filled).arg_unique()[:PART_EXAMPLES].to_numpy()]
    texts = [
        *(before.texts(one, firsts) for one in sources),
        *(after.texts(one, firsts) for one in added),
    ]
    return {
        "columns": [one.name for one in (*sources, *added)],
        "rows": [{"cells": cells} for cells in zip(*texts, strict=True)],
    }
