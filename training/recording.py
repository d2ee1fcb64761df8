"""Scanning a table with a scorer that only records what it is asked, along with the truth."""

from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

import numpy as np
import polars as pl

from lowlift.arrays import Flags, Floats
from lowlift.evidence.profiled import ProfiledTable
from lowlift.findings.cells import CELL, SuspectCells
from lowlift.scanning.analysis import run_detectors
from lowlift.scanning.judging import Judge
from lowlift.scoring.features import Features
from lowlift.scoring.rivals import Places
from lowlift.scoring.scorer import FIRST_PASS
from training.generated.vocabulary import Random
from training.kinds import KINDS

FOUND_TYPOS = 0.85


class Truth(Protocol):
    """What is known of a table's errors. Each source of examples has its own."""

    @property
    def has_errors(self) -> bool: ...

    def are_right(self, found: SuspectCells, forest: str) -> Flags:
        """Whether each cell is wrong and its suggestion, if any, is right."""


class Batch(NamedTuple):
    """The candidates that one forest was asked about at one time."""

    forest: str
    origin: str
    has_errors: bool
    features: Features
    is_right: Flags
    places: Places | None  # for candidates that have rivals


def record(table: ProfiledTable, truth: Truth, origin: str, rng: Random) -> list[Batch]:
    recorder = _Recorder(table, truth, origin, rng)
    run_detectors(table, Judge(recorder))
    return recorder.batches


@dataclass
class _Recorder:
    table: ProfiledTable
    truth: Truth
    origin: str
    rng: Random
    batches: list[Batch] = field(default_factory=list)

    def among_rivals(self, found: SuspectCells, features: Features, places: Places) -> Floats:
        is_right = self._note(FIRST_PASS, found, features, slice(None), places)
        if len(self.batches) > 1 or not features["is_quick"][0]:
            return np.zeros(len(found))
        # Respell most true typos, as the fitted scorer will, so that later rounds are true to life.
        return is_right * (self.rng.random(len(found)) < FOUND_TYPOS) * 0.99

    def by_own_forest(self, found: SuspectCells, features: Features, kind: str) -> Floats:
        held = self.table.dataset.cell_texts(*(found.cells[name].to_numpy() for name in CELL))
        is_first = pl.struct(KINDS[kind].alike_in).is_first_distinct()
        kept = found.cells.with_columns(held=held).select(is_first).to_series().to_numpy()
        self._note(kind, found, features, kept, None)
        return np.zeros(len(found))

    def _note(
        self,
        forest: str,
        found: SuspectCells,
        features: Features,
        kept: Flags | slice,
        places: Places | None,
    ) -> Flags:
        is_right = self.truth.are_right(found, forest)[kept]
        with np.errstate(over="ignore"):  # To a tree, infinity is as good as a huge number.
            narrow = {name: values[kept].astype(np.float32) for name, values in features.items()}
        self.batches.append(
            Batch(forest, self.origin, self.truth.has_errors, narrow, is_right, places)
        )
        return is_right
