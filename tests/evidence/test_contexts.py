import numpy as np
import polars as pl
import pytest

import lowlift
from lowlift.evidence.contexts.reference import LEAST_ODDS, fit_contexts


@pytest.mark.parametrize("threads", [1, 2])
def test_the_rising_bar_keeps_the_strongest_dissent_of_all_columns(threads, monkeypatch):
    monkeypatch.setattr("lowlift.evidence.contexts.reference.ALWAYS_ALLOWED", 0)
    rng = np.random.default_rng(0)
    kinds = rng.integers(4, size=400)
    codes = np.where(rng.random((6, 400)) < 0.05, rng.integers(4, size=(6, 400)), kinds)
    data = pl.DataFrame(np.array(["ant", "bee", "cow", "dog"])[codes.T])
    table = lowlift.scan(data, evidence=(), threads=threads)._detection.analysis.respelled
    reference, fits = fit_contexts(table)
    whole = [reference.fit(target, True, LEAST_ODDS) for target in range(6)]
    least = sorted((odds for fit in whole for odds in fit.odds), reverse=True)[40]
    assert any(len(fit.rows) for fit in fits)
    for fit, own in zip(fits, whole, strict=True):
        assert fit.rows.tolist() == own.rows[own.odds > least].tolist()
        assert fit.best.tolist() == own.best[own.odds > least].tolist()
