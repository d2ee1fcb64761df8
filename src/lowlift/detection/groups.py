"""Evidence from groups: a value or a blank that contradicts what the rest of its group agrees on."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
import polars as pl

from lowlift.arrays import Codes, Flags, Floats, Ints
from lowlift.dataset import Dataset
from lowlift.detection.columns import Profile
from lowlift.detection.dependencies import Dependency, count_dependency, measure_agreement
from lowlift.detection.dissent import Dissent, describe, find_dissent
from lowlift.detection.evidence import Evidence, chance_from_odds
from lowlift.detection.sources import find_conflicts
from lowlift.resources import Resources

MOST_DETERMINANTS = 6
MOST_ROWS_COUNTED = 200_000_000  # dependencies × rows
LEAST_AGREEMENT = 0.85
KEY_TRUST = 5.0  # With nothing else to go by, the value is wrong this much more often than the key.
SECOND_SLIP_CHANCE = 0.02
LEAST_LISTED = 0.3


class Groups(NamedTuple):
    evidence: Evidence
    dependencies: list[Dependency]


def find_groups(
    dataset: Dataset, profiles: list[Profile], missing: Flags, resources: Resources
) -> Groups:
    agreement = measure_agreement(dataset, profiles, missing, resources)
    conflicts = find_conflicts(dataset, profiles, missing, agreement)
    if conflicts is not None:
        return Groups(conflicts, [])
    strength = agreement.beyond_chance * agreement.is_strong
    ranks = np.argsort(np.argsort(-strength, axis=0, kind="stable"), axis=0)
    pairs = np.argwhere(agreement.is_strong & (ranks < MOST_DETERMINANTS))
    pairs = pairs[
        np.argsort(ranks[*pairs.T], kind="stable")[
            : max(MOST_ROWS_COUNTED // dataset.height, len(profiles))
        ]
    ]
    counted = resources.map(
        "Counting groups", lambda pair: count_dependency(dataset, missing, *pair), pairs.tolist()
    )
    dependencies = [one for one in counted if one.agreement >= LEAST_AGREEMENT]
    dissents = list(
        resources.map(
            "Weighing groups",
            lambda one: find_dissent(dataset, profiles, missing, one),
            dependencies,
        )
    )
    by_dependent = defaultdict(list)
    for dissent in dissents:
        by_dependent[dissent.dependency.dependent].append(dissent)
    parts = [
        _judge(dataset, missing, dissent, dissents, by_dependent[dissent.dependency.dependent])
        for dissent in dissents
        if len(dissent.rows)
    ]
    return Groups(_one_way(Evidence.concatenate(parts), dataset), dependencies)


def _judge(
    dataset: Dataset,
    missing: Flags,
    dissent: Dissent,
    everyone: list[Dissent],
    rivals: list[Dissent],
) -> Evidence:
    """Weigh each dissenting row against what its other columns, and other groupings, say."""
    own, items = dissent.dependency, dataset.take(dissent.rows)
    others = [
        one
        for one in everyone
        if one.dependency.determinant == own.determinant and one is not dissent
    ]
    log_odds = np.where(
        dissent.is_foreign, np.log(KEY_TRUST), np.log(KEY_TRUST / SECOND_SLIP_CHANCE)
    )
    confidence = dissent.chances * chance_from_odds(
        log_odds + _membership(dataset, missing, dissent.rows, items, others)
    )
    for rival in rivals:
        if rival is not dissent:
            # A cleaner grouping bounds the column's slips, and shows this one to have exceptions.
            ratio = min(
                2 * (rival.foreign_rate + rival.rate_error) / max(dissent.foreign_rate, 1e-9), 1
            )
            confidence = np.minimum(confidence, np.where(dissent.is_foreign, ratio, 1))
            if rival.foreign_rate <= 2 * dissent.foreign_rate + 0.01:
                confidence[_is_backed(rival.dependency, items)] = 0
    listed = confidence >= LEAST_LISTED
    return describe(
        dataset,
        own,
        dissent.rows[listed],
        items[listed],
        own.usual_items[items[listed, own.determinant] - own.first_item],
        confidence[listed],
    )


def _membership(
    dataset: Dataset, missing: Flags, rows: Ints, items: Codes, others: list[Dissent]
) -> Floats:
    """The log odds, from the determinant's other dependents, that each row is truly in its group."""
    log_odds = np.zeros(len(items))
    for other in others:
        dependency = other.dependency
        groups, held = (
            items[:, dependency.determinant] - dependency.first_item,
            items[:, dependency.dependent],
        )
        agrees = (dependency.usual_items[groups] == held) & (dependency.usual_counts[groups] > 1)
        log_odds -= agrees * np.log(dataset.supports[held] / dataset.height)
        log_odds += np.isin(rows, other.rows[other.is_foreign]) * np.log(SECOND_SLIP_CHANCE)
    return log_odds


def _is_backed(dependency: Dependency, items: Codes) -> Flags:
    """Whether each row's value is the usual one of its group, and other rows hold it too."""
    groups = items[:, dependency.determinant] - dependency.first_item
    return (dependency.usual_items[groups] == items[:, dependency.dependent]) & (
        dependency.usual_counts[groups] > 1
    )


def _one_way(evidence: Evidence, dataset: Dataset) -> Evidence:
    """Where a finding rests on a key that is itself suspect, the two share the belief."""
    keys = np.array(
        [dataset.names.index(pattern.columns[0]) for pattern in evidence.patterns], np.int64
    )
    cells = evidence.cells.with_columns(key=keys[evidence.cells["pattern"].to_numpy()])
    doubts = cells.group_by("row", key="column").agg(doubt=pl.max("confidence"))
    own, doubt = pl.col("confidence"), pl.col("doubt").fill_null(0)
    shared = own * (1 - doubt) / (1 - own * doubt).clip(1e-9)
    cells = cells.join(doubts, on=["row", "key"], how="left", maintain_order="left")
    return Evidence(evidence.patterns, cells.with_columns(confidence=shared).drop("key", "doubt"))
