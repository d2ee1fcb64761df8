"""A floor on accuracy, on seeded tables that the scorer was not fitted on."""

import numpy as np
import polars as pl
import pytest

import lowlift
from benchmarks.scores import Repairs, judge
from benchmarks.tables import generate
from training.generated import dependencies as generated
from training.planting.correct import CorrectTable
from training.planting.planter import Planter


def repairs(make, plant, seeds=range(6)):
    counts = []
    for seed in seeds:
        rng = np.random.default_rng([3, seed])
        truth = generated.as_frame(make(rng)).head(3000)
        planter = Planter(CorrectTable(truth), rng)
        plant(planter, len(truth) // 100)
        judged = judge(lowlift.scan(planter.frame(), fix="all").findings, truth)
        counts.append(Repairs.of(judged, planter.is_wrong.sum()))
    return Repairs(*np.sum(counts, axis=0))


@pytest.mark.parametrize(
    ("make", "plant", "least_recall"),
    [
        (generated.records, Planter.wrong_dependents, 0.35),
        (generated.records, Planter.typos, 0.7),
        (generated.population, Planter.contradictions, 0.2),
        (generated.catalogue, Planter.typos, 0.5),
    ],
)
def test_planted_errors_are_repaired(make, plant, least_recall):
    found = repairs(make, plant)
    assert found.precision >= 0.7
    assert found.recall >= least_recall


@pytest.mark.parametrize("make", [generated.records, generated.survey, generated.catalogue])
def test_correct_tables_with_exceptions_are_left_nearly_alone(make):
    assert repairs(make, lambda *_: None).changed <= 6


def test_errors_in_very_many_small_groups_are_listed_with_their_true_values():
    table, errors = generate(40_000)
    findings = lowlift.scan(table).findings.filter(pl.col("confidence") >= 0.5)
    right = findings.join(errors, left_on=["row", "suggestion"], right_on=["row", "truth"])
    assert len(right) >= 0.8 * len(errors)
