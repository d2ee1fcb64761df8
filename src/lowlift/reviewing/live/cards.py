"""Requests about findings: listing them on cards, and accepting or rejecting their lines."""

from typing import Annotated, Any

import msgspec
import polars as pl

from lowlift.errors import LowliftError
from lowlift.findings.cells import IS_CELL, WHOLE_ROW
from lowlift.phrases import counted, shown, some_values
from lowlift.reviewing.grouping import UNLIKELY
from lowlift.reviewing.live.asking import Count, Deciding, Request
from lowlift.reviewing.live.clusters import IS_MERGE
from lowlift.reviewing.live.lines import described_lines
from lowlift.reviewing.live.mending import mending
from lowlift.reviewing.live.searching import rows_found
from lowlift.reviewing.live.session import Session
from lowlift.reviewing.live.tracking import dismissals_of
from lowlift.reviewing.live.work import Decision
from lowlift.steps import Step

FIRST_LINES, FIRST_LINES_OF_A_COLUMN = 5, 20


class Opened(msgspec.Struct, rename="camel"):
    """How much of one card is shown. With `by_row`, no line stands for several rows."""

    lines: Count | None = None
    by_row: bool = False


class Cards(Request):
    """A column's findings, those of whole rows, those in the rows of a `search`, or else all."""

    column: str | None = None
    whole_rows: bool = False
    search: str = ""
    fixed: bool = False
    most: Count = 15
    opened: dict[str, Opened] = msgspec.field(default_factory=dict)  # by the cards' keys

    def answer(self, session: Session) -> dict[str, Any]:
        findings = self._chosen(session)
        cards = findings["card"].unique(maintain_order=True)
        first = findings.filter(pl.col("card").is_in(cards[: self.most].implode()))
        listed = [self._card(session, own) for own in first.partition_by("card")]
        lines = iter(described_lines(session, [own for _, own in listed]))
        return {
            "count": len(cards),
            "cards": [card | {"lines": next(lines)} for card, _ in listed],
        }

    def _chosen(self, session: Session) -> pl.DataFrame:
        findings = session.state.lines
        if self.search:
            rows = pl.Series(rows_found(session, self.search))
            return findings.filter(pl.col("row").is_in(rows.implode())).with_columns(line="error")
        findings = findings.filter(accept=self.fixed)
        if self.whole_rows:
            return findings.filter(column=WHOLE_ROW)
        if self.column is None:
            return findings
        is_own = (pl.col("column") == session.draft.position(self.column)) & ~IS_MERGE
        return findings.filter(is_own.any().over("error"))

    def _card(self, session: Session, own: pl.DataFrame) -> tuple[dict[str, Any], pl.DataFrame]:
        """A card without its lines, and the findings of the lines that it shows."""
        first = own.row(0, named=True)
        # Unlike its number, this outlasts the decision on its first finding.
        cause = first["fault"] + first["name"] if first["accept"] else first["pattern"]
        key = f"{first['rank']} {cause}"
        opened = self.opened.get(key, Opened())
        by_row = opened.by_row or bool(self.search)
        can_split = own["line"].n_unique() < own["error"].n_unique()
        own = own.with_columns(line="error") if by_row else own
        lines = own["line"].unique(maintain_order=True)
        usual = FIRST_LINES if self.column is None else FIRST_LINES_OF_A_COLUMN
        card = {
            "key": key,
            "title": _title(session, first),
            "fault": first["fault"],
            "isFixed": first["accept"],
            "isUnlikely": first["rank"] == UNLIKELY,
            "findings": len(own),
            "lineCount": len(lines),
            "byRow": by_row,
            "canSplit": can_split,
        }
        return card, own.filter(pl.col("line").is_in(lines[: opened.lines or usual].implode()))


def _title(session: Session, finding: dict[str, Any]) -> str:
    if finding["accept"]:
        return f"Fixed in {shown(session.draft.names[finding['column']])}"
    return session.state.followed.look.patterns[finding["pattern"]].text


class Pick(msgspec.Struct):
    """A line that the page showed, by the `id` of a finding in it. `text` is typed for it."""

    id: Count
    findings: int  # how many it had
    text: str | None = None


class OnLines(Deciding):
    picks: Annotated[list[Pick], msgspec.Meta(min_length=1)]
    by_row: bool = False

    def _findings(self, session: Session) -> pl.DataFrame:
        """The findings that the lines stand for, each with any `text` that was typed."""
        findings = session.state.lines
        findings = findings.with_columns(line="error") if self.by_row else findings
        schema = {"id": pl.Int64, "findings": pl.Int64, "text": pl.String}
        picks = pl.DataFrame(list(map(msgspec.structs.astuple, self.picks)), schema, orient="row")
        picks = picks.join(findings["id", "line"], on="id").drop("id")
        picked = findings.join(picks, on="line", maintain_order="left")
        is_as_shown = picked.select((pl.len().over("line") == pl.col("findings")).all()).item()
        if len(picks) < len(self.picks) or not is_as_shown:
            raise LowliftError("these findings have just changed, perhaps in another tab")
        return picked


class Accept(OnLines):
    def decision(self, session: Session) -> Decision[Step]:
        picked = self._findings(session).with_columns(suggestion=pl.coalesce("text", "suggestion"))
        if len(picked.filter(IS_CELL, pl.col("suggestion").is_null())):
            raise LowliftError("type a value for each finding that suggests none")
        is_kept = IS_CELL & (pl.col("suggestion") == pl.col("value"))
        # A fix that is retyped stays, and the typed text is written over it.
        changes = picked.filter(~is_kept | pl.col("accept"))
        return Decision(
            _in_words(session, picked),
            tuple(mending(session.draft, changes)),
            dismissals_of(picked.filter(is_kept, ~pl.col("accept"))),
        )


class Reject(OnLines):
    def decision(self, session: Session) -> Decision[Step]:
        picked = self._findings(session)
        if not len(cells := picked.filter(IS_CELL)):
            title = f"Keep {counted(len(picked), 'row')}"
        else:
            values = some_values(cells["value"].unique(maintain_order=True).to_list())
            verb = "take back the fix of" if cells["accept"].all() else "leave"
            title = f"{_columns(session, cells)}: {verb} {values}"
        return Decision(title, dismissed=dismissals_of(picked))


def _in_words(session: Session, findings: pl.DataFrame) -> str:
    if not len(cells := findings.filter(IS_CELL)):
        return f"Remove {counted(len(findings), 'row')}"
    changes = cells["value", "suggestion"].unique(maintain_order=True)
    old, new = changes.row(0)
    more = f", and {counted(len(changes) - 1, 'more value')}" * (len(changes) > 1)
    return f"{_columns(session, cells)}: change {shown(old)} to {shown(new)}{more}"


def _columns(session: Session, cells: pl.DataFrame) -> str:
    return some_values([session.draft.names[at] for at in cells["column"].unique().sort()])
