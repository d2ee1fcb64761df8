"""Finding the N least likely itemsets, by lift, confidence or independence."""

from dataclasses import replace
from fractions import Fraction
from typing import get_args

import numpy as np

from lowlift.arrays import Floats
from lowlift.errors import LowliftError
from lowlift.mining.itemsets import Itemsets
from lowlift.mining.query import Query
from lowlift.mining.search import Search
from lowlift.options import MeasureName
from lowlift.runtime.resources import Resources
from lowlift.table.dataset import Dataset

DEFAULT_SIZE = 3


def score(itemsets: Itemsets, dataset: Dataset, measure: MeasureName) -> Floats:
    """Return each itemset's score under the measure; the lower, the less likely.

    Confidence is support over that of the rarest part. Independence is support over the support
    that independent items would have.
    """
    if measure == "lift":
        return itemsets.lift(dataset.height)
    if measure == "confidence":
        return itemsets.support / itemsets.rarest_part
    shares = np.where(itemsets.items >= 0, dataset.supports[itemsets.items] / dataset.height, 1)
    return np.asarray(itemsets.support / dataset.height / shares.prod(axis=1))


def search_everything(dataset: Dataset, query: Query, resources: Resources) -> Search:
    """Return a search for every itemset that occurs: τ is the row count, which no lift exceeds."""
    query = replace(query, tau=Fraction(dataset.height), max_size=query.max_size or DEFAULT_SIZE)
    return Search(dataset, query, resources)


def least_likely(search: Search, dataset: Dataset, measure: MeasureName, top: int) -> Itemsets:
    """Run the search, and return its `top` itemsets of lowest score, lowest first."""
    if measure not in (names := get_args(MeasureName)):
        raise LowliftError(f"the measure must be one of {', '.join(names)}, not {measure!r}")
    if top < 1:
        raise LowliftError(f"top must be 1 or more, not {top}")
    best = Itemsets.concatenate([])
    while search.pending:
        for batch in search.step():
            scores = score(batch, dataset, measure)
            cut = np.partition(scores, top - 1)[top - 1] if len(batch) > top else np.inf
            best = Itemsets.concatenate([best, batch[scores <= cut]])
            best = best.sorted_by(score(best, dataset, measure))[:top]
    return best
