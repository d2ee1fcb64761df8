"""How the shipped scorer does on correct tables that it has not seen, with and without errors."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import polars as pl

import lowlift
from benchmarks.measuring import markdown
from benchmarks.scores import Repairs, average_precision, calibration, changes_of_meaning, judge
from training.planting.correct import CorrectTable
from training.planting.planter import Planter, plant_mixture

RULE_RATE = 0.01
# Respellings by rule mend faults that the public tables really have, and that no truth records.
WEIGHED = pl.col("kind").is_in(["group", "combination"]) | pl.col("reason").str.contains("misspel")


class Trial(NamedTuple):
    """One table: its changes of meaning as it is, and its findings with errors of two sorts."""

    untouched_changes: int
    average_precision: float | None
    contradictions: Repairs
    mixed: Repairs
    suggestions: pl.DataFrame


def try_table(table: pl.DataFrame) -> Trial:
    truth = lowlift.clean(table).table.fill_null("")
    untouched = changes_of_meaning(judge(lowlift.scan(truth, fix="all").findings, truth))
    correct = CorrectTable(truth)
    ruled, mixed = (
        Planter(correct, np.random.default_rng([seed, len(truth)])) for seed in range(2)
    )
    ruled.contradictions(round(RULE_RATE * len(truth)))
    plant_mixture(mixed)
    judged, wrong = [], []
    for planter in (ruled, mixed):
        judged.append(
            judge(lowlift.scan(planter.frame(), fix="all").findings.filter(WEIGHED), truth)
        )
        wrong.append(int(np.sum(planter.is_wrong)))
    is_planted = wrong[0] >= RULE_RATE * len(truth) / 2
    return Trial(
        int(untouched["accept"].sum()),
        average_precision(judged[0], wrong[0]) if is_planted else None,
        *map(Repairs.of, judged, wrong, strict=True),
        pl.concat([untouched.filter(WEIGHED), *judged]).drop_nulls("suggestion"),
    )


def summarise(trials: Iterable[Trial]) -> str:
    trials = list(trials)
    precisions = [one.average_precision for one in trials if one.average_precision is not None]
    repairs = {
        "contradictions in 1% of rows": Repairs(
            *np.sum([one.contradictions for one in trials], axis=0)
        ),
        "all kinds, at any rate": Repairs(*np.sum([one.mixed for one in trials], axis=0)),
    }
    rows = [
        [name, int(one.wrong), one.precision, one.recall, one.f1] for name, one in repairs.items()
    ]
    return "\n".join(
        [
            f"As they are, {len(trials)} tables get {sum(one.untouched_changes for one in trials)} "
            "fills and replacements from --fix all.",
            f"Mean average precision on contradictions: {np.mean(precisions):.3f} "
            f"in {len(precisions)} tables.\n",
            markdown(["Planted errors", "Errors", "Precision", "Recall", "F1"], rows),
            markdown(
                ["Confidence", "Suggestions", "Mean confidence", "Right"],
                calibration(pl.concat([one.suggestions for one in trials])),
            ),
        ]
    )
