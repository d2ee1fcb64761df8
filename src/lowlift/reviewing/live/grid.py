"""Requests about the table itself: some of its rows, and changes to single cells and rows."""

from typing import Annotated, Any

import msgspec
import numpy as np
import polars as pl

from lowlift.arrays import Ints
from lowlift.errors import LowliftError
from lowlift.findings.faults import IS_UNLIKELY
from lowlift.phrases import shown, some_values
from lowlift.reviewing.live.asking import Count, Deciding, Request
from lowlift.reviewing.live.selections import AnySelection
from lowlift.reviewing.live.session import Session
from lowlift.reviewing.live.work import Decision
from lowlift.steps import DropTagged, Step
from lowlift.steps.exact import setting
from lowlift.table.draft import REMOVED, Draft, DraftColumn
from lowlift.table.row_tags import tags_of

NARROWEST, WIDEST = 5, 28  # characters
MEASURED_ROWS = 200


class Rows(Request):
    """A window on the table, or on the rows of a `selection`."""

    selection: AnySelection | None = None
    start: Count = 0
    count: Annotated[int, msgspec.Meta(ge=0, le=1000)] = 100

    def answer(self, session: Session) -> dict[str, Any]:
        draft = session.draft
        chosen = draft.rows if self.selection is None else self.selection.rows(session)
        rows = chosen[self.start : self.start + self.count]
        places = draft.places(rows)
        texts = [draft.texts(column, places) for column in draft.columns]
        doubts = session.state.doubts.filter(
            ~IS_UNLIKELY, pl.col("row").is_in(pl.Series(rows).implode())
        )
        return {
            "count": len(chosen),
            "rows": rows.tolist(),
            "numbers": session.source.row_numbers(rows).tolist(),
            "texts": [one.to_list() for one in texts],
            "formers": [
                _formers(draft, one, rows, own)
                for one, own in zip(draft.columns, texts, strict=True)
            ],
            "doubts": {
                f"{row} {at}": why for row, at, why in doubts["row", "column", "reason"].rows()
            },
        }


def _formers(draft: Draft, column: DraftColumn, rows: Ints, texts: pl.Series) -> list[str | None]:
    """The input's text of each changed cell."""
    if column.origin is None or column.cells is None:
        return []
    olds = draft.dataset.column_text(rows, column.origin)
    return olds.set(olds == texts, None).to_list()


class Layout(Request):
    """The columns, each with a width in characters that suits most of its cells."""

    def answer(self, session: Session) -> list[dict[str, Any]]:
        draft = session.draft
        rows = np.arange(0, draft.height, draft.height // MEASURED_ROWS + 1)
        return [
            {"name": one.name, "width": _width(one.name, draft.texts(one, rows))}
            for one in draft.columns
        ]


def _width(name: str, texts: pl.Series) -> int:
    """A few long texts may be cut, but no short one."""
    lengths = texts.str.len_chars().to_numpy()
    usual = max(np.quantile(lengths, 0.98), min(lengths.max() + 1, WIDEST // 2), len(name) + 2)
    return int(np.clip(usual, NARROWEST, WIDEST))


class SetCell(Deciding):
    row: Count  # a position in the input
    column: str
    text: str

    def decision(self, session: Session) -> Decision[Step]:
        draft, rows = session.draft, np.array([self.row])
        steps = setting(draft, self.column, kept_places(draft, rows), pl.Series([self.text]))
        place = f"{shown(self.column)}, row {session.source.row_numbers(rows)[0]}"
        return Decision(f"{place}: write {shown(self.text)}", tuple(steps))


class RemoveRows(Deciding):
    """Remove the rows of a selection, if they are still as many as the page showed."""

    selection: AnySelection
    count: int

    def decision(self, session: Session) -> Decision[Step]:
        if not 0 < len(rows := self.selection.rows(session)) == self.count:
            raise LowliftError("these rows have just changed, perhaps in another tab")
        step = DropTagged(tags_of(session.draft.dataset, rows))
        return Decision(f"Remove {named_rows(session, rows)}", (step,))


def kept_places(draft: Draft, rows: Ints) -> Ints:
    if ((places := draft.places(rows)) == REMOVED).any():
        raise LowliftError("that row has just been removed, perhaps in another tab")
    return places


def named_rows(session: Session, rows: Ints) -> str:
    numbers = list(map(str, session.source.row_numbers(rows)))
    return f"row{'s' * (len(rows) > 1)} {some_values(numbers)}"
