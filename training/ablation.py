"""What each group of measurements adds: a small first forest is fitted without it."""

from collections.abc import Sequence

import numpy as np

from benchmarks.measuring import markdown
from lowlift.scoring.trees import UNMEASURED, Forest
from training.examples import Weighing
from training.fitting import Examples, boost, store, subsample

TREES = 80
# The starts of the measurements' names.
GROUPS = {
    "nothing": (),
    "contexts": ("single_", "context_", "unanimous_", "unseen_", "best_purity", "evidence_if"),
    "dependencies": (
        "group",
        "dependen",
        "key_",
        "backing_after",
        "broken_after",
        "dissent_",
        "held_is_usual",
    ),
    "history": ("is_at_an_end", "others_at_an_end"),
    "explaining cells": ("explanation_",),
    "itemsets": ("itemset", "row_", "lift_after", "table_", "blame"),
    "error rates": ("itemset_error_share", "table_error_share", "blame"),
    "mixture": ("mixture_", "blame"),
    "edits and words": (
        "edit",
        "length",
        "garbled",
        "only_",
        "letters_",
        "same_",
        "held_zipf",
        "suggested_zipf",
    ),
    "a column's other typos": ("anchor_", "column_", "rare_without", "past_typos"),
    "vote": ("vote_",),
}


def ablate(weighings: Sequence[Weighing], seed: int) -> str:
    """The rise in log loss on the origins of one fold: overall, and where the group applies."""
    examples = Examples.of(weighings, subsample(weighings, seed))
    learned, tested = (
        examples.where((examples.folds == 0) == is_tested) for is_tested in (False, True)
    )
    features, losses, rows = dict(zip(tested.names, tested.matrix.T, strict=True)), {}, []
    for group, starts in GROUPS.items():
        is_kept = np.array([not name.startswith(starts) for name in examples.names])
        names = [name for name in examples.names if not name.startswith(starts)]
        booster = boost(
            learned._replace(names=names, matrix=learned.matrix[:, is_kept]), TREES, seed
        )
        forest = Forest.from_json(store([booster], names))
        log_odds = forest.log_odds(features)
        losses[group] = tested.weights * np.logaddexp(
            0, np.where(tested.labels, -log_odds, log_odds)
        )
        if starts:
            is_measured = (tested.matrix[:, ~is_kept] > UNMEASURED).any(axis=1)
            rises = (
                losses[group][some].sum() / losses["nothing"][some].sum() - 1
                for some in (slice(None), is_measured)
            )
            rows.append([group, *(f"{rise:+.1%}" for rise in rises)])
    return markdown(["Without", "Log loss", "Where it is measured"], rows)
