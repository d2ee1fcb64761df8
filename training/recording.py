"""Scanning a table with a scorer that only records what it is asked, along with the truth."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

import numpy as np
import polars as pl

from lowlift.arrays import Flags, Floats
from lowlift.evidence.profiled import ProfiledTable
from lowlift.findings.cells import CELL, SuspectCells
from lowlift.scanning.analysis import run_detectors
from lowlift.scanning.judging import Judge
from lowlift.scoring.batches import Batches
from lowlift.scoring.features import Features
from lowlift.scoring.rivals import Places, Rivals
from lowlift.scoring.scorer import FIRST_PASS, Rated, Scorer
from lowlift.table.shards import itself
from training.generated.vocabulary import Random
from training.kinds import KINDS

FOUND_TYPOS = 0.85
RULE = "rule "  # before a rule's name, where a batch has its forest's


class Truth(Protocol):
    """What is known of a table's errors. Each source of examples has its own."""

    @property
    def has_errors(self) -> bool: ...

    def are_right(self, found: SuspectCells, forest: str) -> Floats:
        """1 if a cell is wrong and its suggestion, if any, is right; else 0, or NaN if unknown."""


class Batch(NamedTuple):
    """The candidates that one forest was asked about at one time, or that one rule gave."""

    forest: str
    origin: str
    has_errors: bool
    features: Features
    is_right: Flags
    places: Places | None  # for candidates that have rivals
    is_known: Flags | None = None  # for a real table, which candidates have a label

    @property
    def is_real(self) -> bool:
        return self.is_known is not None


def record(table: ProfiledTable, truth: Truth, origin: str, rng: Random) -> list[Batch]:
    """Scan a table with planted errors."""
    recorder = _Recorder(table, truth, origin, rng)
    run_detectors(table, Judge(recorder))
    return recorder.batches


def record_real(table: ProfiledTable, truth: Truth, origin: str, scorer: Scorer) -> list[Batch]:
    """Scan a real table. Only its listed findings have labels, so `scorer` respells its typos."""
    recorder = _RealRecorder(truth, origin, scorer)
    run_detectors(table, Judge(recorder))
    return list(recorder.batches.values())


def rated_at_once(
    found: SuspectCells,
    batches: Batches[Rivals],
    rate: Callable[[SuspectCells, Features, Places], Floats],
) -> Batches[Rated]:
    """Have a function rate the candidates of all batches together, in the order of `found`."""
    parts = batches.map(itself)
    at = np.concatenate([part.cells["at"].to_numpy() for part in parts])
    order, seen = np.argsort(at), [part.features for part in parts]
    features = {name: np.concatenate([own[name] for own in seen])[order] for name in seen[0]}
    fields = zip(*(part.places for part in parts), strict=True)
    places = Places(*(np.concatenate(own)[order] for own in fields))
    chances = np.zeros(len(found))
    chances[at[order]] = rate(found.with_cells(found.cells[at[order]]), features, places)
    return batches.derive(lambda batch: (batch, chances[batch.cells["at"].to_numpy()]))


def _narrowed(features: Features, kept: Flags | slice) -> Features:
    with np.errstate(over="ignore"):  # To a tree, infinity is as good as a huge number.
        return {name: values[kept].astype(np.float32) for name, values in features.items()}


@dataclass
class _RealRecorder:
    truth: Truth
    origin: str
    scorer: Scorer
    batches: dict[object, Batch] = field(default_factory=dict)

    def among_rivals(self, found: SuspectCells, batches: Batches[Rivals]) -> Batches[Rated]:
        if any(batches.map(lambda batch: batch.features["is_quick"][0] == 1)):
            return self.scorer.among_rivals(found, batches)
        return rated_at_once(found, batches, self._rate)

    def _rate(self, found: SuspectCells, features: Features, places: Places) -> Floats:
        self._note(FIRST_PASS, found, features, places)
        return np.zeros(len(found))

    def by_own_forest(self, found: SuspectCells, features: Features, kind: str) -> Floats:
        self._note(kind, found, features, None)
        return np.zeros(len(found))

    def by_rule(self, found: SuspectCells, rules: pl.Series) -> Floats:
        for rule in rules.drop_nulls().unique().sort():
            self._note(RULE + rule, found.filter(pl.lit(rules == rule)), {}, None)
        return np.full(len(found), np.nan)

    def _note(
        self, forest: str, found: SuspectCells, features: Features, places: Places | None
    ) -> None:
        is_right = self.truth.are_right(found, forest)
        is_known = ~np.isnan(is_right)
        if is_known.any():
            kept = slice(None) if places else is_known  # The second pass reads all the rivals.
            narrow, labels = _narrowed(features, kept), is_right[kept] == 1
            # A later round replaces an earlier, but an own forest has one round of many batches.
            self.batches[object() if forest in KINDS else forest] = Batch(
                forest, self.origin, True, narrow, labels, places, is_known[kept]
            )


@dataclass
class _Recorder:
    table: ProfiledTable
    truth: Truth
    origin: str
    rng: Random
    batches: list[Batch] = field(default_factory=list)

    def among_rivals(self, found: SuspectCells, batches: Batches[Rivals]) -> Batches[Rated]:
        return rated_at_once(found, batches, self._rate)

    def _rate(self, found: SuspectCells, features: Features, places: Places) -> Floats:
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

    def by_rule(self, found: SuspectCells, rules: pl.Series) -> Floats:
        return np.full(len(found), np.nan)

    def _note(
        self,
        forest: str,
        found: SuspectCells,
        features: Features,
        kept: Flags | slice,
        places: Places | None,
    ) -> Flags:
        is_right = self.truth.are_right(found, forest)[kept] == 1
        narrow = _narrowed(features, kept)
        self.batches.append(
            Batch(forest, self.origin, self.truth.has_errors, narrow, is_right, places)
        )
        return is_right
