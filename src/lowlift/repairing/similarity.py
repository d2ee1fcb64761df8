"""How alike two rows are, and the search for a row's nearest donors.

Every measure has the form 1 − Σ loss / Σ mass, summed over the columns. Each value has a mass,
and two values that differ have a loss. The search walks the donors as a sorted trie, and leaves
a branch as soon as even a perfect match on the remaining columns would be too far.
"""

import math
from collections.abc import Mapping
from typing import NamedTuple, get_args

import numpy as np

from lowlift.arrays import Codes, Flags, Floats, Ints
from lowlift.dataset import Dataset
from lowlift.errors import LowliftError
from lowlift.jit import helper, lean_kernel
from lowlift.options import SimilarityName

LIN, OVERLAP, OCCURRENCE = range(3)
FEW_DONORS = 24


class Similarity(NamedTuple):
    """A measure on the columns in which some value repeats, fewest values first.

    The other columns add the same loss and mass to every pair of rows.
    """

    kind: int
    columns: Ints
    weights: Floats
    support: Ints
    height: int
    constant_loss: float
    constant_mass: float

    @classmethod
    def of(
        cls, dataset: Dataset, name: SimilarityName, weights: Mapping[str, float]
    ) -> "Similarity":
        names = get_args(SimilarityName)
        if name not in names:
            raise LowliftError(f"similarity must be one of {', '.join(names)}, not {name!r}")
        by_column = np.ones(len(dataset.names))
        for column, weight in weights.items():
            if not 0 <= weight < math.inf:
                raise LowliftError(f"the weight of {column!r} must be 0 or more, not {weight}")
            by_column[dataset.position(column)] = weight
        kind, height = names.index(name), dataset.height
        sizes = np.array([np.count_nonzero(counts) for counts in dataset.counts])
        order = np.argsort(sizes, kind="stable")
        columns, unique_weight = order[sizes[order] < height], by_column[sizes == height].sum()
        loss, mass = _loss.py_func(kind, 1, 1, height), 2 * _mass.py_func(kind, 1, height)  # type: ignore[attr-defined]
        constants = unique_weight * loss, unique_weight * mass
        return cls(kind, columns, by_column[columns], dataset.supports, height, *constants)


class Wish(NamedTuple):
    """Rows that each want a donor with another value in one of their open columns."""

    items: Codes
    open_columns: Flags
    wanted: Codes  # a sorted column of the only items that count; empty if any does


class Nearest(NamedTuple):
    """For each row its donors, nearest first. A distance is 1 − similarity; infinite for none."""

    distances: Floats
    donors: Ints


class _Path(NamedTuple):
    """The walk's state at each depth. Masses count the remaining columns as matches."""

    starts: Ints
    stops: Ints
    cursors: Ints
    offers: Ints
    losses: Floats
    masses: Floats


class _Terms(NamedTuple):
    """What each item adds against the current row, worked out when first met."""

    met_in: Ints
    offers: Ints
    losses: Floats
    masses: Floats


def find_nearest(trie: Codes, rows: Ints, measure: Similarity, wish: Wish, count: int) -> Nearest:
    """Search distinct, sorted donors, one a row of `trie`. Ties go to the earlier row."""
    shape, depth, items = (len(wish.items), count), trie.shape[1] + 1, len(measure.support)
    nearest = Nearest(np.full(shape, np.inf), np.zeros(shape, np.int64))
    path = _Path(*np.empty((4, depth), np.int64), *np.empty((2, depth)))
    terms = _Terms(np.zeros(items, np.int64), np.empty(items, np.int64), *np.empty((2, items)))
    if len(rows):
        _search(trie, rows, measure, wish, path, terms, nearest)
    return nearest


@helper
def _mass(kind: int, support: int, height: int) -> float:
    return math.log(height / support) if kind == LIN else 0.5


@helper
def _loss(kind: int, one: int, other: int, height: int) -> float:
    if kind == LIN:
        return math.log((one + other) / one * ((one + other) / other))
    if kind == OCCURRENCE:
        return 1 - 1 / (1 + math.log(height / one) * math.log(height / other))
    return 1.0


@helper
def _first_at_least(trie: Codes, column: int, start: int, stop: int, item: int) -> int:
    while start < stop:
        middle = (start + stop) >> 1
        if trie[middle, column] < item:
            start = middle + 1
        else:
            stop = middle
    return start


@helper
def _meet(measure: Similarity, wish: Wish, terms: _Terms, row: int, column: int, item: int) -> None:
    kind, _, weights, support, height, _, _ = measure
    own = wish.items[row, column]
    loss = 0.0 if item == own else _loss(kind, support[own], support[item], height)
    mass = _mass(kind, support[item], height) - _mass(kind, support[own], height)
    terms.losses[item], terms.masses[item] = weights[column] * loss, weights[column] * mass
    at = _first_at_least(wish.wanted, 0, 0, len(wish.wanted) - 1, item)
    is_wanted = len(wish.wanted) == 0 or wish.wanted[at, 0] == item
    terms.offers[item] = wish.open_columns[row, column] and item != own and is_wanted
    terms.met_in[item] = row + 1


@lean_kernel
def _search(
    trie: Codes,
    rows: Ints,
    measure: Similarity,
    wish: Wish,
    path: _Path,
    terms: _Terms,
    nearest: Nearest,
) -> None:
    starts, stops, cursors, offers, losses, masses = path
    width = trie.shape[1]
    for row in range(len(wish.items)):
        own, distances, donors = wish.items[row], nearest.distances[row], nearest.donors[row]
        losses[0], masses[0], last_open = measure.constant_loss, measure.constant_mass + 1e-300, -1
        for column in range(width):
            mass = _mass(measure.kind, measure.support[own[column]], measure.height)
            masses[0] += 2 * measure.weights[column] * mass
            last_open = column if wish.open_columns[row, column] else last_open
        depth, starts[0], stops[0], cursors[0], offers[0] = 0, 0, len(rows), -1, 0
        while depth >= 0:
            limit = min(distances[-1], 1.0) + 1e-9
            is_few = stops[depth] - starts[depth] <= FEW_DONORS
            start = max(cursors[depth], starts[depth])
            if start == stops[depth] or (depth > last_open and not offers[depth]):
                depth -= 1
                continue
            if is_few:  # Take each donor to its end.
                stop = cursors[depth] = start + 1
            elif cursors[depth] < 0:  # The row's own value goes first: it gives the best bound.
                cursors[depth] = start
                start = _first_at_least(trie, depth, start, stops[depth], own[depth])
                stop = _first_at_least(trie, depth, start, stops[depth], own[depth] + 1)
                if start == stop:
                    continue
            else:
                item = trie[start, depth]
                stop = cursors[depth] = _first_at_least(trie, depth, start, stops[depth], item + 1)
                if item == own[depth]:
                    continue
            loss, mass, offer = losses[depth], masses[depth], offers[depth]
            for column in range(depth, width if is_few else depth + 1):
                item = trie[start, column]
                at = np.uint32(item)  # Unsigned indexes skip the test for negative ones.
                if terms.met_in[at] != row + 1:
                    _meet(measure, wish, terms, row, column, item)
                loss, mass = loss + terms.losses[at], mass + terms.masses[at]
                offer |= terms.offers[at]
            if loss > limit * mass:
                continue
            if not is_few:
                depth += 1
                starts[depth], stops[depth], cursors[depth] = start, stop, -1
                losses[depth], masses[depth], offers[depth] = loss, mass, offer
            elif offer:
                _insert(distances, donors, rows, loss / mass, start)


@helper
def _insert(distances: Floats, donors: Ints, rows: Ints, distance: float, donor: int) -> None:
    # Rounded, so that the order in which equal terms were added breaks no tie.
    distance = math.floor(distance * 1e11 + 0.5) / 1e11
    at = len(distances)
    while at and (
        distance < distances[at - 1]
        or (distance == distances[at - 1] and rows[donor] < rows[donors[at - 1]])
    ):
        at -= 1
        if at + 1 < len(distances):
            distances[at + 1], donors[at + 1] = distances[at], donors[at]
    if at < len(distances):
        distances[at], donors[at] = distance, donor
