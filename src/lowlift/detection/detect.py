"""A whole scan: profile the columns, gather each kind of evidence in turn, and decide.

Each kind sees the table with the confident changes of the kinds before it, so that one error is
not blamed twice.
"""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from lowlift.columns.profiles import Profile, Role, profile_column
from lowlift.columns.view import View, missing_items
from lowlift.detection.candidates import Evidence, Pattern
from lowlift.detection.combinations.detector import Combinations, find_combinations
from lowlift.detection.decisions import CELL, accepted_edits, decide, refuse_unsafe
from lowlift.detection.duplicates import find_duplicates
from lowlift.detection.groups.dependencies import Dependency
from lowlift.detection.groups.detector import find_groups
from lowlift.detection.oddities import find_oddities
from lowlift.detection.settings import Settings
from lowlift.detection.spelling import find_spellings
from lowlift.runtime.resources import Resources
from lowlift.table.dataset import Dataset


@dataclass(frozen=True)
class Detection:
    """`cells` are the findings by position, most confident first. Patterns count from 1.

    `view` is the table as it was mined, and `combinations` is None if it has no column to mine.
    """

    cells: pl.DataFrame
    patterns: dict[int, Pattern]
    profiles: list[Profile]
    key: int | None
    view: View
    combinations: Combinations | None
    dependencies: list[Dependency]


class _Stages:
    """The evidence so far, and what would be decided on it."""

    def __init__(self, view: View, settings: Settings, oddities: Evidence) -> None:
        self._view, self._settings = view, settings
        self.evidence = Evidence.concatenate([])
        self._stages = np.empty(0, np.int64)
        quantities = [at for at, profile in enumerate(view.profiles) if profile.is_quantity]
        self._left_alone = oddities.cells.filter(pl.col("column").is_in(quantities)).select(CELL)
        named = [*settings.protect, *([] if settings.key is None else [settings.key])]
        self._protected = list(map(view.source.position, named))

    def add(self, evidence: Evidence) -> None:
        stage = self._stages.max(initial=-1) + 1
        self._stages = np.append(self._stages, np.full(len(evidence.cells), stage))
        self.evidence = Evidence.concatenate([self.evidence, evidence])

    def decided(self) -> pl.DataFrame:
        legitimate = list(map(dict, self._settings.knowledge.legitimate))
        excused = [at for at, one in enumerate(self.evidence.patterns) if one.items in legitimate]
        cells = self.evidence.cells.with_columns(stage=self._stages).filter(
            ~pl.col("pattern").is_in(excused)
        )
        cells = cells.join(self._left_alone, on=CELL, how="anti", maintain_order="left")
        cells = decide(cells, self._protected, self._settings.min_confidence)
        # A later stage may have changed a cell back.
        rows, columns = (cells[name].to_numpy() for name in CELL)
        held = self._view.source.take(rows)[np.arange(len(rows)), columns]
        return cells.filter(cells["suggested_item"].to_numpy() != held)

    def current(self) -> View:
        return self._view.edited(*accepted_edits(self.decided()))


def detect(dataset: Dataset, settings: Settings, resources: Resources) -> Detection:
    profiles = _profile(dataset, settings, resources)
    key = _choose_key(dataset, profiles, settings)
    resources.report("Reading the values")
    missing, original = missing_items(dataset, profiles), View.of(dataset, profiles)
    listed = [find_oddities(dataset, profiles, missing), find_duplicates(dataset, profiles, key)]
    stages = _Stages(original, settings, listed[0])
    dependencies: list[Dependency] = []
    if "spelling" in settings.evidence:
        stages.add(find_spellings(original, missing))
    if "group" in settings.evidence:
        evidence, dependencies = find_groups(stages.current().source, profiles, missing, resources)
        stages.add(evidence)
    view, combinations = stages.current(), None
    if len(view.columns):
        combinations = find_combinations(view, settings, resources)
        if "combination" in settings.evidence:
            stages.add(combinations.evidence)
    cells = stages.decided()
    if combinations is not None:
        cells, exposed = refuse_unsafe(cells, original, combinations, settings, resources)
        listed += [exposed] if "combination" in settings.evidence else []
    everything = Evidence.concatenate([stages.evidence, *listed])
    others = everything.cells.slice(len(stages.evidence.cells)).with_columns(accept=False)
    cells = pl.concat([cells, others]).unique(CELL, keep="first", maintain_order=True)
    return Detection(
        *_rank(cells, everything.patterns), profiles, key, view, combinations, dependencies
    )


def _profile(dataset: Dataset, settings: Settings, resources: Resources) -> list[Profile]:
    for name in [*settings.ignore, *settings.bins, *settings.protect]:
        dataset.position(name)

    def profile(column: int) -> Profile:
        name = dataset.names[column]
        if name in settings.ignore:
            return Profile(name, Role.IGNORED, "you asked to ignore it")
        own = profile_column(
            name,
            dataset.values[column],
            dataset.counts[column],
            settings.missing,
            settings.bins.get(name),
        )
        if name == settings.key:
            return replace(own, role=Role.KEY, reason="you named it as the key")
        known = settings.knowledge.profiles.get(name)
        if known is None or name in settings.bins:
            return own
        return replace(
            known,
            missing=tuple(dict.fromkeys([*own.missing, *known.missing])),
            notation=known.notation and (own.notation or known.notation),
        )

    return list(resources.map("Reading the columns", profile, range(len(dataset.names))))


def _choose_key(dataset: Dataset, profiles: list[Profile], settings: Settings) -> int | None:
    """The given key, or the first column of short values that nearly never repeat or lack."""
    if settings.key is not None:
        return dataset.position(settings.key)
    for column, profile in enumerate(profiles):
        values = dataset.values[column]
        if (
            profile.role is Role.KEY
            and len(values) > 0.9 * dataset.height
            and (values.head(100).str.len_chars() <= 40).all()
        ):
            return column
    return None


def _rank(cells: pl.DataFrame, patterns: list[Pattern]) -> tuple[pl.DataFrame, dict[int, Pattern]]:
    """Sort the findings, and number the patterns by how many wrong cells each probably has."""
    weight = cells.group_by("pattern").agg(
        pl.col("accept").sum(), (pl.col("confidence") * 1000).round().sum()
    )
    order = weight.sort(-pl.col("accept").cast(int), -pl.col("confidence"), "pattern")[
        "pattern"
    ].to_numpy()
    numbers = np.zeros(len(patterns), np.int64)
    numbers[order] = np.arange(1, len(order) + 1)
    at = cells["pattern"].to_numpy()
    kinds = pl.Series([pattern.kind for pattern in patterns], dtype=pl.String)
    cells = cells.with_columns(kind=kinds.gather(at), pattern=numbers[at])
    return cells.sort(-pl.col("confidence"), *CELL), {
        number: patterns[at] for number, at in enumerate(order, 1)
    }
