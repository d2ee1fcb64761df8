"""From scored links between names to clusters for one thing, each with a preferred name."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl

from lowlift.detectors.candidates import Candidates
from lowlift.domains.column import ProfiledColumn
from lowlift.evidence.profiled import ProfiledTable
from lowlift.findings.cells import CELL
from lowlift.findings.patterns import Pattern
from lowlift.phrases import counted, shown
from lowlift.scanning import confidence
from lowlift.steps import Rename
from lowlift.table.editing import find_items
from lowlift.text.words import TOKEN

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

    Only a person may merge a cluster.
    """
    best = scored.sort("confidence", "suggestion").unique(CELL, keep="last").sort(CELL)
    patterns: list[Pattern] = []
    parts = []
    for (at,), cells in best.partition_by("column", as_dict=True).items():
        cells = cells.with_columns(held=table.dataset.column_text(cells["row"].to_numpy(), at))
        lines = cells.select("held", "suggestion", "confidence").unique().sort("held").rows()
        links = {held: Link(other, chance) for held, other, chance in lines}
        if clusters := _clusters(links, table.columns[at]):
            parts.append(_cells(table, at, clusters, first_pattern=len(patterns)))
            patterns += _patterns(table.columns[at], clusters)
    return patterns, pl.concat(parts) if parts else scored.clear()


def _clusters(links: dict[str, Link], column: ProfiledColumn) -> dict[str, Cluster]:
    """The clusters, by their preferred names."""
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
    rows = _rows_of(column, [*links, *clusters])
    return dict(
        _with_best_spelling(leader, members, rows, column) for leader, members in clusters.items()
    )


def _rows_of(column: ProfiledColumn, names: list[str]) -> dict[str, int]:
    codes = column.values.is_in(names).arg_true().to_numpy()
    return dict(zip(column.values.gather(codes), column.counts[codes].tolist(), strict=True))


def _with_best_spelling(
    leader: str, members: Cluster, rows: dict[str, int], column: ProfiledColumn
) -> tuple[str, Cluster]:
    """Return a cluster's preferred name and its other members.

    In a cluster of two equally common names, prefer the one made of known words, then the longer.
    """

    def merit(name: str) -> tuple[float, int]:
        return min(map(column.words.zipf, TOKEN.findall(name))) > 2, len(name)

    if len(members) == 1:
        ((member, chances),) = members.items()
        is_tied = (
            rows[member] == rows.get(leader) and confidence.of_chain(chances) >= MERGING_CONFIDENCE
        )
        if is_tied and merit(member) > merit(leader):
            return member, {leader: chances}
    return leader, members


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


def _patterns(column: ProfiledColumn, clusters: dict[str, Cluster]) -> Iterator[Pattern]:
    name = column.profile.name
    rows = _rows_of(column, [*clusters, *(one for members in clusters.values() for one in members)])
    for leader, members in clusters.items():
        likeliest = sorted(members, key=lambda one: (-confidence.of_chain(members[one]), one))
        others = "; ".join(map(shown, likeliest[:NAMES_SHOWN]))
        if len(likeliest) > NAMES_SHOWN:
            others += f"; and {len(likeliest) - NAMES_SHOWN:,} more"
        usual = f"{shown(name)}={shown(leader)} ({counted(rows.get(leader, 0), 'row')})"
        yield Pattern(
            "name",
            f"{usual} seems to have other names: {others}",
            (name,),
            seen=sum(rows[one] for one in members),
            scope="cluster",
            steps=(Rename(name, tuple(likeliest), leader),),
        )
