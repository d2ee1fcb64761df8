"""Coordinates that are off the globe, exchanged, or on the wrong side of it."""

import re
from collections.abc import Iterator

import numpy as np

from lowlift.arrays import Flags, Floats, Ints
from lowlift.detectors.candidates import Candidates
from lowlift.detectors.suspects import Suspect, by_column, one_pattern
from lowlift.domains import Latitudes, Longitudes
from lowlift.domains.column import ProfiledColumn
from lowlift.domains.standards.coordinates import FULL_CIRCLE, Coordinates
from lowlift.evidence.profiled import ProfiledTable
from lowlift.findings.patterns import Pattern
from lowlift.phrases import counted, shown
from lowlift.scoring.verdicts import Verdict

MOST_WRONG_SHARE = 0.1
MOST_SHARE = 1 - MOST_WRONG_SHARE
STRAY_SHARE = 0.002  # of the rows, which may lie in a gap
# A mended point lies this near to another, in degrees, and this many times nearer than it did.
NEAR, NEARER = 1.0, 10
MOST_PLACES, MOST_SUSPECTS = 4_000, 5_000


@by_column
def find_impossible_coordinates(column: ProfiledColumn) -> list[Suspect]:
    if not isinstance(domain := column.profile.domain, Coordinates):
        return []
    degrees = column.quantities
    runs_eastwards = isinstance(domain, Longitudes) and not (degrees < 0).any()
    is_beyond = np.abs(degrees) > (FULL_CIRCLE if runs_eastwards else domain.limit)
    if _share(column, is_beyond) > MOST_WRONG_SHARE:
        return []
    beyond = dict.fromkeys(np.flatnonzero(is_beyond).tolist())
    fault = f"{domain.kind} beyond {domain.limit} degrees"
    return one_pattern(column, "outlier", fault, beyond, "replace", Verdict.LIKELY)


def find_exchanged_coordinates(table: ProfiledTable) -> Candidates:
    return Candidates.concatenate(_exchanged(table, *pair) for pair in _pairs(table))


def find_lost_signs(table: ProfiledTable) -> Candidates:
    return Candidates.concatenate(
        _with_wrong_sign(table, *order) for pair in _pairs(table) for order in (pair, pair[::-1])
    )


def _pairs(table: ProfiledTable) -> Iterator[tuple[int, int]]:
    """Each column of latitudes, with its longitudes: the first with the first, and so on."""
    latitudes, longitudes = (
        [at for at in table.quantity_columns if isinstance(table.profiles[at].domain, kind)]
        for kind in (Latitudes, Longitudes)
    )
    if len(latitudes) == len(longitudes):
        yield from zip(latitudes, longitudes, strict=True)


def _exchanged(table: ProfiledTable, north: int, east: int) -> Candidates:
    latitudes, longitudes = table.columns[north], table.columns[east]
    is_impossible = np.abs(latitudes.quantities) > Latitudes.limit
    could_be_latitude = np.abs(longitudes.quantities) <= Latitudes.limit
    if min(_share(latitudes, is_impossible), _share(longitudes, could_be_latitude)) > MOST_SHARE:
        rows, points = _points_with(
            table, north, east, is_impossible
        )  # The headings are exchanged.
        rows = rows[np.abs(points[:, 1]) <= Latitudes.limit]
    else:
        is_odd = is_impossible | _is_far_out(latitudes)
        rows = _mended_by(table, north, east, is_odd, np.array([[0, 1], [1, 0]]))
    names = table.dataset.names[north], table.dataset.names[east]
    text = f"{shown(names[0])} and {shown(names[1])} seem to be in each other's place"
    pattern = Pattern("misplaced", f"{text}: {counted(len(rows), 'row')}", names, seen=len(rows))
    both = np.tile(rows, 2)
    return Candidates.of(
        [pattern],
        row=both,
        column=np.repeat([north, east], len(rows)),
        suggestion=table.dataset.cell_texts(both, np.repeat([east, north], len(rows))),
        pattern=0,
        effect="replace",
        verdict=Verdict.LIKELY,
        linked=2,
    )


def _with_wrong_sign(table: ProfiledTable, at: int, other: int) -> Candidates:
    column = table.columns[at]
    rows = _mended_by(table, at, other, _is_across_a_gap(column), np.diag([-1, 1]))
    if not len(rows):
        return Candidates.none()
    name, texts = column.profile.name, table.dataset.column_text(rows, at)
    text = f"{shown(name)} seems to have the wrong sign: {counted(len(rows), 'row')}"
    return Candidates.of(
        [Pattern("outlier", text, (name,), seen=len(rows))],
        row=rows,
        column=at,
        suggestion=list(map(_negated, texts)),
        pattern=0,
        effect="replace",
        verdict=Verdict.LIKELY,
    )


def _negated(text: str) -> str:
    unsigned, minuses = re.subn("[-−]", "", text, count=1)
    return unsigned if minuses else re.sub(r"^(\s*)\+?", r"\1-", text)


def _is_far_out(column: ProfiledColumn) -> Flags:
    degrees = column.quantities
    is_known = ~np.isnan(degrees)
    if not is_known.any():
        return is_known
    shares = [MOST_WRONG_SHARE, MOST_SHARE]
    low, high = np.quantile(
        degrees[is_known], shares, weights=column.counts[is_known], method="inverted_cdf"
    )
    return (degrees < low - (high - low)) | (degrees > high + (high - low))


def _is_across_a_gap(column: ProfiledColumn) -> Flags:
    """Whether a value has the rare sign, and the column does not reach across zero towards it."""
    degrees = column.quantities
    is_rare = min(degrees < 0, degrees > 0, key=lambda side: _share(column, side))
    if not 0 < _share(column, is_rare) <= MOST_WRONG_SHARE:
        return np.zeros_like(is_rare)
    sizes, is_placed = np.abs(degrees), np.abs(degrees) > 0  # Zero stands for no place.
    nearest = np.quantile(
        sizes[is_placed], STRAY_SHARE, weights=column.counts[is_placed], method="inverted_cdf"
    )
    return is_rare & (nearest > np.maximum(sizes / 4, NEAR))


def _mended_by(table: ProfiledTable, at: int, other: int, is_odd: Flags, move: Ints) -> Ints:
    """The rows with an odd value whose point comes to lie among the others, times this matrix."""
    if not 0 < table.columns[at].counts[is_odd].sum() <= MOST_SUSPECTS:
        return np.empty(0, np.int64)
    rows, points = _points_with(table, at, other, is_odd)
    usual = table.dataset.take(np.setdiff1d(table.sample, rows))
    places = table.quantities_in(usual, [at, other])
    places = np.unique(places[~np.isnan(places).any(axis=1)].round(2), axis=0)
    if not len(places):
        return np.empty(0, np.int64)
    places = places[:: len(places) // MOST_PLACES + 1]
    before, after = _distances(points, places), _distances(points @ move, places)
    return rows[(after <= NEAR) & (before > np.maximum(NEARER * after, NEAR))]


def _points_with(table: ProfiledTable, at: int, other: int, is_odd: Flags) -> tuple[Ints, Floats]:
    dataset = table.dataset
    rows, _ = dataset.rows_with((np.flatnonzero(is_odd) + dataset.offsets[at]).astype(np.int32))
    return rows, table.quantities_in(dataset.take(rows), [at, other])


def _distances(points: Floats, places: Floats) -> Floats:
    """From each point to the nearest place, in degrees."""
    return np.array([np.hypot(*(places - point).T).min() for point in points])


def _share(column: ProfiledColumn, is_counted: Flags) -> float:
    return float(column.known_counts[is_counted].sum() / max(column.known_rows, 1))
