"""A model of whole rows: a mixture in which the columns are independent within each component."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lowlift.arrays import Codes, Floats, Ints
from lowlift.runtime.jit import helper, kernel
from lowlift.table.codes import plain_codes
from lowlift.table.dataset import Dataset

MOST_COMPONENTS = 64
ROWS_A_COMPONENT = 40
ROUNDS = 19
NEGLIGIBLE = 10  # A component this far below the best in log probability gets no share of a row.
ROWS_AT_ONCE = 512  # so that their matrices stay in the processor's cache
LEAST_LOG = -100.0  # Powers that underflow are slow to take.
FEW_COMPONENTS = 6  # To add to more, it is quicker to add to all.
# The weight, in rows, of the prior that pulls each component towards the whole table.
SMOOTHING = 0.3
# While fitting, logarithms are whole numbers of small steps, and their powers are looked up.
_STEPS = 512
_POWERS = np.append(np.exp(-np.arange(NEGLIGIBLE * _STEPS) / _STEPS) * 2**24, 0).astype(np.int32)

Shares = NDArray[np.float32]


class Mixture(NamedTuple):
    log_weights: Floats
    log_chances: Floats  # of each item in each component, and last a row of zeros for padding

    @classmethod
    def fit(cls, dataset: Dataset, rows: Codes) -> Mixture:
        """Learn from rows of the dataset's items, by expectation maximisation."""
        components = min(MOST_COMPONENTS, len(rows) // ROWS_A_COMPONENT + 1)
        overall = (dataset.supports[:, None] + 0.5) / dataset.height
        # There is room for all components, since the processor takes many at once in any case.
        sums = np.zeros((len(overall), MOST_COMPONENTS), np.float32)
        sizes, logs = np.zeros(MOST_COMPONENTS, np.float32), np.empty(MOST_COMPONENTS, np.int32)
        sizes[:components] = SMOOTHING
        for component, seed in enumerate(_spread_out(rows, components)):
            sums[seed, component] = SMOOTHING

        def estimate() -> tuple[Floats, Floats]:  # the M step
            rows_in = sizes.astype(np.float64)
            log_chances = np.log((sums + SMOOTHING * overall) / (rows_in + SMOOTHING))
            return np.log((rows_in + 0.01) / rows_in.sum()), log_chances

        distinct, repeats = _distinct(rows)
        for _ in range(ROUNDS):
            weights, chances = (np.rint(one * _STEPS).astype(np.int32) for one in estimate())
            weights[components:] = -(1 << 30)
            sums[:] = sizes[:] = 0
            _assign(distinct, repeats, weights, chances, _POWERS, logs, sizes.copy(), sums, sizes)
        log_weights, log_chances = (one[..., :components].copy() for one in estimate())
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
def _add_row[Logs: NDArray[Any]](
    items: Codes, log_weights: Logs, log_chances: Logs, logs: Logs
) -> None:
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
def _add_shares(items: Codes, shares: Shares, are_few: bool, sums: Shares) -> None:
    if are_few:
        for component in range(len(shares)):
            share = shares[component]
            if share > 0:
                for item in items:
                    sums[np.uint32(item), np.uint64(component)] += share
    else:
        for item in items:
            own = sums[np.uint32(item)]
            for component in range(len(shares)):
                own[component] += shares[component]


@kernel
def _assign(
    rows: Codes,
    repeats: Ints,
    log_weights: Codes,
    log_chances: Codes,
    powers: Codes,
    logs: Codes,
    shares: Shares,
    sums: Shares,
    sizes: Shares,
) -> None:
    """The E step: divide each row among its likely components, adding to `sums` and `sizes`."""
    for row in range(len(rows)):
        _add_row(rows[row], log_weights, log_chances, logs)
        top, total, likely = logs[0], 0, 0
        for component in range(len(shares)):
            top = np.maximum(top, logs[component])
        for component in range(len(shares)):
            gap, last = np.uint32(top - logs[component]), np.uint32(len(powers) - 1)
            power = powers[gap if gap < last else last]
            shares[component] = power
            total += power
            likely += power > 0
        scale = np.float32(repeats[row] / total)
        for component in range(len(shares)):
            shares[component] *= scale
            sizes[component] += shares[component]
        _add_shares(rows[row], shares, likely <= FEW_COMPONENTS, sums)
