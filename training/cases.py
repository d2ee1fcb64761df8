"""Which copies of a correct table are scanned for examples, and which errors each one gets."""

import zlib
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
import polars as pl

from lowlift.evidence.settings import ContextLimits, Settings
from training.corpus import LONG_ROWS, USUAL_ROWS, Entry, Family
from training.generated.vocabulary import Random
from training.kinds import KINDS
from training.planting.correct import CorrectTable
from training.planting.planter import Planter, plant_mixture, plant_one_kind

LONG_CELLS = 450_000
SAMPLED_SHARE = 0.06
EXCERPTS = 3
OWN_FOREST_ROWS = 4000
# The candidates that have rivals, and the respellings that come before them.
RIVAL_EVIDENCE = ("spelling", "format", "group", "combination")


class Case(NamedTuple):
    """A table with known errors, and settings that run only the detectors that are to learn."""

    planter: Planter
    settings: Settings


def cases_of(entry: Entry, seed: int) -> Iterator[Case]:
    table, title = entry.load(LONG_ROWS), zlib.crc32(entry.title.encode())
    if entry.family in (Family.PUBLIC, Family.DEPENDENCIES, Family.REGISTER):
        yield from _whole(entry, table, np.random.default_rng([seed, title]))
    if entry.family not in (Family.NAMES_AND_AMOUNTS, Family.REGISTER):
        yield from _excerpts(entry, table, np.random.default_rng([seed, 1, title]))
    if entry.family in (Family.PUBLIC, Family.NAMES_AND_AMOUNTS):
        truth = table if entry.is_generated else table.head(OWN_FOREST_ROWS)
        yield from for_own_forests(truth, np.random.default_rng([seed, 2, title]))


def _whole(entry: Entry, whole: pl.DataFrame, rng: Random) -> Iterator[Case]:
    truth = whole if entry.is_generated else whole.head(USUAL_ROWS)
    plants = [_leave, plant_mixture]
    if "fact0" in truth.columns:
        plants[1:] = [Planter.unreliable_sources] * 2
    elif entry.family is Family.REGISTER:
        plants.append(_spoil_densely)
    elif "entity" in truth.columns:
        plants.append(partial(plant_mixture, dense_share=0.7))
    elif entry.is_standard or "c0" in truth.columns:
        plants += [_contradict] * (2 if truth.width * len(truth) < 50_000 else 1)
    copies = [(truth, plants)]
    if len(whole) > 2 * len(truth) and whole.width <= 22:
        copies.append((whole.head(LONG_CELLS // whole.width), [_leave, _contradict, _contradict]))
    for table, plants in copies:
        correct = CorrectTable(table)
        for plant in plants:
            plant(planter := Planter(correct, rng))
            yield _for_rivals(planter, "source" if plant is Planter.unreliable_sources else None)


def _excerpts(entry: Entry, whole: pl.DataFrame, rng: Random) -> Iterator[Case]:
    """With fewer columns, less of the evidence is redundant."""
    if "source" in whole.columns and entry.is_generated:
        return
    for _ in range(EXCERPTS):
        correct = CorrectTable(whole if entry.family is Family.LEDGER else _excerpt(whole, rng))
        for plant in [plant_one_kind] + [_leave] * (rng.random() < 0.3):
            plant(planter := Planter(correct, rng))
            yield _for_rivals(planter)


def _excerpt(table: pl.DataFrame, rng: Random) -> pl.DataFrame:
    repeating = [one.name for one in table if one.n_unique() < len(one) / 2] or table.columns
    chosen = rng.permutation(repeating)[: rng.integers(3, 12)].tolist()
    height = min(int(np.exp(rng.uniform(np.log(400), np.log(8000)))), len(table))
    start = int(rng.integers(len(table) - height + 1))
    return table.select(name for name in table.columns if name in chosen).slice(start, height)


def _leave(_: Planter) -> None:
    """Plant nothing."""


def _spoil_densely(planter: Planter) -> None:
    """Several kinds of error at once, so that a row's key and its witnesses are often wrong too."""
    rng = planter.rng
    kinds = [planter.exchanges, planter.swaps, planter.blanks, planter.slips, planter.typos]
    for kind in kinds:
        if rng.random() < 0.7:
            kind(int(planter.cells.size * rng.uniform(0.003, 0.035)))


def _contradict(planter: Planter) -> None:
    if planter.rng.random() < 0.25:
        planter.is_open &= planter.rng.random(len(planter.names)) < 0.3
    share = planter.rng.choice([0.002, 0.005, 0.01, 0.01, 0.02])
    planter.contradictions(int(len(planter.cells) * share) + 1)


def _for_rivals(planter: Planter, source: str | None = None) -> Case:
    height, limits = len(planter.cells), ContextLimits()
    # The longest tables are counted in a sample, so some of these must be too.
    if planter.rng.random() < (SAMPLED_SHARE if height < 10_000 else 0.2):
        limits = ContextLimits(most_cells=0, sampled_rows=max(height // 5, 500))
    return Case(planter, Settings(source=source, evidence=RIVAL_EVIDENCE, context_limits=limits))


def for_own_forests(truth: pl.DataFrame, rng: Random) -> Iterator[Case]:
    """The table as it is, and a few copies for each kind of evidence, with errors of that kind."""
    correct = CorrectTable(truth)
    yield Case(Planter(correct, rng), Settings(evidence=list(KINDS)))
    for name, kind in KINDS.items():
        copies = kind.copies + 2 * (name == "name" and "name" in truth.columns)
        for at in rng.permutation(len(kind.plants) * copies)[: copies + 2]:
            count = int(np.exp(rng.uniform(0, np.log(len(truth) / 80 + 2))))
            kind.plants[at % len(kind.plants)](planter := Planter(correct, rng), count)
            if copies and (planter.cells != correct.cells).any():
                yield Case(planter, Settings(evidence=[name]))
                copies -= 1
