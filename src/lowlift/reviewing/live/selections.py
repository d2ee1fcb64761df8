"""The ways in which the page names the rows in question."""

import msgspec
import numpy as np
import polars as pl

from lowlift.arrays import Ints
from lowlift.findings.cells import WHOLE_ROW
from lowlift.findings.faults import IS_UNLIKELY
from lowlift.reviewing.live.asking import Count
from lowlift.reviewing.live.searching import rows_found
from lowlift.reviewing.live.session import Session
from lowlift.steps.stored import parse_steps
from lowlift.table.differences import touched_rows
from lowlift.table.draft import REMOVED

KEPT_SELECTIONS = 8


class Selection(msgspec.Struct, tag_field="by", tag=True, rename="camel", kw_only=True):
    """It is worked out once for each `click`, so a row stays in view while it is being mended."""

    click: int = 0

    def rows(self, session: Session) -> Ints:
        """The input's positions of those of its rows that the table still has."""
        known, key = session.selections, msgspec.json.encode(self)
        known[key] = known.pop(key) if key in known else self._find(session)
        if len(known) > KEPT_SELECTIONS:
            del known[next(iter(known))]
        rows = known[key]
        if session.draft.height == session.draft.dataset.height:
            return rows[rows < session.draft.height]
        return rows[session.draft.places(rows) != REMOVED]

    def _find(self, session: Session) -> Ints:
        raise NotImplementedError


class Search(Selection):
    text: str

    def _find(self, session: Session) -> Ints:
        return rows_found(session, self.text)


class Holding(Selection):
    column: str
    values: list[str]

    def _find(self, session: Session) -> Ints:
        cells = session.draft.cells(self.column)
        return session.draft.rows[cells.rows_where(cells.values.is_in(self.values))]


class Suspect(Selection):
    """The rows to check in a column or, with none, as a whole."""

    column: str | None = None

    def _find(self, session: Session) -> Ints:
        at = WHOLE_ROW if self.column is None else session.draft.position(self.column)
        return np.unique(session.state.doubts.filter(~IS_UNLIKELY, column=at)["row"])


class OfLine(Selection):
    """The rows of a finding's line. If that is one row, its peers follow."""

    id: Count
    by_row: bool = False

    def _find(self, session: Session) -> Ints:
        is_with_it = (pl.col("id") == self.id).any().over("error" if self.by_row else "line")
        own = session.state.lines.filter(is_with_it)
        rows = own["row"].unique().sort()
        if len(rows) == 1:
            rows = pl.concat([rows, session.state.followed.look.peers_of(own["id"])["peer"]])
        return rows.unique(maintain_order=True).to_numpy()


class Touched(Selection):
    """The rows that some steps would change or remove."""

    steps: str

    def _find(self, session: Session) -> Ints:
        after = session.replayer.run(session.draft, parse_steps(self.steps)).draft
        return touched_rows(session.draft, after)


class OfEntry(Selection):
    """The rows that an entry of the history has changed."""

    key: str

    def _find(self, session: Session) -> Ints:
        for entry, before, after, *_ in session.state.stages:
            if entry.key == self.key:
                return touched_rows(before, after)
        return np.empty(0, np.int64)


class Listed(Selection):
    positions: list[Count]

    def _find(self, session: Session) -> Ints:
        return np.array(list(dict.fromkeys(self.positions)), np.int64)


type AnySelection = Search | Holding | Suspect | OfLine | Touched | OfEntry | Listed
