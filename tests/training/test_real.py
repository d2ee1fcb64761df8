"""Learning from labelled real tables."""

import re

import numpy as np
import polars as pl
import pytest
from people import people, spoiled

from lowlift.scoring.scorer import FIRST_PASS, shipped_scorer
from training import real
from training.calibration import fit_line
from training.examples import samples_for
from training.planting.correct import CorrectTable
from training.precisions import precisions
from training.recording import RULE, Batch, record_real

TABLE = people(600)
WIFE = (TABLE["role"] == "Wife").arg_true()[0]
DIRTY = spoiled(TABLE, sex={WIFE: "Male"})


def labelled_features(label, value="Male", suggestion="Female"):
    cell = {"row": WIFE, "column": DIRTY.columns.index("sex"), "kind": "group", "scope": "cell"}
    texts = {"value": real.digest(value), "suggestion": real.digest(suggestion), "label": label}
    truth = real.LabelledTruth(DIRTY, pl.DataFrame([cell | texts]))
    batches = record_real(CorrectTable(DIRTY).profiled, truth, "real", shipped_scorer())
    return [one.batch.is_right[one.kept].tolist() for one in samples_for(FIRST_PASS, batches, 0)]


@pytest.mark.parametrize(("label", "is_right"), [("R", True), ("E", False), ("N", False)])
def test_only_the_labelled_candidate_is_learned_from(label, is_right):
    assert labelled_features(label) == [[is_right]]


def test_a_label_of_another_text_is_left_out():
    assert labelled_features("R", value="Mole") == []


def test_a_rules_precision_counts_tables_and_starts_from_its_verdict():
    def batch(*are_right):
        return Batch(RULE + "find_it text odd lists", "real", True, {}, np.array(are_right), None)

    tables = [batch(*[False] * 50), batch(True), batch(True), batch(True, False)]
    assert precisions(tables) == {"find_it text odd lists": round((2.5 + 3 * 0.5) / 7, 2)}


def test_a_table_is_downloaded_once(tmp_path, monkeypatch):
    (remote := tmp_path / "remote.csv").write_text("a;b\n1;x\n2;y\n")
    monkeypatch.setattr(real.RealTable, "address", remote.as_uri())
    table = real.RealTable("abc", "owner/name", "0" * 40, "data/t.csv")
    assert table.load(tmp_path).rows() == [("1", "x"), ("2", "y")]
    remote.unlink()
    assert table.load(tmp_path).height == 2


def test_the_labels_hold_no_cell_text():
    tables = real.real_tables()
    labels = pl.concat(map(real.labels_of, tables))
    assert len(tables) >= 300
    assert labels.select("table", "pattern").n_unique() >= 3000
    assert all(
        re.fullmatch("([0-9a-f]{8})?", one) for one in [*labels["value"], *labels["suggestion"]]
    )


def test_calibration_finds_the_line_that_made_the_labels():
    rng = np.random.default_rng(0)
    log_odds = rng.normal(0, 3, 20_000)
    is_right = rng.random(len(log_odds)) < 1 / (1 + np.exp(1 - 0.5 * log_odds))
    assert fit_line(log_odds, is_right) == pytest.approx((0.5, -1), abs=0.05)
    assert fit_line(np.empty(0), np.empty(0)) == pytest.approx((1, 0))
