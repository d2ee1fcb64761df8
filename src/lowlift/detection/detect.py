"""A whole scan: profile the columns, gather each kind of evidence in turn, and decide.

Each kind sees the table with the confident changes of the kinds before it, so that one error is
not blamed twice.
"""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from lowlift.dataset import Dataset
from lowlift.detection.columns import Profile, Role, profile_column
from lowlift.detection.combinations import Combinations, find_combinations
from lowlift.detection.decisions import CELL, accepted_edits, decide, refuse_unsafe
from lowlift.detection.dependencies import Dependency
from lowlift.detection.duplicates import find_duplicates
from lowlift.detection.evidence import Evidence, Pattern
from lowlift.detection.groups import find_groups
from lowlift.detection.oddities import find_oddities
from lowlift.detection.settings import Settings
from lowlift.detection.spelling import find_spellings
from lowlift.detection.view import View, missing_items
from lowlift.resources import Resources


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


def detect(dataset: Dataset, settings: Settings, resources: Resources) -> Detection:
    protected = [
        dataset.position(name) for name in [*settings.protect, *filter(None, [settings.key])]
    ]
    profiles = _profile(dataset, settings, resources)
    key = _choose_key(dataset, profiles, settings)
    missing, original = missing_items(dataset, profiles), View.of(dataset, profiles)
    resources.report("Reading the values")
    oddities = find_oddities(dataset, profiles, missing)
    quantities = [
        at for at, profile in enumerate(profiles) if profile.is_mined and profile.notation
    ]
    frozen = oddities.cells.filter(pl.col("column").is_in(quantities)).select(CELL)
    parts: list[Evidence] = []

    def decided() -> pl.DataFrame:
        cells = _without_legitimate(Evidence.concatenate(parts), settings)
        return decide(_latest_first(cells), frozen, protected, settings.min_confidence)

    def current() -> View:
        return original.edited(*accepted_edits(decided()))

    if "spelling" in settings.evidence:
        parts.append(find_spellings(original, missing))
    dependencies: list[Dependency] = []
    if "group" in settings.evidence:
        evidence, dependencies = find_groups(current().source, profiles, missing, resources)
        parts.append(evidence)
    view, combinations = current(), None
    if len(view.columns):
        combinations = find_combinations(view, settings, resources)
        parts += [combinations.evidence] * ("combination" in settings.evidence)
    cells, later = decided(), [oddities]
    cells = cells.filter(cells["suggested_item"] != _held_items(dataset, cells))
    if combinations is not None:
        cells, exposed = refuse_unsafe(cells, original, combinations, settings, resources)
        later += [exposed] * ("combination" in settings.evidence)
    duplicates, repeated = find_duplicates(dataset, profiles, key)
    everything = Evidence.concatenate([*parts, *later, duplicates])
    listed = everything.cells.slice(sum(len(part.cells) for part in parts)).with_columns(
        accept=False,
        donor_row=pl.Series(
            np.append(np.full(sum(len(part.cells) for part in later), -1), repeated)
        ).replace(-1, None),
    )
    cells = pl.concat([cells, listed], how="diagonal").unique(
        CELL, keep="first", maintain_order=True
    )
    return Detection(
        *_rank(cells, everything.patterns), profiles, key, view, combinations, dependencies
    )


def _profile(dataset: Dataset, settings: Settings, resources: Resources) -> list[Profile]:
    for name in [*settings.ignore, *settings.bins]:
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


def _without_legitimate(evidence: Evidence, settings: Settings) -> pl.DataFrame:
    allowed = [dict(items) for items in settings.knowledge.legitimate]
    excused = [
        at
        for at, pattern in enumerate(evidence.patterns)
        if allowed and dict(pattern.items) in allowed
    ]
    return evidence.cells.filter(~pl.col("pattern").is_in(excused))


def _latest_first(cells: pl.DataFrame) -> pl.DataFrame:
    return cells


def _held_items(dataset: Dataset, cells: pl.DataFrame) -> pl.Series:
    return pl.Series(
        dataset.take(cells["row"].to_numpy())[np.arange(len(cells)), cells["column"].to_numpy()]
    )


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
