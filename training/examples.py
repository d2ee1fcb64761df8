"""Scanning tables with known errors, to collect measured candidates and whether each is right."""

import zlib
from dataclasses import dataclass, field
from typing import NamedTuple
from unittest.mock import patch

import numpy as np

from lowlift.detection.contexts import reference
from lowlift.detection.detect import detect
from lowlift.detection.settings import Settings
from lowlift.runtime.resources import Resources
from lowlift.scoring.rivals import Places
from lowlift.scoring.trees import Features
from lowlift.table import Table
from lowlift.table.dataset import Dataset
from training.corpus import LONG_ROWS, USUAL_ROWS, Entry
from training.planting import Planter, plant_mixture

FOUND_TYPOS = 0.85
SAMPLED_SHARE = 0.06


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
        if len(self.weighings) > 1 or not features["is_quick"][0]:
            return np.zeros(len(is_right))
        return is_right * (self.planter.rng.random(len(is_right)) < FOUND_TYPOS) * 0.99


def collect(entry: Entry, seed: int) -> list[Weighing]:
    """The weighings of one table as it is, and of some copies with errors."""
    rng = np.random.default_rng([seed, zlib.crc32(f"{entry.origin}/{entry.name}".encode())])
    whole = entry.load(LONG_ROWS)
    sizes = [USUAL_ROWS] * (4 if entry.is_standard else 3 if entry.is_generated else 2)
    if len(whole) > 3 * USUAL_ROWS and whole.width <= 15 and not entry.is_generated:
        sizes += [LONG_ROWS]
    weighings = []
    for copy, size in enumerate(sizes):
        truth = whole if entry.is_generated else whole.head(size)
        planter, settings = Planter(truth, rng), Settings()
        if copy and "fact0" in truth.columns:
            planter.unreliable_sources()
            settings = Settings(source="source")
        elif copy == (1 if "c0" in truth.columns else 2) or size == LONG_ROWS:
            planter.contradictions(int(len(truth) * rng.choice([0.002, 0.005, 0.01, 0.02])) + 1)
        elif copy:
            plant_mixture(planter)
        weighings += _scan(entry, planter, settings)
    return weighings


def _scan(entry: Entry, planter: Planter, settings: Settings) -> list[Weighing]:
    recorder, dataset = (
        Recorder(entry, planter),
        Dataset.from_table(Table.from_text(planter.frame())),
    )
    # The longest tables are counted in a sample, so some of these must be too.
    is_sampled = planter.rng.random() < (SAMPLED_SHARE if dataset.height < 10_000 else 0.2)
    with (
        patch.object(reference, "MOST_CELLS", 0 if is_sampled else reference.MOST_CELLS),
        patch.object(reference, "SAMPLED_ROWS", max(dataset.height // 5, 500)),
    ):
        detect(dataset, settings, Resources(threads=1), scorer=recorder)
    return recorder.weighings
