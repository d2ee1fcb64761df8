"""Requests about the rows that are one person, firm or thing."""

from typing import Annotated, Any

import msgspec
import numpy as np
import polars as pl

from lowlift.errors import LowliftError
from lowlift.reviewing.live.asking import Count, Deciding, Request
from lowlift.reviewing.live.grid import kept_places, named_rows
from lowlift.reviewing.live.matching import Matched
from lowlift.reviewing.live.session import Session
from lowlift.reviewing.live.work import Decision
from lowlift.steps import MergeTagged, Step
from lowlift.steps.dedupe import with_rows_merged
from lowlift.table.draft import REMOVED, Draft
from lowlift.table.row_tags import tags_of

MOST_COLUMNS = 30
MOST_MEMBERS = 50  # of one group that are shown, and so can be merged at once

type Members = Annotated[list[Count], msgspec.Meta(min_length=2)]


class FindGroups(Request):
    on: tuple[str, ...] = ()

    def answer(self, session: Session) -> None:
        resources = session.analysis.original.resources
        session.matched = Matched.of(session.draft, self.on, _distinct_rows(session), resources)


class Groups(Request):
    most: Count = 15

    def answer(self, session: Session) -> dict[str, Any] | None:
        if not (matched := session.matched):
            return None
        members = _open_members(session, matched)
        groups = members["group"].unique(maintain_order=True)
        first = members.filter(pl.col("group").is_in(groups[: self.most].implode()))
        names = list(dict.fromkeys([*_compared(session), *session.draft.names]))[:MOST_COLUMNS]
        first = first.filter(pl.int_range(pl.len()).over("group") < MOST_MEMBERS)
        rows = session.draft.places(first["row"].to_numpy())
        on = _compared(session) or session.draft.names
        merged = with_rows_merged(session.draft, rows, first["group"].to_numpy(), rows, on)
        return {
            "count": len(groups),
            "sure": members.filter("is_sure")["group"].n_unique(),
            "isCurrent": _is_current(session, matched),
            "on": matched.step.on,
            "remarks": matched.remarks,
            "columns": names,
            "groups": [_group(session, own, merged, names) for own in first.partition_by("group")],
        }


def _open_members(session: Session, matched: Matched) -> pl.DataFrame:
    members = matched.members
    members = members.filter(pl.Series(session.draft.places(members["row"].to_numpy()) != REMOVED))
    newer = (one for one in _distinct_rows(session) if one not in matched.distinct_rows)
    if parted := [tag for group in newer for tag in group]:
        tags = pl.Series(tags_of(session.draft.dataset, members["row"].to_numpy()), dtype=pl.String)
        members = members.filter(~tags.is_in(parted))
    return members.filter(pl.len().over("group") > 1)


def _compared(session: Session) -> tuple[str, ...]:
    compared = session.matched.compared if session.matched else ()
    return tuple(name for name in compared if name in session.draft.names)


def _group(
    session: Session, members: pl.DataFrame, merged: Draft, names: list[str]
) -> dict[str, Any]:
    draft, rows = session.draft, members["row"].to_numpy()
    texts = [draft.texts(draft.column(name), draft.places(rows)) for name in names]
    lines = zip(rows.tolist(), session.source.row_numbers(rows).tolist(), *texts, strict=True)
    kept = merged.places(rows).max(keepdims=True)
    return {
        "confidence": members["confidence"][0],
        "reason": members["reason"][1],
        "merged": [merged.texts(merged.column(name), kept)[0] for name in names],
        "suspects": [name for name, own in zip(names, texts, strict=True) if own.n_unique() > 1],
        "rows": [{"row": row, "number": number, "cells": cells} for row, number, *cells in lines],
    }


class MergeGroup(Deciding):
    rows: Members

    def decision(self, session: Session) -> Decision[Step]:
        draft, rows = session.draft, np.unique(self.rows)
        kept_places(draft, rows)
        step = MergeTagged(tags_of(draft.dataset, rows), _compared(session))
        return Decision(f"Merge {named_rows(session, rows)}", (step,))


class KeepRowsApart(Deciding):
    rows: Members

    def decision(self, session: Session) -> Decision[Step]:
        rows = np.unique(self.rows)
        kept_places(session.draft, rows)
        tags = tags_of(session.draft.dataset, rows)
        return Decision(f"Keep apart {named_rows(session, rows)}", distinct_rows=(tags,))


class MergeSureGroups(Deciding):
    """Unlike the merge of one group, this step finds the sure groups of the next file too."""

    def decision(self, session: Session) -> Decision[Step]:
        if not (session.matched and _is_current(session, session.matched)):
            raise LowliftError("the table has changed; look for duplicates again")
        return Decision("Merge the sure groups of duplicates", (session.matched.step,))


def _is_current(session: Session, matched: Matched) -> bool:
    """Whether its step would merge just the groups that it shows."""
    return matched.draft is session.draft and matched.distinct_rows == _distinct_rows(session)


def _distinct_rows(session: Session) -> list[tuple[str, ...]]:
    return [tags for one in session.state.work.standing.values() for tags in one.distinct_rows]
