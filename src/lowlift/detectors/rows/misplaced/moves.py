"""Rows whose cells would fit their columns far better if two were exchanged, or a run shifted."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations, compress, pairwise
from typing import NamedTuple

import numpy as np

from lowlift.arrays import Codes, Flags
from lowlift.detectors.rows.misplaced.suspects import Fit, Suspects
from lowlift.evidence.profiled import ProfiledTable

MOST_ODD_CELLS = 4  # Exchanges are tried among this many of a row's oddest cells.
LEAST_GAIN = 5.0
_NUMBER = re.compile(r" *-?\d[\d.,]* *")


class Move(NamedTuple):
    """A rearrangement of the cells of one row."""

    row: int
    way: str  # "exchange", "shift" or "join"
    texts: dict[int, str]  # the new texts, by column
    measurements: dict[str, float]
    loses_text: bool = False  # whether a shift would overwrite a text that has nowhere to go


def find_moves(table: ProfiledTable) -> list[Move]:
    suspects = Suspects(table)
    if not len(suspects.rows):
        return []
    moves = [*_exchanges(suspects), *_shifts(suspects, 1), *_shifts(suspects, -1)]
    by_gain = sorted(moves, key=lambda move: move.measurements["gain"])
    moves = list({move.row: move for move in by_gain}.values())
    if suspects.is_cut_short and len(moves) > len(suspects.rows) / 2:
        note = f"only the {len(suspects.rows):,} oddest rows were searched for misplaced cells"
        table.notes.append(note)
    return moves


def _exchanges(suspects: Suspects) -> Iterator[Move]:
    oddest = np.argsort(suspects.own * suspects.is_odd, axis=1, kind="stable")[:, :MOST_ODD_CELLS]
    pairs = np.sort(oddest[:, list(combinations(range(oddest.shape[1]), 2))], axis=2)
    are_odd = suspects.is_odd[np.arange(len(pairs))[:, None, None], pairs].all(axis=2)
    places, pairs = np.nonzero(are_odd)[0], pairs[are_odd]
    fit = suspects.fit(places[:, None], pairs[:, ::-1], pairs)
    is_better = (fit.gains.sum(axis=1) > LEAST_GAIN) & (fit.gains.min(axis=1) > -1)
    # Either both texts plainly belong in the other column, or one does and the other is blank.
    is_plain = fit.is_plain | suspects.is_blank[places[:, None], pairs[:, ::-1]]
    by_pair = defaultdict(list)
    for at in np.flatnonzero(is_better & is_plain.all(axis=1) & fit.is_plain.any(axis=1)).tolist():
        by_pair[tuple(pairs[at].tolist())].append(at)
    for (first, second), chosen in sorted(by_pair.items()):
        items = suspects.items[places[chosen, None], [first, second]]
        for at in compress(chosen, _are_only_here(suspects.table, items)):
            place = int(places[at])
            old = suspects.texts(place)
            measured = _measure(suspects, place, [first, second], fit.part(at))
            texts = {first: old[second], second: old[first]}
            yield Move(suspects.rows[place], "exchange", texts, measured)


def _are_only_here(table: ProfiledTable, items: Codes) -> Flags:
    """Whether, for each row of items, at least half of each value's occurrences are in `items`.

    A value that mostly occurs in other rows is merely rare, not misplaced.
    """
    _, at, counts = np.unique(items, return_inverse=True, return_counts=True)
    is_confined = table.dataset.supports[items] <= 2 * counts[at]
    return np.logical_and.reduce(is_confined | table.missing[items], axis=1)


def _shifts(suspects: Suspects, step: int) -> Iterator[Move]:
    """Yield moves for runs of cells that slid one column right (`step` 1) or left (`step` -1)."""
    order, places = np.arange(suspects.own.shape[1])[::step], np.arange(len(suspects.rows))
    fit = suspects.fit(places[:, None], order[1:], order[:-1])
    totals = np.cumsum(np.pad(fit.gains, [(0, 0), (1, 0)]), axis=1)
    is_blank = suspects.is_blank[:, order]
    # A run that starts at a blank loses no text.
    starts = totals - 3 * is_blank
    best = totals - np.minimum.accumulate(starts, axis=1)
    for place in np.flatnonzero(best.max(axis=1) > 2 * LEAST_GAIN).tolist():
        stop = int(best[place].argmax())
        start = int(starts[place, : stop + 1].argmin())
        run = fit.part((place, slice(start, stop)))
        if run.is_plain.sum() < 2:
            continue
        old, columns = suspects.texts(place), order[start : stop + 1].tolist()
        # Numbers that rise along a row fit the next column too, if all are large or all small.
        if all(
            suspects.table.columns[at].number_style and _NUMBER.fullmatch(old[at]) for at in columns
        ):
            continue
        texts = {at: old[later] for at, later in pairwise([*columns, columns[0]])}
        measured = _measure(suspects, place, columns, run)
        yield Move(suspects.rows[place], "shift", texts, measured, not is_blank[place, start])


def _measure(suspects: Suspects, place: int, columns: list[int], fit: Fit) -> dict[str, float]:
    dataset = suspects.table.dataset
    return {
        "gain": fit.gains.sum(),
        "least_gain": fit.gains.min(),
        "mean_gain": fit.gains.mean(),
        "cells": len(columns),
        "plain_cells": fit.is_plain.sum(),
        "columns_apart": abs(columns[-1] - columns[0]),
        "known_after": fit.is_known.mean(),
        "rarest_before": dataset.supports[suspects.items[place, columns]].min(),
        "blanks": suspects.is_blank[place, columns].sum(),
        "other_odd_cells": np.delete(suspects.is_odd[place], columns).sum(),
    }
