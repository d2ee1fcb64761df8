import numpy as np
import polars as pl
import pytest

from lowlift.detectors.dependencies import combinations
from lowlift.evidence.combinations import alternatives, mixture
from lowlift.evidence.combinations.mixture import SMOOTHING, Mixture
from training.planting.correct import CorrectTable


def animals(height, width, noise):
    """Each row mostly repeats one animal."""
    rng = np.random.default_rng(0)
    kinds = rng.integers(4, size=height)
    codes = np.where(
        rng.random((width, height)) < noise, rng.integers(4, size=(width, height)), kinds
    )
    return CorrectTable(pl.DataFrame(np.array(["ant", "bee", "cow", "dog"])[codes.T])).profiled


@pytest.mark.parametrize("height", [150, 900])  # A row has few likely components, or many.
def test_the_fit_is_plain_expectation_maximisation(height, monkeypatch):
    monkeypatch.setattr(mixture, "ROUNDS", 3)
    dataset = animals(height, 6, 0.3).dataset
    rows = dataset.take(np.arange(height))
    model = Mixture.fit(dataset, rows)
    has_item = (rows[:, :, None] == np.arange(len(dataset.supports))).any(axis=1)
    seeds = mixture._spread_out(rows, len(model.log_weights))
    sums = SMOOTHING * np.array([np.isin(np.arange(has_item.shape[1]), one) for one in seeds]).T
    sizes, overall = np.full(len(seeds), SMOOTHING), (dataset.supports[:, None] + 0.5) / height
    for _ in range(4):
        weights = (sizes + 0.01) / sizes.sum()
        chances = (sums + SMOOTHING * overall) / (sizes + SMOOTHING)
        joint = weights * chances[rows].prod(axis=1)
        shares = joint / joint.sum(axis=1, keepdims=True)
        sums, sizes = has_item.T @ shares, shares.sum(axis=0)
    assert np.exp(model.log_chance(rows)) == pytest.approx(joint.sum(axis=1), rel=0.03)


def test_a_row_proposes_only_its_likeliest_cells(monkeypatch):
    table = animals(1200, 16, 0.01)
    monkeypatch.setattr(alternatives, "ROWS_AT_ONCE", 50)
    kept = combinations.find_combinations(table).cells
    monkeypatch.undo()
    most = combinations.MOST_IN_A_ROW
    monkeypatch.setattr(combinations, "MOST_IN_A_ROW", 16)
    every = combinations.find_combinations(table).cells
    rank = pl.col("mixture_cell_odds").rank("ordinal", descending=True).over("row")
    assert 0 < len(kept) < len(every)
    odds = ["row", "mixture_cell_odds"]
    assert kept[odds].sort(odds).equals(every.filter(rank <= most)[odds].sort(odds))
