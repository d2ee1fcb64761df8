"""Candidates are weighed in batches, which must not show in any result."""

from dataclasses import replace
from fractions import Fraction

import numpy as np
import polars as pl
import pytest

import lowlift
from lowlift.runtime.resources import Resources
from lowlift.scoring.batches import in_batches
from lowlift.scoring.sums import Sums
from lowlift.table.dataset import Block
from lowlift.table.shards import LocalShards, itself
from training.cases import cases_of
from training.collecting import batches_of
from training.corpus import Entry, Family
from training.planting.correct import CorrectTable


def test_sums_are_the_same_in_any_order_and_any_parts():
    rng = np.random.default_rng(0)
    keys, weights = rng.integers(-3, 4, 500) * 2, rng.normal(size=500)
    parts = np.array_split(rng.permutation(500), 7)
    whole, wanted = Sums.of(keys, weights), np.arange(-9, 10)
    merged = Sums.merged(Sums.of(keys[own], weights[own]) for own in parts)
    assert merged.at(wanted).tolist() == whole.at(wanted).tolist()
    exact = [float(sum(map(Fraction, weights[keys == key]))) for key in wanted]
    assert whole.at(wanted) == pytest.approx(exact)
    assert whole.total == pytest.approx(sum(exact))


def test_a_batch_has_whole_rows_of_one_shard(monkeypatch):
    monkeypatch.setattr("lowlift.scoring.batches.BATCH_SIZE", 3)
    dataset = CorrectTable(pl.DataFrame({"a": [*"abcabcab"], "b": [*"xxyyzzxx"]})).profiled.dataset
    ((_, codes),) = dataset.blocks.map(itself)
    cuts = [(0, 5), (5, 5), (5, 6), (6, 8)]
    blocks = [Block(start, [own[start:stop] for own in codes]) for start, stop in cuts]
    cells = pl.DataFrame({"row": [7, 4, 0, 2, 2, 0, 2, 2, 3, 6]}).with_row_index("at")
    sharded = replace(dataset, blocks=LocalShards(blocks))
    batches = sorted(
        in_batches(cells, sharded, Resources()).map(itself), key=lambda one: one.rows[0]
    )
    assert [one.cells["at"].to_list() for one in batches] == [[2, 5], [3, 4, 6, 7], [1, 8], [0, 9]]
    for batch in batches:
        assert batch.items.tolist() == dataset.take(batch.rows).tolist()


def test_training_sees_the_same_candidates_and_features_in_small_batches(monkeypatch):
    def recorded():
        cases = list(cases_of(Entry.generated(Family.DEPENDENCIES, 3), 0))[1:2]
        return [one for one in batches_of(cases, "generated") if one.places]

    whole = recorded()
    monkeypatch.setattr("lowlift.scoring.batches.BATCH_SIZE", len(whole[-1].is_right) // 5)
    assert not np.isnan(whole[-1].features["explanation_strength"]).all()
    for own, expected in zip(recorded(), whole, strict=True):
        np.testing.assert_equal(own.places, expected.places)
        np.testing.assert_equal(own.is_right, expected.is_right)
        for name, values in expected.features.items():
            np.testing.assert_allclose(own.features[name], values, atol=1e-6, err_msg=name)


def test_an_own_forest_gives_the_same_findings_in_small_batches(monkeypatch):
    table = pl.DataFrame({"size": [*(100 + at % 90 for at in range(397)), 10**6, 10**7, -(10**6)]})
    whole = lowlift.scan(table, evidence="outlier").findings
    monkeypatch.setattr("lowlift.scanning.judging.BATCH_SIZE", 2)
    assert len(whole) > 2
    assert lowlift.scan(table, evidence="outlier").findings.equals(whole)
