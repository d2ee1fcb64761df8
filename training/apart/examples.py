"""Running each detector on tables with planted errors, and noting which candidates are right."""

import zlib
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import polars as pl

from lowlift.detectors.catalogue import DETECTORS, Judging
from training.apart import junk, names, quantities
from training.corpus import Entry
from training.planting import Planter, profile

Plant = Callable[[Planter, int], None]

PLANTERS: dict[str, list[Plant]] = {
    "name": [names.other_names],
    "outlier": [
        quantities.far_values,
        quantities.lost_signs,
        quantities.extra_digits,
        quantities.shifted_decimal_marks,
        quantities.wrong_centuries,
        quantities.second_units,
        quantities.zeros_for_missing,
    ],
    "relation": [quantities.broken_relations],
    "junk": [junk.junk_categories, junk.junk_codes, junk.rare_categories],
    "misplaced": [junk.exchanged_cells, junk.exchanged_cells, junk.shifted_rows, junk.joined_cells],
}
COPIES = {"name": 2, "outlier": 3, "relation": 2, "junk": 3, "misplaced": 2}
MOST_ROWS, MOST_KEPT = 4000, 300
_PROPOSERS = {one.kinds[0]: one.propose for one in DETECTORS if one.judging is Judging.MEASUREMENTS}


class Batch(NamedTuple):
    """One detector's candidates in one table: their measurements, `is_right` and `weight`."""

    kind: str
    candidates: pl.DataFrame


def collect(entry: Entry, seed: int) -> list[Batch]:
    rng = np.random.default_rng([seed, 2, zlib.crc32(f"{entry.origin}/{entry.name}".encode())])
    truth = entry.load(MOST_ROWS)
    untouched = Planter(truth, rng)
    batches = [_batch(kind, untouched, True) for kind in PLANTERS]
    for kind, plants in PLANTERS.items():
        copies = COPIES[kind] + 2 * (kind == "name" and "name" in truth.columns)
        for at in rng.permutation(len(plants) * copies)[: copies + 2]:
            planter = untouched.copy()
            plants[at % len(plants)](
                planter, int(np.exp(rng.uniform(0, np.log(len(truth) / 80 + 2))))
            )
            if copies and (planter.cells != untouched.truth).any():
                batches.append(_batch(kind, planter))
                copies -= 1
    return [one for one in batches if len(one.candidates)]


def _batch(kind: str, planter: Planter, is_untouched: bool = False) -> Batch:
    table = planter.profiled if is_untouched else profile(planter.frame())
    found = _PROPOSERS[kind](table)
    cells = found.cells
    if cells.is_empty():
        return Batch(kind, cells)
    rows, columns = cells["row"].to_numpy(), cells["column"].to_numpy()
    cells = cells.with_columns(
        held=pl.Series(planter.cells[rows, columns].tolist(), dtype=pl.String)
    )
    # A value in many rows is one case, and so are the linked cells of a row.
    case = ["row", "pattern"] if kind == "misplaced" else ["column", "held", "suggestion"]
    case += ["row"] * (kind == "relation")
    labelled = cells.with_columns(is_right=pl.Series(_are_right(kind, planter, cells)))
    labelled = labelled.unique(case, keep="first", maintain_order=True)
    kept = labelled.sample(min(len(labelled), MOST_KEPT), seed=0)
    weight = len(labelled) / len(kept) / max(len(labelled) / 15, 1) ** 0.6
    candidates = kept.select(*found.measurements, "is_right", weight=weight)
    return Batch(kind, candidates)


def _are_right(kind: str, planter: Planter, cells: pl.DataFrame) -> list[bool]:
    is_wrong = planter.cells != planter.truth
    meanings = {
        at: dict(zip(planter.cells[:, at], planter.truth[:, at], strict=True))
        for at in (cells["column"].unique() if kind == "name" else ())
    }

    def is_right(row: int, column: int, suggestion: str | None) -> bool:
        true = planter.truth[row, column]
        if kind == "name":
            return meanings[column].get(suggestion) == true
        if kind == "misplaced" or (kind == "relation" and suggestion is None):
            return is_wrong[row].any()
        return is_wrong[row, column] and (suggestion is None or _is_same(suggestion, true))

    return [bool(is_right(*cell)) for cell in cells["row", "column", "suggestion"].iter_rows()]


def _is_same(text: str, true: str) -> bool:
    try:
        return bool(np.isclose(float(text), float(true), rtol=1e-4))
    except ValueError:
        return text == true
