"""How alike two rows are: Lin, overlap or occurrence frequency, with a weight for each column."""

import math
from collections.abc import Mapping
from typing import get_args

import numpy as np

from lowlift.errors import LowliftError
from lowlift.options import SimilarityName
from lowlift.repairing.nearest import Measure, loss_of, mass_of
from lowlift.table.dataset import Dataset


def measure_for(dataset: Dataset, name: SimilarityName, weights: Mapping[str, float]) -> Measure:
    """Build the distance for a named similarity, with `weights` by column name.

    Its columns are ordered by their number of values, fewest first, which suits the donors' trie. A
    column in which no value repeats adds the same to every pair of rows, so it becomes a constant.
    """
    names = get_args(SimilarityName)
    if name not in names:
        raise LowliftError(f"similarity must be one of {', '.join(names)}, not {name!r}")
    by_column = np.ones(len(dataset.names))
    for column, weight in weights.items():
        if not 0 <= weight < math.inf:
            raise LowliftError(f"the weight of {column!r} must be 0 or more, not {weight}")
        by_column[dataset.position(column)] = weight
    kind, height = names.index(name), dataset.height
    sizes = np.array(list(map(len, dataset.counts)))
    order = np.argsort(sizes, kind="stable")
    columns, unique_weight = order[sizes[order] < height], by_column[sizes == height].sum()
    return Measure(
        kind,
        columns,
        by_column[columns],
        dataset.supports,
        height,
        constant_loss=unique_weight * loss_of.py_func(kind, 1, 1, height),  # type: ignore[attr-defined]
        constant_mass=unique_weight * 2 * mass_of.py_func(kind, 1, height),  # type: ignore[attr-defined]
        least_weight=by_column.min(),
    )
