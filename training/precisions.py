"""How often each rule is right on the real tables."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from lowlift.scanning.confidence import BY_VERDICT
from lowlift.scoring.verdicts import Verdict
from training.recording import RULE, Batch

PRIOR_TABLES = 3  # The verdict's own confidence counts as this many tables.


def precisions(batches: Iterable[Batch]) -> dict[str, float]:
    """A table's findings are much alike, so each table counts once."""
    shares = defaultdict(list)
    for batch in batches:
        if batch.forest.startswith(RULE):
            shares[batch.forest.removeprefix(RULE)].append(batch.is_right.mean())
    return {rule: _shrunk(own, rule) for rule, own in sorted(shares.items())}


def _shrunk(shares: list[float], rule: str) -> float:
    prior = BY_VERDICT[Verdict(rule.split()[2])]
    return round(float(np.sum(shares) + PRIOR_TABLES * prior) / (len(shares) + PRIOR_TABLES), 2)
