"""What each function's features add: a small first forest is fitted without them."""

from collections.abc import Sequence

import numpy as np

from benchmarks.measuring import markdown
from lowlift.arrays import Floats
from lowlift.scanning.forests import declared_features, first_pass_features
from lowlift.scoring.features import FeatureNames
from lowlift.scoring.scorer import FIRST_PASS
from lowlift.scoring.trees import UNMEASURED
from training.examples import Examples, samples_for
from training.fitting import FOR_FIRST_PASS, boost
from training.recording import Batch

SETTINGS = FOR_FIRST_PASS | {"num_iterations": 80}


def ablate(batches: Sequence[Batch], seed: int) -> str:
    """The rise in log loss on the origins of one fold: overall, and where the features apply."""
    examples = Examples.of(samples_for(FIRST_PASS, batches, seed), declared_features()[FIRST_PASS])
    learned, tested = examples.where(examples.folds != 0), examples.where(examples.folds == 0)

    def losses_without(names: FeatureNames) -> Floats:
        blanked = np.where(np.isin(examples.names, names), UNMEASURED, learned.matrix)
        booster = boost(learned._replace(matrix=blanked), SETTINGS, seed)
        log_odds = booster.predict(tested.matrix, raw_score=True)
        return tested.weights * np.logaddexp(0, np.where(tested.labels, -log_odds, log_odds))

    with_all, rows = losses_without(()), []
    for function, names in first_pass_features().items():
        losses = losses_without(names)
        is_measured = (tested.matrix[:, np.isin(examples.names, names)] > UNMEASURED).any(axis=1)
        if is_measured.any():
            rises = (losses[some].sum() / with_all[some].sum() - 1 for some in (..., is_measured))
            rows.append([f"`{function}`", *(f"{rise:+.1%}" for rise in rises)])
    return markdown(["Without the features of", "Log loss", "Where they are measured"], rows)
