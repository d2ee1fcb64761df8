"""From scored links between names to clusters for one thing, each with a preferred name."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl

from lowlift.detectors.candidates import Candidates
from lowlift.domains.column import ProfiledColumn
from lowlift.evidence.pools import find_pools
from lowlift.evidence.profiled import ProfiledTable
from lowlift.findings.cells import CELL
from lowlift.findings.patterns import Pattern
from lowlift.phrases import counted, shown
from lowlift.scanning import confidence
from lowlift.scanning.usage import Usage
from lowlift.steps import Rename
from lowlift.table.editing import find_items

_INNER_CAPITAL = re.compile("[a-z][A-Z]")
MERGING_CONFIDENCE = 0.5
NAMES_SHOWN = 3


class Link(NamedTuple):
    other: str
    confidence: float


type Cluster = dict[str, list[float]]
"""For each name but the preferred one, the confidences of the links that lead to that."""


def gather_clusters(
    scored: pl.DataFrame, table: ProfiledTable
) -> tuple[list[Pattern], pl.DataFrame]:
    """Cluster the names by following each one's likeliest link, and suggest the preferred name.

    Columns that share their names have the same clusters. Only a person may merge a cluster.
    """
    best = scored.sort("confidence", "suggestion").unique(CELL, keep="last").sort(CELL)
    pools = table.cached(find_pools)
    links: dict[int, dict[str, Link]] = defaultdict(dict)  # by the first column of each pool
    for (at,), cells in best.partition_by("column", as_dict=True).items():
        cells = cells.with_columns(held=table.dataset.column_text(cells["row"].to_numpy(), at))
        lines = cells.select("held", "suggestion", "confidence").unique().sort("held").rows()
        links[pools[at][0]] |= {held: Link(other, chance) for held, other, chance in lines}
    patterns: list[Pattern] = []
    parts = []
    for first, pooled in links.items():
        clusters = _clusters(pooled)
        names = [*clusters, *(one for members in clusters.values() for one in members)]
        usage = Usage(table, pools[first], names)
        clusters = dict(_with_best_name(*cluster, usage) for cluster in clusters.items())
        for at in pools[first]:
            if own := _held_in(clusters, table.columns[at].profile.name, usage.rows_in[at], table):
                parts.append(_cells(table, at, own, first_pattern=len(patterns)))
                patterns += _patterns(table.columns[at], own, usage.rows_in[at], usage.rows)
    return patterns, pl.concat(parts) if parts else scored.clear()


def _clusters(links: dict[str, Link]) -> dict[str, Cluster]:
    """The clusters, by their commonest names."""
    clusters: dict[str, Cluster] = defaultdict(dict)
    for name, (leader, first) in links.items():
        chances, passed = [first], {name}
        # Links lead to commoner names, but a margin that only some cells have can close a circle.
        while leader not in passed and leader in links:
            if links[leader].confidence < MERGING_CONFIDENCE:
                break
            passed.add(leader)
            chances.append(links[leader].confidence)
            leader = links[leader].other
        # Letter case is a matter of spelling, unless it is a name's own, as in PLoS.
        is_other = name.lower() != leader.lower() or _INNER_CAPITAL.search(name + " " + leader)
        if is_other and leader not in passed:
            clusters[leader][name] = chances
    return clusters


def _with_best_name(leader: str, members: Cluster, usage: Usage) -> tuple[str, Cluster]:
    """Return a cluster's preferred name and its other members."""
    better = [one for one in members if usage.prefers(one, leader)]
    if not better:
        return leader, members
    best = max(better, key=lambda one: (confidence.of_chain(members[one]), usage.rows[one], one))
    # The others reach the best name through the commonest.
    others = {one: chances + members[best] for one, chances in members.items() if one != best}
    return best, {leader: members[best], **others}


def _held_in(
    clusters: dict[str, Cluster], column: str, rows: Counter[str], table: ProfiledTable
) -> dict[str, Cluster]:
    """The part of each cluster that one column holds, without names known to be legitimate."""
    excused = table.settings.knowledge.legitimate_values.get(column, ())
    held = {
        leader: {
            one: chances for one, chances in members.items() if rows[one] and one not in excused
        }
        for leader, members in clusters.items()
    }
    return {leader: members for leader, members in held.items() if members}


def _cells(
    table: ProfiledTable, at: int, clusters: dict[str, Cluster], first_pattern: int
) -> pl.DataFrame:
    lines = [
        (name, leader, number, confidence.of_chain(chances))
        for number, (leader, members) in enumerate(clusters.items(), first_pattern)
        for name, chances in members.items()
    ]
    names = pl.DataFrame(lines, ["name", "suggestion", "pattern", "confidence"], orient="row")
    items = find_items(table.dataset, np.full(len(names), at), names["name"])
    rows, held = table.dataset.rows_with(items)
    cells = names[held].drop("name").to_dict()
    return Candidates.of(
        [], row=rows, column=at, effect="replace", needs_review=True, **cells
    ).cells


def _patterns(
    column: ProfiledColumn,
    clusters: dict[str, Cluster],
    rows: Counter[str],
    pooled_rows: Counter[str],
) -> Iterator[Pattern]:
    name = column.profile.name
    for leader, members in clusters.items():
        likeliest = sorted(members, key=lambda one: (-confidence.of_chain(members[one]), one))
        others = "; ".join(map(shown, likeliest[:NAMES_SHOWN]))
        if len(likeliest) > NAMES_SHOWN:
            others += f"; and {len(likeliest) - NAMES_SHOWN:,} more"
        count = counted(rows[leader] or pooled_rows[leader], "row")
        place = "" if rows[leader] or not pooled_rows[leader] else " of other columns"
        usual = f"{shown(name)}={shown(leader)} ({count}{place})"
        yield Pattern(
            "name",
            f"{usual} seems to have other names: {others}",
            (name,),
            seen=sum(rows[one] for one in members),
            scope="cluster",
            steps=(Rename(name, tuple(likeliest), leader),),
        )
