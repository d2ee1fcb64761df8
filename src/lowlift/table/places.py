"""Sorting scattered cells by their columns."""

from collections.abc import Iterator

import numpy as np

from lowlift.arrays import Ints


def places_by_column(columns: Ints) -> Iterator[tuple[int, Ints]]:
    """Each column that occurs, and its places among the `columns`."""
    order = np.argsort(columns, kind="stable")
    distinct, starts = np.unique(columns[order], return_index=True)
    return zip(distinct.tolist(), np.split(order, starts)[1:], strict=True)
