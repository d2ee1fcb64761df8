"""What is measured, what is declared and what the model reads must be the same features."""

import numpy as np
import polars as pl
import pytest
from people import people, spoiled

import lowlift
from lowlift.detectors import catalogue
from lowlift.evidence.settings import Settings
from lowlift.scanning.analysis import analyse
from lowlift.scanning.forests import declared_features
from lowlift.scoring.features import as_declared
from lowlift.scoring.scorer import FIRST_PASS, SECOND_PASS, shipped_scorer
from training.cases import Case, cases_of
from training.collecting import batches_of
from training.corpus import Entry, Family
from training.planting.correct import CorrectTable
from training.planting.junk import joined_cells
from training.planting.planter import Planter
from training.recording import rated_at_once

# Small tables which, with their planted errors, give every feature something to measure.
TABLES = {Family.DEPENDENCIES: [3, 10, 15], Family.NAMES_AND_AMOUNTS: [1, 9, 10, 53]}


def test_the_model_reads_the_declared_features():
    read = {name: sorted(forest.features) for name, forest in shipped_scorer().forests.items()}
    assert read == {name: sorted(features) for name, features in declared_features().items()}


def with_joined_cells():
    planter = Planter(CorrectTable(people(600)["city", "state"]), np.random.default_rng(0))
    joined_cells(planter, 5)
    return Case(planter, Settings(evidence=["misplaced"]))


def test_every_declared_feature_is_measured_and_no_other():
    entries = [Entry.generated(family, one) for family, some in TABLES.items() for one in some]
    cases = [*(case for entry in entries for case in cases_of(entry, 0)), with_joined_cells()]
    batches = batches_of(cases, "generated")
    measured = {
        (batch.forest, name)
        for batch in batches
        for name, values in batch.features.items()
        if not np.isnan(values).all()
    }
    # The second pass adds only what `rival_features` gives, which has its own test.
    declared = {
        (forest, name)
        for forest, names in declared_features().items()
        if forest != SECOND_PASS
        for name in names
    }
    assert measured == declared


@pytest.mark.parametrize("feature", ["anchor_share", "gap"])
def test_a_scan_fails_if_a_detector_measures_what_it_has_not_declared(feature, monkeypatch):
    detectors = [
        one._replace(features=tuple(name for name in one.features if name != feature))
        for one in catalogue.DETECTORS
    ]
    monkeypatch.setattr(catalogue, "DETECTORS", detectors)
    sizes = pl.Series([*(str(100 + at % 90) for at in range(299)), "9000000"])
    table = spoiled(people(300), sex={5: "Femxle"}).with_columns(size=sizes.shuffle(0))
    with pytest.raises(KeyError, match=f"not declared: {feature}"):
        lowlift.scan(table)


def test_a_declared_feature_may_be_unmeasured_but_not_missing():
    features = as_declared({"rows": np.ones(2)}, declared_features()[FIRST_PASS], 2)
    assert np.isnan(features["garbled"]).tolist() == [True, True]
    forest = shipped_scorer().forests[FIRST_PASS]
    assert np.isfinite(forest.log_odds(features)).all()
    del features["garbled"]
    with pytest.raises(KeyError, match="garbled"):
        forest.log_odds(features)


class Wary:
    """A scorer that is sure only of typos, and notes what it is later told of past ones."""

    def __init__(self):
        self.past_typos = {}

    def among_rivals(self, found, batches):
        return rated_at_once(found, batches, self.rate)

    def rate(self, found, features, places):
        if not features["is_quick"][0]:
            self.past_typos = dict(zip(places.columns, features["past_typos"], strict=True))
        return 0.99 * (features["garbled"] == 2)

    def by_own_forest(self, found, features, kind):
        return np.zeros(len(found))

    def by_rule(self, found, rules):
        return np.full(len(found), np.nan)


def test_the_typos_respelled_in_a_column_are_evidence_about_its_other_cells():
    table = people()
    women = (table["sex"] == "Female").arg_true()
    sexes = {
        women[0]: "Femxle",
        women[1]: "Fmeale",
        (table["role"] == "Wife").arg_true()[-1]: "Male",
    }
    table = spoiled(table, sex=sexes)
    analyse(CorrectTable(table).profiled, scorer=(scorer := Wary()))
    assert scorer.past_typos[table.columns.index("sex")] == pytest.approx(np.log1p(2))
    assert scorer.past_typos[table.columns.index("role")] == 0
