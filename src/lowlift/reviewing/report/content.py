"""The data that is embedded in the page for its script: findings, their rows, and patterns."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from lowlift.arrays import Flags, Ints
from lowlift.domains.column import ProfiledColumn
from lowlift.findings.cells import WHOLE_ROW
from lowlift.findings.escaping import BLANK, NEEDS_ESCAPE
from lowlift.findings.faults import fault_of_findings
from lowlift.findings.steps import IS_PROPOSED
from lowlift.findings.storage import as_stored
from lowlift.phrases import shown
from lowlift.reviewing.grouping import UNLIKELY, in_order, with_cards_and_lines
from lowlift.reviewing.overview import Content, Summary, overview
from lowlift.reviewing.peers import find_peers
from lowlift.reviewing.report.disputes import disputes_among
from lowlift.reviewing.report.histograms import histograms
from lowlift.reviewing.report.subject import Subject
from lowlift.table.encoding import sorted_codes


def page_content(subject: Subject, show: Sequence[str] | None) -> dict[str, Any]:
    """Return the page's data, ready for JSON.

    With `show`, a row has only those columns, its key, and the columns that its findings involve.
    """
    dataset, detection, settings = subject.dataset, subject.detection, subject.settings
    peers = find_peers(detection)
    finding_rows = detection.cells["row"].to_numpy()
    rows = np.unique(np.concatenate([finding_rows, peers["peer"].to_numpy()]))
    peers = peers.with_columns(peer=np.searchsorted(rows, peers["peer"]))
    row_places = np.searchsorted(rows, finding_rows)
    bins, by_column = histograms(subject)
    lines = pl.concat([subject.findings, subject.steps])
    stored = as_stored(lines, subject.source.legacy_encoding)
    return {
        "findings": stored.to_dict(as_series=False),
        **_grouped(subject),
        "overview": _overview(subject, show),
        "fixedWord": "fixed" if subject.is_applied else "to fix",
        "proposed": lines.select(IS_PROPOSED).to_series().arg_true().to_list(),
        "rowPlaces": row_places.tolist(),
        "peers": dict(peers.group_by("finding", maintain_order=True).agg("peer").rows()),
        "bins": bins,
        "histograms": by_column,
        "rowNumbers": subject.source.row_numbers(rows).tolist(),
        "columns": _columns(subject, rows, _visible(subject, len(rows), row_places, peers, show)),
        "patterns": {
            number: {"text": one.text, "columns": one.columns}
            for number, one in detection.patterns.items()
        },
        "key": None if detection.analysis.key is None else dataset.names[detection.analysis.key],
        "locked": [*settings.protect, *filter(None, [settings.key])],
        "escaping": {"blank": BLANK, "pattern": NEEDS_ESCAPE},
    }


def _grouped(subject: Subject) -> dict[str, Any]:
    """The findings' cards and lines, and the order in which to list them."""
    cells = subject.detection.cells.with_row_index("id").with_columns(fault_of_findings())
    cells = with_cards_and_lines(cells)
    titles = pl.Series([f"Safe fixes in {shown(name)}" for name in subject.dataset.names])
    groups = cells.select(
        *("card", "line", "error", "fault"),
        isUnlikely=pl.col("rank") == UNLIKELY,
        title=pl.when("accept").then(titles.gather(cells["column"])),
    )
    return {
        "groups": groups.to_dict(as_series=False),
        "order": in_order(cells)["id"].to_list(),
        "disputes": disputes_among(cells),
    }


def _overview(subject: Subject, show: Sequence[str] | None) -> list[Summary]:
    """A page that is sent on names values only of the categories and amounts that it is about."""
    detection = subject.detection
    involved = {name for pattern in detection.patterns.values() for name in pattern.columns}

    def content(column: ProfiledColumn) -> Content:
        name = column.profile.name
        is_open = name in involved and column.profile.is_mined and name not in subject.hidden
        whole = Content.of(column)
        return whole if show is None or name in show or is_open else whole.without_values()

    contents = list(map(content, detection.analysis.respelled.columns))
    cells = detection.cells.with_columns(fault_of_findings())
    return overview(contents, cells, subject.dataset.height)


def _visible(
    subject: Subject, height: int, row_places: Ints, peers: pl.DataFrame, show: Sequence[str] | None
) -> Flags:
    """Flag, by row of the page and column, the cells that the page may contain."""
    dataset, detection = subject.dataset, subject.detection
    if show is None:
        return np.ones((height, len(dataset.names)), np.bool_)
    by_pattern = np.zeros((len(detection.patterns) + 1, len(dataset.names)), np.bool_)
    for number, pattern in detection.patterns.items():
        by_pattern[number, [dataset.position(name) for name in [*pattern.columns, *show]]] = True
    by_finding = by_pattern[detection.cells["pattern"].to_numpy()]
    columns = detection.cells["column"].to_numpy()
    cells = np.flatnonzero(columns != WHOLE_ROW)
    by_finding[cells, columns[cells]] = True
    is_visible = np.zeros((height, len(dataset.names)), np.bool_)
    np.logical_or.at(is_visible, row_places, by_finding)
    np.logical_or.at(is_visible, peers["peer"].to_numpy(), by_finding[peers["finding"].to_numpy()])
    if detection.analysis.key is not None:
        is_visible[row_places, detection.analysis.key] = True
    is_visible[:, [dataset.position(name) for name in subject.hidden]] = False
    is_visible[row_places[cells], columns[cells]] = True
    return is_visible


def _columns(subject: Subject, rows: Ints, is_visible: Flags) -> list[dict[str, Any]]:
    """Encode each visible column as its distinct texts and a code for each row, -1 if hidden."""
    dataset, columns = subject.dataset, []
    for at in np.flatnonzero(is_visible.any(axis=0)).tolist():
        texts, places = sorted_codes(dataset.column_text(rows[is_visible[:, at]], at))
        codes = np.full(len(rows), -1)
        codes[is_visible[:, at]] = places
        columns.append(
            {"name": dataset.names[at], "texts": texts.to_list(), "codes": codes.tolist()}
        )
    return columns
