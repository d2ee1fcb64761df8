"""Scanning tables with known errors, to collect measured candidates and whether each is right."""

import zlib
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
import polars as pl

from lowlift.evidence.contexts import reference
from lowlift.evidence.profiled import ProfiledTable
from lowlift.evidence.settings import Settings
from lowlift.runtime.resources import Resources
from lowlift.scanning.analysis import analyse
from lowlift.scoring.rivals import Places
from lowlift.scoring.trees import Features
from lowlift.table import Table
from lowlift.table.dataset import Dataset
from training.corpus import LONG_ROWS, USUAL_ROWS, Entry
from training.planting import Planter, plant_mixture, plant_one_kind

LONG_CELLS = 450_000
FOUND_TYPOS = 0.85
SAMPLED_SHARE = 0.06
EXCERPTS = 3


class Weighing(NamedTuple):
    """The candidates that the scorer was asked about at one time."""

    origin: str
    is_untouched: bool
    places: Places
    features: dict[str, np.ndarray]
    is_right: np.ndarray


@dataclass
class Recorder:
    """Stands in for the scorer. It respells most true typos, as the fitted one will."""

    entry: Entry
    planter: Planter
    weighings: list[Weighing] = field(default_factory=list)

    def confidences(
        self, places: Places, features: Features, suggestions: list[str | None]
    ) -> np.ndarray:
        truth, cells = (
            one[places.rows, places.columns] for one in (self.planter.truth, self.planter.cells)
        )
        is_right = (truth != cells) & [
            new is None or new.lower().split() == old.lower().split()
            for new, old in zip(suggestions, truth, strict=True)
        ]
        is_untouched = bool((self.planter.truth == self.planter.cells).all())
        narrow = {name: np.asarray(values, np.float32) for name, values in features.items()}
        self.weighings.append(Weighing(self.entry.origin, is_untouched, places, narrow, is_right))
        if len(self.weighings) > 1 or features["is_quick"][0] != 1:
            return np.zeros(len(is_right))
        return is_right * (self.planter.rng.random(len(is_right)) < FOUND_TYPOS) * 0.99


def collect(entry: Entry, seed: int) -> list[Weighing]:
    """The weighings of one table and of some parts of it, as they are and with errors."""
    whole = [] if entry.is_ledger else _collect_whole(entry, seed)
    return whole + _collect_excerpts(entry, seed)


def _collect_whole(entry: Entry, seed: int) -> list[Weighing]:
    rng = np.random.default_rng([seed, zlib.crc32(f"{entry.origin}/{entry.name}".encode())])
    whole = entry.load(LONG_ROWS)
    truth = whole if entry.is_generated else whole.head(USUAL_ROWS)
    copies = [(truth, _leave), (truth, plant_mixture)]
    if "fact0" in truth.columns:
        copies[1:] = [(truth, Planter.unreliable_sources)] * 2
    elif "entity" in truth.columns:
        copies.append((truth, partial(plant_mixture, dense_share=0.7)))
    elif entry.is_standard or "c0" in truth.columns:
        copies += [(truth, _contradict)] * (2 if truth.width * len(truth) < 50_000 else 1)
    if len(whole) > 2 * len(truth) and whole.width <= 22:
        longer = whole.head(LONG_CELLS // whole.width)
        copies += [(longer, _leave), (longer, _contradict), (longer, _contradict)]
    weighings = []
    for table, plant in copies:
        plant(planter := Planter(table, rng))
        source = "source" if plant is Planter.unreliable_sources else None
        weighings += _scan(entry, planter, Settings(source=source))
    return weighings


def _collect_excerpts(entry: Entry, seed: int) -> list[Weighing]:
    """With fewer columns, less of the evidence is redundant."""
    rng = np.random.default_rng([seed, 1, zlib.crc32(f"{entry.origin}/{entry.name}".encode())])
    whole = entry.load(LONG_ROWS)
    if "source" in whole.columns and entry.is_generated:
        return []
    weighings = []
    for _ in range(EXCERPTS):
        excerpt = whole if entry.is_ledger else _excerpt(whole, rng)
        for plant in [plant_one_kind] + [_leave] * (rng.random() < 0.3):
            plant(planter := Planter(excerpt, rng))
            weighings += _scan(entry, planter, Settings())
    return weighings


def _excerpt(table: pl.DataFrame, rng: np.random.Generator) -> pl.DataFrame:
    repeating = [one.name for one in table if one.n_unique() < len(one) / 2] or table.columns
    chosen = rng.permutation(repeating)[: rng.integers(3, 12)].tolist()
    height = min(int(np.exp(rng.uniform(np.log(400), np.log(8000)))), len(table))
    start = int(rng.integers(len(table) - height + 1))
    return table.select(name for name in table.columns if name in chosen).slice(start, height)


def _leave(_: Planter) -> None:
    """Plant nothing."""


def _contradict(planter: Planter) -> None:
    if planter.rng.random() < 0.25:
        planter.is_open &= planter.rng.random(len(planter.names)) < 0.3
    planter.contradictions(
        int(len(planter.cells) * planter.rng.choice([0.002, 0.005, 0.01, 0.01, 0.02])) + 1
    )


def _scan(entry: Entry, planter: Planter, settings: Settings) -> list[Weighing]:
    recorder = Recorder(entry, planter)
    dataset = Dataset.from_table(Table.from_text(planter.frame()))
    # The longest tables are counted in a sample, so some of these must be too.
    is_sampled = planter.rng.random() < (SAMPLED_SHARE if dataset.height < 10_000 else 0.2)
    with (
        patch.object(reference, "MOST_CELLS", 0 if is_sampled else reference.MOST_CELLS),
        patch.object(reference, "SAMPLED_ROWS", max(dataset.height // 5, 500)),
    ):
        analyse(ProfiledTable.of(dataset, settings, Resources(threads=1)), scorer=recorder)
    return recorder.weighings
