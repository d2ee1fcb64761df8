"""Requests about the columns and their values."""

from itertools import chain
from typing import Annotated, Any, Literal

import msgspec
import numpy as np
import polars as pl

from lowlift.errors import LowliftError
from lowlift.findings.faults import IS_UNLIKELY, Tally
from lowlift.phrases import counted, shown, some_values
from lowlift.reviewing.live.asking import Count, Deciding, Request
from lowlift.reviewing.live.clusters import IS_MERGE, clusters_of, merge_findings
from lowlift.reviewing.live.facets import Facet
from lowlift.reviewing.live.session import Session
from lowlift.reviewing.live.tracking import dismissals_of
from lowlift.reviewing.live.work import Decision, Regrouping
from lowlift.reviewing.overview import Summary, overview
from lowlift.steps import Step
from lowlift.steps.exact import renaming
from lowlift.table.encoding import find_codes
from lowlift.text.loose import loose_keys


class Overview(Request):
    def answer(self, session: Session) -> list[Summary]:
        return _summaries(session, session.draft.names, session.state.findings)


def _summaries(session: Session, names: list[str], findings: pl.DataFrame) -> list[Summary]:
    draft = session.draft
    summaries = overview([session.facet(name).content for name in names], findings, draft.height)
    scanned = {one.identity for one in session.state.followed.look.scanned.columns}
    unchecked = {one.name for one in draft.columns if one.identity not in scanned}
    for one in summaries:
        one.is_unchecked = bool(one.content and one.content.name in unchecked)
    return summaries


class ColumnSummary(Request):
    column: str

    def answer(self, session: Session) -> dict[str, Any]:
        own = session.state.findings.filter(column=session.draft.position(self.column))
        return {
            "summary": _summaries(session, [self.column], own.with_columns(column=0))[0],
            "cards": Tally.of(own.filter(~IS_MERGE)),
            "clusters": len(clusters_of(session, self.column)),
        }


class Values(Request):
    """All of a column's values, suspect or not."""

    column: str
    search: str = ""
    order: Literal["commonest", "rarest", "rising", "falling"] = "commonest"
    only_suspect: bool = False
    most: Count = 200

    def answer(self, session: Session) -> dict[str, Any]:
        facet = session.facet(self.column)
        doubts = session.state.doubts.filter(
            ~IS_UNLIKELY, column=session.draft.position(self.column)
        )
        faults = doubts.unique("value", keep="first")["value", "fault"]
        values = facet.counted.with_columns(size=pl.Series(facet.profiled.parsed).fill_nan(None))
        if self.search:
            values = values.filter(self._are_found(facet))
        if self.only_suspect:
            values = values.join(faults, on="value", how="semi")
        first = values.bottom_k(self.most, by=self._keys(), reverse=self._reversals())
        first = first.sort(self._keys(), descending=self._reversals(), nulls_last=True)
        listed = first.join(faults, on="value", how="left", maintain_order="left").drop("size")
        return {"count": len(values), "values": listed.to_dicts()}

    def _keys(self) -> list[str]:
        return ["rows" if self.order in ("commonest", "rarest") else "size", "value"]

    def _reversals(self) -> list[bool]:
        return [self.order in ("commonest", "falling"), self.order == "falling"]

    def _are_found(self, facet: Facet) -> pl.Series:
        """Letter case, accents and punctuation do not matter, unless nothing else is searched."""
        if key := loose_keys(pl.Series([self.search]))[0]:
            return facet.keys.str.contains(key, literal=True)
        return facet.coded.values.str.contains(self.search, literal=True)


class Clusters(Request):
    column: str
    search: str = ""
    most: Count = 250

    def answer(self, session: Session) -> dict[str, Any]:
        clusters, query = clusters_of(session, self.column), self.search.casefold()
        clusters = [one for one in clusters if any(query in own.casefold() for own in one.values)]
        sure = sum(one.is_sure for one in clusters)
        return {"count": len(clusters), "sure": sure, "clusters": clusters[: self.most]}


class Merger(msgspec.Struct):
    """Values that get one name, and those of their cluster that a person has `left` out."""

    values: list[str]
    name: str
    left: list[str] = []


class Merge(Deciding):
    """Merge, rename or empty values."""

    column: str
    mergers: Annotated[list[Merger], msgspec.Meta(min_length=1)]

    def decision(self, session: Session) -> Decision[Step]:
        news = {value: one.name for one in self.mergers for value in one.values}
        _require_held(session, self.column, list(news))
        left = [value for one in self.mergers for value in one.left]
        # Whoever picks a name has said that it is right.
        right = pl.col("value").is_in([*left, *(one.name for one in self.mergers)])
        refused = merge_findings(session, self.column).filter(right)
        return Decision(
            f"{shown(self.column)}: {self._in_words()}",
            tuple(renaming(self.column, news)),
            dismissals_of(refused),
            regrouped=_regrouping(session, self.column, [[one] for one in left]) if left else None,
        )

    def _in_words(self) -> str:
        first, *others = self.mergers
        if others:
            return f"merge {counted(len(self.mergers), 'group')} of values"
        if not (olds := some_values([one for one in first.values if one != first.name])):
            return f"keep {shown(first.name)}"
        return f"change {olds} to {shown(first.name)}" if first.name else f"empty {olds}"


class Regroup(Deciding):
    """Split a cluster into `groups`. A group of one value stands alone."""

    column: str
    groups: list[list[str]]

    def decision(self, session: Session) -> Decision[Step]:
        values = list(chain(*self.groups))
        _require_held(session, self.column, values)
        verb = "keep apart" if len(values) == len(self.groups) else "split the group of"
        title = f"{shown(self.column)}: {verb} {some_values(values)}"
        return _regrouped(session, self.column, self.groups, title)


class Join(Deciding):
    """Make one cluster of some values, and of all that is in a cluster with any of them."""

    column: str
    values: list[str]

    def decision(self, session: Session) -> Decision[Step]:
        _require_held(session, self.column, self.values)
        clusters = (one.values for one in clusters_of(session, self.column))
        joined = [own for own in clusters if not set(own).isdisjoint(self.values)]
        group = list(dict.fromkeys(chain(self.values, *joined)))
        title = f"{shown(self.column)}: group {some_values(group)}"
        return _regrouped(session, self.column, [group], title)


def _regrouped(
    session: Session, column: str, groups: list[list[str]], title: str
) -> Decision[Step]:
    """A finding is rejected if its value and its suggestion end up apart."""
    numbers = {value: number for number, group in enumerate(groups) for value in group}
    own, better = (
        pl.col(name).replace_strict(numbers, default=None, return_dtype=pl.Int64)
        for name in ("value", "suggestion")
    )
    is_alone = own.is_in([number for number, group in enumerate(groups) if len(group) == 1])
    parted = merge_findings(session, column).filter((own != better) | is_alone)
    return Decision(
        title, dismissed=dismissals_of(parted), regrouped=_regrouping(session, column, groups)
    )


def _regrouping(session: Session, column: str, groups: list[list[str]]) -> Regrouping:
    return Regrouping(session.draft.column(column).identity, tuple(map(tuple, groups)))


def _require_held(session: Session, column: str, values: list[str]) -> None:
    if not values:
        raise LowliftError("tick at least one value")
    codes = find_codes(session.facet(column).coded.values, pl.Series(values))
    if len(gone := np.flatnonzero(codes < 0)):
        raise LowliftError(
            f"{shown(values[gone[0]])} has just been changed, perhaps in another tab"
        )
