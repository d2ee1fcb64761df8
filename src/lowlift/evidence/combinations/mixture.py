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
ROWS_AT_ONCE = 512  # so that their matrices stay in the processor's cache
LEAST_LOG = -100.0  # Powers that underflow are slow to take.
FEW_COMPONENTS = 6  # To add to more, it is quicker to add to all.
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
        scratch = np.empty(components), np.empty(components), np.empty(components + 1, np.int64)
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
        return _log_sum(self.by_component(itemsets))

    def memberships(self, itemsets: Codes) -> Floats:
        """Return the probability of each component, given each itemset or whole row."""
        logs = self.by_component(itemsets)
        logs -= _log_sum(logs)[:, None]
        return np.exp(logs.clip(LEAST_LOG, out=logs), out=logs)

    def log_gain(self, rows: Codes, at: Ints, held: Codes, new: Codes) -> Floats:
        """Return the gain in log probability of each of `rows[at]` if `new` replaces `held`."""
        memberships, chances = self.memberships(rows), np.exp(self.log_chances)
        gains = np.empty(len(at))
        for start in range(0, len(at), ROWS_AT_ONCE):
            some = slice(start, start + ROWS_AT_ONCE)
            ratios = chances[new[some]] / chances[held[some]]
            gains[some] = np.einsum("rk,rk->r", memberships[at[some]], ratios)
        return np.log(gains)


def _log_sum(logs: Floats) -> Floats:
    """Return log(sum(exp(x))) for each row of the matrix."""
    tops = logs.max(axis=1)
    below = np.maximum(logs - tops[:, None], LEAST_LOG)
    return tops + np.log(np.exp(below, out=below).sum(axis=1))


def _distinct(rows: Codes) -> tuple[Codes, Ints]:
    """Each different row, and how often it occurs."""
    whole = np.ascontiguousarray(rows).view(f"V{rows.itemsize * rows.shape[1]}").ravel()
    _, firsts, repeats = np.unique(whole, return_index=True, return_counts=True)
    return rows[firsts], repeats


def _spread_out(rows: Codes, count: int) -> list[Codes]:
    """Choose dissimilar rows to seed the components, so that small components are found too."""
    rng, seeds = np.random.default_rng(0), []
    rows = rows[:: -(-len(rows) // 4000)]
    by_column, distances = rows.T.copy(), np.full(len(rows), rows.shape[1])
    for _ in range(count):
        weights = np.square(np.square(distances)) + 1e-9
        seeds.append(rows[rng.choice(len(rows), p=weights / weights.sum())])
        distances = np.minimum(
            distances, (by_column != seeds[-1][:, None]).sum(axis=0, dtype=np.int32)
        )
    return seeds


@helper
def _add_row(items: Codes, log_weights: Floats, log_chances: Floats, logs: Floats) -> None:
    for component in range(len(logs)):
        logs[component] = log_weights[component]
    whole = len(items) & ~3
    for at in range(0, whole, 4):  # Four at a time spares most of the stores.
        one, two = log_chances[items[at]], log_chances[items[at + 1]]
        three, four = log_chances[items[at + 2]], log_chances[items[at + 3]]
        for place in range(len(logs)):
            logs[place] = logs[place] + one[place] + two[place] + three[place] + four[place]
    for item in items[whole:]:
        own = log_chances[item]
        for component in range(len(logs)):
            logs[component] += own[component]


@kernel
def _add_up(rows: Codes, log_weights: Floats, log_chances: Floats, logs: Floats) -> None:
    for row in range(len(rows)):
        _add_row(rows[row], log_weights, log_chances, logs[row])


@helper
def _add_shares(items: Codes, shares: Floats, likely: Ints, sums: Floats) -> None:
    if len(likely) <= FEW_COMPONENTS:
        for component in likely:
            share = shares[component]
            for item in items:
                sums[np.uint32(item), np.uint64(component)] += share
    else:
        for item in items:
            own = sums[item]
            for component in range(len(shares)):
                own[component] += shares[component]


@kernel
def _assign(
    rows: Codes,
    repeats: Ints,
    log_weights: Floats,
    log_chances: Floats,
    logs: Floats,
    shares: Floats,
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
            shares[component] = 0
        for component in likely[:count]:
            shares[component] = np.exp(logs[component] - top)
            total += shares[component]
        for component in likely[:count]:
            shares[component] = repeats[row] * shares[component] / total
            sizes[component] += shares[component]
        _add_shares(rows[row], shares, likely[:count], sums)
