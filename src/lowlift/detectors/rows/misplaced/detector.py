"""Proposing to move cells back to their columns. The cells of one move are linked."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl

from lowlift.detectors.candidates import Candidates
from lowlift.detectors.rows.misplaced.joined import find_joined_cells
from lowlift.detectors.rows.misplaced.moves import Move, find_moves
from lowlift.detectors.rows.misplaced.suspects import FEWEST_ROWS
from lowlift.evidence.profiled import ProfiledTable
from lowlift.findings.patterns import Pattern
from lowlift.phrases import counted, shown
from lowlift.scoring.features import declare

MISPLACED_FEATURES = declare("""
    alike_moves all_moves blank_share blank_with_ending blanks cells columns_apart gain
    known_after least_gain loses_text mean_gain other_odd_cells plain_cells rarest_before
""")
_Kind = tuple[str, tuple[int, ...]]


def find_misplaced_cells(table: ProfiledTable) -> Candidates:
    if table.dataset.height < FEWEST_ROWS or len(table.columns) < 2:
        return Candidates.none()
    table.resources.report("Looking for misplaced cells")
    ignored = {
        at
        for at, name in enumerate(table.dataset.names)
        if name in (*table.settings.ignore, *table.dataset.withheld)
    }
    moves = [
        one
        for one in (*find_moves(table), *find_joined_cells(table))
        if ignored.isdisjoint(one.texts)
    ]
    if not moves:
        return Candidates.none()
    alike = Counter((move.way, tuple(move.texts)) for move in moves)
    numbers = {kind: number for number, kind in enumerate(alike)}
    dataset = table.dataset
    rows = dataset.rows_text(np.array([move.row for move in moves])).iter_rows()
    lines = []
    for move, old in zip(moves, rows, strict=True):
        kind = move.way, tuple(move.texts)
        about = move.measurements | {
            "loses_text": move.loses_text,
            "alike_moves": np.log(alike[kind]),
            "all_moves": np.log(len(moves) / dataset.height),
        }
        measured = {name: float(value) for name, value in about.items()}
        lines += [cell | measured | {"pattern": numbers[kind]} for cell in _cells(move, old)]
    if not lines:
        return Candidates.none()
    patterns = [pattern_of_moves(dataset.names, kind, rows) for kind, rows in alike.items()]
    return Candidates.of(patterns, **pl.DataFrame(lines, infer_schema_length=None).to_dict())


def _cells(move: Move, old: tuple[str, ...]) -> Iterator[dict[str, Any]]:
    if move.loses_text:  # Only a person can tell where that text belongs.
        yield {"row": int(move.row), "column": next(iter(move.texts))}
        return
    changed = {at: text for at, text in move.texts.items() if text != old[at]}
    for at, text in changed.items():
        change = {"suggestion": text, "effect": "replace", "linked": len(changed)}
        yield {"row": int(move.row), "column": at, **change}


def pattern_of_moves(names: list[str], kind: _Kind, rows: int) -> Pattern:
    way, columns = kind
    first, last = shown(names[columns[0]]), shown(names[columns[-1]])
    side = "right" if columns[0] < columns[-1] else "left"
    texts = {
        "exchange": f"{first} and {last} seem to be in each other's place",
        "shift": f"the cells from {first} to {last} seem to be shifted to the {side}",
        "join": f"{last} is blank, and seems to stand at the end of {first}",
    }
    involved = tuple(names[at] for at in columns)
    return Pattern("misplaced", f"{texts[way]}: {counted(rows, 'row')}", involved, seen=rows)
