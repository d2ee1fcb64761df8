"""From scored links between names to clusters for one thing, each with a preferred name."""

import re
from collections import defaultdict
from typing import NamedTuple

import numpy as np
import polars as pl

from lowlift.detectors.candidates import CELL, CELLS, Candidates
from lowlift.domains.column import ProfiledColumn
from lowlift.evidence.profiled import ProfiledTable
from lowlift.findings.patterns import Pattern
from lowlift.phrases import counted, shown
from lowlift.text.words import TOKEN

_INNER_CAPITAL = re.compile("[a-z][A-Z]")
MERGING_CONFIDENCE = 0.5
NAMES_SHOWN = 3


class Link(NamedTuple):
    other: str
    confidence: float


def gather_clusters(found: Candidates, table: ProfiledTable) -> Candidates:
    """Cluster the names by following each one's likeliest link, and suggest the preferred name.

    The findings are withheld, since only a person may merge a cluster.
    """
    best = found.cells.sort("confidence", "suggestion").unique(CELL, keep="last").sort(CELL)
    parts = []
    for (at,), cells in best.partition_by("column", as_dict=True).items():
        column = table.columns[at]
        codes = table.dataset.take(cells["row"].to_numpy())[:, at] - table.dataset.offsets[at]
        cells = cells.with_columns(held=column.values.gather(codes))
        lines = cells.select("held", "suggestion", "confidence").unique().sort("held").rows()
        links = {held: Link(other, confidence) for held, other, confidence in lines}
        if clusters := _clusters(links, column):
            parts.append(_as_findings(table, at, clusters))
    return Candidates.concatenate(parts)


def _clusters(links: dict[str, Link], column: ProfiledColumn) -> dict[str, dict[str, float]]:
    """For each preferred name, the confidence of each of its other names."""
    clusters: dict[str, dict[str, float]] = defaultdict(dict)
    for name, (leader, confidence) in links.items():
        # Links lead to commoner names, so they make no circles.
        while leader in links and links[leader].confidence >= MERGING_CONFIDENCE:
            confidence *= links[leader].confidence
            leader = links[leader].other
        # Letter case is a matter of spelling, unless it is a name's own, as in PLoS.
        if name.lower() != leader.lower() or _INNER_CAPITAL.search(name + " " + leader):
            clusters[leader][name] = confidence
    rows = _rows_of(column, [*links, *clusters])
    return dict(
        _with_best_spelling(leader, members, rows, column) for leader, members in clusters.items()
    )


def _rows_of(column: ProfiledColumn, names: list[str]) -> dict[str, int]:
    codes = column.values.is_in(names).arg_true().to_numpy()
    return dict(zip(column.values.gather(codes), column.counts[codes].tolist(), strict=True))


def _with_best_spelling(
    leader: str, members: dict[str, float], rows: dict[str, int], column: ProfiledColumn
) -> tuple[str, dict[str, float]]:
    """Return a cluster's preferred name and its other members.

    In a cluster of two equally common names, prefer the one made of known words, then the longer.
    """

    def merit(name: str) -> tuple[float, int]:
        return min(map(column.words.zipf, TOKEN.findall(name))) > 2, len(name)

    if len(members) == 1:
        ((member, confidence),) = members.items()
        is_tied = rows[member] == rows.get(leader) and confidence >= MERGING_CONFIDENCE
        if is_tied and merit(member) > merit(leader):
            return member, {leader: confidence}
    return leader, members


def _as_findings(
    table: ProfiledTable, at: int, clusters: dict[str, dict[str, float]]
) -> Candidates:
    column = table.columns[at]
    lines = [
        (name, leader, number, confidence)
        for number, (leader, members) in enumerate(clusters.items())
        for name, confidence in members.items()
    ]
    names = pl.DataFrame(lines, ["name", "suggestion", "pattern", "confidence"], orient="row")
    values = column.values.alias("name").to_frame().with_row_index("code")
    names = names.join(values, on="name", maintain_order="left")
    rows, held = table.dataset.rows_with(
        names["code"].to_numpy().astype(np.int32) + table.dataset.offsets[at]
    )
    counts = _rows_of(column, [*names["name"], *clusters])
    patterns = [
        _pattern(column.profile.name, leader, members, counts)
        for leader, members in clusters.items()
    ]
    cells = names[held].drop("name", "code").to_dict()
    found = Candidates.of(patterns, row=rows, column=at, effect="replace", **cells)
    return found.with_cells(found.cells.select(*CELLS, "confidence", needs_review=True))


def _pattern(column: str, leader: str, members: dict[str, float], rows: dict[str, int]) -> Pattern:
    likeliest = sorted(members, key=lambda name: (-members[name], name))
    others = "; ".join(map(shown, likeliest[:NAMES_SHOWN]))
    if len(likeliest) > NAMES_SHOWN:
        others += f"; and {len(likeliest) - NAMES_SHOWN:,} more"
    usual = f"{shown(column)}={shown(leader)} ({counted(rows.get(leader, 0), 'row')})"
    seen = sum(rows[name] for name in members)
    return Pattern("name", f"{usual} seems to have other names: {others}", (column,), seen=seen)
