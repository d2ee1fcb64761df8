"""A floor on accuracy, on seeded tables that the scorer was not fitted on."""

from functools import cache

import numpy as np
import polars as pl
import pytest

import lowlift
from benchmarks.scores import Repairs, judge
from benchmarks.tables import generate
from training.generated import dependencies as generated
from training.planting.correct import CorrectTable
from training.planting.planter import Planter


@cache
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


def not_met(cause):
    """A floor that the stored model misses. Once it is met, the test fails until this goes."""
    return pytest.mark.xfail(strict=True, raises=AssertionError, reason=cause)


AMONG_TRUE_CHANGES = not_met("half of the errors are in a column whose values also truly change")
AMONG_TRUE_RARITIES = not_met("the tables also have right rows that break a rule in the same way")
IN_CODES = not_met("typos in codes score just under the threshold")
NO_SECOND_SIGN = not_met("a group's lone dissent, with no other sign, is listed but not changed")


@pytest.mark.parametrize(
    ("make", "plant", "least_recall"),
    [
        (generated.records, Planter.wrong_dependents, 0.25),
        pytest.param(generated.records, Planter.wrong_dependents, 0.7, marks=AMONG_TRUE_CHANGES),
        (generated.records, Planter.typos, 0.7),
        (generated.population, Planter.contradictions, 0.15),
        pytest.param(generated.population, Planter.contradictions, 0.4, marks=AMONG_TRUE_RARITIES),
        (generated.catalogue, Planter.typos, 0.45),
        pytest.param(generated.catalogue, Planter.typos, 0.6, marks=IN_CODES),
    ],
)
def test_planted_errors_are_repaired(make, plant, least_recall):
    found = repairs(make, plant)
    assert found.precision >= 0.85
    assert found.recall >= least_recall


@pytest.mark.parametrize("make", [generated.records, generated.survey, generated.catalogue])
def test_correct_tables_with_exceptions_are_left_nearly_alone(make):
    assert repairs(make, lambda *_: None).changed <= 6


@pytest.fixture(scope="module")
def small_groups():
    """The findings for a table of very many small groups, and the number of its errors."""
    table, errors = generate(40_000)
    findings = lowlift.scan(table, fix="all").findings
    truths = errors.select("row", suggestion="truth", is_right=True)
    judged = findings.join(truths, on=["row", "suggestion"], how="left")
    return judged.with_columns(pl.col("is_right").fill_null(False)), len(errors)


def test_errors_in_very_many_small_groups_are_listed_with_their_true_values(small_groups):
    findings, errors = small_groups
    assert len(findings.filter("is_right", pl.col("confidence") >= 0.5)) >= 0.8 * errors


def test_changes_in_very_many_small_groups_are_right(small_groups):
    findings, _ = small_groups
    assert findings.filter("accept")["is_right"].mean() >= 0.95


@NO_SECOND_SIGN
def test_errors_in_very_many_small_groups_are_repaired(small_groups):
    findings, errors = small_groups
    assert len(findings.filter("accept", "is_right")) >= 0.8 * errors
