"""An exact search for a row's nearest donors that skips most of them, by branch and bound.

Donors that share one of the row's rare values are looked up and measured. The others are sorted,
and walked as a trie with one level for each column. A branch is abandoned as soon as even its best
case would be too far.
"""

import math
from typing import NamedTuple

import numpy as np

from lowlift.arrays import Codes, Flags, Floats, Ints
from lowlift.runtime.jit import helper, kernel

LIN, OVERLAP, OCCURRENCE = range(3)
FEW_DONORS = 128
RARE_SHARE = 0.002


class Measure(NamedTuple):
    """A distance between two rows: the weighted sum of losses over the weighted sum of masses.

    A column's *loss* is 0 for a match and `loss_of` otherwise. Its *mass* is `mass_of` the one
    value plus `mass_of` the other. Columns that are not in `columns` add the two constants.
    """

    kind: int  # LIN, OVERLAP or OCCURRENCE
    columns: Ints
    weights: Floats  # one for each of `columns`
    support: Ints  # by item
    height: int
    constant_loss: float
    constant_mass: float
    least_weight: float


class Trie(NamedTuple):
    """The distinct donors, sorted so that those with a common prefix are adjacent.

    The last few columns, which have many values, are each sorted too, for looking up rare values.
    """

    items: Codes
    rows: Ints  # each donor's position in the dataset
    by_column: Codes  # for each of those last columns, the donors in order of their item there
    sorted_items: Codes  # the items in that order


class DonorQuery(NamedTuple):
    """The rows to find donors for. A donor must differ in one of the row's `open_columns`."""

    items: Codes
    open_columns: Flags
    wanted: Codes  # if not empty, the only items that may be offered, sorted, as one column


class _RowCache(NamedTuple):
    """The state of one row's search. The first four arrays are by item, filled in on first use."""

    met_in: Ints  # 1 + the row for which the item's entries were computed
    offers: Ints  # whether a donor with the item offers the row an acceptable change
    losses: Floats
    masses: Floats  # the item's mass minus that of the row's own value
    rare_weights: Floats  # the total weight of the rare columns from each column on
    is_rare: Flags  # by column, whether the row's value is rare, and so is looked up


class _Path(NamedTuple):
    """The stack of the walk through the trie, with an entry for each depth.

    The branch holds the donors from `starts` to `stops`, and `cursors` is where to resume, or -1 at
    first. The rest are totals so far, in which masses count the remaining columns as matches.
    """

    starts: Ints
    stops: Ints
    cursors: Ints
    offers: Ints
    losses: Floats
    masses: Floats


def find_nearest(
    trie: Trie, measure: Measure, query: DonorQuery, count: int
) -> tuple[Floats, Ints]:
    """Return, for each row of the query, the distances and trie indexes of its `count` nearest.

    They are in no order, and an unfilled slot has an infinite distance. Earlier rows win ties.
    """
    shape, depth, items = (len(query.items), count), trie.items.shape[1] + 1, len(measure.support)
    distances, donors = np.full(shape, np.inf), np.zeros(shape, np.int64)
    path = _Path(*np.empty((4, depth), np.int64), *np.empty((2, depth)))
    terms = np.zeros(items, np.int64), np.empty(items, np.int64), np.empty(items), np.empty(items)
    cache = _RowCache(*terms, np.zeros(depth), np.zeros(depth, np.bool_))
    if count:
        _search(trie, measure, query, cache, path, distances, donors)
    return distances, donors


@helper
def mass_of(kind: int, support: int, height: int) -> float:
    """What a value adds to the distance's denominator; for Lin, its information content."""
    return math.log(height / support) if kind == LIN else 0.5


@helper
def loss_of(kind: int, one: int, other: int, height: int) -> float:
    """What a mismatch costs, by the supports of the two values."""
    if kind == LIN:
        return math.log((one + other) / one * ((one + other) / other))
    if kind == OCCURRENCE:
        return 1 - 1 / (1 + math.log(height / one) * math.log(height / other))
    return 1.0


@helper
def _least_cost(kind: int, limit: float) -> float:
    """Return a lower bound on what a mismatch of weight 1 adds to loss − limit × mass.

    A donor is within the distance `limit` only if that difference is at most 0.
    """
    return max(math.log(4) * (1 - limit**2) if kind == LIN else 1.0 * (kind == OVERLAP), 0.0)


@helper
def _first_at_least(items: Codes, column: int, start: int, stop: int, item: int) -> int:
    while start < stop:
        middle = (start + stop) >> 1
        if items[middle, column] < item:
            start = middle + 1
        else:
            stop = middle
    return start


@helper
def _meet(
    measure: Measure, query: DonorQuery, cache: _RowCache, row: int, column: int, item: int
) -> None:
    """Compute and cache an item's loss, mass and offer against the row's own value."""
    kind, support, height, own = (
        measure.kind,
        measure.support,
        measure.height,
        query.items[row, column],
    )
    loss = 0.0 if item == own else loss_of(kind, support[own], support[item], height)
    mass = mass_of(kind, support[item], height) - mass_of(kind, support[own], height)
    cache.losses[item], cache.masses[item] = (
        measure.weights[column] * loss,
        measure.weights[column] * mass,
    )
    at = _first_at_least(query.wanted, 0, 0, len(query.wanted) - 1, item)
    is_wanted = len(query.wanted) == 0 or query.wanted[at, 0] == item
    cache.offers[item] = query.open_columns[row, column] and item != own and is_wanted
    cache.met_in[item] = row + 1


@helper
def _extend(
    measure: Measure,
    query: DonorQuery,
    cache: _RowCache,
    path: _Path,
    row: int,
    donor: Codes,
    start: int,
    stop: int,
) -> tuple[float, float, int]:
    """Add the donor's columns from `start` to `stop` to the path's totals at depth `start`.

    Return the loss, the mass, and whether any column so far offers a change.
    """
    loss, mass, offer = path.losses[start], path.masses[start], path.offers[start]
    for column in range(start, stop):
        at = np.uint32(donor[column])  # Unsigned indexes skip the test for negative ones.
        if cache.met_in[at] != row + 1:
            _meet(measure, query, cache, row, column, donor[column])
        loss, mass, offer = (
            loss + cache.losses[at],
            mass + cache.masses[at],
            offer | cache.offers[at],
        )
    return loss, mass, offer


@helper
def _mismatches(donor: Codes, own: Codes, first: int) -> int:
    count = 0
    for column in range(np.uint64(first), np.uint64(len(own))):
        count += donor[column] != own[column]
    return count


@helper
def _shares_rare_value(cache: _RowCache, donor: Codes, own: Codes, before: int) -> bool:
    shares = False
    for column in range(before):
        shares |= cache.is_rare[column] and donor[column] == own[column]
    return shares


@kernel
def _search(
    trie: Trie,
    measure: Measure,
    query: DonorQuery,
    cache: _RowCache,
    path: _Path,
    distances: Floats,
    donors: Ints,
) -> None:
    """Fill each row's heap of nearest donors: first from its rare values, and then by `_walk`."""
    width, top = trie.items.shape[1], len(trie.rows) * 0  # A plain 0 would compile callees twice.
    first_listed = width - trie.by_column.shape[1]
    for row in range(len(query.items)):
        own = query.items[row]
        path.losses[0], path.masses[0], path.offers[0] = (
            measure.constant_loss,
            measure.constant_mass + 1e-300,
            0,
        )
        for column in range(width - 1, -1, -1):
            support, weight = measure.support[own[column]], measure.weights[column]
            path.masses[0] += 2 * weight * mass_of(measure.kind, support, measure.height)
            cache.is_rare[column] = (
                column >= first_listed and support <= RARE_SHARE * measure.height + 8
            )
            cache.rare_weights[column] = (
                cache.rare_weights[column + 1] + weight * cache.is_rare[column]
            )
        for column in range(first_listed, width):
            listed, stop = column - first_listed, len(trie.rows) * cache.is_rare[column]
            at = _first_at_least(trie.sorted_items, listed, top, stop, own[column])
            while at < stop and trie.sorted_items[at, listed] == own[column]:
                donor = top + trie.by_column[at, listed]
                loss, mass, offer = _extend(
                    measure, query, cache, path, row, trie.items[donor], top, width
                )
                if offer and not _shares_rare_value(cache, trie.items[donor], own, column):
                    _keep(distances[row], donors[row], trie.rows, loss / mass, donor)
                at += 1
        _walk(trie, measure, query, cache, path, row, distances[row], donors[row])


@helper
def _walk(
    trie: Trie,
    measure: Measure,
    query: DonorQuery,
    cache: _RowCache,
    path: _Path,
    row: int,
    distances: Floats,
    donors: Ints,
) -> None:
    """Search the trie depth first for one row, skipping donors that its rare values found."""
    starts, stops, cursors, offers, losses, masses = path
    own, width, last_open = query.items[row], trie.items.shape[1], -1
    for column in range(width):
        last_open = column if query.open_columns[row, column] else last_open
    depth, starts[0], stops[0], cursors[0] = 0, 0, len(trie.rows), -1
    while depth >= 0:
        limit = min(distances[0], 1.0) + 1e-9
        cost, room = _least_cost(measure.kind, limit), limit * masses[depth] - losses[depth]
        start, end = max(cursors[depth], starts[depth]), stops[depth]
        if (
            start == end
            or cost * cache.rare_weights[depth] > room
            or (depth > last_open and not offers[depth])
        ):
            depth -= 1
        elif end - starts[depth] <= FEW_DONORS:
            # Counting mismatches is far cheaper than weighing them, and rules out most.
            for donor in range(start, end):
                if cost * measure.least_weight * _mismatches(trie.items[donor], own, depth) <= room:
                    loss, mass, offer = _extend(
                        measure, query, cache, path, row, trie.items[donor], depth, width
                    )
                    if (
                        offer
                        and loss <= limit * mass
                        and not _shares_rare_value(cache, trie.items[donor], own, width)
                    ):
                        _keep(distances, donors, trie.rows, loss / mass, donor)
            depth -= 1
        else:
            is_first = (
                cursors[depth] < 0
            )  # The row's own value goes first: it gives the best bound.
            item = own[depth] if is_first else trie.items[start, depth]
            first = _first_at_least(trie.items, depth, start, end, item) if is_first else start
            stop = _first_at_least(trie.items, depth, first, end, item + 1)
            cursors[depth] = start if is_first else stop
            if first < stop and is_first == (item == own[depth]):
                step = _extend(
                    measure, query, cache, path, row, trie.items[first], depth, depth + 1
                )
                depth += 1
                starts[depth], stops[depth], cursors[depth] = first, stop, -1
                losses[depth], masses[depth], offers[depth] = step


@helper
def _keep(distances: Floats, donors: Ints, rows: Ints, distance: float, donor: int) -> None:
    """Put a donor into a heap of the nearest, which has the furthest on top."""
    # Rounded, so that the order in which equal terms were added breaks no tie.
    distance = math.floor(distance * 1e11 + 0.5) / 1e11
    if (distance, rows[donor]) > (distances[0], rows[donors[0]]):
        return
    at = 0
    while 2 * at + 1 < len(distances):
        child, other = 2 * at + 1, min(2 * at + 2, len(distances) - 1)
        if (distances[other], rows[donors[other]]) > (distances[child], rows[donors[child]]):
            child = other
        if (distances[child], rows[donors[child]]) < (distance, rows[donor]):
            break
        distances[at], donors[at], at = distances[child], donors[child], child
    distances[at], donors[at] = distance, donor
