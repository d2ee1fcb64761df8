"""Evidence from groups: a value or blank that contradicts what the rest of its group agrees on."""

from functools import partial

import numpy as np
import polars as pl

from lowlift.arrays import Codes, Flags, Floats
from lowlift.columns.profiles import Profile
from lowlift.detection.arithmetic import chance_from_odds
from lowlift.detection.candidates import LEAST_LISTED, Candidates
from lowlift.detection.groups.dependencies import (
    Dependency,
    find_dependencies,
)
from lowlift.detection.groups.dissent import Dissent, describe, find_dissent
from lowlift.detection.groups.error_chances import Rate, foreign_rate, slip_chances
from lowlift.detection.profiled import ProfiledTable
from lowlift.table.dataset import Dataset

KEY_TRUST = 5.0  # With nothing else to go by, a value is wrong this much more often than its key.
MINED_ROWS = 30  # With so many rows expected, mining sees the pair and can blame either cell.
SECOND_SLIP_CHANCE = 0.02


def find_group_dissent(table: ProfiledTable) -> Candidates:
    dataset, profiles, missing, resources = (
        table.dataset,
        table.profiles,
        table.missing,
        table.resources,
    )
    dependencies = table.cached(find_dependencies)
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
            dissent.is_typo[listed],
        )
        parts.append(describe(table, dissent.dependency, *cells))
    return _share_mutual_doubt(Candidates.concatenate(parts), dataset)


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


def _share_mutual_doubt(evidence: Candidates, dataset: Dataset) -> Candidates:
    """Where a finding rests on a key that is itself suspect, only one of the two can be right."""
    if evidence.cells.is_empty():
        return evidence
    keys = np.array([dataset.names.index(one.columns[0]) for one in evidence.patterns], np.int64)
    cells = evidence.cells.with_columns(key=keys[evidence.cells["pattern"].to_numpy()])
    doubts = cells.group_by("row", key="column").agg(doubt=pl.max("confidence"))
    own, doubt = pl.col("confidence"), pl.col("doubt").fill_null(0)
    cells = cells.join(doubts, on=["row", "key"], how="left", maintain_order="left")
    cells = cells.with_columns(confidence=own * (1 - doubt) / (1 - own * doubt))
    return Candidates(evidence.patterns, cells.drop("key", "doubt"))
