"""The values of a column that seem to be one thing. No value is in two clusters."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import msgspec
import polars as pl

from lowlift.options import WORTH_A_LOOK
from lowlift.reviewing.live.facets import Facet
from lowlift.reviewing.live.session import Session
from lowlift.text.rewritings import Rewriting

ALIKE_CONFIDENCE = 0.8  # of two names that differ only in case, accents, spaces and punctuation
RESPACED_CONFIDENCE = 0.6  # West Chester is not Westchester.
CHOSEN_CONFIDENCE = math.inf
IS_MERGE = (
    ~pl.col("accept")
    & pl.col("is_about_value")
    & pl.col("kind").is_in(["name", "spelling"])
    & (pl.col("suggestion").fill_null("") != "")
    & (pl.col("confidence") >= WORTH_A_LOOK)
)
"""Whether a finding is reviewed in a cluster, and not on a card."""


class Link(NamedTuple):
    value: str
    better: str
    confidence: float


class Member(msgspec.Struct, rename="camel"):
    value: str
    rows: int
    is_ticked: bool


class Cluster(msgspec.Struct, rename="camel"):
    """If it `is_sure`, so are all its ticked members."""

    name: str
    members: list[Member]
    is_sure: bool
    is_chosen: bool  # A person has put it together.

    @property
    def values(self) -> list[str]:
        return [one.value for one in self.members]

    @property
    def changed_rows(self) -> int:
        return sum(one.rows for one in self.members if one.value != self.name)


def merge_findings(session: Session, column: str) -> pl.DataFrame:
    return session.state.doubts.filter(IS_MERGE, column=session.draft.position(column))


def clusters_of(session: Session, column: str) -> list[Cluster]:
    """The chosen and the sure ones come first, and then those that change most rows."""
    facet, settings = session.facet(column), session.analysis.settings
    found = (
        merge_findings(session, column).group_by("value", "suggestion").agg(pl.max("confidence"))
    )
    groups = _groups_by_value(session, facet)
    links = list(map(Link._make, sorted(found.rows())))
    judged = {frozenset(link[:2]) for link in links}
    links += [link for link in _alike(facet) if frozenset(link[:2]) not in judged]
    mentioned = {*groups, *(text for link in links for text in link[:2])}
    rows = dict(facet.counted.filter(pl.col("value").is_in(list(mentioned))).rows())
    links = [
        link
        for link in links
        if link.better not in rows or groups.get(link.value) == groups.get(link.better)
    ]
    links += _chosen(groups, rows)
    clusters = (_cluster(own, rows, settings.min_confidence) for own in _connected(links))
    return sorted(clusters, key=lambda x: (not x.is_chosen, not x.is_sure, -x.changed_rows, x.name))


def _groups_by_value(session: Session, facet: Facet) -> dict[str, tuple[str, ...]]:
    """The group in which the person has last put each value."""
    regroupings = (one.regrouped for one in session.state.work.standing.values() if one.regrouped)
    own = (one for one in regroupings if one.column == facet.column.identity)
    return {value: group for one in own for group in one.groups for value in group}


def _chosen(groups: dict[str, tuple[str, ...]], rows: dict[str, int]) -> Iterable[Link]:
    held = defaultdict(list)
    for value in sorted(groups.keys() & rows.keys(), key=lambda one: (-rows[one], one)):
        held[groups[value]].append(value)
    for commonest, *others in held.values():
        yield from (Link(value, commonest, CHOSEN_CONFIDENCE) for value in others)


def _alike(facet: Facet) -> Iterable[Link]:
    """A step may make twins that no scan has seen: `boston, MA` becomes `boston`."""
    column = facet.profiled
    if not (column.is_text and column.can_differ_in(Rewriting.CASE)):
        return ()
    key, value = pl.col("key"), pl.col("value")
    values = facet.counted.with_columns(key=facet.keys).filter(pl.Series(~column.is_missing))
    values = values.filter(key.is_duplicated()).filter(key.str.contains(r"^\D*\pL\D*$"))
    merits = value.str.contains(r"\p{Lu}"), "rows", value.str.count_matches(r"\p{Lu}\p{Ll}"), value
    links = values.select(value, better=value.sort_by(merits).last().over(key))
    words = [pl.col(name).str.count_matches(r"[\pL\pM'’]+") for name in links.columns]
    chance = pl.when(words[0] == words[1]).then(ALIKE_CONFIDENCE).otherwise(RESPACED_CONFIDENCE)
    links = links.filter(value != pl.col("better")).with_columns(confidence=chance)
    return map(Link._make, sorted(links.rows()))


def _connected(links: Sequence[Link]) -> Iterable[list[Link]]:
    leaders: dict[str, str] = {}

    def leader(value: str) -> str:
        while (above := leaders.get(value, value)) != value:
            leaders[value] = leaders.get(above, above)
            value = above
        return value

    for link in links:
        leaders[leader(link.value)] = leader(link.better)
    parts = defaultdict(list)
    for link in links:
        parts[leader(link.value)].append(link)
    return parts.values()


def _cluster(links: list[Link], rows: dict[str, int], sure: float) -> Cluster:
    """The name is a value that no link leads away from, or else the commonest."""
    values = {text for link in links for text in link[:2]}
    ends = values - {link.value for link in links}
    name = max(ends or values, key=lambda one: (rows.get(one, 0), one))
    surely = next(
        (
            {text for link in part for text in link[:2]}
            for part in _connected([one for one in links if one.confidence >= sure])
            if any(name in link[:2] for link in part)
        ),
        None,
    )
    held = sorted(values & rows.keys(), key=lambda one: (one != name, -rows[one], one))
    members = [Member(value, rows[value], not surely or value in surely) for value in held]
    is_chosen = any(one.confidence == CHOSEN_CONFIDENCE for one in links)
    return Cluster(name, members, bool(surely), is_chosen)
