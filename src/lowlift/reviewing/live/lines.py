"""The lines of some cards as the page shows them, each with the rows that bear on it."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from lowlift.findings.cells import WHOLE_ROW
from lowlift.reviewing.live.session import Session
from lowlift.table.draft import REMOVED

MOST_COLUMNS = 12  # beside a finding. The table has them all.

type Finding = dict[str, Any]


def described_lines(session: Session, cards: Sequence[pl.DataFrame]) -> list[list[dict[str, Any]]]:
    """For each card's findings, its lines."""
    if not cards:
        return []
    findings = pl.concat(own.with_columns(place=at) for at, own in enumerate(cards))
    firsts = findings.with_columns(
        findings=pl.len().over("line"), errors=pl.col("error").n_unique().over("line")
    ).filter(pl.col("error") == pl.col("error").first().over("line"))
    errors: dict[int, list[Finding]] = defaultdict(list)
    for finding in firsts.iter_rows(named=True):
        errors[finding["line"]].append(finding)
    rows = _Rows(session, firsts)
    lines: list[list[dict[str, Any]]] = [[] for _ in cards]
    for cells in errors.values():
        lines[cells[0]["place"]].append(_line(session, cells, rows))
    return lines


def _line(session: Session, cells: list[Finding], rows: _Rows) -> dict[str, Any]:
    first, names = cells[0], session.draft.names
    cells = [one for one in cells if one["column"] != WHOLE_ROW]
    needs_context = not (first["accept"] or first["is_about_value"])
    return {
        "id": first["id"],
        "findings": first["findings"],
        "rows": first["errors"],
        "rowNumber": rows.number(first["row"]),
        "key": rows.key(first["row"]),
        "changes": [
            {"column": names[one["column"]], "value": one["value"], "suggestion": one["suggestion"]}
            for one in cells
        ],
        "reason": first["reason"],
        "confidence": first["confidence"],
        "isProtected": any(one["name"] in session.replayer.protected for one in cells),
        "context": rows.context(first, [one["column"] for one in cells]) if needs_context else None,
    }


class _Rows:
    """The rows of some findings, and their peers. A column's texts are read once for all."""

    def __init__(self, session: Session, findings: pl.DataFrame) -> None:
        self._draft, self._look = session.draft, session.state.followed.look
        peers = self._look.peers_of(findings.filter(accept=False, is_about_value=False)["id"])
        peers = peers.filter(pl.Series(self._draft.places(peers["peer"].to_numpy()) != REMOVED))
        self._peers = dict(peers.group_by("id").agg("peer").rows())
        self._rows = np.union1d(findings["row"], peers["peer"]).astype(np.int64)
        self._places = {row: at for at, row in enumerate(self._rows.tolist())}
        self._numbers = session.source.row_numbers(self._rows).tolist()
        self._texts: dict[int, list[str]] = {}
        self._positions = {one.identity: at for at, one in enumerate(self._draft.columns)}
        key = session.analysis.key
        self._key = None if key is None else self._positions.get(key)

    def number(self, row: int) -> int:
        return self._numbers[self._places[row]]

    def key(self, row: int) -> str | None:
        return None if self._key is None else self._text(row, self._key)

    def context(self, finding: Finding, suspects: list[int]) -> dict[str, Any]:
        """The columns that bear on the finding come first."""
        scanned = {one.name: one.identity for one in self._look.scanned.columns}
        involved = self._look.patterns[finding["pattern"]].columns
        leading = [self._positions.get(scanned.get(name, name)) for name in involved]
        ordered = dict.fromkeys([*leading, *suspects, *range(len(self._positions))[:MOST_COLUMNS]])
        columns = [at for at in ordered if at is not None][:MOST_COLUMNS]
        rows = [finding["row"], *self._peers.get(finding["id"], ())]
        return {
            "columns": [self._draft.columns[at].name for at in columns],
            "suspects": [self._draft.columns[at].name for at in suspects],
            "rows": [
                {"number": self.number(row), "cells": [self._text(row, at) for at in columns]}
                for row in rows
            ],
        }

    def _text(self, row: int, at: int) -> str:
        if at not in self._texts:
            places = self._draft.places(self._rows)
            self._texts[at] = self._draft.texts(self._draft.columns[at], places).to_list()
        return self._texts[at][self._places[row]]
