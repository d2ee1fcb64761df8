"""How likely a whole row is: a mixture, in each of whose components columns are independent."""

from typing import NamedTuple

import numpy as np

from lowlift.arrays import Codes, Floats
from lowlift.runtime.jit import lean_kernel
from lowlift.table.dataset import Dataset

MOST_COMPONENTS = 64
ROWS_A_COMPONENT = 40
ROUNDS = 20
SMOOTHING = 0.3  # rows' worth of the whole table that each component is blended with


class Mixture(NamedTuple):
    log_weights: Floats
    log_chances: Floats  # of each item in each component, and last a row of zeros for padding

    @classmethod
    def fit(cls, dataset: Dataset, rows: Codes) -> "Mixture":
        """Learn from rows of the dataset's items, by expectation maximisation."""
        components = min(MOST_COMPONENTS, len(rows) // ROWS_A_COMPONENT + 1)
        overall = (dataset.supports[:, None] + 0.5) / dataset.height
        sums = np.zeros((len(overall), components))
        for component, seed in enumerate(_spread_out(rows, components)):
            sums[seed, component] = SMOOTHING
        sizes = np.full(components, SMOOTHING)
        for _ in range(ROUNDS):
            log_weights = np.log((sizes + 0.01) / sizes.sum())
            log_chances = np.log((sums + SMOOTHING * overall) / (sizes + SMOOTHING))
            sums = np.zeros_like(sums)
            sizes = np.zeros_like(sizes)
            _assign(rows, log_weights, log_chances, np.empty(components), sums, sizes)
        return cls(log_weights, np.vstack([log_chances, np.zeros(components)]))

    def by_component(self, itemsets: Codes) -> Floats:
        """The log chance of each itemset, or whole row, together with each component."""
        logs = np.tile(self.log_weights, (len(itemsets), 1))
        for items in itemsets.T:
            logs += self.log_chances[items]
        return logs

    def log_chance(self, itemsets: Codes) -> Floats:
        return log_sum(self.by_component(itemsets))


def log_sum(logs: Floats) -> Floats:
    top = logs.max(axis=-1)
    return top + np.log(np.exp(logs - top[..., None]).sum(axis=-1))


def _spread_out(rows: Codes, count: int) -> list[Codes]:
    """Rows that differ much from each other, so that small components are found too."""
    rng, seeds = np.random.default_rng(0), []
    rows = rows[:: -(-len(rows) // 4000)]
    distances = np.full(len(rows), rows.shape[1])
    for _ in range(count):
        weights = distances**4.0 + 1e-9
        seeds.append(rows[rng.choice(len(rows), p=weights / weights.sum())])
        distances = np.minimum(distances, (rows != seeds[-1]).sum(axis=1))
    return seeds


@lean_kernel
def _assign(
    rows: Codes, log_weights: Floats, log_chances: Floats, logs: Floats, sums: Floats, sizes: Floats
) -> None:
    for row in range(len(rows)):
        for component in range(len(logs)):
            logs[component] = log_weights[component]
        for item in rows[row]:
            for component in range(len(logs)):
                logs[component] += log_chances[item, component]
        top, total = -np.inf, 0.0
        for component in range(len(logs)):
            top = max(top, logs[component])
        for component in range(len(logs)):
            logs[component] = np.exp(logs[component] - top) if logs[component] > top - 10 else 0.0
            total += logs[component]
        for component in range(len(logs)):
            if logs[component]:
                share = logs[component] / total
                sizes[component] += share
                for item in rows[row]:
                    sums[item, component] += share
