"""The plainest steps that make exactly some given changes."""

from collections.abc import Mapping

import polars as pl

from lowlift.arrays import Ints
from lowlift.steps.mapping import Map
from lowlift.steps.rename import Rename
from lowlift.steps.step import Step
from lowlift.steps.tagged import SetCells
from lowlift.table.draft import Draft
from lowlift.table.row_tags import tags_of


def renaming(column: str, news: Mapping[str, str]) -> list[Step]:
    """The step that gives each of some values its new text, in every row."""
    changes = {old: new for old, new in news.items() if old != new}
    if len(targets := set(changes.values())) == 1:
        return [Rename(column, tuple(changes), targets.pop())]
    return [Map(column, tuple(changes.items()))] if changes else []


def setting(draft: Draft, column: str, rows: Ints, texts: pl.Series) -> list[Step]:
    """The step that writes a text in each of some rows of the draft, and in no other table's."""
    tags = tags_of(draft.dataset, draft.rows[rows])
    return [SetCells(column, tuple(zip(tags, texts, strict=True)))] if tags else []


def rewriting(draft: Draft, column: str, rows: Ints, texts: pl.Series) -> list[Step]:
    """Like `setting`, but a value that changes alike in all its rows is renamed."""
    cells = draft.cells(column)
    changes = pl.DataFrame({"row": rows, "old": cells.text(rows), "new": texts})
    changes = changes.filter(pl.col("old") != pl.col("new"))
    held = pl.DataFrame({"old": cells.values, "held": cells.counts})
    held = held.join(changes, on="old", how="semi").group_by("old").sum()
    changes = changes.join(held, on="old", maintain_order="left")
    changes = changes.with_columns(is_whole=pl.len().over("old", "new") == pl.col("held"))
    whole, rest = changes.filter("is_whole"), changes.filter(is_whole=False)
    return [
        *renaming(column, dict(whole["old", "new"].unique().sort("new", "old").rows())),
        *setting(draft, column, rest["row"].to_numpy(), rest["new"]),
    ]
