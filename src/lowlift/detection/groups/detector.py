"""Evidence from groups: a value or blank that contradicts what the rest of its group agrees on."""

from functools import partial
from typing import NamedTuple

import numpy as np
import polars as pl

from lowlift.arrays import Codes, Flags, Floats
from lowlift.columns.profiles import Profile
from lowlift.detection.candidates import LEAST_LISTED, Evidence, chance_from_odds
from lowlift.detection.groups.dependencies import (
    Agreement,
    Dependency,
    count_dependency,
    measure_agreement,
)
from lowlift.detection.groups.dissent import Dissent, describe, find_dissent
from lowlift.detection.groups.error_chances import Rate, foreign_rate, slip_chances
from lowlift.detection.sources import find_conflicts
from lowlift.runtime.resources import Resources
from lowlift.table.dataset import Dataset

MOST_DETERMINANTS = 6
MOST_ROWS_COUNTED = 100_000_000  # dependencies × rows
LEAST_AGREEMENT = 0.85
KEY_TRUST = 5.0  # With nothing else to go by, a value is wrong this much more often than its key.
MINED_ROWS = 30  # With so many rows expected, mining sees the pair and can blame either cell.
SECOND_SLIP_CHANCE = 0.02


class Groups(NamedTuple):
    evidence: Evidence
    dependencies: list[Dependency]


def find_groups(
    dataset: Dataset, profiles: list[Profile], missing: Flags, resources: Resources
) -> Groups:
    agreement = measure_agreement(dataset, profiles, missing, resources)
    if (conflicts := find_conflicts(dataset, profiles, missing, agreement)) is not None:
        return Groups(conflicts, [])
    pairs = _strongest_pairs(agreement, max(MOST_ROWS_COUNTED // dataset.height, len(profiles)))
    counted = resources.map(
        "Counting groups", lambda pair: count_dependency(dataset, missing, *pair), pairs
    )
    dependencies = [one for one in counted if one.agreement >= LEAST_AGREEMENT]
    dissents = list(
        resources.map(
            "Weighing groups", partial(find_dissent, dataset, profiles, missing), dependencies
        )
    )
    memberships = {one: _membership(dataset, profiles, one, dissents) for one in dissents}
    rates = {one: foreign_rate(one, memberships[one]) for one in dissents}
    parts = []
    for dissent in (one for one in dissents if len(one.rows)):
        confidence = slip_chances(dataset, dissent, rates[dissent]) * memberships[dissent]
        confidence = np.minimum(confidence, _allowed_by_rivals(dissent, rates))
        listed = confidence >= LEAST_LISTED
        cells = (
            dissent.rows[listed],
            dissent.items[listed],
            dissent.usual[listed],
            confidence[listed],
        )
        parts.append(describe(dataset, dissent.dependency, *cells))
    return Groups(_share_mutual_doubt(Evidence.concatenate(parts), dataset), dependencies)


def _strongest_pairs(agreement: Agreement, most: int) -> list[tuple[int, int]]:
    """Each column's best determinant first, then each one's second best, and so on."""
    ranks = np.argsort(
        -agreement.beyond_chance * agreement.is_strong, axis=0, kind="stable"
    ).argsort(axis=0)
    pairs = np.argwhere(agreement.is_strong & (ranks < MOST_DETERMINANTS))
    return pairs[np.argsort(ranks[*pairs.T], kind="stable")[:most]].tolist()


def _membership(
    dataset: Dataset, profiles: list[Profile], dissent: Dissent, everyone: list[Dissent]
) -> Floats:
    """The chance that each row truly is of its group, going by the key's other dependents."""
    own, shares = dissent.dependency, dataset.supports[dissent.items] / dataset.height
    is_mined = all(profiles[at].is_mined for at in (own.determinant, own.dependent))
    expected = shares[:, own.determinant] * shares[:, own.dependent] * dataset.height
    trust = np.where(is_mined & (expected >= MINED_ROWS), 1, KEY_TRUST)
    # A wrong key would explain a foreign value, but not a blank or a typo.
    log_odds = np.log(np.where(dissent.is_foreign, trust, KEY_TRUST / SECOND_SLIP_CHANCE))
    for other in everyone:
        if other.dependency.determinant == own.determinant and other is not dissent:
            log_odds -= _is_backed(other.dependency, dissent.items) * np.log(
                shares[:, other.dependency.dependent]
            )
            log_odds += np.isin(dissent.rows, other.rows[other.is_foreign]) * np.log(
                SECOND_SLIP_CHANCE
            )
    return chance_from_odds(log_odds)


def _allowed_by_rivals(dissent: Dissent, rates: dict[Dissent, Rate]) -> Floats:
    """The most confidence that the column's other groupings leave to each row."""
    allowed, own_rate = np.ones(len(dissent.rows)), rates[dissent].share
    for rival, rate in rates.items():
        if rival.dependency.dependent != dissent.dependency.dependent or rival is dissent:
            continue
        # A cleaner grouping bounds the column's slips, so the rest here are true exceptions.
        slips = 2 * (rate.share + 1 / rate.exposure) / max(own_rate, 1e-9)
        allowed[dissent.is_foreign] = allowed[dissent.is_foreign].clip(max=slips)
        if rate.share <= 2 * own_rate + 0.01:
            allowed[_is_backed(rival.dependency, dissent.items)] = 0
    return allowed


def _is_backed(dependency: Dependency, items: Codes) -> Flags:
    """Whether each row's value is the usual one of its group, and other rows hold it too."""
    groups = dependency.groups_of(items)
    is_usual = dependency.usual_items[groups] == items[:, dependency.dependent]
    return is_usual & (dependency.usual_counts[groups] > 1)


def _share_mutual_doubt(evidence: Evidence, dataset: Dataset) -> Evidence:
    """Where a finding rests on a key that is itself suspect, only one of the two can be right."""
    keys = np.array([dataset.names.index(one.columns[0]) for one in evidence.patterns], np.int64)
    cells = evidence.cells.with_columns(key=keys[evidence.cells["pattern"].to_numpy()])
    doubts = cells.group_by("row", key="column").agg(doubt=pl.max("confidence"))
    own, doubt = pl.col("confidence"), pl.col("doubt").fill_null(0)
    cells = cells.join(doubts, on=["row", "key"], how="left", maintain_order="left")
    cells = cells.with_columns(confidence=own * (1 - doubt) / (1 - own * doubt))
    return Evidence(evidence.patterns, cells.drop("key", "doubt"))
