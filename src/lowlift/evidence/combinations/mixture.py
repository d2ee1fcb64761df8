"""A model of whole rows: a mixture in which the columns are independent within each component."""

from typing import NamedTuple

import numpy as np

from lowlift.arrays import Codes, Floats, Ints
from lowlift.runtime.jit import helper, kernel
from lowlift.table.codes import plain_codes
from lowlift.table.dataset import Dataset

MOST_COMPONENTS = 64
ROWS_A_COMPONENT = 40
ROUNDS = 20
NEGLIGIBLE = 10  # A component this far below the best in log probability gets no share of a row.
# The weight, in rows, of the prior that pulls each component towards the whole table.
SMOOTHING = 0.3


class Mixture(NamedTuple):
    log_weights: Floats
    log_chances: Floats  # of each item in each component, and last a row of zeros for padding

    @classmethod
    def fit(cls, dataset: Dataset, rows: Codes) -> Mixture:
        """Learn from rows of the dataset's items, by expectation maximisation."""
        components = min(MOST_COMPONENTS, len(rows) // ROWS_A_COMPONENT + 1)
        overall = (dataset.supports[:, None] + 0.5) / dataset.height
        sums = np.zeros((len(overall), components))
        for component, seed in enumerate(_spread_out(rows, components)):
            sums[seed, component] = SMOOTHING
        sizes = np.full(components, SMOOTHING)
        distinct, repeats = _distinct(rows)
        scratch = np.empty(components), np.empty(components + 1, np.int64)
        for _ in range(ROUNDS):
            log_weights = np.log((sizes + 0.01) / sizes.sum())
            log_chances = np.log((sums + SMOOTHING * overall) / (sizes + SMOOTHING))
            sums = np.zeros_like(sums)
            sizes = np.zeros_like(sizes)
            _assign(distinct, repeats, log_weights, log_chances, *scratch, sums, sizes)
        return cls(log_weights, np.vstack([log_chances, np.zeros(components)]))

    def by_component(self, itemsets: Codes) -> Floats:
        """Return the joint log probability of each itemset, or whole row, and each component."""
        logs = np.empty((len(itemsets), len(self.log_weights)))
        _add_up(plain_codes(itemsets), *self, logs)
        return logs

    def log_chance(self, itemsets: Codes) -> Floats:
        return log_sum(self.by_component(itemsets))

    def log_gain(self, rows: Codes, at: Ints, held: Codes, new: Codes) -> Floats:
        """Return the gain in log probability of each of `rows[at]` if `new` replaces `held`."""
        logs = self.by_component(rows)
        changed = logs[at] - self.log_chances[held] + self.log_chances[new]
        return log_sum(changed) - log_sum(logs)[at]


def log_sum(logs: Floats) -> Floats:
    """Return log(sum(exp(x))) for each row of the matrix."""
    sums = np.empty(len(logs))
    _log_sum(logs, sums)
    return sums


def _distinct(rows: Codes) -> tuple[Codes, Ints]:
    """Each different row, and how often it occurs."""
    whole = np.ascontiguousarray(rows).view(f"V{rows.itemsize * rows.shape[1]}").ravel()
    _, firsts, repeats = np.unique(whole, return_index=True, return_counts=True)
    return rows[firsts], repeats


def _spread_out(rows: Codes, count: int) -> list[Codes]:
    """Choose dissimilar rows to seed the components, so that small components are found too."""
    rng, seeds = np.random.default_rng(0), []
    rows = rows[:: -(-len(rows) // 4000)]
    distances = np.full(len(rows), rows.shape[1])
    for _ in range(count):
        weights = distances**4.0 + 1e-9
        seeds.append(rows[rng.choice(len(rows), p=weights / weights.sum())])
        distances = np.minimum(distances, (rows != seeds[-1]).sum(axis=1))
    return seeds


@helper
def _add_row(items: Codes, log_weights: Floats, log_chances: Floats, logs: Floats) -> None:
    for component in range(len(logs)):
        logs[component] = log_weights[component]
    for item in items:
        own = log_chances[item]
        for component in range(len(logs)):
            logs[component] += own[component]


@kernel
def _add_up(rows: Codes, log_weights: Floats, log_chances: Floats, logs: Floats) -> None:
    for row in range(len(rows)):
        _add_row(rows[row], log_weights, log_chances, logs[row])


@kernel
def _assign(
    rows: Codes,
    repeats: Ints,
    log_weights: Floats,
    log_chances: Floats,
    logs: Floats,
    likely: Ints,
    sums: Floats,
    sizes: Floats,
) -> None:
    """The E step: divide each row among its few likely components, adding to `sums` and `sizes`."""
    for row in range(len(rows)):
        _add_row(rows[row], log_weights, log_chances, logs)
        top, total, count = -np.inf, 0.0, 0
        for component in range(len(logs)):
            top = logs[component] if logs[component] > top else top
        for component in range(len(logs)):
            likely[np.uint64(count)] = component
            count += logs[component] > top - NEGLIGIBLE
        for component in likely[:count]:
            logs[component] = np.exp(logs[component] - top)
            total += logs[component]
        for component in likely[:count]:
            share = repeats[row] * logs[component] / total
            sizes[component] += share
            for item in rows[row]:
                sums[np.uint32(item), np.uint64(component)] += share


@kernel
def _log_sum(logs: Floats, sums: Floats) -> None:
    for line in range(len(logs)):
        top, total = -np.inf, 0.0
        for log in logs[line]:
            top = log if log > top else top
        for log in logs[line]:
            if log > top - 2 * NEGLIGIBLE:
                total += np.exp(log - top)
        sums[line] = top + np.log(total)
